"""Opens the one window of a process, on the screen or off it, with OpenGL 3.2."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from direct.showbase.ShowBase import ShowBase
from panda3d.core import (
    GraphicsOutput,
    GraphicsPipe,
    GraphicsPipeSelection,
    GraphicsWindow,
    WindowProperties,
    load_prc_file_data,
    unload_prc_file,
)

from drivekit.render.overlap import can_overlap, overlap_frames
from physics.core.errors import InputError, check_kind

GLSL_VERSION = (1, 50)  # that of OpenGL 3.2, the first core profile and the one macOS offers
LEAST_RASTER_THREADS = 8  # of Mesa's software renderer; with one a core, two cores idle a tenth
DISPLAY_FRACTION = 0.85  # the most that a zoomed window takes; its title bar needs the rest
STANDARD_ERROR = 2
SOFTWARE_RENDERERS = ("llvmpipe", "softpipe", "swiftshader", "software", "basic render")

SETTINGS = """
gl-version 3 2
window-title Contact Patch
textures-power-2 none
framebuffer-hardware false
print-pipe-types false
model-cache-dir
notify-level-audio fatal
notify-level-device fatal
notify-level-egldisplay fatal
"""
# Panda3D gives shadow maps a color buffer that they do not need, for old Intel drivers. It also
# makes mipmaps in a tenth of the time that Mesa takes to draw them.
SOFTWARE_SETTINGS = """
gl-force-fbo-color false
driver-generate-mipmaps false
"""
# What the display modules say of a failure is put in one sentence below.
QUIET = "notify-level-display fatal"


def open_window(size: tuple[int, int] = (1280, 720), offscreen: bool = False) -> ShowBase:
    """Start Panda3D with a window of `size`, before any zoom. An offscreen one needs no display."""
    load_prc_file_data("contact-patch", SETTINGS)
    os.environ.setdefault("ALSOFT_LOGLEVEL", "0")
    os.environ.setdefault("LP_NUM_THREADS", str(max(os.cpu_count() or 1, LEAST_RASTER_THREADS)))
    if offscreen:
        # Nobody listens, and OpenAL's search for a sound card fills a server's log.
        os.environ.setdefault("ALSOFT_DRIVERS", "null")
    with _standard_error_closed():
        base = ShowBase(windowType="none")
    # Windows and macOS draw offscreen through their usual module. X11's would need a server.
    module = "p3headlessgl" if offscreen and sys.platform == "linux" else "pandagl"
    quiet = load_prc_file_data("opening", QUIET)
    base.pipe = GraphicsPipeSelection.get_global_ptr().make_module_pipe(module)
    if base.pipe is not None and base.pipe.is_valid():
        base.windowType = "offscreen" if offscreen else "onscreen"
        pixels = size if offscreen else zoomed(size, base.pipe)
        base.open_default_window(size=pixels, pipe=base.pipe, requireWindow=False)
    unload_prc_file(quiet)
    if base.win is None or _glsl_version(base.win) < GLSL_VERSION:
        base.destroy()
        raise InputError(_advice(offscreen))
    if is_software(base.win):
        load_prc_file_data("software", SOFTWARE_SETTINGS)
    if can_overlap(base.win):
        overlap_frames(base.win)
    base.disable_mouse()
    base.adjustWindowAspectRatio(size[0] / size[1])
    return base


def set_fullscreen(base: ShowBase, is_on: bool, size: tuple[int, int]) -> None:
    """Fill the display at its own resolution, or go back to a window of `size`."""
    if isinstance(base.win, GraphicsWindow) and base.win.is_fullscreen() != is_on:
        pipe, wanted = base.win.get_pipe(), WindowProperties()
        wanted.fullscreen = is_on
        wanted.set_size(*(_display_size(pipe) if is_on else zoomed(size, pipe)))
        base.win.request_properties(wanted)


def zoomed(size: tuple[int, int], pipe: GraphicsPipe) -> tuple[int, int]:
    """A window's pixels on a display that is set to enlarge things, as far as it has room."""
    width, height = _display_size(pipe)
    room = DISPLAY_FRACTION * min(width / size[0], height / size[1])
    zoom = max(min(pipe.get_display_zoom(), room), 1.0)
    return round(size[0] * zoom), round(size[1] * zoom)


def shaded_window(base: ShowBase, part: str) -> GraphicsOutput:
    """The window of `base`, for a `part` that draws with shaders."""
    check_kind("base", base, ShowBase)
    if base.win is None or _glsl_version(base.win) < GLSL_VERSION:
        raise InputError(
            f"{part} needs a window with OpenGL 3.2. "
            "On macOS, load the setting 'gl-version 3 2' before ShowBase starts."
        )
    return base.win


def is_srgb(window: GraphicsOutput) -> bool:
    """Whether it takes linear colors, as with the setting `framebuffer-srgb`."""
    return bool(window.get_fb_properties().srgb_color)


def is_software(window: GraphicsOutput) -> bool:
    """Whether the processor draws this window, for lack of a graphics card."""
    renderer = window.get_gsg().get_driver_renderer().casefold()
    return any(name in renderer for name in SOFTWARE_RENDERERS)


def _display_size(pipe: GraphicsPipe) -> tuple[int, int]:
    return pipe.get_display_width(), pipe.get_display_height()


@contextmanager
def _standard_error_closed() -> Iterator[None]:
    """With no sound card, ALSA writes dozens of lines straight to the file descriptor."""
    if sys.platform != "linux":
        yield
        return
    kept = os.dup(STANDARD_ERROR)
    try:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), STANDARD_ERROR)
        yield
    finally:
        os.dup2(kept, STANDARD_ERROR)
        os.close(kept)


def _glsl_version(window: GraphicsOutput) -> tuple[int, int]:
    driver = window.get_gsg()
    return driver.get_driver_shader_version_major(), driver.get_driver_shader_version_minor()


def _advice(offscreen: bool) -> str:
    if sys.platform != "linux":
        return "OpenGL 3.2 is not available. Update the graphics driver."
    if offscreen:
        return (
            "OpenGL 3.2 is not available for drawing offscreen. Install Mesa's EGL "
            "(on Debian and Ubuntu: libgl1, libegl1, libopengl0 and libgl1-mesa-dri)."
        )
    return (
        "Cannot open a window with OpenGL 3.2. Check that there is a display and a graphics "
        "driver, or use --offscreen."
    )
