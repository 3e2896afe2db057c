"""Buildings and trackside furniture. Each stands on the origin and faces -Y."""

import numpy as np

from models.mesh import Mesh, Paint, merge
from models.primitives import box, cylinder, extrusion, lathe
from models.scenery.palette import BLACK, BLUE, NAVY, RED, STEEL, TEAL, WHITE, YELLOW

WINDOW = Paint("#3f74a8")
FOOT_HEIGHT = 0.1  # m
FOOT_DEPTH = 0.3  # m; what has fallen lies this high, and must pass under a tank's hull
TREE_COLORS = ("#ffae1f", "#ffae1f", "#ffae1f", "#35e06a")  # from the top
DARK_LENS = Paint("#3d4049")


def post(x: float, y: float, height: float, side: float, paint: Paint = STEEL) -> Mesh:
    return box((side, side, height), paint, (x, y, height / 2))


def grandstand(length: float, roof: Paint) -> Mesh:
    rows, depth, rise = 6, 1.3, 0.75
    back, top = rows * depth, rows * rise + 1
    stairs = [(depth * (row + edge), 1 + rise * row) for row in range(rows) for edge in (0, 1)]
    parts = [extrusion([(0, 0), *stairs, (back, 0)], -length / 2, length / 2, WHITE)]
    blocks = round(length / 8)
    for block in range(blocks):
        x = (block + 0.5) * length / blocks - length / 2
        seats = box((length / blocks - 1.4, 0.5, 0.55), (BLUE, YELLOW, RED, TEAL)[block % 4])
        parts += [seats.moved(x, depth * (row + 0.7), 1.27 + rise * row) for row in range(rows)]
    canopy = [(-1, top + 4.2), (back + 0.5, top + 2.2), (back + 0.5, top + 2.7), (-1, top + 4.9)]
    parts.append(extrusion(canopy, -length / 2 - 1, length / 2 + 1, roof))
    parts += [post(x, back, top + 2.4, 0.4) for x in np.linspace(-0.5, 0.5, blocks + 1) * length]
    return merge(parts)


def garages(doors: int, trim: Paint) -> Mesh:
    length = 7.0 * doors
    door = box((5, 0.2, 3.8), trim, (0, 0, 1.9)) + box((4.2, 0.3, 0.6), WINDOW, (0, 0, 2.7))
    return merge(
        [
            box((length, 10, 5.2), WHITE, (0, 5, 2.6)),
            box((length + 1, 12, 0.6), NAVY, (0, 4.5, 5.5)),
            *(door.moved(x=7 * (index + 0.5) - length / 2) for index in range(doors)),
        ]
    )


def control_tower() -> Mesh:
    bands: list[tuple[list[tuple[float, float]], Paint]] = [
        ([(3.2, 0), (2.4, 9)], WHITE),
        ([(2.4, 9), (2.3, 11)], RED),
        ([(2.3, 11), (2.2, 14), (4.4, 15.5), (4.4, 16.3)], WHITE),
        ([(4.4, 16.3), (5.0, 18.6)], WINDOW),
        ([(5.0, 18.6), (5.7, 18.6), (5.7, 19.2), (0.15, 20.6), (0, 26)], RED),
    ]
    return merge(lathe(profile, paint, sides=8) for profile, paint in bands)


def flag(paint: Paint) -> list[Mesh]:
    """A tall banner, its pole and its foot."""
    cloth = [(0.06, 2.4), (0.9, 2.9), (1.15, 5.6), (0.8, 6.5), (0.06, 6.9)]
    banner = extrusion(cloth, -0.02, 0.02, paint, axis="y")
    return [banner, post(0, 0, 7, 0.12, WHITE), post(0, 0, FOOT_HEIGHT, 0.7, NAVY)]


def marker(paint: Paint) -> list[Mesh]:
    """A trail's marker: its head, its pole and its foot."""
    head = lathe([(0, 1.1), (0.17, 1.35), (0, 1.8)], paint, sides=4)
    pole = lathe([(0.045, 0), (0.045, 1.2)], WHITE, sides=3)
    return [head, pole, post(0, 0, FOOT_HEIGHT, 0.4, NAVY)]


def fence_panel(length: float, paint: Paint) -> list[Mesh]:
    """Rails on two posts that run along Y, and a foot under each post."""
    ends = 0.2 - length / 2, length / 2 - 0.2
    rails = [
        box((0.05, length, 0.2), color, (0, 0, z)) for z, color in ((0.55, WHITE), (0.95, paint))
    ]
    frame = merge([*rails, *(post(0, y, 1.15, 0.12, WHITE) for y in ends)])
    return [frame, *(post(0, y, FOOT_HEIGHT, FOOT_DEPTH, NAVY) for y in ends)]


def barrier(length: float, paint: Paint) -> Mesh:
    """A concrete road barrier that runs along Y."""
    half = [(0.35, 0), (0.35, 0.15), (0.14, 0.4), (0.1, 0.9)]
    outline = half + [(-x, z) for x, z in reversed(half)]
    return extrusion(outline, -length / 2, length / 2, paint, axis="y")


def container(paint: Paint) -> Mesh:
    """A 20-foot shipping container that runs along Y."""
    rib = box((2.5, 0.25, 2.64), paint, (0, 0, 1.32))
    ribs = [rib.moved(y=y) for y in np.linspace(-2.9, 2.9, 7)]
    return merge([box((2.34, 6, 2.55), paint, (0, 0, 1.275)), *ribs])


def starting_tree() -> list[Mesh]:
    """A drag strip's tree with its lamps off: the housing, the post and the foot."""
    lenses = [tree_lamps(row, DARK_LENS) for row in range(len(TREE_COLORS))]
    housing = merge([box((1.3, 0.3, 2.5), BLACK, (0, 0, 3.05)), *lenses])
    return [housing, post(0, 0, 2, 0.2), post(0, 0, FOOT_HEIGHT, 0.9, NAVY)]


def tree_lamps(row: int, paint: Paint, swell: float = 0.0) -> Mesh:
    """One row of the tree, with a lamp for each lane. `swell` makes it cover the dark lenses."""
    lamp = cylinder(0.24 + swell, 0.2 + 2 * swell, paint, "y", sides=10)
    return lamp.moved(0.31, -0.15, 3.92 - 0.58 * row).both_sides()
