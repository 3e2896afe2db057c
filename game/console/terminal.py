"""Text for a terminal. Names come from users' files, so nothing in them may steer it."""

import sys

from physics.core.text import plain


def say(text: str) -> None:
    """Writes one plain line to standard output."""
    print(plain(text), flush=True)


def tell(text: str) -> None:
    """Writes one plain line to standard error."""
    print(plain(text), file=sys.stderr)
