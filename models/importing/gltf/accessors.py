"""Turns accessors and Draco streams into NumPy arrays."""

from typing import Any

import DracoPy
import numpy as np
from numpy.typing import NDArray

from models.importing.gltf.container import Container
from models.importing.gltf.schema import Accessor, Draco, pick
from models.importing.limits import MAX_BYTES, MAX_VERTICES, check_limit
from models.mesh import Floats
from physics.core.errors import InputError

COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT2": 4, "MAT3": 9, "MAT4": 16}
_DRACO_HEADER_BYTES = 11  # "DRACO", two of version, geometry type, method, two of flags


class Accessors:
    """Reads the arrays of one file. Dense ones are views of its buffers, not copies."""

    def __init__(self, container: Container) -> None:
        self._container = container
        self._densified: dict[int, NDArray[Any]] = {}
        self._densified_bytes = 0

    def describe(self, index: int) -> Accessor:
        return pick(self._container.document.accessors, index, "accessor")

    def read(self, index: int) -> NDArray[Any]:
        """An accessor's rows, in the type that they are stored in."""
        accessor = self.describe(index)
        check_limit(accessor.count, MAX_VERTICES, f"elements in accessor {index}")
        shape = (accessor.count, WIDTHS[accessor.type])
        dtype = np.dtype(COMPONENTS[accessor.component_type])
        if accessor.buffer_view is None:
            rows = np.broadcast_to(np.zeros((), dtype), shape)
        else:
            rows = self._rows(accessor.buffer_view, accessor.byte_offset, shape, dtype)
        sparse = accessor.sparse
        if sparse is None:
            return rows
        if index not in self._densified:
            self._densified_bytes += rows.nbytes
            check_limit(self._densified_bytes, MAX_BYTES, "bytes of sparse accessors")
            where, values = sparse.indices, sparse.values
            index_type = np.dtype(COMPONENTS[where.component_type])
            changed = self._rows(
                where.buffer_view, where.byte_offset, (sparse.count, 1), index_type
            )
            if changed.max(initial=0) >= accessor.count:
                raise InputError(f"sparse accessor {index} changes an element that it lacks")
            rows = rows.copy()
            rows[changed[:, 0]] = self._rows(
                values.buffer_view, values.byte_offset, (sparse.count, shape[1]), dtype
            )
            self._densified[index] = rows
        return self._densified[index]

    def floats(self, index: int, width: int) -> Floats:
        """A whole accessor of `width` columns, as numbers."""
        return self.to_floats(self.read(index), index, width)

    def to_floats(self, rows: NDArray[Any], index: int, width: int) -> Floats:
        """Rows of accessor `index`, with normalized integers converted to fractions."""
        if rows.shape[1] != width:
            raise InputError(f"accessor {index} has {rows.shape[1]} columns where {width} belong")
        numbers = rows.astype(np.float64)
        if rows.dtype.kind != "f" and self.describe(index).normalized:
            np.maximum(numbers / np.iinfo(rows.dtype).max, -1.0, out=numbers)
        return numbers

    def decode_draco(
        self, draco: Draco, declared_triangles: int
    ) -> tuple[NDArray[Any], dict[str, NDArray[Any]]]:
        """The corner indices and the attributes in a compressed primitive."""
        stream = bytes(self._container.view(draco.buffer_view))
        damaged = f"the Draco mesh in buffer view {draco.buffer_view} is damaged"
        # The limits were checked against the document's counts, so the stream must keep to them.
        triangles, vertices = _draco_counts(stream)
        check_limit(vertices, MAX_VERTICES, "vertices in one Draco mesh")
        if triangles > declared_triangles:
            raise InputError(f"{damaged}: it holds more triangles than the file declares")
        try:
            mesh = DracoPy.decode(stream)
            corners = np.asarray(mesh.faces).reshape(-1)
            attributes = {
                name: np.asarray(mesh.get_attribute_by_unique_id(identifier)["data"])
                for name, identifier in draco.attributes.items()
            }
        except Exception as error:  # DracoPy's errors have no common base
            raise InputError(f"{damaged} ({error})") from None
        if len(corners) > 3 * declared_triangles or any(a.ndim != 2 for a in attributes.values()):
            raise InputError(damaged)
        return corners, attributes

    def _rows(
        self, view: int, offset: int, shape: tuple[int, int], dtype: np.dtype[Any]
    ) -> NDArray[Any]:
        data = self._container.view(view)
        row_bytes = shape[1] * dtype.itemsize
        stride = self._container.document.buffer_views[view].byte_stride or row_bytes
        if shape[0] == 0:
            return np.empty(shape, dtype)
        if offset + stride * (shape[0] - 1) + row_bytes > len(data):
            raise InputError(f"an accessor runs past the end of buffer view {view}")
        return np.ndarray(shape, dtype, data, offset, (stride, dtype.itemsize))


def _draco_counts(stream: bytes) -> tuple[int, int]:
    """The triangles and vertices at the head of a Draco 2.2 stream; 0 if metadata comes first."""
    if len(stream) <= _DRACO_HEADER_BYTES or stream[5:7] != b"\2\2" or stream[9:11] != b"\0\0":
        return 0, 0
    is_edgebreaker = stream[8]  # then a traversal byte and the vertex count come first
    numbers, value, shift = [], 0, 0
    for byte in stream[_DRACO_HEADER_BYTES + is_edgebreaker :][:10]:
        value |= (byte & 0x7F) << shift
        shift += 7
        if byte < 0x80:
            numbers.append(value)
            value = shift = 0
    first, second, *_ = *numbers, 0, 0
    return (second, first) if is_edgebreaker else (first, second)
