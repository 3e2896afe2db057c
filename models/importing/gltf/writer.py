"""Writes arrays into a GLB file."""

import json
import struct
from typing import Any

import numpy as np
from numpy.typing import NDArray

from models.importing.gltf.accessors import COMPONENTS, WIDTHS


class Writer:
    """A glTF document as plain JSON values, and the one buffer that it refers to."""

    def __init__(self) -> None:
        self.document: dict[str, Any] = {"asset": {"version": "2.0"}}
        self.binary = bytearray()

    def add(self, kind: str, **fields: Any) -> int:
        """Appends to one of the document's lists, such as `nodes`, and returns the index."""
        self.document.setdefault(kind, []).append(fields)
        return len(self.document[kind]) - 1

    def view(self, data: bytes) -> int:
        start = len(self.binary)
        self.binary += data + bytes(-len(data) % 4)
        self.document["buffers"] = [{"byteLength": len(self.binary)}]
        return self.add("bufferViews", buffer=0, byteOffset=start, byteLength=len(data))

    def accessor(self, rows: NDArray[Any], **fields: Any) -> int:
        rows = rows.reshape(len(rows), -1)
        return self.add(
            "accessors",
            bufferView=self.view(rows.tobytes()),
            componentType=next(n for n, kind in COMPONENTS.items() if np.dtype(kind) == rows.dtype),
            type=next(name for name, width in WIDTHS.items() if width == rows.shape[1]),
            count=len(rows),
            **fields,
        )

    def glb(self) -> bytes:
        text = json.dumps(self.document).encode()
        text += b" " * (-len(text) % 4)
        chunks = ((b"JSON", text), (b"BIN\0", bytes(self.binary)))
        body = b"".join(struct.pack("<I4s", len(data), kind) + data for kind, data in chunks)
        return struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body
