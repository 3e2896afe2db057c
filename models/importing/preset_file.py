"""Turns a glTF vehicle into a preset file."""

import hashlib
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from models.importing.gltf.container import reading
from models.importing.vehicle.design import MASSES, design
from models.importing.vehicle.forward_axis import find_forward
from models.importing.vehicle.frame import axis_name, choose_scale, named_forward, preset_frame
from models.importing.vehicle.loading import LoadedModel, load_and_cache, load_model
from models.importing.vehicle.measurements import Measurements, measure
from models.importing.vehicle.preset_text import preset_text
from physics import Blueprint
from physics.core.cache import cache_folder
from physics.core.errors import InputError
from physics.core.files import check_writable, parse, with_home, write_atomically

LENGTHS = (0.3, 50.0)  # m, from a radio-controlled car to a road train
_DOWNLOAD_NAMES = ("scene", "model")  # generic file names, for which the folder's name is used

Report = Callable[[str], None]


@dataclass(frozen=True)
class Overrides:
    """Values that replace the importer's guesses."""

    forward: str | None = None  # an axis of the file, such as "-Z"
    length: float | None = None  # m
    mass: float | None = None  # kg
    wheels: Sequence[str] = ()  # names of nodes or materials, or patterns with * and ?

    def __post_init__(self) -> None:
        if isinstance(self.wheels, str):  # one name, not a sequence of letters
            object.__setattr__(self, "wheels", (self.wheels,))
        for name, (low, high), unit in (("length", LENGTHS, "m"), ("mass", MASSES, "kg")):
            if (value := getattr(self, name)) is not None and not low <= value <= high:
                raise InputError(
                    f"The {name} must be from {low:g} to {high:g} {unit}, not {value:g}."
                )


def import_vehicle(
    model: str | Path, out: str | Path, overrides: Overrides | None = None, replace: bool = False
) -> list[str]:
    """Writes the preset for a model, and returns sentences on what was found and chosen."""
    model, out, overrides = with_home(model), with_home(out), overrides or Overrides()
    if out.suffix.casefold() != ".toml":
        raise InputError(f"A preset's name must end in .toml. Did you mean '{out}.toml'?")
    if out.exists() and not replace:
        raise InputError(f"{out} already exists. Pass --force to replace it.")
    check_writable(out)
    return _write_preset(model, load_model(model, overrides.wheels), out, overrides, replace)


def _write_preset(
    model: Path, loaded: LoadedModel, out: Path, overrides: Overrides, replace: bool
) -> list[str]:
    segments, images = loaded
    with reading(model):
        if overrides.forward is None:
            forward, reason = find_forward(segments, images)
        else:
            forward, reason = named_forward(segments.layout, overrides.forward), "you said so"
    measured = measure(segments, preset_frame(segments.layout, forward, 1.0))
    scale, why = choose_scale(measured.length, measured.wheel_count, measured.is_single_track)
    if overrides.length is not None:
        scale = overrides.length / measured.length
        why = f"It is {overrides.length:g} m long, as asked."
    measured = measured.scaled(scale)
    notes = [f"Forward is {axis_name(forward)}, because {reason}.", why, *_wheel_notes(measured)]
    if (up := axis_name(segments.layout.up)) != "+Y":
        notes.append(f"Up is {up}, which is the way that it stands on its wheels.")
    table = {"file": _path_from(out, model), "forward": axis_name(forward), "scale": scale}
    if overrides.wheels:
        table["wheels"] = list(overrides.wheels)
    tables = {"model": table, **design(measured, overrides.mass)}
    text = preset_text(tables, f"Imported from {model.name}", notes)
    with reading(model):  # a preset that would not spawn is not written
        Blueprint(parse(text, out), Path("its preset"))
    write_atomically(out, text, replace)
    problems = images.check(part.material for part in segments.mesh.parts)
    return [*notes, f"Its mass is {tables['body']['mass']:,.0f} kg.", *problems]


def preset_for_model(model: Path, report: Report) -> Path:
    """Imports a model into the user's cache folder, to be driven at once."""
    model = with_home(model)
    loaded = load_and_cache(model)
    place = hashlib.sha256(os.fsencode(model.resolve())).hexdigest()[:16]
    name = model.resolve().parent.name if model.stem in _DOWNLOAD_NAMES else model.stem
    out = cache_folder() / "imports" / place / f"{name or model.stem}.toml"
    for note in _write_preset(model, loaded, out, Overrides(), replace=True):
        report(note)
    return out


def _wheel_notes(measured: Measurements) -> list[str]:
    radii = dict.fromkeys(f"{axle.radius:.3f}" for axle in measured.axles)
    layout = "in line, so it is a motorcycle" if measured.is_single_track else None
    notes = [
        f"It has {measured.wheel_count} wheels {layout or f'on {len(measured.axles)} axles'}: "
        f"radius {' and '.join(radii)} m, wheelbase {measured.wheelbase:.3f} m."
    ]
    if measured.missing_wheels:
        notes.append("A wheel with no partner on the other side is given a plain one.")
    if any(
        abs(ahead.y - behind.y) < ahead.radius / 2 for ahead, behind in pairwise(measured.axles)
    ):
        notes.append("More than two wheels are abreast. If these are several vehicles, export one.")
    return notes


def _path_from(preset: Path, model: Path) -> str:
    model = model.parent.resolve() / model.name  # a link's textures lie beside the link
    try:
        return Path(os.path.relpath(model, preset.parent.resolve())).as_posix()
    except ValueError:  # Windows has no relative path from one drive to another
        return model.as_posix()
