"""A preset as a stack of tables: the files that it extends, itself, and overrides on top."""

from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from physics.blueprint.changes import Key, changed, stated
from physics.blueprint.parts import SHAPE_FORMS
from physics.core import files, library
from physics.core.errors import InputError
from physics.core.files import Table

MAX_CHAIN = 16  # of presets that extend or tow each other
MAX_DEPTH = 8  # of tables inside tables; the deepest real key has six parts
RIVALS = {"rate": "max_force", "max_force": "rate"}
"""Pairs of keys that state the same thing. Setting one in a layer clears the other below it."""
WHEEL_TABLES = ("wheels", "left", "right")
TRAILER_VALUES = "trailer_values"  # a table of overrides for the trailer, by dotted key


def merged(base: Table, layer: Table, depth: int = 0) -> Table:
    """`layer` over `base`. `name = false` takes away an inherited table."""
    if depth > MAX_DEPTH:
        raise InputError("Its tables are nested too deeply.")
    result = {} if set(layer) in SHAPE_FORMS else dict(base)  # a shape is replaced whole
    for key, value in layer.items():
        if RIVALS.get(key) not in layer:
            result.pop(RIVALS.get(key, ""), None)
        if isinstance(value, dict):
            below = result.get(key)
            result[key] = merged(below if isinstance(below, dict) else {}, value, depth + 1)
        elif value is None or (value is False and isinstance(result.get(key), dict)):
            result.pop(key, None)
        else:
            result[key] = value
    return result


def _without(table: Any, layer: Any) -> Any:
    """`table` without the keys that `layer` also sets."""
    if not (isinstance(table, dict) and isinstance(layer, dict)):
        return table
    return {
        key: _without(value, layer.get(key))
        for key, value in table.items()
        if isinstance(value, dict) or not (key in layer or RIVALS.get(key) in layer)
    }


def laid_over(base: Table, layer: Table) -> Table:
    """Merges a preset over its base. Its values for all wheels beat the base's for single ones."""
    if "trailer" in layer:  # another trailer starts from its own values
        base = {key: value for key, value in base.items() if key != TRAILER_VALUES}
    result = merged(base, layer)  # first, as it refuses a layer that is nested too deeply
    axles, own_axles = base.get("axles"), layer.get("axles", {})
    if isinstance(axles, dict) and isinstance(own_axles, dict) and (own_axles or "wheels" in layer):
        cleared = {}
        for name, axle in axles.items():
            own = own_axles.get(name)
            of_axle = own.get("wheels") if isinstance(own, dict) else None
            of_all = dict.fromkeys(WHEEL_TABLES, layer.get("wheels"))
            cleared[name] = _without(_without(axle, of_all), {"left": of_axle, "right": of_axle})
        result = merged(base | {"axles": cleared}, layer)
    return {key: value for key, value in result.items() if value is not False}


def nested(values: Mapping[str, Any]) -> Table:
    """Dotted keys as tables."""
    table: Table = {}
    for key, value in values.items():
        *parents, last = key.split(".")
        branch = table
        for parent in parents:
            inner = branch.get(parent)
            branch[parent] = dict(inner) if isinstance(inner, dict) else {}
            branch = branch[parent]
        branch[last] = value
    return table


def split_off_trailer(values: Mapping[str, Any]) -> tuple[Table, Table]:
    """A vehicle's own overrides, and its trailer's without their prefix."""
    own: Table = {}
    towed: Table = {}
    for key, value in values.items():
        if key == "trailer" and isinstance(value, dict):
            towed |= value
        else:
            (towed if key.startswith("trailer.") else own)[key.removeprefix("trailer.")] = value
    return own, towed


def check_chain(path: Path, chain: tuple[Path, ...], verb: str) -> tuple[Path, ...]:
    """`chain` with `path` added, unless it is there already or the chain is too long."""
    if chain and path.resolve() in map(Path.resolve, chain):
        names = " -> ".join(link.name for link in (*chain, path))
        raise InputError(f"{chain[-1]}: {verb}: it leads back to itself ({names}).")
    if len(chain) == MAX_CHAIN:
        raise InputError(f"{chain[0]}: {verb}: a chain of more than {MAX_CHAIN} presets.")
    return (*chain, path)


def _linked(path: Path, folder: Path, key: str, name: Any, *kinds: library.Kind) -> Path:
    if not isinstance(name, str):
        raise InputError(f"{path}: {key} must be a preset's name or path, not {name!r}.")
    try:
        return library.find(name, *kinds, beside=folder)
    except InputError as error:
        raise InputError(f"{path}: {key}: {error}") from None


def file_keys(table: Table) -> list[Key]:
    """The keys under which a table names a mesh or a tire by its path."""
    axles = table.get("axles")
    names = axles if isinstance(axles, dict) else ()
    wheels = [("wheels",), *(("axles", name, side) for name in names for side in WHEEL_TABLES)]
    keys = [("model", "file"), *((*each, "friction", "file") for each in wheels)]
    return [key for key in keys if isinstance(name := stated(table, key), str | PathLike) and name]


def anchored(table: Table, path: Path, folder: Path) -> Table:
    """A table of the preset at `path`, with the file names in it resolved against `folder`."""
    table = dict(table)
    if name := table.get("trailer"):
        table["trailer"] = str(_linked(path, folder, "trailer", name, "trailers", "vehicles"))
    names = {key: str(stated(table, key)).replace("\\", "/") for key in file_keys(table)}
    return changed(table, {key: str(folder / name) for key, name in names.items()})


def read_layers(path: Path, chain: tuple[Path, ...] = ()) -> list[tuple[Path, str]]:
    """The text of a preset and of all that it extends, the base first."""
    chain = check_chain(path, chain, "extends")
    text = files.read_text(path)
    base = files.parse(text, path).get("extends")
    if base is None:
        return [(path, text)]
    base_path = _linked(path, path.parent, "extends", base, "vehicles", "trailers")
    return [*read_layers(base_path, chain), (path, text)]


def stacked(texts: Iterable[tuple[Path, str]]) -> Table:
    """The one table that these files make, each over those before it."""
    table: Table = {}
    for path, text in texts:
        layer = anchored(files.parse(text, path), path, path.parent)
        layer.pop("extends", None)
        try:
            table = laid_over(table, layer)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
    return table
