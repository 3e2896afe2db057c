"""Turns a glTF vehicle into a preset file."""

import hashlib
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from models.importing.gltf.container import reading
from models.importing.vehicle.design import MASSES, design
from models.importing.vehicle.forward_axis import Forward, find_forward
from models.importing.vehicle.frame import axis_name, named_forward, preset_frame
from models.importing.vehicle.loading import LoadedModel, load_and_cache, load_model
from models.importing.vehicle.measurements import measure
from models.importing.vehicle.preset_text import preset_text
from models.importing.vehicle.report import DOUBT_PREFIX, doubts, findings
from models.importing.vehicle.rig import rig_vehicle
from models.importing.vehicle.scale import Scale, choose_scale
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
    tracks: bool | None = None
    turret: bool | None = None

    def __post_init__(self) -> None:
        if isinstance(self.wheels, str):  # one name, not a sequence of letters
            object.__setattr__(self, "wheels", (self.wheels,))
        for name, (low, high), unit in (("length", LENGTHS, "m"), ("mass", MASSES, "kg")):
            if (value := getattr(self, name)) is not None and not low <= value <= high:
                raise InputError(
                    f"The {name} must be from {low:g} to {high:g} {unit}, not {value:g}."
                )


def import_vehicle(
    model: str | Path,
    out: str | Path | None,
    overrides: Overrides | None = None,
    replace: bool = False,
    preview: str | Path | None = None,
) -> list[str]:
    """Writes a model's preset to `out` and a picture of it to `preview`. Either may be None.

    Returns sentences on what was found and chosen, and on what is doubtful.
    """
    model, overrides = with_home(model), overrides or Overrides()
    out = None if out is None else _checked_output(out, "preset", ".toml", replace)
    preview = None if preview is None else _checked_output(preview, "preview", ".png", replace)
    return _import(model, load_model(model, overrides.wheels), overrides, out, preview, replace)


def _checked_output(name: str | Path, kind: str, suffix: str, replace: bool) -> Path:
    path = with_home(name)
    if path.suffix.casefold() != suffix:
        raise InputError(f"A {kind}'s name must end in {suffix}. Did you mean '{path}{suffix}'?")
    if path.exists() and not replace:
        raise InputError(f"{path} already exists. Pass --force to replace it.")
    check_writable(path)
    return path


def _import(
    model: Path,
    loaded: LoadedModel,
    overrides: Overrides,
    out: Path | None,
    preview: Path | None,
    replace: bool,
) -> list[str]:
    images = loaded.images
    with reading(model):
        rig = rig_vehicle(loaded.segments, overrides.tracks, overrides.turret)
        if overrides.tracks and not rig.tracks:
            raise InputError("tracks need two or more wheels on each side, and none between them")
        if overrides.turret and not rig.turret:
            raise InputError("no turret was found. Put the word 'turret' in its node's name")
        layout = rig.segments.layout
        if overrides.forward is None:
            forward = find_forward(rig, images)
        else:
            forward = Forward(named_forward(layout, overrides.forward), "you said so")
    measured = measure(rig, preset_frame(layout, forward.direction, 1.0))
    scale = choose_scale(measured)
    if (length := overrides.length) is not None:
        scale = Scale(length / measured.overall_length, f"It is {length:g} m long, as asked.")
    measured = measured.scaled(scale.factor)
    notes, doubtful = findings(rig, forward, scale, measured), doubts(rig, forward, scale)
    file = _path_from(out or model, model)
    table = {"file": file, "forward": axis_name(forward.direction), "scale": scale.factor}
    if overrides.wheels:
        table["wheels"] = list(overrides.wheels)
    tables = {"model": table, **design(measured, overrides.mass)}
    text = preset_text(tables, f"Imported from {model.name}", notes + doubtful)
    with reading(model):  # a preset that would not spawn is not written
        blueprint = Blueprint(parse(text, out or model), Path("its preset"))
    if preview:
        # Matplotlib takes a while to load, and `drive MODEL` has no use for it.
        from models.importing.vehicle.preview import preview_png

        frame = preset_frame(layout, forward.direction, scale.factor)
        write_atomically(preview, preview_png(rig, frame, images, blueprint, doubtful), replace)
    if out:
        write_atomically(out, text, replace)
    problems = images.check(part.material for part in rig.segments.mesh.parts)
    return [*notes, f"Its mass is {tables['body']['mass']:,.0f} kg.", *problems, *doubtful]


def preset_for_model(model: Path, report: Report) -> Path:
    """Imports a model into the user's cache folder, to be driven at once."""
    model = with_home(model)
    loaded = load_and_cache(model)
    place = hashlib.sha256(os.fsencode(model.resolve())).hexdigest()[:16]
    name = model.resolve().parent.name if model.stem in _DOWNLOAD_NAMES else model.stem
    out = cache_folder() / "imports" / place / f"{name or model.stem}.toml"
    notes = _import(model, loaded, Overrides(), out, None, replace=True)
    if any(note.startswith(DOUBT_PREFIX) for note in notes):
        notes.append("Those are options of `contact-patch import`, which writes a preset to drive.")
    for note in notes:
        report(note)
    return out


def _path_from(preset: Path, model: Path) -> str:
    model = model.parent.resolve() / model.name  # a link's textures lie beside the link
    try:
        return Path(os.path.relpath(model, preset.parent.resolve())).as_posix()
    except ValueError:  # Windows has no relative path from one drive to another
        return model.as_posix()
