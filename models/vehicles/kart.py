"""An open kart with a nose cone, side pods, a wing and a seated driver."""

import numpy as np

from models.mesh import Mesh, Paint, merge
from models.primitives import box, cylinder, loft, sphere, tube
from models.vehicles import paints
from models.vehicles.bodywork import Stretch, round_lamp, tail_lamps
from models.vehicles.dimensions import Dimensions
from models.vehicles.model import Model
from models.vehicles.paints import CHASSIS, STEEL, TRIM, WHITE
from models.vehicles.rider import LEATHER, helmet
from models.vehicles.wheels import WheelStyle, wheels_for

WHEELS = WheelStyle(0.55, 5, 0.4, WHITE)


def kart(dimensions: Dimensions) -> Model:
    paint = dimensions.paint
    half = merge([_frame(), _panels(paint), _limbs(paint), _head(paint)])
    stretch = Stretch.of_half(half, dimensions.bounds, inset=0.02)
    middle = merge([_nose(paint), _cockpit(paint), _engine()])
    body = stretch(half.both_sides() + middle)
    return Model(body, wheels_for(dimensions, WHEELS), stretch.point(0, 0.1, 0.95))


def _pod(sections: list[tuple[float, float, float, float]], paint: Paint) -> Mesh:
    """A hexagonal body through sections of y, half width, bottom and top, from the rear."""
    rings = []
    for y, half, low, high in sections:
        side = [(0.85 * half, low), (half, 0.5 * (low + high)), (0.65 * half, high)]
        outline = side + [(-x, z) for x, z in reversed(side)]
        rings.append([(x, y, z) for x, z in reversed(outline)])
    return loft(rings, paint)


def _frame() -> Mesh:
    rail = [(0.2, 0.88, 0.17), (0.3, 0.3, 0.14), (0.32, -0.75, 0.16), (0.3, -1.04, 0.3)]
    bumper = [(0, -1.05, 0.3), (0.5, -1.05, 0.3), (0.6, -0.97, 0.3)]
    return merge(
        [
            tube(rail, 0.025, CHASSIS, 6).smooth(70),
            tube(bumper, 0.035, TRIM, 6).smooth(70),
            box((0.3, 1.5, 0.02), TRIM, (0.15, 0, 0.12)),
            *(tube([(0, y, 0.2), (0.46, y, 0.2)], 0.022, STEEL, 6) for y in (0.68, -0.68)),
            box((0.025, 0.1, 0.46), TRIM, (0.26, -0.96, 0.53)),
            tail_lamps(0.3, -1.09, 0.39, 0.06),
            round_lamp(0.4, 1.1, 0.31, 0.045),
        ]
    )


def _panels(paint: Paint) -> Mesh:
    side = [(-0.42, 0.15, 0.13, 0.38), (0.1, 0.16, 0.13, 0.34), (0.4, 0.1, 0.15, 0.25)]
    return merge(
        [
            _pod(side, paint).moved(0.5),
            box((0.6, 0.2, 0.06), WHITE, (0.3, 1.06, 0.235), 0.02),
            box((0.43, 0.26, 0.03), paint, (0.215, -0.95, 0.77), 0.01),
            box((0.02, 0.28, 0.12), WHITE, (0.43, -0.95, 0.77)),
        ]
    )


def _nose(paint: Paint) -> Mesh:
    return _pod([(0.36, 0.27, 0.14, 0.55), (0.8, 0.24, 0.14, 0.41), (1.19, 0.14, 0.22, 0.3)], paint)


def _cockpit(paint: Paint) -> Mesh:
    turn = np.linspace(0, 2 * np.pi, 13)
    rim = np.column_stack([0.14 * np.cos(turn), 0.07 * np.sin(turn), 0.12 * np.sin(turn)])
    return merge(
        [
            box((0.5, 0.08, 0.56), TRIM, bevel=0.03).turned(pitch=14).moved(0, -0.52, 0.45),
            box((0.4, 0.25, 0.62), paint, bevel=0.07).turned(pitch=10).moved(0, -0.34, 0.52),
            tube(rim, 0.018, TRIM, 5).smooth(70).moved(0, 0.14, 0.6),
            tube([(0, 0.4, 0.46), (0, 0.14, 0.6)], 0.018, STEEL, 5),
            box((0.27, 0.02, 0.04), STEEL, (0, 0.14, 0.6)),
        ]
    )


def _head(paint: Paint) -> Mesh:
    return helmet(paint).scaled(1.2, 1.15, 1.2).moved(0, -0.34, 0.97)


def _limbs(paint: Paint) -> Mesh:
    arm = tube([(0.21, -0.36, 0.73), (0.27, -0.12, 0.58), (0.15, 0.12, 0.61)], 0.05, LEATHER)
    leg = tube([(0.11, -0.28, 0.25), (0.17, 0.12, 0.38), (0.13, 0.5, 0.22)], 0.075, LEATHER)
    shoulder, glove = sphere(0.075, paint, 8), sphere(0.052, WHITE, 8)
    return merge([arm, leg, shoulder.moved(0.21, -0.36, 0.73), glove.moved(0.14, 0.13, 0.61)])


def _engine() -> Mesh:
    fins = [box((0.3, 0.24, 0.015), STEEL, (0, -0.78, z)) for z in (0.45, 0.49, 0.53)]
    pipe = cylinder(0.035, 0.22, paints.CHROME, "y", 10).smooth(50).moved(0.1, -0.98, 0.43)
    return merge([box((0.26, 0.22, 0.34), TRIM, (0, -0.78, 0.38), 0.03), *fins, pipe.both_sides()])
