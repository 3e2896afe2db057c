"""The obstacle lanes. Each grows harder along its length, and starts where a sedan can cope."""

import numpy as np

from game.level.proving_ground import forms
from game.level.proving_ground.grounds import ASPHALT, CONCRETE, DIRT, GRAVEL
from game.level.proving_ground.markings import lines
from game.level.proving_ground.signs import lanes
from game.level.proving_ground.site import Plot, Rectangle
from models.mesh import Paint
from models.primitives import cylinder, extrusion, lathe, sheet
from models.scenery.lettering import lettering
from models.scenery.nature import scatter
from models.scenery.palette import BLUE, DARK_WOOD, ORANGE, RED, WHITE, WOOD, YELLOW

LANE_WIDTH = 8.0  # m
WIDTH = 5.6  # m of each lane that its obstacles cover

STEP_HEIGHTS = (0.05, 0.1, 0.15, 0.2, 0.3)  # m
SLOT_WIDTHS = (0.1, 0.2, 0.3, 0.45, 0.6)  # m
STAIRS = ((0.08, 0.9, 8), (0.16, 0.4, 10))  # rise and run in m, and count
WASHBOARDS = ((0.025, 0.7), (0.06, 1.4))  # height and wavelength, m
LOG_DIAMETERS = (0.12, 0.16, 0.2, 0.25, 0.3, 0.4)  # m
TWISTER_HEIGHTS = (0.15, 0.15, 0.25, 0.25, 0.35, 0.35, 0.5, 0.5)  # m


def build_obstacles(plot: Plot) -> None:
    plot.start("Obstacles", y=-20)
    plot.pave(Rectangle(-30, -24, 30, 88), ASPHALT)
    plots = lanes(plot.at(0, 6), "OBSTACLES", [name.upper() for name in LANES], LANE_WIDTH, YELLOW)
    plot.paint(lines((np.arange(len(plots) + 1) - len(plots) / 2) * LANE_WIDTH, 6, 76))
    for lane, build in zip(plots, LANES.values(), strict=True):
        build(lane.at(0, 4))


def _measure(plot: Plot, meters: float) -> None:
    plot.write(lettering(f"{100 * meters:g} CM", 0.9, WHITE), 0, -2.2)


def _steps(lane: Plot) -> None:
    for index, height in enumerate(STEP_HEIGHTS):
        forms.step(lane.at(0, 13 * index), WIDTH, 6, height, YELLOW)
        _measure(lane.at(0, 13 * index), height)


def _slots(lane: Plot) -> None:
    for index, width in enumerate(SLOT_WIDTHS):
        forms.pit(lane.at(0, 10 * index), WIDTH, width, 0.6, CONCRETE)
        _measure(lane.at(0, 10 * index), width)


def _stairs(lane: Plot) -> None:
    for index, (rise, run, count) in enumerate(STAIRS):
        up = np.array([(run * n, rise * (n + edge)) for n in range(count) for edge in (0, 1)])
        down = up[::-1] * (-1, 1) + (2 * up[-1, 0] + 7, 0)
        forms.block(lane.at(0, 34 * index), np.vstack([up, down]), WIDTH, ORANGE)
        _measure(lane.at(0, 34 * index), rise)


def _washboard(lane: Plot) -> None:
    for index, (height, wavelength) in enumerate(WASHBOARDS):
        waves = np.arange(4 * round(28 / wavelength) + 1) / 4
        rise = height * np.sin(np.pi * waves) ** 2
        # The ripples fade out at each side.
        across = np.array([-0.5, -0.46, 0.46, 0.5]) * WIDTH
        grid = np.broadcast_arrays(
            across, wavelength * waves[:, None], np.outer(rise, [0, 1, 1, 0])
        )
        ripples = sheet(np.stack(grid, axis=-1), DIRT.paint)
        part = lane.at(0, 34 * index)
        part.pave(Rectangle(-WIDTH / 2, 0, WIDTH / 2, wavelength * waves[-1]), DIRT)
        part.detail(forms.in_relief(ripples, 0.9), DIRT)


def _cobbles(lane: Plot) -> None:
    random = np.random.default_rng(5)
    pitch, columns, rows = 0.5, 10, 36
    lane.pave(Rectangle(-WIDTH / 2, -0.5, WIDTH / 2, rows * pitch), GRAVEL)
    column, row = np.mgrid[:columns, :rows].reshape(2, -1)
    x = (column - columns / 2 + 0.25 + row % 2 / 2) * pitch
    stone = lathe([(0.24, 0), (0.16, 0.04), (0, 0.05)], Paint("#9a9598"), sides=4)
    lane.detail(
        scatter(forms.in_relief(stone, 1.1), np.column_stack([x, row * pitch, 0 * x]), random),
        ASPHALT,
    )


def _logs(lane: Plot) -> None:
    for index, diameter in enumerate(LOG_DIAMETERS):
        log = cylinder(diameter / 2, WIDTH, DARK_WOOD, "x", sides=12)
        log = log.painted(WOOD, np.abs(log.face_normals()[:, 0]) > 0.5)
        skew = (0, 12, -12)[index % 3]
        lane.solid(log.turned(skew).moved(0, 8 * index, 0.4 * diameter), DIRT)


def _twisters(lane: Plot) -> None:
    """Humps under one side and then the other, about a wheelbase apart."""
    for index, height in enumerate(TWISTER_HEIGHTS):
        side = (-1, 1)[index % 2]
        profile = [(0, 0), (2.2, height), (3.2, height), (5.4, 0)]
        hump = extrusion(profile, 0.2 * side, WIDTH / 2 * side, (RED, BLUE)[index % 2])
        hump = hump.only(hump.face_normals()[:, 2] > -0.5)
        lane.solid(forms.in_relief(hump, 1.2).moved(y=2.7 * index + 7 * (index // 2)), CONCRETE)


LANES = {  # from left to right
    "Steps": _steps,
    "Slots": _slots,
    "Stairs": _stairs,
    "Washboard": _washboard,
    "Cobbles": _cobbles,
    "Logs": _logs,
    "Twisters": _twisters,
}
