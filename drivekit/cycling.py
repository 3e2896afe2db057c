"""Steps through a few choices, as a key or a menu's arrows do."""

from collections.abc import Sequence
from typing import TypeVar

Choice = TypeVar("Choice")


def next_to(choice: Choice, choices: Sequence[Choice], step: int) -> Choice:
    """The one that is `step` places on. After the last comes the first."""
    return choices[(choices.index(choice) + step) % len(choices)]
