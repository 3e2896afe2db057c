"""The error for a user's mistake, which the commands show as one line with no traceback."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import Any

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


def check_kind(name: str, value: object, *kinds: type) -> None:
    if not isinstance(value, kinds):
        allowed = " or a ".join(kind.__name__ for kind in kinds)
        raise InputError(f"{name} must be a {allowed}, not a {type(value).__name__}.")


def checked_list(name: str, values: Any) -> list[Any]:
    """The items of any iterable but text, which would give its letters."""
    is_scalar = isinstance(values, str | bytes) or getattr(values, "ndim", 1) == 0
    if is_scalar or not isinstance(values, Iterable):
        raise InputError(f"{name} must be a list, not a {type(values).__name__}.")
    return list(values)


def checked_names(name: str, names: Any) -> list[str]:
    """One name or several, as a list."""
    listed = [names] if isinstance(names, str) else checked_list(name, names)
    for each in listed:
        check_kind(f"Each of {name}", each, str)
    return listed


def check_table(name: str, table: Any) -> None:
    """Values by their dotted keys."""
    check_kind(name, table, Mapping)
    for key in table:
        check_kind(f"Each key of {name}", key, str)
