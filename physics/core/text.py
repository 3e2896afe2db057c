"""Users' names, made safe to show in a terminal or to put in a table."""


def plain(text: str) -> str:
    """One line, with a space for each control character."""
    return "".join(letter if letter.isprintable() else " " for letter in text)
