"""Keeps all cores busy with Mesa's software renderer.

It transforms vertices on our thread, and its own threads fill pixels only after a flush. Left to
itself it flushes at the flip, so the two take turns. Panda3D ignores its setting `gl-force-flush`.
"""

import ctypes
import os
import sys
from contextlib import suppress
from pathlib import Path

from panda3d.core import (
    CallbackNode,
    GraphicsOutput,
    GraphicsWindow,
    NodePath,
    PythonCallbackObject,
)

from drivekit.render.looks import Layer, cast_no_shadow, draw_after_solids

FLUSH_SORT = 1000  # after every other display region


def can_overlap(window: GraphicsOutput) -> bool:
    renderer = window.get_gsg().get_driver_renderer()
    return sys.platform == "linux" and isinstance(window, GraphicsWindow) and "llvmpipe" in renderer


def overlap_frames(window: GraphicsOutput) -> None:
    """Has the window's pixels filled while we prepare the next frame."""
    region = window.make_display_region()
    region.sort = FLUSH_SORT
    region.set_draw_callback(_flush())
    if sys.platform == "linux":
        for thread in Path("/proc/self/task").iterdir():
            with suppress(OSError):  # as when a thread has just ended
                if (thread / "comm").read_text(encoding="utf-8").startswith("llvmpipe"):
                    # Waking them then does not stop our thread, which would make frames uneven.
                    os.sched_setscheduler(int(thread.name), os.SCHED_BATCH, os.sched_param(0))


def overlap_scenery(parent: NodePath) -> None:
    """Has the ground's many pixels filled while we transform the scenery's many vertices."""
    node = CallbackNode("flush")
    node.set_draw_callback(_flush())
    path = parent.attach_new_node(node)
    draw_after_solids(path, Layer.FLUSH)
    cast_no_shadow(path)


def _flush() -> PythonCallbackObject:
    flush = ctypes.CDLL("libGL.so.1").glFlush
    return PythonCallbackObject(lambda _: flush())
