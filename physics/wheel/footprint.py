"""Where a tire or a belt stands on the ground."""

from physics.body.ground_bodies import (
    FIXED,
    GroundBodies,
    find_ground_body,
    ground_velocity,
)
from physics.body.rigid import Motion, add_force, velocity_at
from physics.core.fields import Integer, Number, Vector
from physics.core.kernel import kernel
from physics.core.records import Record
from physics.core.roles import READING, Outputs, State
from physics.core.tolerances import MAX_CROWN, MIN_CONTACT_COSINE, TINY
from physics.core.vectors import Vec3, cross, dot, norm
from physics.tire.records import Patch


class Contact(Record):
    """A place where the ground carries the tire."""

    point = Vector(READING, "m", "In the world.")
    normal = Vector(READING, "", "Out of the ground.", (0, 0, 1))
    share = Number(READING, "", "Of the wheel's load, before the normals are blended.")
    body = Integer(READING)  # among the bodies of the ground
    ground_body = Integer(READING, default=FIXED)  # the slot of its copy, if it moves


@kernel
def set_contact(
    contact: Outputs[Contact],
    normal: Vec3,
    point: Vec3,
    body: int,
    chassis: State[Motion],
    ground: GroundBodies,
) -> Vec3:
    """Fills in a contact, and returns the chassis's velocity relative to the ground there."""
    contact.point, contact.normal, contact.body = point, normal, body
    contact.share, contact.ground_body = 1.0, FIXED
    velocity = velocity_at(chassis, point)
    if ground.count > 0:
        contact.ground_body = find_ground_body(ground, body)
        if contact.ground_body != FIXED:
            velocity -= ground_velocity(ground, contact.ground_body, point)
    return velocity


@kernel
def orient_patch(patch: Patch, up: Vec3, axle: Vec3, crown_radius: float) -> float:
    """Gives the patch its axes. Returns the rate of extension at which a strut follows it."""
    patch.cosine = max(dot(patch.normal, up), MIN_CONTACT_COSINE)
    ahead = cross(patch.normal, axle)
    upright = norm(ahead)  # the cosine of the lean
    patch.forward = ahead * (1.0 / (upright + TINY))
    patch.side = cross(patch.forward, patch.normal)
    patch.radius -= min(crown_radius, patch.radius) * (1.0 - upright) * MAX_CROWN
    extension: float = dot(patch.velocity, patch.normal) / patch.cosine
    return extension


@kernel
def tread_velocity(
    patch: Patch, strut_velocity: Vec3, chassis: State[Motion], height: float
) -> Vec3:
    """The velocity over the ground of the point at which friction acts, `height` above it."""
    velocity = patch.velocity - strut_velocity
    if height > 0.0:
        velocity += cross(chassis.angular_velocity, patch.normal * height)
    return velocity


@kernel
def add_tire_force(
    chassis: State[Motion], patch: Patch, load: float, friction: Vec3, height: float
) -> None:
    """The load acts at the patch, and the friction `height` above it."""
    add_force(chassis, patch.normal * load + friction, patch.point)
    if height > 0.0:
        chassis.torque += cross(patch.normal * height, friction)
