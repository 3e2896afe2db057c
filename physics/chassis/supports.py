"""Ground that moves: decks, seesaws, crates and other vehicles, each with a private copy."""

from physics.chassis.body import accelerate, add_force, hand_over, push, take_motion, velocity_at
from physics.chassis.record import MAX_SUPPORTS, Chassis, Support
from physics.core.kernel import kernel, shared_kernel
from physics.core.vectors import TINY, ZERO, Vec3, cross, dot, norm
from physics.ground.bodies import Body, Ground, add_impulse

NO_SUPPORT = -1
UNSEEN = -1  # in Support.body, until a wheel's cast finds the body again
MAX_ACCELERATION = 200.0
"""m/s² that wheels' loads can give a body. Bullet's contacts cannot hold a prop against much
more, and let it through the floor. The wheels are still carried in full."""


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
    state = support.state
    take_motion(state, body)
    state.inverse_mass = Vec3(body.inverse_mass, body.inverse_mass, body.inverse_mass)
    state.inverse_inertia = body.inverse_inertia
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
    state = group.supports[place].state
    return velocity_at(state, point) - (ZERO if state.inverse_mass.z > 0.0 else group.drift)


@shared_kernel
def press_support(group: Chassis, place: int, force: Vec3, point: Vec3, step: float) -> None:
    if place != NO_SUPPORT:
        support = group.supports[place]
        add_force(support.state, force, point)
        support.impulse += force * step
        support.angular_impulse += cross(point - support.state.position, force) * step


@kernel
def strike_support(support: Support, impulse: Vec3, point: Vec3) -> None:
    """A blow only evens out two speeds, so unlike a load it is passed on whatever its size."""
    push(support.state, impulse, point)
    support.blow += impulse
    support.angular_blow += cross(point - support.state.position, impulse)


@shared_kernel
def step_supports(group: Chassis, step: float) -> None:
    for place in range(group.support_count):
        support = group.supports[place]
        accelerate(support.state, step)
        support.state.position += support.state.velocity * step
        support.contacts = 0


@kernel
def repay_supports(group: Chassis, ground: Ground, dt: float) -> None:
    """Gives each dynamic body the opposite of what it gave the wheels, up to what it can bear."""
    for place in range(group.support_count):
        support = group.supports[place]
        if support.body != UNSEEN and support.state.inverse_mass.z > 0.0:
            hand_over(support.state, dt)
            kick = norm(support.impulse) * support.state.inverse_mass.z
            if kick > 0.0 or dot(support.blow, support.blow) > 0.0:
                share = min(MAX_ACCELERATION * dt / (kick + TINY), 1.0)
                angular = support.angular_impulse * share + support.angular_blow
                add_impulse(ground, support.body, support.impulse * share + support.blow, angular)
