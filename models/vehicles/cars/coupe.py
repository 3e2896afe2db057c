"""A low fastback with stripes, round tail lamps and a wing."""

from models.mesh import Paint, merge
from models.vehicles.bodywork import door_mirror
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
    HEAD_LAMP,
    RED,
    REVERSE_LAMP,
    SHADOW,
    TRIM,
    WHITE,
    seam_paint,
)
from models.vehicles.shell import End, Level
from models.vehicles.wheels import WheelStyle


def coupe(dimensions: Dimensions) -> Model:
    paint = dimensions.paint
    tub, cabin = _tub(paint), _cabin(paint)
    _decorate(tub, seam_paint(paint))
    for skin, start, end in ((tub, 0.85, 2.12), (cabin, -0.84, 0.09), (tub, -2.1, -1.88)):
        skin.patch("top", rectangle(0.04, 0.22, start, end), TRIM)
    spoiler = wing(0.78, -2.12, 1.02, 0.26, 0.12, TRIM)
    pipes = exhaust(0.36, -2.15, 0.41) + exhaust(0.47, -2.14, 0.41)
    body = merge([tub.mesh(), cabin.mesh(), spoiler, pipes])
    wheels = WheelStyle(0.76, 5, 0.26, caliper=RED)
    return finished_car(dimensions, body, door_mirror(0.8, 0.36, 0.88, TRIM), (0.6, 1.12), wheels)


def _tub(paint: Paint) -> Skin:
    return tub_skin(
        paint,
        0.92,
        End(-2.18, corner=0.28, bow=0.12, taper=0.06),
        End(2.18, corner=0.34, bow=0.24, taper=0.07),
        floor=(1.68, 0.16),
        lips=(0.35, 0.26),
        top=[(-2.18, 0.92), (-1.4, 0.97), (0, 0.87), (1.3, 0.87), (1.9, 0.72), (2.18, 0.56)],
        levels=[
            Level(0.0, 0.01, 0.0, 0.1, TRIM),
            Level(0.08, 0.02, 0.02, 0.05),
            Level(0.28, 0.045, 0.02, 0.0),
            Level(0.5, 0.015, 0.0, 0.0),
            Level(0.62, 0.0, 0.0, 0.04),
            Level(0.8, 0.0, 0.025, 0.05),
            Level(0.94, 0.045, 0.08, 0.03),
            Level(1.0, 0.12, 0.18, 0.05),
        ],
        crown=0.04,
    )


def _decorate(tub: Skin, seam: Paint) -> None:
    tub.patch("front", [(0, 0.3), (0.46, 0.3), (0.38, 0.47), (0, 0.48)], SHADOW)
    tub.patch("front", [(0.54, 0.29), (0.8, 0.26), (0.79, 0.48), (0.5, 0.42)], SHADOW)
    add_lamps(
        tub,
        "front",
        [(0.4, 0.54), (0.74, 0.56), (0.8, 0.7), (0.52, 0.645)],
        ([(0.46, 0.56), (0.72, 0.58), (0.765, 0.675), (0.54, 0.63)], HEAD_LAMP),
    )
    tub.patch("top", [(0.34, 1.15), (0.5, 1.1), (0.46, 1.5), (0.36, 1.55)], SHADOW)
    add_lamps(
        tub,
        "rear",
        [(0, 0.72), (0.8, 0.7), (0.84, 0.86), (0, 0.86)],
        (circle(0.5, 0.785, 0.068), BRAKE_LAMP),
        (circle(0.69, 0.785, 0.068), BRAKE_LAMP),
        (rectangle(0.2, 0.38, 0.765, 0.805), REVERSE_LAMP),
    )
    tub.patch("rear", [(0, 0.3), (0.76, 0.3), (0.64, 0.5), (0, 0.5)], TRIM)
    tub.patch("rear", rectangle(0, 0.22, 0.53, 0.63), WHITE)
    tub.seam("side", [(0.55, 0.83), (0.66, 0.6), (0.62, 0.24)], seam)
    tub.seam("side", [(-0.7, 0.88), (-0.66, 0.5), (-0.42, 0.24)], seam)
    tub.patch("side", rectangle(-0.58, -0.42, 0.73, 0.755), TRIM, 2)
    tub.patch("side", [(0.72, 0.42), (0.8, 0.45), (0.84, 0.66), (0.74, 0.64)], SHADOW)


def _cabin(paint: Paint) -> Skin:
    cabin = cabin_skin(
        paint,
        End(-1.95, corner=0.36, bow=0.14, taper=0.16),
        End(0.86, corner=0.07, bow=0.26, taper=0.02),
        sills=(0.89, 0.79),
        roof=[(-1.2, 1.16), (-0.6, 1.28), (-0.1, 1.28), (0.3, 1.2)],
        rakes=(1.15, 0.78),
    )
    cabin.seam("side", [(-0.66, 0.92), (-0.56, 1.17)], TRIM, 0.05)
    cabin.patch("rear", rectangle(0, 0.17, 1.095, 1.11), BRAKE_LAMP)
    return cabin
