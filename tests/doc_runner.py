"""Runs a page's or an example's code. As a script, it gives a ShowBase a process of its own."""

import re
import sys
from pathlib import Path
from types import SimpleNamespace

from panda3d.core import ClockObject, load_prc_file_data

FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.M | re.S)
# Panda3D's own software renderer needs neither a display nor OpenGL.
WINDOWLESS = """
load-display p3tinydisplay TinyOffscreenGraphicsPipe
window-type offscreen
win-size 160 120
audio-library-name null
model-cache-dir
"""
OPENGL = "load-display " + ("p3headlessgl" if sys.platform == "linux" else "pandagl")


def blocks(page, language):
    """Each fenced block, padded so that a traceback gives the page's own line numbers."""
    text = page.read_text(encoding="utf-8")
    found = (match for match in FENCE.finditer(text) if match[1] == language)
    return ["\n" * text.count("\n", 0, match.start(2)) + match[2] for match in found]


def sources(path):
    return blocks(path, "python") if path.suffix == ".md" else [path.read_text(encoding="utf-8")]


def run_code(path):
    """Runs the blocks in one namespace, calls the tests that they define, and returns it."""
    names = {"__name__": "__main__"}
    for source in sources(path):
        exec(compile(source, str(path), "exec"), names)
        for test in [name for name in names if name.startswith("test_")]:
            names.pop(test)()
    return names


def _hold_up_and_right(app):
    """Stands in for the endless loop: two seconds at ten frames a second."""
    app.clock.mode, app.clock.dt = ClockObject.M_non_real_time, 0.1
    held = {"arrow_up", "arrow_right"}
    app.mouseWatcherNode = SimpleNamespace(is_button_down=held.__contains__)  # offscreen has none
    for _ in range(20):
        app.task_mgr.step()


if __name__ == "__main__":
    from direct.showbase.ShowBase import ShowBase

    load_prc_file_data("", WINDOWLESS)
    if any("drivekit" in source for source in sources(Path(sys.argv[1]))):
        load_prc_file_data("", OPENGL)
    ShowBase.run = _hold_up_and_right
    if car := run_code(Path(sys.argv[1])).get("car"):
        print(car.speed, car.body.get_h())
