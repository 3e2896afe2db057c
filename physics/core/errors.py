"""The error for a user's mistake, which the commands show as one line with no traceback."""

from collections.abc import Iterable
from difflib import get_close_matches

LIKENESS = 0.5  # the share of letters in common, below which a choice is no likely meaning
MOST_LISTED = 16  # choices, which fill about two lines


class InputError(ValueError):
    """A name, value or file that cannot be used. The message names the cause."""


def nearest(word: str, choices: Iterable[str]) -> str:
    """A sentence that offers the valid choice most like `word`, or all of a few unlike it."""
    choices = list(dict.fromkeys(choices))
    is_few = 1 < len(choices) <= MOST_LISTED
    match = get_close_matches(word.casefold(), choices, n=1, cutoff=LIKENESS * is_few)
    if is_few and not match:
        return f"Choose from {', '.join(map(repr, choices))}."
    return f"Did you mean '{match[0]}'?" if match else "There are none to choose from."


def check_kind(name: str, value: object, kind: type) -> None:
    if not isinstance(value, kind):
        raise InputError(f"{name} must be a {kind.__name__}, not a {type(value).__name__}.")
