"""One substep of an island: a group of wheels and the trailers behind it.

Its stages are functions of their own in the machine code too, which keeps more in registers.
"""

from physics.chassis.air import add_air_forces
from physics.chassis.axles import couple_pair
from physics.chassis.blocks import resolve_blocks
from physics.chassis.body import accelerate, add_force, move
from physics.chassis.hitch import solve_hitch
from physics.chassis.record import Chassis
from physics.chassis.rider import ride
from physics.chassis.supports import press_support, step_supports
from physics.core.kernel import kernel, shared_kernel
from physics.core.vectors import cross, dot
from physics.ground.layout import Ground
from physics.powertrain.drivetrain import report_drive, solve_spins
from physics.powertrain.tracks import bear_on_span, join_belts, run_belts
from physics.solver.tables import Tables
from physics.wheel.alignment import align, tire_in_world
from physics.wheel.contact import MIN_COSINE, find_patch, meet_loose_ground
from physics.wheel.record import WheelRecord, Wheels
from physics.wheel.spin import prepare_shaft, spin_wheel
from physics.wheel.state import Contact
from physics.wheel.suspension import suspend
from physics.wheel.tire import (
    finish_friction,
    measure_slip,
    meet_surface,
    prepare_friction,
    read_curves,
    release_friction,
)


@kernel
def substep(tables: Tables, ground: Ground, lead: int, step: float) -> None:
    index = lead
    while index >= 0:
        group = tables.groups[index]
        _touch_ground(group, tables.wheels, step)
        _load_tires(group, tables, ground, step)
        _turn_wheels(group, tables.wheels, step)
        _push_body(group, tables.wheels, step)
        index = group.trailer
    index = lead
    while index >= 0:
        group = tables.groups[index]
        if group.trailer >= 0:
            solve_hitch(group, tables.groups[group.trailer], step)
        if group.block_count > 0:
            resolve_blocks(group, tables.wheels, step)
        move(group.state, step)
        group.elapsed += step
        index = group.trailer


@shared_kernel
def _touch_ground(group: Chassis, wheels: Wheels, step: float) -> None:
    """Each wheel's contact, and then what wheels pass to each other."""
    first = group.first_wheel
    for row in range(first, first + group.wheel_count):
        wheel = wheels[row]
        align(wheel)
        find_patch(group, wheel, tire_in_world(wheel, group.state), row, step)
        wheel.coupled_force = wheel.coupled_stiffness = 0.0
    if group.has_pairs:
        for row in range(first, first + group.wheel_count):
            if wheels[row].partner != 0:
                couple_pair(wheels[row], wheels[row + wheels[row].partner], group.max_stiffness)
    for place in range(group.row_count - group.wheel_count):
        bear_on_span(group, wheels, place)


@shared_kernel
def _load_tires(group: Chassis, tables: Tables, ground: Ground, step: float) -> None:
    """Each step waits on the last, so a short loop for each lets the processor overlap wheels."""
    wheels, first = tables.wheels, group.first_wheel
    rows = range(first, first + group.row_count)
    for row in rows:
        wheel = wheels[row]
        if wheel.is_grounded:
            surface = ground.bodies[wheel.contact.body].surface
            if surface != wheel.grip.surface or wheel.damage != wheel.grip.damage:
                meet_surface(wheel, tables.surfaces[surface], surface)
            measure_slip(group, wheel)
    for row in rows:
        if wheels[row].is_grounded:
            read_curves(wheels[row])
    for row in rows:
        wheel = wheels[row]
        if wheel.is_grounded and wheel.is_near_moving_ground:
            meet_loose_ground(group, wheel)
        else:
            wheel.patch.mobility = 0.0
        if row < first + group.wheel_count:
            suspend(group, wheel, step)
    for row in rows:
        wheel = wheels[row]
        if wheel.is_grounded:
            prepare_friction(group, wheel, step)
        else:
            release_friction(wheel)
        prepare_shaft(wheel, not group.machine.has_tracks, step)


@shared_kernel
def _turn_wheels(group: Chassis, wheels: Wheels, step: float) -> None:
    machine, first = group.machine, group.first_wheel
    last = first + (2 if machine.has_tracks else group.wheel_count)
    if machine.has_tracks:
        join_belts(group, wheels)
    solve_spins(machine, wheels, first, last, step)
    report_drive(wheels, first, last, step)
    if machine.has_tracks:
        run_belts(group, wheels, step)


@shared_kernel
def _push_body(group: Chassis, wheels: Wheels, step: float) -> None:
    state, first = group.state, group.first_wheel
    for row in range(first, first + group.row_count):
        wheel = wheels[row]
        spin_wheel(wheel, state, step)
        if wheel.is_grounded:
            finish_friction(wheel)
            patch = wheel.patch
            add_force(state, patch.normal * wheel.load + wheel.friction_force, patch.point)
            if wheel.force_app_point_distance > 0.0:
                raised = patch.normal * wheel.force_app_point_distance
                state.torque += cross(raised, wheel.friction_force)
            if wheel.is_near_moving_ground:
                _press_ground(group, wheel, wheel.contact, step)
                _press_ground(group, wheel, wheel.second_contact, step)
    if group.air.drag_area > 0.0 or group.air.downforce_area != 0.0:
        add_air_forces(group.air, state, group.mass, step)
    if group.machine.has_rider:
        ride(group, wheels[first], wheels[first + group.wheel_count - 1], step)
    group.substep_force, group.substep_torque = state.force, state.torque
    accelerate(state, step)
    if group.support_count > 0:
        step_supports(group, step)


@shared_kernel
def _press_ground(group: Chassis, wheel: WheelRecord, contact: Contact, step: float) -> None:
    if contact.share > 0.0:
        load = wheel.load * wheel.patch.cosine / max(dot(contact.normal, wheel.up), MIN_COSINE)
        force = contact.normal * load + wheel.friction_force
        scale = -contact.share * wheel.other_body_force_scale
        press_support(group, contact.support, force * scale, contact.point, step)
