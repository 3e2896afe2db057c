"""A rally hatchback in its livery, with spotlights, a scoop and mud flaps."""

from models.mesh import Paint, merge
from models.primitives import box, extrusion
from models.vehicles.bodywork import door_mirror, round_lamp
from models.vehicles.cars.coachwork import (
    add_lamps,
    cabin_skin,
    exhaust,
    finished_car,
    tub_skin,
    wing,
)
from models.vehicles.cutting import Skin, circle, rectangle
from models.vehicles.dimensions import Dimensions
from models.vehicles.model import Model
from models.vehicles.paints import (
    BRAKE_LAMP,
    GOLD,
    HEAD_LAMP,
    RED,
    REVERSE_LAMP,
    SHADOW,
    TRIM,
    WHITE,
    YELLOW,
    seam_paint,
)
from models.vehicles.shell import End, Level
from models.vehicles.wheels import WheelStyle


def rally(dimensions: Dimensions) -> Model:
    paint = dimensions.paint
    tub, cabin = _tub(paint), _cabin(paint)
    _decorate(tub, seam_paint(paint))
    scoop = extrusion([(-0.3, 1.48), (0.08, 1.47), (0.06, 1.525)], 0, 0.15, TRIM)
    lamps = [round_lamp(x, 2.02 - 0.1 * x, 0.7, 0.075) for x in (0.1, 0.29)]
    spoiler = wing(0.7, -1.94, 1.54, 0.34, 0.2, paint)
    body = merge([tub.mesh(), cabin.mesh(), scoop, spoiler, exhaust(0.3, -1.94, 0.53), *lamps])
    flaps = [box((0.24, 0.015, 0.26), RED, (0.78, y, 0.27)) for y in (0.84, -1.72)]
    fittings = merge([door_mirror(0.8, 0.6, 1.02, WHITE), *flaps])
    wheels = WheelStyle(0.66, 8, 0.22, GOLD, RED)
    return finished_car(dimensions, body, fittings, (0.7, 1.28), wheels, gap=0.22, flare=0.045)


def _tub(paint: Paint) -> Skin:
    return tub_skin(
        paint,
        0.89,
        End(-1.95, corner=0.24, bow=0.08, taper=0.04),
        End(2.0, corner=0.3, bow=0.16, taper=0.05),
        floor=(1.58, 0.27),
        lips=(0.47, 0.4),
        top=[(-1.95, 1.06), (-1.3, 1.08), (0.9, 1.02), (1.5, 0.96), (1.85, 0.87), (2.0, 0.79)],
        levels=[
            Level(0.0, 0.0, 0.0, 0.04, TRIM),
            Level(0.11, 0.01, 0.02, 0.01),
            Level(0.3, 0.02, 0.01, 0.0),
            Level(0.5, 0.0, 0.0, 0.0),
            Level(0.58, 0.0, 0.005, 0.035),
            Level(0.8, 0.005, 0.03, 0.04),
            Level(0.94, 0.04, 0.08, 0.055),
            Level(1.0, 0.08, 0.16, 0.08),
        ],
    )


def _decorate(tub: Skin, seam: Paint) -> None:
    tub.patch("front", [(0, 0.45), (0.52, 0.45), (0.42, 0.74), (0, 0.74)], SHADOW)
    tub.patch("front", [(0.6, 0.44), (0.78, 0.43), (0.78, 0.58), (0.58, 0.56)], SHADOW)
    add_lamps(
        tub,
        "front",
        [(0.46, 0.68), (0.78, 0.7), (0.82, 0.84), (0.48, 0.78)],
        ([(0.5, 0.7), (0.76, 0.72), (0.79, 0.815), (0.51, 0.765)], HEAD_LAMP),
    )
    tub.patch("top", [(0, 1.15), (0.3, 1.15), (0.24, 1.45), (0, 1.45)], SHADOW, 2)
    tub.patch("top", [(0.42, 1.0), (0.62, 0.95), (0.5, 1.8), (0.38, 1.84)], YELLOW)
    add_lamps(
        tub,
        "rear",
        [(0.46, 0.84), (0.8, 0.8), (0.84, 1.0), (0.52, 1.0)],
        ([(0.5, 0.89), (0.8, 0.87), (0.82, 0.985), (0.54, 0.985)], BRAKE_LAMP),
        ([(0.49, 0.85), (0.78, 0.82), (0.79, 0.86), (0.5, 0.88)], REVERSE_LAMP),
    )
    tub.patch("rear", rectangle(0, 0.24, 0.82, 0.93), YELLOW)
    tub.patch("rear", [(0, 0.42), (0.7, 0.42), (0.6, 0.62), (0, 0.62)], TRIM)
    tub.patch("side", [(-0.85, 0.36), (-0.45, 0.36), (-1.2, 1.02), (-1.72, 1.02)], YELLOW)
    tub.patch("side", [(-0.38, 0.36), (-0.24, 0.36), (-0.96, 1.02), (-1.12, 1.02)], WHITE)
    tub.patch("side", rectangle(-0.12, 0.5, 0.52, 0.9), WHITE)
    for z, radius in ((0.785, 0.08), (0.645, 0.095)):  # an 8 reads the same on both doors
        tub.patch("side", circle(0.19, z, radius), TRIM, 2)
        tub.patch("side", circle(0.19, z, radius - 0.045, 8), WHITE, 3)
    tub.seam("side", [(0.72, 0.98), (0.76, 0.7), (0.72, 0.36)], seam)


def _cabin(paint: Paint) -> Skin:
    cabin = cabin_skin(
        paint,
        End(-1.88, corner=0.34, bow=0.08, taper=0.05),
        End(1.1, corner=0.08, bow=0.22, taper=0.03),
        sills=(1.0, 0.93),
        roof=[(-1.6, 1.42), (-0.8, 1.5), (-0.1, 1.51), (0.4, 1.45)],
        rakes=(0.36, 0.8),
    )
    cabin.seam("side", [(-0.42, 1.03), (-0.47, 1.42)], TRIM, 0.1)
    cabin.patch("top", rectangle(0, 0.5, -1.3, 0.1), WHITE)
    return cabin
