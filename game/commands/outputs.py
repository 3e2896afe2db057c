"""Checks a file that a command is to write, before the run, so that no work or file is lost."""

from collections.abc import Sequence
from pathlib import Path

from physics.core.errors import InputError
from physics.core.files import check_writable, with_home

INPUT_SUFFIXES = (".toml", ".glb", ".gltf")
TIME_COLUMN = b"time (s),"  # in the header of every table of ticks
LONGEST_LEAD = 4096  # bytes of swept keys before that column


def checked_output(option: str, path: Path, suffixes: Sequence[str]) -> Path:
    """A file of one of these kinds. One that is there already is taken for an earlier output."""
    path = _checked_file(option, path)
    for name in (path, path.resolve()):  # a link must lead to such a file too
        if name.suffix.casefold() not in suffixes:
            kinds = " or ".join(filter(None, (", ".join(suffixes[:-1]), suffixes[-1])))
            raise InputError(f"{option} needs a file that ends in {kinds}, not '{name}'.")
    check_writable(path)
    return path


def checked_table(option: str, path: Path) -> Path:
    """A CSV file. It may have any new name, but replaces only another table."""
    path = _checked_file(option, path)
    if path.exists() and path.resolve().suffix.casefold() != ".csv":
        with path.open("rb") as file:
            header = file.readline(LONGEST_LEAD)
        if header and TIME_COLUMN not in header:
            raise InputError(f"{option} will not write over '{path}', which is not a CSV file.")
    check_writable(path)
    return path


def _checked_file(option: str, path: Path) -> Path:
    path = with_home(path)
    if path.exists() and not path.is_file():
        raise InputError(f"{option} needs the name of a file, and '{path}' is not one.")
    if path.suffix.casefold() in INPUT_SUFFIXES:
        raise InputError(f"{option} will not write over a preset or a model: '{path}'.")
    return path
