"""The window's first picture: progress, while the world is built on another thread."""

import time
from collections.abc import Callable
from concurrent.futures import wait
from typing import TypeVar

from direct.showbase.ShowBase import ShowBase

from drivekit.hud import theme
from drivekit.hud.pen import CENTER, Face, Pen
from drivekit.hud.screen import Screen
from game.console.progress import COMPILING, compile_progress
from physics.core.threads import in_background

Result = TypeVar("Result")
Progress = Callable[[str, float], None]
"""Takes the name of a stage, and the fraction of the work that is done."""

FRAME_TIME = 0.25  # s; frames are rare, because drawing slows the loading
COMPILE_TIME = 30.0  # s, roughly; Numba gives no measure of its progress
BAR_WIDTH = 420.0


def load_behind_screen(
    base: ShowBase, screen: Screen, work: Callable[[Progress], Result]
) -> Result:
    """Does `work` while the window stays alive."""
    status = "Loading", 0.0

    def report(stage: str, fraction: float) -> None:
        nonlocal status
        status = stage, fraction

    with compile_progress() as compiler:
        outcome = in_background(lambda: work(report))
        started = time.monotonic()
        while not wait([outcome], FRAME_TIME).done:
            elapsed = time.monotonic() - started
            compiling = f"{COMPILING}.", 1 - 0.15 ** (elapsed / COMPILE_TIME)
            with screen.frame(FRAME_TIME) as pen:
                draw_loading(pen, *(compiling if compiler.has_begun else status))
            base.task_mgr.step()
    return outcome.result()


def draw_loading(pen: Pen, stage: str, fraction: float) -> None:
    pen = pen.fitting(BAR_WIDTH + 240, 240)
    x, y = pen.width / 2, pen.height / 2
    pen.box(0, 0, pen.width, pen.height, theme.INK)
    pen.text(x, y - 44, "Contact Patch", 72, theme.TEXT, Face.ITALIC, CENTER)
    pen.box(x - BAR_WIDTH / 2, y + 16, BAR_WIDTH, 6, theme.FAINT, 3)
    pen.box(x - BAR_WIDTH / 2, y + 16, BAR_WIDTH * max(fraction, 0.02), 6, theme.ACCENT, 3)
    pen.text(x, y + 52, stage, 17, theme.MUTED, Face.REGULAR, CENTER)
