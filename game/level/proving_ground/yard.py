"""The yard where a drive begins, with a taste of each obstacle and a clear road to the circuit."""

from game.level.proving_ground import forms
from game.level.proving_ground.grounds import ASPHALT, CONCRETE
from game.level.proving_ground.markings import bars, chevrons, dashes, lines
from game.level.proving_ground.props import add_cones, add_fence, add_flag
from game.level.proving_ground.signs import gantry, signpost
from game.level.proving_ground.site import Plot, Rectangle
from models.scenery import structures
from models.scenery.palette import BLUE, ORANGE, RED, TEAL, WHITE, YELLOW

CURB_HEIGHTS = (0.06, 0.1, 0.15)  # m
SLOT_WIDTH = 0.3  # m, which a single ray falls into and a real tire spans


def build_yard(plot: Plot) -> None:
    plot.start("Yard")
    plot.pave(Rectangle(-20, -24, 20, 60), ASPHALT)
    plot.pave(Rectangle(-6, 60, 6, 88), ASPHALT)
    plot.paint(lines([-3.2, 3.2], -20, 60) + dashes(0, 20, 86, YELLOW))
    plot.paint(chevrons(0, [9, 11.5, 14], 2.4, YELLOW))
    gantry(plot.at(0, 46), "CONTACT PATCH", 16, ORANGE)

    _slot(plot.at(-6.6, 9))
    forms.slope(plot.at(-15.5, 22), 15, 6, 6, TEAL)
    _curbs(plot.at(6.6, 9))
    _ramp(plot.at(15, 26))
    add_cones(plot, [(x, y) for x in (-3.9, 3.9) for y in (20, 27)])

    for index, y in enumerate(range(-14, 88, 12)):
        paint = (ORANGE, TEAL, YELLOW, BLUE)[index % 4]
        for heading in (0, 180):
            add_flag(plot.at(0, y, heading).at(21.5 if y < 60 else 8), paint)
    for x in (-7, 7):
        add_fence(plot.at(x, 60), 6, ORANGE)
    plot.at(-24, 68).fixture(structures.garages(3, ORANGE))
    plot.pave(Rectangle(-35, 60, -13, 68), CONCRETE)
    plot.clear(Rectangle(-35, 60, 32, 80))
    plot.at(27, 74).fixture(structures.control_tower())
    signpost(plot.at(-26, -20), "< OBSTACLES", 0.7)
    signpost(plot.at(28, -20), "SLOPES >", 0.7)


def _slot(plot: Plot) -> None:
    plot.pave(Rectangle(-2.8, -3, 2.8, 5), CONCRETE)
    forms.pit(plot.at(0, 1), 5, SLOT_WIDTH, 0.4, CONCRETE)
    signpost(plot.at(-4, 1), "SLOT", 0.4, TEAL)


def _curbs(plot: Plot) -> None:
    for row, height in enumerate(CURB_HEIGHTS):
        for stone in range(5):
            paint = (RED, WHITE)[stone % 2]
            forms.step(plot.at(stone - 2, 4 * row), 1, 0.6, height, paint, top=paint)
    signpost(plot.at(4, 1), "CURBS", 0.4, RED)


def _ramp(plot: Plot) -> None:
    ramp = forms.kicker(13, 1.2)
    forms.block(plot, [*ramp, (ramp[-1, 0] + 0.3, 0)], 5, ORANGE)
    marks = bars(0, -0.2, 5, 0.4, ORANGE) + chevrons(0, [-2.6], 2.4, ORANGE)
    forms.paint_lip(plot, ramp, marks)
