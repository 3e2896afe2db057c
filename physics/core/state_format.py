"""The bytes of a saved state: a signature, a version, and JSON that zlib compresses and checksums.

The JSON is a list of units. Each has a `layout`, and for each kind of record a `count` and its
`fields`, whose dotted names each have a list with a value for each record. A field that is missing
takes its default, and one that is not known is skipped, so adding a variable needs no new version.
"""

import json
import struct
import zlib
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from physics.core.copies import saved_layout
from physics.core.descriptor import Field
from physics.core.errors import InputError
from physics.core.fields import FINITE, numbers_in
from physics.core.records import Record

SIGNATURE, VERSION = b"CPVS", 1
HEADER = struct.Struct("<4sH")
MAX_BYTES = 4_000_000  # once unpacked; a long train of the largest vehicles takes a tenth
MAX_RECORDS = 128  # of one kind in a unit
MAX_UNITS = 64

Kinds = Mapping[str, type[Record]]


class Packed(NamedTuple):
    """Records of one kind, as `copies.pack` gives them."""

    size: int
    data: bytes


Unit = tuple[str, tuple[Packed, ...]]


def encode(kinds: Kinds, units: Sequence[Unit]) -> bytes:
    tables = [
        {"layout": layout}
        | {name: _named(kinds[name], part) for name, part in zip(kinds, parts, strict=True)}
        for layout, parts in units
    ]
    text = json.dumps(tables, separators=(",", ":"))
    return HEADER.pack(SIGNATURE, VERSION) + zlib.compress(text.encode())


def _named(kind: type[Record], part: Packed) -> dict[str, Any]:
    layout = saved_layout(kind)
    rows = np.frombuffer(part.data, layout.dtype)
    return {"count": part.size, "fields": {n: rows[n].tolist() for n in layout.leaves if part.size}}


def decode(kinds: Kinds, data: bytes) -> list[Unit]:
    if len(data) < HEADER.size or not data.startswith(SIGNATURE):
        raise InputError("These bytes are not a saved vehicle state.")
    if (version := HEADER.unpack_from(data)[1]) != VERSION:
        advice = "Upgrade Contact Patch, unless the bytes are damaged."
        raise InputError(f"This saved state has version {version}, not {VERSION}. {advice}")
    try:
        tables = json.loads(_unzipped(data[HEADER.size :]))
        if not (isinstance(tables, list) and 0 < len(tables) <= MAX_UNITS):
            raise ValueError(f"it must list 1 to {MAX_UNITS} units")
        return [_unit(kinds, table) for table in tables]
    except (ValueError, RecursionError, zlib.error) as error:
        raise InputError(f"This saved state is damaged: {error}.") from None


def _unzipped(data: bytes) -> bytes:
    unzipper = zlib.decompressobj()
    text = unzipper.decompress(data, MAX_BYTES)
    if len(text) == MAX_BYTES:
        raise ValueError(f"it unpacks to more than {MAX_BYTES:,} bytes")
    if not unzipper.eof or unzipper.unused_data:
        raise ValueError("it is cut short" if not unzipper.eof else "other bytes follow its end")
    return text


def _member(table: Any, key: str, kind: type) -> Any:
    if not isinstance(table, dict) or type(table.get(key)) is not kind:
        raise ValueError(f"it has no valid '{key}'")
    return table[key]


def _unit(kinds: Kinds, table: Any) -> Unit:
    layout = _member(table, "layout", str)
    if not (layout.isprintable() and len(layout) < 200):
        raise ValueError("it has no valid 'layout'")
    return layout, tuple(_part(name, kinds[name], _member(table, name, dict)) for name in kinds)


def _part(name: str, kind: type[Record], table: dict[str, Any]) -> Packed:
    count = _member(table, "count", int)
    fields = _member(table, "fields", dict)
    layout = saved_layout(kind)
    if not 0 <= count <= MAX_RECORDS:
        raise ValueError(f"it has {count} {name}")
    rows = np.frombuffer(bytearray(layout.blank * count), layout.dtype)
    for key in fields.keys() & layout.leaves.keys():
        values = numbers_in(fields[key])
        if values is None or not _fits(values, rows[key], layout.leaves[key].field):
            raise ValueError(f"{name}.{key} has a value that it cannot take")
        rows[key] = values
    return Packed(count, rows.tobytes())


def _fits(values: NDArray[Any], column: NDArray[Any], field: Field[Any]) -> bool:
    if values.shape != column.shape or not np.can_cast(values.dtype, column.dtype):
        return False
    low, high = max(field.within[0], FINITE[0]), min(field.within[1], FINITE[1])
    is_allowed = (low <= values) & (values <= high)
    return bool(np.all(is_allowed | (values == field.default if field.formula else False)))
