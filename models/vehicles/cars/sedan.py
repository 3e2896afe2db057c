"""A four-door sedan with a chrome grille."""

from models.mesh import Paint
from models.vehicles.bodywork import door_mirror
from models.vehicles.cars.coachwork import add_lamps, cabin_skin, exhaust, finished_car, tub_skin
from models.vehicles.cutting import Skin, rectangle
from models.vehicles.dimensions import Dimensions
from models.vehicles.model import Model
from models.vehicles.paints import (
    AMBER_LAMP,
    BRAKE_LAMP,
    CHROME,
    HEAD_LAMP,
    REVERSE_LAMP,
    SHADOW,
    TRIM,
    WHITE,
    seam_paint,
)
from models.vehicles.shell import End, Level
from models.vehicles.wheels import WheelStyle


def sedan(dimensions: Dimensions) -> Model:
    paint = dimensions.paint
    tub, cabin = _tub(paint), _cabin(paint)
    _decorate(tub, seam_paint(paint))
    body = tub.mesh() + cabin.mesh() + exhaust(0.48, -2.27, 0.43)
    wheels = WheelStyle(0.7, 10, 0.15)
    return finished_car(dimensions, body, door_mirror(0.8, 0.66, 0.99, paint), (0.72, 1.26), wheels)


def _tub(paint: Paint) -> Skin:
    return tub_skin(
        paint,
        0.89,
        End(-2.30, corner=0.26, bow=0.10, taper=0.07),
        End(2.25, corner=0.30, bow=0.17, taper=0.06),
        floor=(1.72, 0.2),
        lips=(0.39, 0.33),
        top=[(-2.3, 1.0), (-1.7, 1.05), (0.9, 0.99), (1.7, 0.9), (2.1, 0.8), (2.25, 0.72)],
        levels=[
            Level(0.0, 0.05, 0.04, 0.07, TRIM),
            Level(0.09, 0.02, 0.0, 0.02),
            Level(0.26, 0.025, 0.01, 0.0),
            Level(0.48, 0.005, 0.0, 0.0),
            Level(0.56, 0.0, 0.005, 0.035),
            Level(0.78, 0.0, 0.025, 0.04),
            Level(0.93, 0.035, 0.07, 0.045),
            Level(1.0, 0.09, 0.16, 0.09),
        ],
    )


def _decorate(tub: Skin, seam: Paint) -> None:
    tub.patch("front", [(0, 0.56), (0.32, 0.56), (0.39, 0.7), (0, 0.7)], SHADOW)
    for z in (0.59, 0.63, 0.67):
        tub.seam("front", [(0, z), (z / 2 + 0.03, z)], CHROME, layer=2)
    add_lamps(
        tub,
        "front",
        [(0.41, 0.62), (0.76, 0.64), (0.82, 0.76), (0.44, 0.72)],
        ([(0.45, 0.64), (0.7, 0.655), (0.73, 0.73), (0.47, 0.705)], HEAD_LAMP),
        ([(0.715, 0.66), (0.755, 0.66), (0.8, 0.745), (0.745, 0.735)], AMBER_LAMP),
    )
    tub.patch("front", [(0, 0.38), (0.5, 0.38), (0.42, 0.49), (0, 0.49)], SHADOW)
    tub.patch("front", [(0.58, 0.38), (0.76, 0.36), (0.76, 0.48), (0.56, 0.46)], SHADOW)
    tub.patch("front", rectangle(0, 0.22, 0.43, 0.52), WHITE, 3)
    add_lamps(
        tub,
        "rear",
        [(0.3, 0.8), (0.78, 0.75), (0.85, 0.92), (0.27, 0.92)],
        ([(0.46, 0.8), (0.77, 0.77), (0.83, 0.905), (0.44, 0.905)], BRAKE_LAMP),
        ([(0.32, 0.815), (0.445, 0.8), (0.425, 0.905), (0.3, 0.905)], REVERSE_LAMP),
    )
    tub.patch("rear", rectangle(0, 0.24, 0.74, 0.85), WHITE)
    tub.seam("rear", [(0, 0.9), (0.27, 0.9)], CHROME, 0.025)
    tub.patch("rear", [(0, 0.36), (0.66, 0.36), (0.58, 0.5), (0, 0.5)], TRIM)
    tub.seam("top", [(0.7, 0.95), (0.45, 2.08), (0, 2.12)], seam)
    tub.seam("top", [(0.64, -1.7), (0.58, -2.2)], seam)
    tub.seam("side", [(0.78, 0.95), (0.84, 0.7), (0.8, 0.28)], seam)
    tub.seam("side", [(-0.3, 0.98), (-0.24, 0.28)], seam)
    tub.seam("side", [(-1.25, 1.0), (-1.15, 0.76)], seam)
    for y in (-0.18, -1.08):
        tub.patch("side", rectangle(y, y + 0.17, 0.83, 0.86), CHROME, 2)


def _cabin(paint: Paint) -> Skin:
    cabin = cabin_skin(
        paint,
        End(-1.88, corner=0.3, bow=0.14, taper=0.06),
        End(1.16, corner=0.08, bow=0.22, taper=0.03),
        sills=(0.97, 0.9),
        roof=[(-1.2, 1.37), (-0.6, 1.46), (0.0, 1.46), (0.4, 1.4)],
        rakes=(0.78, 0.84),
    )
    cabin.seam("side", [(-0.3, 1.0), (-0.35, 1.37)], TRIM, 0.1)
    cabin.seam("side", [(-1.04, 1.03), (-0.88, 1.33)], TRIM, 0.035)
    cabin.patch("rear", rectangle(0, 0.17, 1.25, 1.275), BRAKE_LAMP)
    return cabin
