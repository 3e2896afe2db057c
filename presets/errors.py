"""The error for a user's mistake, which the commands show as one line with no traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """A name, value or file that cannot be used. The message names the cause."""


def nearest(word: str, choices: Iterable[str]) -> str:
    """A sentence that offers the valid choice most like `word`."""
    match = get_close_matches(word.casefold(), list(choices), n=1, cutoff=0.0)
    return f"Did you mean '{match[0]}'?" if match else "There are none to choose from."


def check_kind(name: str, value: object, kind: type) -> None:
    if not isinstance(value, kind):
        raise InputError(f"{name} must be a {kind.__name__}, not a {type(value).__name__}.")
