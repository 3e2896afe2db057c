"""Text for a terminal. Names come from users' files, so nothing in them may steer it."""

import sys


def plain(text: str) -> str:
    """One line, with no control characters."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


def tell(text: str) -> None:
    """Writes one plain line to standard error."""
    print(plain(text), file=sys.stderr)
