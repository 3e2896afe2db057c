"""Signs, which face a driver who comes along a plot's +Y."""

from collections.abc import Sequence

import numpy as np

from game.level.proving_ground.markings import chevrons, lines
from game.level.proving_ground.site import Plot, Rectangle
from models.mesh import Paint
from models.primitives import box
from models.scenery.lettering import lettering, text_width
from models.scenery.palette import NAVY, STEEL, WHITE, YELLOW
from models.scenery.structures import post

HEADROOM = 5.6  # m under a gantry, enough for a semi-trailer
SIGHT_LINE = 25.0  # m in front of a sign that is kept free of trees
LEAD_IN = 22.0  # m of lane paint before a gantry
BOARD_DEPTH = 0.16  # m


def signpost(plot: Plot, text: str, height: float = 0.5, accent: Paint = YELLOW) -> None:
    """A board on two legs, with letters `height` meters tall."""
    bottom = 1.0 + height
    width = _board(plot, text, height, bottom, accent)
    plot.clear(Rectangle(-width / 2, -SIGHT_LINE, width / 2, 0))
    legs = post(0.35 * width, BOARD_DEPTH, bottom + height, 0.06 + 0.12 * height)
    plot.fixture(legs.both_sides())


def gantry(plot: Plot, title: str, span: float, accent: Paint) -> None:
    """A bridge over the road that carries a name."""
    _bridge(plot, span, accent)
    _board(plot, title, 1.25, HEADROOM, accent)


def lanes(
    plot: Plot, title: str, labels: Sequence[str], lane_width: float, accent: Paint
) -> list[Plot]:
    """A gantry with a label over each lane. Returns the lanes' plots, from left to right."""
    span = lane_width * len(labels)
    _bridge(plot, span + 1.6, accent)
    strut = box((0.3, 0.3, 2), STEEL, (2.5, 0.4, HEADROOM + 2))
    plot.fixture(strut.both_sides())
    _board(plot, title, 1.5, HEADROOM + 2.1, accent)
    plot.paint(lines(np.arange(len(labels) + 1) * lane_width - span / 2, -LEAD_IN, 0))
    plots = [plot.at(x) for x in (np.arange(len(labels)) + 0.5) * lane_width - span / 2]
    for lane, label in zip(plots, labels, strict=True):
        lane.paint(chevrons(0, 4 - LEAD_IN + np.arange(3) * 2.5, 2.4, accent))
        fitting = (lane_width - 0.6) / (text_width(label, 1.0) + 1)
        _board(lane, label, min(0.85, fitting), HEADROOM, accent)
    return plots


def _bridge(plot: Plot, span: float, accent: Paint) -> None:
    leg = post(span / 2, 0.5, HEADROOM + 1.5, 0.7, WHITE) + post(span / 2, 0.5, 1.4, 1.0, accent)
    plot.fixture(leg.both_sides() + box((span, 0.5, 0.5), STEEL, (0, 0.5, HEADROOM + 0.9)))


def _board(plot: Plot, text: str, height: float, bottom: float, accent: Paint) -> float:
    """Hang a board that fits the text, and return its width."""
    width, stripe, face = text_width(text, height) + height, 0.2 * height, 1.7 * height
    middle = bottom + stripe + face / 2
    plot.fixture(
        box((width, BOARD_DEPTH, face), NAVY, (0, BOARD_DEPTH / 2, middle))
        + box((width, BOARD_DEPTH, stripe), accent, (0, BOARD_DEPTH / 2, bottom + stripe / 2))
    )
    plot.write(lettering(text, height, WHITE), 0, 0, middle, pitch=90)
    return width
