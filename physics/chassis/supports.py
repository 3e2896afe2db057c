"""Ground that moves: decks, seesaws, crates and other vehicles, each with a private copy."""

import math

from physics.chassis.body import (
    accelerate,
    add_force,
    push,
    spin_from,
    take_motion,
    velocity_at,
)
from physics.chassis.record import MAX_SUPPORTS, BodyState, Chassis, Support
from physics.core.kernel import kernel, shared_kernel
from physics.core.vectors import TINY, ZERO, Vec3, cross, dot, limited, norm, normalized
from physics.ground.bodies import add_impulse
from physics.ground.layout import Body, Ground

NO_SUPPORT = -1
UNSEEN = -1  # in Support.body, until a wheel's cast finds the body again
MAX_ACCELERATION = 200.0
"""m/s² that wheels' loads can give a body. Bullet's contacts cannot hold a prop against much
more, and let it through the floor. The wheels are still carried in full."""
MAX_SHIFT = 0.05
"""Of its least radius of gyration, by which loads may move a body in a tick, from rest. A mesh has
no depth to push back from, so a small prop that is pressed in further drops through."""
GLANCING = 0.55  # downward share of a push; a flatter one drives a prop aside, not into the floor
SHOVE_SPEED = 0.2  # m/s toward a wheel, beyond the way that a loaded prop shakes in Bullet


@kernel
def is_moving(body: Body) -> bool:
    speeds = dot(body.velocity, body.velocity) + dot(body.angular_velocity, body.angular_velocity)
    return body.is_dynamic or speeds > 0.0


@kernel
def expire_supports(group: Chassis) -> None:
    """Before the casts: frees the places of bodies that no wheel was near in the last tick."""
    count = 0
    for place in range(group.support_count):
        support = group.supports[place]
        if support.body == UNSEEN:
            support.serial = -1
        else:
            count = place + 1
        support.body = UNSEEN
    group.support_count = count


@shared_kernel
def find_support(group: Chassis, body_index: int) -> int:
    for place in range(group.support_count):
        if group.supports[place].body == body_index:
            return place
    return NO_SUPPORT


@kernel
def _weigh(state: BodyState, body: Body, share: float) -> None:
    state.inverse_mass = Vec3(share, share, share) * body.inverse_mass
    state.inverse_inertia = body.inverse_inertia * share


@shared_kernel
def notice_support(group: Chassis, body: Body, body_index: int, dt: float) -> None:
    """Copies a moving body that a cast has found, once a tick."""
    place, is_known = group.support_count, False
    for other in range(group.support_count):
        if group.supports[other].serial == body.serial:
            place, is_known = other, True
            break
        if group.supports[other].serial < 0:
            place = other
    if place == MAX_SUPPORTS or (is_known and group.supports[place].body != UNSEEN):
        return
    group.support_count = max(group.support_count, place + 1)
    support = group.supports[place]
    support.serial, support.body, support.contacts = body.serial, body_index, 0
    support.impulse = support.angular_impulse = support.blow = support.angular_blow = ZERO
    support.mass = 1.0 / body.inverse_mass if body.inverse_mass > 0.0 else 0.0
    state = support.state
    take_motion(state, body)
    # A body that gets only a share of its load moves as a heavier one would under all of it.
    _weigh(state, body, support.load_share if is_known and body.is_dynamic else 1.0)
    state.angular_factor = Vec3(1.0, 1.0, 1.0)
    # Whatever held the body up against the wheels in the last tick is expected to go on doing so.
    rate = 1.0 / dt if is_known and body.is_dynamic else 0.0
    state.outside_acceleration = (body.velocity - state.handed_velocity) * rate
    turn = body.angular_velocity - state.handed_angular_velocity
    state.outside_angular_acceleration = turn * rate


@shared_kernel
def ground_velocity(group: Chassis, place: int, point: Vec3) -> Vec3:
    if place == NO_SUPPORT:
        return ZERO
    return velocity_at(group.supports[place].state, point)


@kernel
def bearable_load(group: Chassis, place: int, point: Vec3, normal: Vec3) -> float:
    """Whatever a prop lies on bears the load that the prop itself is spared.

    One that is being shoved into the wheel lies on nothing of the kind. If it gave more than it
    got, a trailer could drive a cone against its own tractor, and speed up the whole rig.
    """
    support, down = group.supports[place], normalized(group.gravity)
    level = normal - down * dot(normal, down)  # a prop that hops on a mesh still lies on it
    own_speed = max(dot(velocity_at(group.state, point), level), 0.0)
    is_shoved = dot(support.state.velocity, level) > own_speed + SHOVE_SPEED
    return support.mass * MAX_ACCELERATION if is_shoved and support.mass > 0.0 else math.inf


@shared_kernel
def press_support(group: Chassis, place: int, force: Vec3, point: Vec3, step: float) -> None:
    if place != NO_SUPPORT:
        support = group.supports[place]
        add_force(support.state, force, point)
        support.impulse += force * step
        support.angular_impulse += cross(point - support.state.position, force) * step


@kernel
def strike_support(support: Support, impulse: Vec3, point: Vec3) -> None:
    """A blow only evens out two speeds, so it is kept apart from the loads, which are capped."""
    push(support.state, impulse, point)
    support.blow += impulse
    support.angular_blow += cross(point - support.state.position, impulse)


@shared_kernel
def step_supports(group: Chassis, step: float) -> None:
    for place in range(group.support_count):
        state = group.supports[place].state
        velocity, spin, lightness = state.velocity, state.angular_velocity, state.inverse_mass.z
        accelerate(state, step)
        # The real body has this bound too. A light copy would outrun it when its load changes.
        most = MAX_ACCELERATION * step
        most_spin = most * math.sqrt(norm(state.inverse_inertia) / (lightness + TINY))
        state.velocity = velocity + limited(state.velocity - velocity, most)
        state.angular_velocity = spin + limited(state.angular_velocity - spin, most_spin)
        state.position += state.velocity * step
        group.supports[place].contacts = 0


@kernel
def _kick(state: BodyState, impulse: Vec3, angular_impulse: Vec3) -> float:
    """The speed that holds as much energy as an impulse gives a body at rest, spin included."""
    turning = dot(angular_impulse, spin_from(state, angular_impulse))
    return math.sqrt(
        (dot(impulse, impulse) * state.inverse_mass.z + turning) * state.inverse_mass.z
    )


@kernel
def _evening_share(group: Chassis, support: Support, body: Body, kick: float) -> float:
    """The share of the blows that leaves the real body slowest, as the chassis sees it.

    That is all of a true impact, and less of one that a heavier or a faster copy has taken.
    """
    closing = velocity_at(group.state, body.position) - body.velocity
    turning = group.state.angular_velocity - body.angular_velocity
    work = dot(closing, support.blow) + dot(turning, support.angular_blow)
    return max(work, 0.0) * support.state.inverse_mass.z / (kick * kick + TINY)


@kernel
def _bearable_kick(group: Chassis, body: Body, impulse: Vec3, dt: float) -> float:
    downward = dot(normalized(impulse), normalized(group.gravity))
    pressing = max(downward - GLANCING, TINY) / (1.0 - GLANCING)
    x, y, z = body.inverse_inertia
    size = math.sqrt(body.inverse_mass / (max(x, y, z) + TINY))
    return min(MAX_ACCELERATION * dt, MAX_SHIFT * size / (pressing * dt))


@kernel
def repay_supports(group: Chassis, ground: Ground, dt: float) -> None:
    """Gives each dynamic body the opposite of what it gave the wheels, up to what it can bear."""
    for place in range(group.support_count):
        support = group.supports[place]
        if support.body != UNSEEN and support.state.inverse_mass.z > 0.0:
            state, body = support.state, ground.bodies[support.body]
            bearable = _bearable_kick(group, body, support.impulse + support.blow, dt)
            _weigh(state, body, 1.0)
            load = _kick(state, support.impulse, support.angular_impulse)
            blow = _kick(state, support.blow, support.angular_blow)
            support.load_share = of_load = min(bearable / (load + TINY), 1.0)
            of_blow = min(
                _evening_share(group, support, body, blow) + bearable / (blow + TINY), 1.0
            )
            linear = support.impulse * of_load + support.blow * of_blow
            angular = support.angular_impulse * of_load + support.angular_blow * of_blow
            state.handed_velocity = body.velocity + linear * body.inverse_mass
            state.handed_angular_velocity = body.angular_velocity + spin_from(state, angular)
            if load + blow > 0.0:
                add_impulse(ground, support.body, linear, angular)
