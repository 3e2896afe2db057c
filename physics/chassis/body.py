"""Rigid body motion for the private copies that the substeps move."""

from physics.chassis.record import BodyState
from physics.core.kernel import kernel, shared_kernel
from physics.core.vectors import ZERO, Frame, Vec3, cross, dot, limited, scaled, to_local, to_world
from physics.ground.layout import Body

OUTSIDE_JERK = 100.0
"""m/s³ and rad/s³. A lasting load is learned in a few ticks, while a blow leaves little trace."""
MAX_TURN = 0.5  # rad in a substep, up to which the series for a rotation holds


@kernel
def velocity_at(state: BodyState, point: Vec3) -> Vec3:
    return state.velocity + cross(state.angular_velocity, point - state.position)


@kernel
def add_force(state: BodyState, force: Vec3, point: Vec3) -> None:
    state.force += force
    state.torque += cross(point - state.position, force)


@kernel
def spin_from(state: BodyState, angular_impulse: Vec3) -> Vec3:
    local = scaled(state.inverse_inertia, to_local(state.rotation, angular_impulse))
    return scaled(state.angular_factor, to_world(state.rotation, local))


@shared_kernel
def velocity_from(state: BodyState, impulse: Vec3, point: Vec3) -> Vec3:
    """How much an impulse at a point changes that point's velocity."""
    lever = point - state.position
    turn = spin_from(state, cross(lever, impulse))
    return scaled(state.inverse_mass, impulse) + cross(turn, lever)


@shared_kernel
def push(state: BodyState, impulse: Vec3, point: Vec3) -> None:
    state.velocity += scaled(state.inverse_mass, impulse)
    state.angular_velocity += spin_from(state, cross(point - state.position, impulse))


@kernel
def greatest_mobility(state: BodyState, point: Vec3) -> float:
    """A bound on 1 / effective mass at a point, whatever the direction."""
    lever = to_local(state.rotation, point - state.position)
    squares = scaled(lever, lever)
    swings = Vec3(squares.y + squares.z, squares.x + squares.z, squares.x + squares.y)
    return state.inverse_mass.z + dot(swings, state.inverse_inertia)


@kernel
def accelerate(state: BodyState, step: float) -> None:
    """Spends the gathered force. The gyroscopic term is Bullet's, and so is an outside load."""
    state.velocity += (scaled(state.inverse_mass, state.force) + state.outside_acceleration) * step
    spin = spin_from(state, state.torque) + state.outside_angular_acceleration
    state.angular_velocity += spin * step
    state.force = ZERO
    state.torque = ZERO


@kernel
def _turned(axis: Vec3, turn: Vec3) -> Vec3:
    swing = cross(turn, axis)
    return axis + swing + cross(turn, swing) * 0.5


@kernel
def move(state: BodyState, step: float) -> None:
    state.position += state.velocity * step
    turn = limited(state.angular_velocity * step, MAX_TURN)
    right, forward = _turned(state.rotation.right, turn), _turned(state.rotation.forward, turn)
    state.rotation = Frame(right, forward, cross(right, forward))


@kernel
def take_motion(state: BodyState, body: Body) -> None:
    state.position = body.position
    state.rotation = body.rotation
    state.velocity = body.velocity
    state.angular_velocity = body.angular_velocity


@kernel
def _approach(estimate: Vec3, observed: Vec3, dt: float) -> Vec3:
    return estimate + limited((observed - estimate) * 0.5, OUTSIDE_JERK * dt)


@kernel
def learn_outside_load(state: BodyState, dt: float) -> None:
    """Expects Bullet to change the velocity as it did in the last tick.

    Joints, contacts and users' forces are invisible to the substeps. Tires that did not lean
    against them beforehand would give way a little in every tick, and a parked car would creep.
    """
    linear = (state.velocity - state.handed_velocity) * (1.0 / dt)
    angular = (state.angular_velocity - state.handed_angular_velocity) * (1.0 / dt)
    state.outside_acceleration = _approach(state.outside_acceleration, linear, dt)
    state.outside_angular_acceleration = _approach(state.outside_angular_acceleration, angular, dt)


@kernel
def hand_over(state: BodyState, dt: float) -> None:
    """Takes out what Bullet is about to add again, so that it counts once."""
    state.handed_velocity = state.velocity - state.outside_acceleration * dt
    state.handed_angular_velocity = state.angular_velocity - state.outside_angular_acceleration * dt
