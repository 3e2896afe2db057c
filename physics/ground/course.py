"""The stretch of ground that a wheel's last step covered, which later ticks can go on using."""

from physics.core.fields import Flag, Integer, Vector
from physics.core.kernel import kernel
from physics.core.records import Part, Struct
from physics.core.tolerances import TINY
from physics.core.vectors import Vec3, clamp, dot
from physics.ground.facets import Facet
from physics.ground.touch import Solid

ON_COURSE = 0.02
"""Radii. How far a wheel may stray from its course. It is less than a cast's skin."""

ON_HEADING = 0.02
"""rad. How far it may turn, which moves its rim by as much."""


class Course(Struct):
    edition = Integer()  # of the ground; 0 unless the step was on one smooth, static plane
    signature = Integer()  # of what the wheel could see
    ticks_left = Integer()  # for which the plane may serve with no new search
    start = Vector()  # of the top of the strut
    path = Vector()
    axle = Vector()
    normal = Vector()  # of the plane
    point = Vector()
    is_rough = Flag()  # something unlike the plane rises out of it nearby
    hit_normal = Vector()  # at the step's end
    facet = Part(Facet)  # that was hit there


@kernel
def is_on_course(course: Course, top: Vec3, size: float) -> bool:
    """Whether the top of a strut is over the course. The plane takes care of its height."""
    offset = top - course.start
    offset -= course.normal * dot(offset, course.normal)
    share = clamp(dot(offset, course.path) / (dot(course.path, course.path) + TINY), 0.0, 1.0)
    stray = offset - course.path * share
    return dot(stray, stray) < (ON_COURSE * size) ** 2


@kernel
def is_on_heading(course: Course, solid: Solid) -> bool:
    turn = solid.axle - course.axle
    return dot(turn, turn) < ON_HEADING * ON_HEADING


@kernel
def set_course(course: Course, solid: Solid, travel: Vec3, normal: Vec3, point: Vec3) -> None:
    """`solid` is at the course's end."""
    course.start, course.path = solid.top - travel, travel - normal * dot(travel, normal)
    course.axle, course.normal, course.point = solid.axle, normal, point
