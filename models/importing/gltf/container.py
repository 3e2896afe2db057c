"""Opens a .gltf or .glb file, and fetches the bytes of its buffers and images."""

import base64
import re
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from unicodedata import normalize
from urllib.parse import unquote, unquote_to_bytes

from models.importing import ARCHIVES, OTHER_FORMATS
from models.importing.gltf.compression import decode_meshopt
from models.importing.gltf.schema import ByteRange, Document, Image, Preamble, parse, pick
from models.importing.limits import MAX_BYTES, check_limit
from physics.core.errors import InputError

_GLB_HEADER = struct.Struct("<4sII")  # magic, version, total length
_CHUNK_HEADER = struct.Struct("<I4s")  # length, kind
_SCHEME = re.compile(r"[^/\\]*:")
_SUPPORTED = {
    "KHR_draco_mesh_compression",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_transform",
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
}
# These refine the shading, and a model keeps its shape and colors without them.
_COSMETIC = ("KHR_materials_", "KHR_lights_")


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Adds the file's name to any error that is raised while it is read."""
    try:
        yield
    except InputError as error:
        raise InputError(f"Cannot use {path}: {error}") from None
    except OSError as error:
        raise InputError(f"Cannot read {error.filename or path}: {error.strerror}") from None


def check_file(path: Path) -> int:
    """Checks that a model or level file exists and is within the limit, and returns its size."""
    if not path.is_file():
        raise InputError("it is not a file" if path.exists() else "there is no such file")
    size = path.stat().st_size
    check_limit(size, MAX_BYTES, "bytes")
    return size


class Container:
    """A glTF document and the binary data that it refers to, which is read when first needed."""

    def __init__(self, path: Path) -> None:
        _check_kind(path)
        self._folder = path.parent
        self._file_sizes = {path: check_file(path)}
        self._buffers: dict[int, memoryview] = {}
        self._decompressed: dict[int, memoryview] = {}
        self._decompressed_bytes = 0
        content = memoryview(path.read_bytes())
        text, self._binary_chunk = (
            _split_glb(content) if bytes(content[:4]) == b"glTF" else (content, None)
        )
        self.document = _parse_document(str(text, "utf-8-sig", errors="replace"))
        declared = sum(buffer.byte_length for buffer in self.document.buffers)
        check_limit(declared, MAX_BYTES, "bytes of buffers")

    def view(self, index: int) -> memoryview:
        """The bytes of one buffer view."""
        view = pick(self.document.buffer_views, index, "buffer view")
        layout = view.extensions and (view.extensions.meshopt or view.extensions.khr_meshopt)
        if not layout:
            return self._slice(view, index)
        if index not in self._decompressed:
            self._decompressed_bytes += layout.count * layout.byte_stride
            check_limit(self._decompressed_bytes, MAX_BYTES, "bytes once it is decompressed")
            if layout.count * layout.byte_stride != view.byte_length:
                raise InputError(f"buffer view {index} and its meshopt data differ in length")
            self._decompressed[index] = decode_meshopt(self._slice(layout, index), layout, index)
        return self._decompressed[index]

    def image(self, image: Image) -> memoryview:
        """The encoded bytes of an image."""
        if image.buffer_view is not None:
            return self.view(image.buffer_view)
        return self._fetch(image.uri or "", "image")

    def _slice(self, span: ByteRange, view: int) -> memoryview:
        data = self._buffer(span.buffer)[span.byte_offset : span.byte_offset + span.byte_length]
        if len(data) < span.byte_length:
            raise InputError(f"buffer view {view} runs past the end of buffer {span.buffer}")
        return data

    def _buffer(self, index: int) -> memoryview:
        if index not in self._buffers:
            buffer = pick(self.document.buffers, index, "buffer")
            data = self._fetch(buffer.uri, "buffer") if buffer.uri else self._binary_chunk
            if data is None:
                raise InputError(f"buffer {index} is missing: it names no file")
            if len(data) < buffer.byte_length:
                name = index if not buffer.uri or buffer.uri.startswith("data:") else buffer.uri
                raise InputError(
                    f"buffer {name!r} is truncated: {len(data):,} of {buffer.byte_length:,} bytes"
                )
            self._buffers[index] = data
        return self._buffers[index]

    def _fetch(self, uri: str, what: str) -> memoryview:
        if uri.startswith("data:"):
            return _decode_data_uri(uri, what)
        path = _locate(self._folder, uri, what)
        self._file_sizes[path] = path.stat().st_size
        check_limit(sum(self._file_sizes.values()), MAX_BYTES, f"bytes with its {what} {uri!r}")
        return memoryview(path.read_bytes())


def _check_kind(path: Path) -> None:
    suffix = path.suffix.casefold()
    if suffix in ARCHIVES:
        raise InputError("it is an archive; unpack it, and name the .glb or .gltf file in it")
    if suffix in OTHER_FORMATS:
        raise InputError("only glTF is read; export it as a .glb file, from Blender for example")


def _split_glb(content: memoryview) -> tuple[memoryview, memoryview | None]:
    """The JSON chunk of a binary file, and its binary chunk if it has one."""
    if len(content) < _GLB_HEADER.size + _CHUNK_HEADER.size:
        raise InputError("it is truncated inside its header")
    _, version, length = _GLB_HEADER.unpack_from(content)
    if version != 2:
        raise InputError(f"it is glTF {version}; export it as glTF 2")
    if len(content) < length:
        raise InputError(f"it is truncated: {len(content):,} of {length:,} bytes")
    chunks: dict[bytes, memoryview] = {}
    start = _GLB_HEADER.size
    while start + _CHUNK_HEADER.size <= length and len(chunks) < 2:
        size, kind = _CHUNK_HEADER.unpack_from(content, start)
        start += _CHUNK_HEADER.size + size
        if start > len(content) or kind in chunks:
            raise InputError("it is truncated or damaged inside a chunk")
        chunks[kind] = content[start - size : start]
    if b"JSON" not in chunks:
        raise InputError("it has no JSON chunk")
    return chunks[b"JSON"], chunks.get(b"BIN\0")


def _parse_document(text: str) -> Document:
    try:
        document = parse(text, Document)
    except InputError:
        # An unsupported version or extension is the likelier cause, so report that if there is one.
        _check_support(parse(text, Preamble))
        raise
    _check_support(document)
    return document


def _check_support(preamble: Preamble) -> None:
    asset = preamble.asset
    if asset.version.partition(".")[0] != "2":
        raise InputError(f"it is glTF {asset.version!r}; export it as glTF 2")
    if asset.min_version not in ("2", "2.0"):
        raise InputError(f"it needs a reader of glTF {asset.min_version!r}; export it as glTF 2.0")
    for name in preamble.extensions_required:
        if name not in _SUPPORTED and not name.startswith(_COSMETIC):
            raise InputError(
                f"it requires the extension {name!r}, which is not supported; export it without"
            )


def _decode_data_uri(uri: str, what: str) -> memoryview:
    header, _, payload = uri.partition(",")
    try:
        if header.endswith(";base64"):
            return memoryview(base64.b64decode(unquote(payload)))
        return memoryview(unquote_to_bytes(payload))
    except ValueError as error:
        raise InputError(f"an embedded {what} is truncated or damaged ({error})") from None


def _locate(folder: Path, uri: str, what: str) -> Path:
    """The file that a relative address names, as Windows or macOS would find it."""
    names = re.split(r"[/\\]", unquote(uri))
    # Only a bare colon starts a URL. An encoded one is part of a name, unless this system reads
    # it as a drive. A path from the root could lead to a network share.
    is_absolute = _SCHEME.match(uri) or (len(names) > 1 and not names[0])
    if is_absolute or any(Path(name).anchor or "\0" in name for name in names):
        raise InputError(f"its {what} {uri!r} is not a relative path; only those are read")
    path = folder
    for name in names:
        if path.is_dir() and not (path / name).exists():
            siblings = (entry.name for entry in path.iterdir())
            name = next((other for other in siblings if _folded(other) == _folded(name)), name)
        path /= name
    if not path.is_file():
        raise InputError(f"its {what} {unquote(uri)!r} is missing from {folder.resolve()}")
    return path


def _folded(name: str) -> str:
    """A key for comparing file names that ignores letter case and Unicode normalization."""
    return normalize("NFD", name).casefold()
