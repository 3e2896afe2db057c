"""Checks a file that a command is to write, before the run, so that no work or file is lost."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, NamedTuple

import typer

from physics.core.errors import InputError
from physics.core.files import check_writable, with_home, write_atomically

INPUT_SUFFIXES = (".toml", ".tir", ".glb", ".gltf")

ForceOption = Annotated[bool, typer.Option("--force", help="Replace an output file that exists.")]


class Output(NamedTuple):
    path: Path
    force: bool = False

    def write(self, data: str | bytes) -> None:
        """Without `force`, even a file that has appeared during the run stays."""
        write_atomically(self.path, data, replace=self.force)


def checked_output(
    option: str, path: Path | None, force: bool, suffixes: Sequence[str] = ()
) -> Output | None:
    """The file that `option` names, if any. With `suffixes`, it must end in one of them."""
    if path is None:
        return None
    path = with_home(path)
    if path.exists() and not path.is_file():
        raise InputError(f"{option} needs the name of a file, and '{path}' is not one.")
    for name in (path, path.resolve()):  # a link must lead to such a file too
        if name.suffix.casefold() in INPUT_SUFFIXES:
            raise InputError(f"{option} will not write over a preset or a model: '{name}'.")
        if suffixes and name.suffix.casefold() not in suffixes:
            kinds = " or ".join(filter(None, (", ".join(suffixes[:-1]), suffixes[-1])))
            raise InputError(f"{option} needs a file that ends in {kinds}, not '{name}'.")
    if path.exists() and not force:
        raise InputError(f"{option}: {path} already exists. Pass --force to replace it.")
    check_writable(path)
    return Output(path, force)
