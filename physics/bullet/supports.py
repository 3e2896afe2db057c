"""Starts a chassis's tick with the props that it pushed in the last, and what has held them."""

from typing import Any

import numpy as np

from physics.body.ground_bodies import FIXED, add_ground_body, copy_mass
from physics.body.props import push_prop
from physics.body.support import Support, power_of
from physics.bullet.pushes import Push, load_pair, momentum_of, speed_of
from physics.core.kernel import kernel
from physics.core.tolerances import RESTING_SPEED, TINY
from physics.core.units import GRAVITY
from physics.core.vectors import ZERO, Vec3, norm, scaled
from physics.ground.layout import Body, Ground
from physics.solver.tables import Chassis

MAX_DRIFT = 2.0 * GRAVITY
"""m/s². A prop that Bullet speeds up by more was struck, which will not happen again."""

MAX_KEPT = 8
"""Props that are solved with no wheel on them. The other copies are for what the wheels meet."""

SAFE_TRAVEL = 0.5
"""Of a prop's least half size. Bullet may let one that goes further in a tick through a mesh."""


@kernel
def recall_props(pushes: Any, count: int, chassis: Chassis, ground: Ground, dt: float) -> None:
    """Gives each a copy. One that is too thin or too fast for Bullet is solved until it rests."""
    copies = chassis.scratch.ground_bodies
    for index in range(count):
        push, body = pushes[index], ground.bodies[pushes[index].body]
        is_same = body.serial == push.serial and body.is_dynamic
        slot = add_ground_body(copies, body, int(np.int64(push.body))) if is_same else FIXED
        if slot == FIXED:
            continue
        copy, is_chassis, (x, y, z) = copies.items[slot], body.collision_group != 0, body.hull_half
        copy_mass(copy.inputs, body, float(push.sharers))
        copy.mass /= push.sharers
        _measure(copy.support, push, body, ZERO if is_chassis else chassis.inputs.body.gravity, dt)
        speed = norm(body.velocity) + norm(body.angular_velocity) * (max(x, y, z) - min(x, y, z))
        may_tunnel = (speed + RESTING_SPEED * body.can_sleep) * dt > SAFE_TRAVEL * min(x, y, z)
        if may_tunnel and body.is_active and not is_chassis and slot < MAX_KEPT:
            push_prop(copies, chassis.scratch.props, slot, ZERO)


@kernel
def _measure(support: Support, push: Push, body: Body, gravity: Vec3, dt: float) -> None:
    """It is all that has changed the prop's velocity, but for gravity, forces and this push."""
    start, given = load_pair(push.velocities), load_pair(push.change)
    drift, turn = body.velocity - start[0], body.angular_velocity - start[1]
    linear, angular = drift - given[0] - scaled(body.linear_factor, gravity) * dt, turn - given[1]
    most = speed_of(body, given[0], given[1]) + MAX_DRIFT * dt
    scale = min(most / (speed_of(body, linear, angular) + TINY), 1.0) / dt
    support.acceleration, support.angular_acceleration = linear * scale, angular * scale
    support.force, support.torque = momentum_of(body, linear * scale, angular * scale)
    support.power = power_of(support, body.velocity, body.angular_velocity)
    lasting = min(MAX_DRIFT / (speed_of(body, drift, turn) + TINY), 1.0 / dt)
    support.power_rate = power_of(support, drift, turn) * lasting
