"""A step of a cast, and the tolerances that it is judged by."""

from typing import NamedTuple

from physics.core.kernel import kernel
from physics.core.vectors import Vec3
from physics.ground.shape_cast import RoundedCylinder
from physics.ground.triangles import Triangle

MAX_STEP_LENGTH = 0.4
"""Radii. The longest step: a bump that hides between two is lower than 2% of the radius."""

STEP_UP_HEIGHT = 0.1
"""Radii. A tire rolls onto anything lower than this, even from the side."""

CAST_MARGIN = 0.03
"""Radii. Ground this close is reported, since motion in a tick is not quite as predicted."""

HEIGHT_TOLERANCE = 1e-4
"""Radii. Heights this close are equal: the rounding of single-precision vertices."""

EDGE_BIAS = 10.0 * HEIGHT_TOLERANCE
"""Radii. An edge must beat a face by this much, or the sides of flush tiles would be felt."""


TINY_LENGTH = 1e-9
"""m. Lengths this close differ only by rounding."""


class Step(NamedTuple):
    """A stretch of the tick that is short enough to be judged by its two ends."""

    cylinder: RoundedCylinder  # at the step's end
    forward: Vec3
    tire_radius: float  # the tire's radius
    length: float  # of the suspension, at the step's start
    floor: Vec3  # the normal of the ground there
    velocity: Vec3
    start_time: float
    end_time: float
    dt: float
    mask: int
    upper_mask: int


@kernel
def travel_over(triangle: Triangle, step: Step) -> Vec3:
    """How far the wheel moves in a step, as seen from a facet."""
    return (step.velocity - triangle.shape_velocity) * (step.end_time - step.start_time)
