"""Buildings and trackside furniture. Each stands on the origin and faces -Y."""

import numpy as np

from models.mesh import Mesh, Paint, merge
from models.primitives import box, cylinder, extrusion, lathe
from models.scenery.palette import BLACK, BLUE, NAVY, ORANGE, RED, STEEL, TEAL, WHITE, YELLOW

WINDOW = Paint("#3f74a8")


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


def flag(paint: Paint) -> Mesh:
    """A tall banner on a pole."""
    cloth = [(0.06, 2.4), (0.9, 2.9), (1.15, 5.6), (0.8, 6.5), (0.06, 6.9)]
    return post(0, 0, 7, 0.12, WHITE) + extrusion(cloth, -0.02, 0.02, paint, axis="y")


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


def starting_lights() -> Mesh:
    """A drag strip's tree: three ambers and a green for each lane."""
    lamps = [
        cylinder(0.17, 0.2, paint, "y", sides=8).moved(x, -0.15, 3.6 - 0.45 * row)
        for row, paint in enumerate((ORANGE, ORANGE, ORANGE, Paint("#35e06a")))
        for x in (-0.25, 0.25)
    ]
    return merge([post(0, 0, 2, 0.2), box((1, 0.3, 2), BLACK, (0, 0, 2.92)), *lamps])
