"""Short messages at the top of the window, and prompts that name a key."""

import math
from collections.abc import Sequence

from drivekit.hud import theme
from drivekit.hud.pen import MARGIN, Pen
from physics.core.vectors import clamp

SHOWN_AT_ONCE = 3
LEAST_TIME, TIME_PER_LETTER, FADE_TIME = 1.6, 0.045, 0.3  # s
SIZE, NARROWEST, WIDEST = 18, 300, 600
PLATE_EDGE = 13  # on each side of a prompt's hints
SECOND_ROW = MARGIN + 46  # of the HUD, under the vehicle's name

Hint = tuple[Sequence[str], str]
"""The labels of some keys, and what they do."""


class Notices:
    def __init__(self) -> None:
        self.top = SECOND_ROW  # the HUD lowers it, where its own panels reach the middle
        self._shown: dict[str, tuple[str, float]] = {}  # by topic: the text, and its time left

    @property
    def texts(self) -> list[str]:
        return [text for text, _ in self._shown.values()]

    def show(self, text: str, topic: str = "") -> None:
        """A notice replaces an earlier one on the same topic."""
        self._shown.pop(topic or text, None)
        self._shown[topic or text] = text, LEAST_TIME + TIME_PER_LETTER * len(text)
        self._shown = dict(list(self._shown.items())[-SHOWN_AT_ONCE:])

    def update(self, dt: float) -> None:
        shown = self._shown.items()
        self._shown = {topic: (text, left - dt) for topic, (text, left) in shown if left > dt}

    def draw(self, pen: Pen, inset: float) -> None:
        """They keep `inset` from each side of the window, if that leaves room to read."""
        y, widest = self.top, clamp(pen.width - 2 * inset - 4 * MARGIN, NARROWEST, WIDEST)
        for text, time_left in self._shown.values():
            opacity = time_left / FADE_TIME
            width, height = pen.paragraph_size(text, SIZE, widest)
            x = (pen.width - width) / 2
            pen.box(x - 16, y, width + 32, height + 16, theme.faded(theme.PANEL, opacity), 10)
            pen.paragraph((x, y + 8), text, SIZE, widest, theme.faded(theme.TEXT, opacity))
            y += height + 22


def hints_width(pen: Pen, hints: Sequence[Hint]) -> float:
    keys = sum(pen.key_width(label) + 3 for labels, _ in hints for label in labels)
    return keys + sum(pen.text_width(text, 15) + 22 for _, text in hints) - 18


def draw_hints(pen: Pen, x: float, y: float, hints: Sequence[Hint], opacity: float = 1.0) -> None:
    for labels, text in hints:
        for label in labels:
            x += pen.key(x, y, label, opacity) + 3
        pen.text(x + 4, y, text, 15, theme.faded(theme.TEXT, opacity))
        x += pen.text_width(text, 15) + 22


def draw_prompt(
    pen: Pen,
    y: float,
    hints: Sequence[Hint],
    opacity: float = 1.0,
    between: tuple[float, float] = (-math.inf, math.inf),
) -> None:
    """A row of hints on a plate, as near the window's middle as it can be `between` two edges.

    The first hints are left out until it fits.
    """
    left, right = between
    while hints and (width := hints_width(pen, hints) + 2 * PLATE_EDGE) > right - left:
        hints = hints[1:]
    if hints:
        x = clamp((pen.width - width) / 2, left, right - width)
        pen.box(x, y - 19, width, 38, theme.faded(theme.GLASS, opacity), 10)
        draw_hints(pen, x + PLATE_EDGE, y, hints, opacity)
