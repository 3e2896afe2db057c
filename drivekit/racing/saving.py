"""The JSON files of races and ghosts. Reading one never runs code."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

from drivekit.level.circuit import Circuit
from physics.core import files
from physics.core.errors import InputError, check_kind

FORMAT = 1
LARGEST = 32 * 2**20  # bytes; the ghost of a lap of two hours is under half of it


def write(path: str | Path, kind: str, circuit: Circuit, content: dict[str, Any]) -> None:
    check_kind("path", path, str, PathLike)
    document = {"kind": kind, "format": FORMAT, "circuit": _mark(circuit), **content}
    files.write_atomically(files.with_home(path), json.dumps(document), replace=True)


@contextmanager
def reading(path: str | Path, kind: str, circuit: Circuit) -> Iterator[dict[str, Any]]:
    """Gives the content. Whatever is then found wrong with it is reported with the file's name."""
    check_kind("path", path, str, PathLike)
    try:
        with files.with_home(path).open("rb") as file:
            document = json.loads(file.read(LARGEST))
        if document["kind"] != kind or document["format"] != FORMAT:
            raise InputError(f"it is not a {kind} in format {FORMAT}.")
        if document["circuit"] != _mark(circuit):
            raise InputError("it is from another circuit.")
        yield document
    except OSError as error:
        raise InputError(f"{path} could not be read: {error.strerror}.") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except (LookupError, TypeError, ValueError, RecursionError):
        raise InputError(f"{path} is damaged, or is not a saved {kind}.") from None


def _mark(circuit: Circuit) -> list[int]:
    """Its length and its start, to the meter."""
    return [round(value) for value in (circuit.length, *circuit.center_line[0].tolist())]
