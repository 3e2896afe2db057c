"""Signs, which face a driver who comes along a plot's +Y. All can be knocked down."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from game.level.proving_ground.markings import chevrons, lines
from game.level.proving_ground.props import add_standing
from game.level.proving_ground.site import Plot, Rectangle, on_face
from models.mesh import Mesh, Paint
from models.primitives import box
from models.scenery.lettering import Lettering, lettering, text_width
from models.scenery.palette import NAVY, STEEL, WHITE, YELLOW
from models.scenery.structures import FOOT_DEPTH, FOOT_HEIGHT, post

HEADROOM = 5.6  # m under a gantry, enough for a semi-trailer
SIGHT_LINE = 25.0  # m in front of a sign that is kept free of trees
LEAD_IN = 22.0  # m of lane paint before a gantry
BOARD_DEPTH = 0.16  # m
SIGN_MASS = 12.0  # kg for each m² of board, with its share of the legs
GANTRY_MASS = 60.0  # kg for each meter of span


class Board(NamedTuple):
    mesh: Mesh
    words: Lettering


def signpost(plot: Plot, text: str, height: float = 0.5, accent: Paint = YELLOW) -> None:
    """A board on two legs, with letters `height` meters tall."""
    bottom = 1.0 + height
    board = _board(text, height, 0, bottom, accent)
    width, _, face = np.ptp(board.mesh.vertices, axis=0).tolist()
    plot.clear(Rectangle(-width / 2, -SIGHT_LINE, width / 2, 0))
    side, x = 0.06 + 0.12 * height, 0.35 * width
    leg = post(x, 0, bottom + height, side)
    foot = box((2 * side, FOOT_DEPTH, FOOT_HEIGHT), NAVY, (x, 0, FOOT_HEIGHT / 2))
    parts = [board.mesh.moved(y=-BOARD_DEPTH), *_pairs(leg, foot)]
    words = board.words.moved(y=-BOARD_DEPTH)
    add_standing(plot.at(0, BOARD_DEPTH), "sign", parts, SIGN_MASS * width * face, [words])


def gantry(plot: Plot, title: str, span: float, accent: Paint) -> None:
    """A bridge over the road that carries a name."""
    _bridge(plot, span, accent, [_board(title, 1.25, 0, HEADROOM, accent)])


def lanes(
    plot: Plot, title: str, labels: Sequence[str], lane_width: float, accent: Paint
) -> list[Plot]:
    """A gantry with a label over each lane. Returns the lanes' plots, from left to right."""
    span = lane_width * len(labels)
    plot.paint(lines(np.arange(len(labels) + 1) * lane_width - span / 2, -LEAD_IN, 0))
    middles = (np.arange(len(labels)) + 0.5) * lane_width - span / 2
    boards = [_board(title, 1.5, 0, HEADROOM + 2.1, accent)]
    for x, label in zip(middles, labels, strict=True):
        plot.paint(chevrons(x, 4 - LEAD_IN + np.arange(3) * 2.5, 2.4, accent))
        fitting = (lane_width - 0.6) / (text_width(label, 1.0) + 1)
        boards.append(_board(label, min(0.85, fitting), x, HEADROOM, accent))
    struts = _pairs(box((0.3, 0.3, 2), STEEL, (2.5, 0.4, HEADROOM + 2)))
    _bridge(plot, span + 1.6, accent, boards, struts)
    return [plot.at(x) for x in middles]


def _bridge(
    plot: Plot, span: float, accent: Paint, boards: Sequence[Board], struts: Sequence[Mesh] = ()
) -> None:
    leg, foot = post(span / 2, 0.5, HEADROOM + 1.5, 0.7, WHITE), post(span / 2, 0.5, 1.4, 1, accent)
    beam = box((span, 0.5, 0.5), STEEL, (0, 0.5, HEADROOM + 0.9))
    parts = [beam, *_pairs(leg, foot), *struts, *(board.mesh for board in boards)]
    centered = [part.moved(y=-0.5) for part in parts]
    words = [board.words.moved(y=-0.5) for board in boards]
    add_standing(plot.at(0, 0.5), "gantry", centered, GANTRY_MASS * span, words)


def _pairs(*right_side: Mesh) -> list[Mesh]:
    return [*right_side, *(part.mirrored() for part in right_side)]


def _board(text: str, height: float, x: float, bottom: float, accent: Paint) -> Board:
    """A board that fits the text."""
    width, stripe, face = text_width(text, height) + height, 0.2 * height, 1.7 * height
    middle = bottom + stripe + face / 2
    panel = box((width, BOARD_DEPTH, face), NAVY, (x, BOARD_DEPTH / 2, middle))
    edge = box((width, BOARD_DEPTH, stripe), accent, (x, BOARD_DEPTH / 2, bottom + stripe / 2))
    return Board(panel + edge, on_face(lettering(text, height, WHITE), 90).moved(x, 0, middle))
