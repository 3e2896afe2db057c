"""Matches and sorts the names of a model's nodes."""

import re
from fnmatch import fnmatchcase


def matches(name: str, pattern: str) -> bool:
    """Whether a name fits a pattern with `*` and `?`, in any letter case. Brackets are plain."""
    return fnmatchcase(name.casefold(), pattern.casefold().replace("[", "[[]"))


def natural_order(name: str) -> str:
    """A sort key under which `Gate 2` comes before `Gate 10`."""
    return re.sub(r"\d+", lambda number: number[0].zfill(12), name.casefold())
