"""What `run` and `report` share: their options, read and checked, and running with progress."""

from __future__ import annotations

import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from game.console.terminal import tell
from models.importing import is_model
from physics.core.errors import InputError

if TYPE_CHECKING:
    from physics.lab.batch import Job, Run

VehicleArgument = Annotated[
    str, typer.Argument(metavar="VEHICLE", help="A preset's name, a TOML file or a glTF model.")
]
SurfaceOption = Annotated[
    str | None, typer.Option(metavar="NAME", help="The ground. Untagged if left out.")
]
SetOption = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Override a value, as body.mass=1500."),
]
WithOption = Annotated[
    list[str] | None,
    typer.Option("--with", metavar="NAME=VALUE", help="Set a maneuver's parameter, as speed=30."),
]


def _split(option: str, texts: Sequence[str] | None, form: str) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for text in texts or ():
        key, _, value = map(str.strip, text.partition("="))
        if not key or not value:
            raise InputError(f"{option} takes {form}, not '{text}'.")
        if key in pairs:
            raise InputError(f"{option} names {key} twice.")
        pairs[key] = value
    return pairs


def _typed(text: str) -> Any:
    """Parses a TOML value. A word may lack its quotes, and a number its leading zero."""
    if text.casefold() in ("true", "false"):
        text = text.casefold()
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except (ValueError, RecursionError):
        try:
            return float(text)
        except ValueError:
            return text


def read_values(texts: Sequence[str] | None) -> dict[str, Any]:
    pairs = _split("--set", texts, "KEY=VALUE, such as body.mass=1500")
    return {key: _typed(text) for key, text in pairs.items()}


def read_parameters(texts: Sequence[str] | None) -> dict[str, Any]:
    pairs = _split("--with", texts, "NAME=VALUE, such as speed=30")
    return {name: _typed(text) for name, text in pairs.items()}


def read_sweeps(texts: Sequence[str] | None) -> dict[str, list[Any]]:
    swept = {}
    for key, text in _split("--sweep", texts, "KEY=A,B,C, such as body.mass=1200,1500").items():
        values = _typed(f"[{text}]")
        if not isinstance(values, list):
            values = [_typed(word.strip()) for word in text.split(",") if word.strip()]
        swept[key] = values
    return swept


def preset_of(vehicle: str) -> str | Path:
    if not is_model(vehicle):
        return vehicle
    from models.importing.preset_file import preset_for_model

    return preset_for_model(Path(vehicle), tell)


def run_with_progress(
    jobs: Sequence[Job], preset: str | Path, surface: str | None, every_channel: bool
) -> list[Run]:
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    from game.console.progress import load_kernels
    from physics.lab.batch import check, run_all

    check(jobs, preset, surface)
    load_kernels()  # here, or each worker process would compile them for itself
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(*columns, console=Console(stderr=True), redirect_stdout=False) as bar:
        task = bar.add_task("Running", total=len(jobs))
        return run_all(jobs, preset, surface, None, every_channel, lambda: bar.advance(task))
