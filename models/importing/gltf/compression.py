"""Decodes buffer views that use `EXT_meshopt_compression` or its successor, the KHR extension."""

import meshopt

from models.importing.gltf.schema import Meshopt
from physics.core.errors import InputError


def decode_meshopt(data: memoryview, layout: Meshopt, view: int) -> memoryview:
    """The plain bytes of buffer view number `view`."""
    try:
        # The library checks the stride against the mode and the filter, as the extension requires.
        rows = meshopt.decode_gltf_buffer(
            bytes(data), layout.count, layout.byte_stride, layout.mode, layout.filter
        )
    except (ValueError, RuntimeError) as error:
        raise InputError(f"the meshopt data in buffer view {view} is damaged ({error})") from None
    return memoryview(rows.reshape(-1)).cast("B").toreadonly()
