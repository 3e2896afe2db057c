"""Reads the shape data that Panda3D has no getters for, from the shape's own bam stream.

Each layout follows `write_datagram` of the class in Panda3D 1.10's `panda/src/bullet`.
"""

import struct
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from physics.core.errors import InputError

Floats = NDArray[np.float32]

MAGIC = b"pbj\0\n\r"

LONG_LENGTH = 0xFFFFFFFF
"""Marks a datagram whose length follows in 64 bits."""

MAX_BASE_TYPES = 64


class Heights(NamedTuple):
    up: int  # the axis that the heights are along
    max_height: float
    values: Floats  # by row, then column


class _Stream:
    def __init__(self, data: bytes) -> None:
        self._data, self._place, self._end = data, 0, len(MAGIC)
        self._types: set[int] = set()
        self._real = "f"
        self._open_datagram()
        *_version, _byte_order, is_double = self.take("HHB?")
        self._real = "d" if is_double else "f"  # as `bam-stdfloat-double` was set

    def take(self, layout: str) -> Any:
        """Fields in `struct`'s notation, where `f` is the stream's own kind of float."""
        layout = layout.replace("f", self._real)
        return struct.unpack_from(
            f"<{layout}", self._data, self._skip(struct.calcsize(f"<{layout}"))
        )

    def floats(self, rows: int, columns: int) -> Floats:
        with np.errstate(over="ignore", invalid="ignore"):
            values = self.array(f"<{self._real}", rows, columns).astype(np.float32, copy=False)
        if not np.isfinite(values).all():
            raise InputError("it has a coordinate that is not finite")
        return values

    def array(self, dtype: str, rows: int, columns: int) -> NDArray[Any]:
        if min(rows, columns) < 0:
            raise InputError("its data has a negative size")
        start = self._skip(rows * columns * np.dtype(dtype).itemsize)
        return np.frombuffer(self._data, dtype, rows * columns, start).reshape(rows, columns)

    def next_object(self) -> "_Stream":
        """Moves to the fields of the next object, past its opcode, its types and its number."""
        self._open_datagram()
        self.take("B")
        pending = 1
        for _ in range(MAX_BASE_TYPES):
            (index,) = self.take("H")
            if index not in self._types:  # a type is spelled out once, followed by its parents
                self._types.add(index)
                self._skip(*self.take("H"))
                pending += self.take("B")[0]
            pending -= 1
            if not pending:
                self.take("H")
                return self
        raise InputError("its data is not in the expected layout")

    def _open_datagram(self) -> None:
        self._place, self._end = self._end, len(self._data)
        (length,) = self.take("I")
        if length == LONG_LENGTH:
            (length,) = self.take("Q")
        self._end = min(self._place + length, len(self._data))

    def _skip(self, size: int) -> int:
        if self._place + size > self._end:
            raise InputError("its data ends too soon")
        self._place += size
        return self._place - size


def read_mesh(data: bytes) -> Floats:
    """The corners of a `BulletTriangleMeshShape`, as (triangles, 3, 3)."""
    stream = _Stream(data).next_object().next_object()
    _welding, _parts, vertex_count, triangle_count, _is_wide = stream.take("fiii?")
    vertices = stream.floats(vertex_count, 3)
    indices = stream.array("<u4", triangle_count, 3)
    if indices.size and indices.max() >= vertex_count:
        raise InputError("a triangle names a vertex that it does not have")
    return vertices.take(indices, axis=0)


def read_hull(data: bytes) -> Floats:
    """The points of a `BulletConvexHullShape`."""
    stream = _Stream(data).next_object()
    _margin, count = stream.take("fI")
    return stream.floats(count, 3)


def read_point_cloud(data: bytes) -> Floats:
    """The points of a `BulletConvexPointCloudShape`."""
    stream = _Stream(data).next_object()
    *_scale, count = stream.take("3fi")
    return stream.floats(count, 3)


def read_heights(data: bytes) -> Heights:
    """The grid of a `BulletHeightfieldShape`."""
    stream = _Stream(data).next_object()
    _margin, up, max_height, columns, rows = stream.take("fBfii")
    if min(columns, rows) < 2:
        raise InputError("it has fewer than 2 by 2 heights")
    return Heights(_axis(up), max_height, stream.floats(rows, columns))


def read_up_axis(data: bytes, floats_before: int) -> int:
    """The axis of a cylinder, capsule or cone, which follows its margin and dimensions."""
    return _axis(_Stream(data).next_object().take(f"{floats_before}fB")[-1])


def _axis(up: int) -> int:
    if up > 2:
        raise InputError("its up axis is not X, Y or Z")
    return up
