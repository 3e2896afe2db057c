"""One step of a cast."""

from typing import NamedTuple

from physics.core.kernel import kernel
from physics.core.vectors import Vec3
from physics.ground.shape_cast import RoundedCylinder
from physics.ground.triangles import Triangle


class Step(NamedTuple):
    """A part of the tick that is short enough for the hits at its two ends to describe it."""

    cylinder: RoundedCylinder  # at the step's end
    forward: Vec3
    tire_radius: float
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
    """How far the wheel moves in a step, as seen from a triangle."""
    return (step.velocity - triangle.shape_velocity) * (step.end_time - step.start_time)
