"""The props that the wheels of one chassis push, in one substep.

Each is solved with its own mass, between the tires and whatever it lies on. Sequential impulses
are slow to pass a great force through a small mass. So the tires start from the force that firm
ground would get, the prop's contacts take all of that which they can, its support takes what they
leave, and only then do the tires give way: first all together, and then each by itself.
"""

from typing import Any

from physics.body.constraints import HULL, prepare_constraints, relax_constraints
from physics.body.ground_bodies import FIXED, rigid_body_of
from physics.body.props import NO_ROW, Loose, find_prop_contacts, push_prop, settle, take_forces
from physics.body.rigid import integrate_pose, integrate_velocity
from physics.body.stacks import scale_stack
from physics.body.support import MAX_GROWTH, relax_support
from physics.body.touches import add_touch
from physics.core.kernel import kernel, shared_kernel
from physics.core.tolerances import (
    CONTACT_LOOKAHEAD,
    MAX_ITERATIONS,
    RESTING_SPEED,
    SPEED_TOLERANCE,
)
from physics.core.vectors import ZERO
from physics.ground.layout import Ground
from physics.solver.tables import Chassis, Tables, body_of, spans_of, wheels_of
from physics.tracks.spans import ease_span
from physics.wheel.loads import ease_wheel, relief_of
from physics.wheel.record import wheel_at

CONTACTS, SUPPORTS, LOADS = range(3)
"""The stages of the solve. Each also relaxes the constraints of those before it."""


@shared_kernel
def prepare_props(tables: Tables, chassis: Chassis, ground: Ground, step: float) -> None:
    """Runs the first two stages. The chassis's own constraints must have been prepared."""
    copies, props = chassis.scratch.ground_bodies, chassis.scratch.props
    _take_blows(chassis, step)
    _find_contacts(tables, chassis, ground, step)
    _trade_velocities(tables.chassis, chassis, True)
    for slot in range(copies.count):
        copy, prop = copies.items[slot], props.items[slot]
        if copy.is_pushed:
            prop.free_velocity, prop.free_spin = copy.motion.velocity, copy.motion.angular_velocity
            prepare_constraints(prop.contacts, rigid_body_of(copy), copies, step)
    for slot in range(copies.count):
        copy = copies.items[slot]
        if copy.is_pushed:
            prepare_constraints(props.items[slot].loads, rigid_body_of(copy), copies, step)
    for stage in range(LOADS):
        for _ in range(MAX_ITERATIONS):
            if relax_props(tables.chassis, chassis, stage) < SPEED_TOLERANCE:
                break
        if stage == CONTACTS:
            _prepare_supports(chassis, ground, step)
    for slot in range(copies.count):
        if copies.items[slot].is_pushed and props.items[slot].stack == slot:
            scale_stack(copies, props, slot)
    _trade_velocities(tables.chassis, chassis, False)


@kernel
def _take_blows(chassis: Chassis, step: float) -> None:
    """A wheel also pushes what it cannot ride on."""
    constraints, copies = chassis.scratch.constraints, chassis.scratch.ground_bodies
    for index in range(constraints.count):
        contact = constraints.items[index]
        slot, excess = contact.ground_body, contact.speed + contact.min_speed
        is_dynamic = contact.wheel != HULL and slot != FIXED and copies.items[slot].mass > 0.0
        if is_dynamic and excess > -RESTING_SPEED:
            give = contact.normal * (-max(excess, 0.0) * CONTACT_LOOKAHEAD * step)
            push_prop(copies, chassis.scratch.props, slot, give)
            copies.items[slot].is_struck |= excess > RESTING_SPEED
        elif is_dynamic and not copies.items[slot].is_pushed:
            contact.max_impulse = 0.0


@kernel
def _find_contacts(tables: Tables, chassis: Chassis, ground: Ground, step: float) -> None:
    copies, props, inputs = chassis.scratch.ground_bodies, chassis.scratch.props, chassis.inputs
    elapsed, slot = chassis.outputs.elapsed, 0
    loose = Loose(copies, props, ground, tables.chassis, inputs.collision_group, elapsed, step)
    while slot < copies.count:
        copy, prop = copies.items[slot], props.items[slot]
        if not copy.is_pushed or prop.is_searched or prop.row != NO_ROW:
            slot += 1
            continue
        body = ground.bodies[copy.index]
        if body.collision_group == 0:  # a chassis has had all that in its own tick
            take_forces(copy, body, inputs.body.gravity)
        integrate_velocity(rigid_body_of(copy), step)
        prop.fall_time += step
        find_prop_contacts(loose, slot)
        prop.is_searched, slot = True, 0  # it may have pushed an earlier one


@kernel
def _prepare_supports(chassis: Chassis, ground: Ground, step: float) -> None:
    """A prop with no joint gets none while it lies on something, which Bullet would only echo."""
    copies = chassis.scratch.ground_bodies
    for slot in range(copies.count):
        copy, prop, is_lying = copies.items[slot], chassis.scratch.props.items[slot], False
        for index in range(prop.contacts.count if copy.is_pushed else 0):
            contact = prop.contacts.items[index]
            is_lying |= contact.separation == 0.0 and contact.impulse > 0.0
        support, has_joint = copy.support, ground.bodies[copy.index].linkage != 0
        is_needed = copy.is_pushed and prop.row == NO_ROW and (has_joint or not is_lying)
        support.time, support.max_time = 0.0, MAX_GROWTH * step if is_needed else 0.0
        support.power += support.power_rate * step


@shared_kernel
def relax_props(rows: Any, chassis: Chassis, stage: int) -> float:
    """One sweep. Returns the greatest change that it made to a speed.

    Each prop's contacts come last, so that what has not converged does not press it through them.
    """
    copies, props, residual = chassis.scratch.ground_bodies, chassis.scratch.props, 0.0
    _trade_velocities(rows, chassis, True)
    for slot in range(copies.count):
        copy, prop = copies.items[slot], props.items[slot]
        if copy.is_pushed:
            body = rigid_body_of(copy)
            if stage >= LOADS:
                residual = max(residual, relax_constraints(prop.loads, body, copies))
            if stage >= SUPPORTS:
                residual = max(residual, relax_support(copy.support, copy.motion))
            residual = max(residual, relax_constraints(prop.contacts, body, copies))
    _trade_velocities(rows, chassis, False)
    return residual


@shared_kernel
def _trade_velocities(rows: Any, chassis: Chassis, is_taking: bool) -> None:
    """Between the units of this train and their copies, so a prop wedged in it adds no speed."""
    copies = chassis.scratch.ground_bodies
    for slot in range(copies.count):
        copy, row = copies.items[slot], chassis.scratch.props.items[slot].row
        if copy.is_pushed and row != NO_ROW:
            real = rows[row].state.state
            source, target = (real, copy.motion) if is_taking else (copy.motion, real)
            target.velocity, target.angular_velocity = source.velocity, source.angular_velocity


@kernel
def _end_contacts(rows: Any, chassis: Chassis, slot: int) -> None:
    """Tells the train what has touched it, and gives fixed ground the last word.

    A stack may not have converged, and what is left must not press its lowest prop through.
    """
    copies, props = chassis.scratch.ground_bodies, chassis.scratch.props
    copy, contacts = copies.items[slot], props.items[slot].contacts
    for index in range(contacts.count):
        contact = contacts.items[index]
        other = contact.ground_body
        if other != FIXED:
            row = props.items[other].row if copies.items[other].is_pushed else NO_ROW
            if row != NO_ROW and contact.impulse > 0.0:
                add_touch(rows[row].outputs.touches, contact, copy.index, -1.0)
            contact.impulse = contact.max_impulse = contact.friction = 0.0
    settle(copies, props, slot)


@shared_kernel
def finish_props(tables: Tables, chassis: Chassis, step: float) -> None:
    """Gives the wheels and spans the forces that were solved, and moves the copies."""
    copies, body, elapsed = chassis.scratch.ground_bodies, body_of(chassis), chassis.outputs.elapsed
    wheels, spans = wheels_of(tables, chassis.inputs), spans_of(tables, chassis.inputs)
    for slot in range(copies.count):
        copy, prop = copies.items[slot], chassis.scratch.props.items[slot]
        for index in range(prop.loads.count if copy.is_pushed else 0):
            load = prop.loads.items[index]
            relief = relief_of(load, copy.motion, elapsed, step)
            if load.wheel < wheels.size:
                ease_wheel(wheel_at(wheels, load.wheel), body, relief)
            else:
                ease_span(spans, load.wheel - wheels.size, wheels, body, relief)
        if copy.is_pushed:
            _end_contacts(tables.chassis, chassis, slot)
        prop.loads.count, prop.is_searched, copy.motion.shift = 0, False, ZERO
        copy.support.total_time += copy.support.time
        copy.turn += copy.motion.angular_velocity * step
        integrate_pose(copy.motion, step)
    for index in range(wheels.size):
        _, _, state, outputs, _ = wheel_at(wheels, index)
        outputs.impact_force = max(outputs.impact_force, state.load)
