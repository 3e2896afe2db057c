"""Hands Bullet what the wheels did to the props in a tick.

Several chassis may push one prop, each on a copy of its own. Each copy then has an equal part of
the mass, and the prop gets the mean of their changes of velocity. That is mass splitting (Tonge
and others, "Mass Splitting for Jitter-Free Parallel Rigid Body Simulation", 2012).

Bullet moves a body by one velocity for the whole tick. So a prop gets its copy's mean velocity for
Bullet's step, and the rest afterward, as a late change.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from physics.body.props import NO_ROW, freedom_of, lies_flat, settle
from physics.body.rigid import angular_momentum
from physics.bullet.mirror.exchange import Exchange, add_impulse, velocity_of
from physics.core.fields import Array, Flag, Integer32, Number32
from physics.core.kernel import kernel, shared_kernel
from physics.core.records import Struct
from physics.core.tolerances import STILL_SPEED, TINY
from physics.core.vectors import ZERO, Vec3, clamp, dot
from physics.ground.layout import Body, Ground, load_vector, store_vector
from physics.solver.tables import Chassis, Tables

MAX_HOLD = 200.0
"""m/s². Bullet's joints give way under a greater load, so they are handed no more of it."""

MIN_LATE_CHANGE = 0.1
"""m/s. A lesser one is given with the rest, which misplaces a prop by under a millimeter."""

LIGHT_CHASSIS = 0.1
"""Of freedom. Bullet does not see a chassis's ground, and would move one with less through it."""

Pair = tuple[Vec3, Vec3]
"""A linear and an angular part."""


class Push(Struct):
    """What one chassis did to one prop in a tick. Bullet has 32 bits."""

    serial = Integer32()
    body = Integer32()  # among the bodies of the ground
    sharers = Integer32()  # the chassis that pushed it
    freedom = Number32()  # see `freedom_of`
    late_target = Number32()  # its last velocities, times the momentum of the late change
    change = Array(np.float32, 6)  # of its velocities, before gravity and its support act
    late_change = Array(np.float32, 6)
    velocities = Array(np.float32, 6)  # the change to give it; once given, what it started with
    is_held = Flag()  # it is at rest, and what it lies on took all
    is_struck = Flag()


@shared_kernel
def load_pair(floats: NDArray[np.float32]) -> Pair:
    return load_vector(floats, 0), load_vector(floats, 3)


@shared_kernel
def _store_pair(floats: NDArray[np.float32], linear: Vec3, angular: Vec3) -> None:
    store_vector(floats, 0, linear)
    store_vector(floats, 3, angular)


@shared_kernel
def momentum_of(body: Body, velocity: Vec3, spin: Vec3) -> Pair:
    angular = angular_momentum(body.rotation, body.inverse_inertia, spin)
    return velocity * (1.0 / body.inverse_mass), angular


@shared_kernel
def speed_of(body: Body, velocity: Vec3, spin: Vec3) -> float:
    """The one that holds as much energy with no spin."""
    linear, angular = momentum_of(body, velocity, spin)
    return math.sqrt((dot(linear, velocity) + dot(angular, spin)) * body.inverse_mass)


@shared_kernel
def list_pushes(pushes: Any, chassis: Chassis, ground: Ground, dt: float) -> int:
    """Returns their count. They leave out what Bullet will add: gravity, forces and the support."""
    count, copies, per_tick = 0, chassis.scratch.ground_bodies, 1.0 / dt
    for slot in range(copies.count):
        copy, prop = copies.items[slot], chassis.scratch.props.items[slot]
        if not copy.is_pushed or prop.row != NO_ROW:
            continue
        push, body, support = pushes[count], ground.bodies[copy.index], copy.support
        count += 1
        push.serial, push.body, push.is_struck = body.serial, copy.index, copy.is_struck
        push.sharers = int(0.5 + 1.0 / (copy.mass * body.inverse_mass))
        velocity, spin = copy.motion.velocity, copy.motion.angular_velocity
        forced, forced_spin = (
            copy.inputs.external_acceleration,
            copy.inputs.external_angular_acceleration,
        )
        linear = velocity - body.velocity - (copy.inputs.gravity + forced) * prop.fall_time
        angular = spin - body.angular_velocity - forced_spin * prop.fall_time
        held = support.acceleration * support.total_time
        held_spin = support.angular_acceleration * support.total_time
        late = velocity - (copy.motion.position - body.position) * per_tick
        late_spin = spin - copy.turn * per_tick
        holding, lateness = speed_of(body, held, held_spin), speed_of(body, late, late_spin)
        push.is_held = holding + lateness + speed_of(body, velocity, spin) < STILL_SPEED
        is_chassis, push.freedom = body.collision_group != 0, freedom_of(copy, prop)
        share = push.freedom if is_chassis else min(MAX_HOLD * dt / (holding + TINY), 1.0)
        if holding > 0.0 and not is_chassis and lies_flat(copy, prop):
            held, held_spin = _beyond_ground(chassis, slot, held, held_spin, share)
        _store_pair(push.velocities, linear - held * share, angular - held_spin * share)
        _store_pair(
            push.change, linear + forced * dt - held, angular + forced_spin * dt - held_spin
        )
        if is_chassis or lateness < MIN_LATE_CHANGE:
            late = late_spin = ZERO
        _store_pair(push.late_change, late, late_spin)
        momentum = momentum_of(body, late, late_spin)
        push.late_target = dot(momentum[0], velocity) + dot(momentum[1], spin)
    return count


@kernel
def _beyond_ground(chassis: Chassis, slot: int, held: Vec3, held_spin: Vec3, share: float) -> Pair:
    """The part of a support that fixed ground would not give, were `share` of it taken away.

    Bullet would press a thin prop into the ground with the rest, and we would measure that again.
    """
    copies, props = chassis.scratch.ground_bodies, chassis.scratch.props
    motion, contacts = copies.items[slot].motion, props.items[slot].contacts
    velocity, spin = motion.velocity, motion.angular_velocity
    motion.velocity, motion.angular_velocity = velocity - held * share, spin - held_spin * share
    for index in range(contacts.count):
        contacts.items[index].impulse, contacts.items[index].friction_impulse = 0.0, ZERO
    settle(copies, props, slot)
    scale = 1.0 / share
    return (velocity - motion.velocity) * scale, (spin - motion.angular_velocity) * scale


@shared_kernel
def give_pushes(
    tables: Tables, couplings: Any, exchange: Exchange, ground: Ground, count: int, dt: float
) -> None:
    """Three passes over the chassis: to zero each prop's count of pushers, to count, to push."""
    for turn in range(3):
        for index in range(count):
            inputs, state = couplings[index].inputs, couplings[index].state
            for number in range(0 if tables.chassis[index].state.is_asleep else state.push_count):
                push = state.pushes[number]
                body, link = ground.bodies[push.body], exchange.links[push.body]
                if turn < 2:
                    link.sharers = 0 if turn == 0 else link.sharers + 1
                    continue
                share, push.sharers = 1.0 / max(link.sharers, push.sharers), link.sharers
                if body.collision_group != 0:
                    share *= _part_due(exchange, inputs.body, body, push)
                    row, coupling = tables.chassis[body.row], couplings[body.row].state
                    _bind(row, coupling, body, push, share, dt)
                if body.is_active or not push.is_held:
                    _give(exchange, body, push, share)
                _store_pair(push.velocities, body.velocity, body.angular_velocity)


@kernel
def _part_due(exchange: Exchange, pusher: int, body: Body, push: Push) -> float:
    """Another chassis may have solved the same blow itself, so it gets only what is still due.

    A unit of a train gets all, since its own speed does not tell what the train has taken.
    """
    change = load_pair(push.velocities)[0]
    closing = velocity_of(exchange, pusher) - velocity_of(exchange, int(np.int64(push.body)))
    due = clamp(dot(closing, change) / (dot(change, change) + TINY), 0.0, 1.0)
    return due if push.is_struck and not body.is_hitched else 1.0


@kernel
def _bind(row: Any, coupling: Any, body: Body, push: Push, share: float, dt: float) -> None:
    """A chassis has had a tick of its own meanwhile, and the tires leave it only part of that.

    Otherwise a light one and the tires on it would both correct each error, and so overshoot.
    """
    (velocity, spin), bound = load_pair(push.velocities), 1.0 - push.freedom
    if not row.state.is_asleep:
        own = coupling.written_velocity + row.inputs.body.gravity * dt
        velocity -= (own - body.velocity) * bound
        spin -= (coupling.written_angular_velocity - body.angular_velocity) * bound
    _store_pair(push.change, velocity, spin)
    _store_pair(push.velocities, velocity, spin)
    if push.freedom < LIGHT_CHASSIS:  # so all is late, and moves it only from the next tick on
        _store_pair(push.late_change, velocity, spin)
        push.late_target = math.inf
        coupling.step_position -= velocity * (share * dt)
        row.state.state.velocity += velocity * share
        row.state.state.angular_velocity += spin * share


@kernel
def _give(exchange: Exchange, body: Body, push: Push, share: float) -> None:
    (velocity, spin), (late, late_spin) = load_pair(push.velocities), load_pair(push.late_change)
    linear, angular = momentum_of(body, (velocity - late) * share, (spin - late_spin) * share)
    index = int(np.int64(push.body))
    add_impulse(exchange, index, linear, angular, not push.is_held)
    linear, angular = momentum_of(body, late * share, late_spin * share)
    link, energy = exchange.links[index], dot(linear, late) + dot(angular, late_spin)
    if energy > 0.0:
        link.late_impulse += linear
        link.late_angular_impulse += angular
        link.late_energy += energy
        link.late_target += push.late_target * share
