"""One substep of an island: a chassis and the trailers behind it.

Its stages are functions of their own in the machine code too, which keeps more in registers.
"""

from typing import Any

from physics.body.air import add_air_forces
from physics.body.gyroscopic import integrate_free_rotation
from physics.body.rigid import integrate_velocity, shift_at
from physics.control.arcade import assist
from physics.control.rider import ride
from physics.core.kernel import kernel, shared_kernel
from physics.core.vectors import ZERO, norm
from physics.ground.layout import Ground
from physics.ground.surface_map import surface_at
from physics.solver.chassis import NO_TRAILER
from physics.solver.controls import bike_of, driver_of
from physics.solver.island import collide_hull, solve_island
from physics.solver.spin import solve_spins
from physics.solver.tables import (
    Chassis,
    Tables,
    body_of,
    chassis_at,
    spans_of,
    wheels_of,
)
from physics.tire.friction import finish_friction, prepare_friction, release_friction
from physics.tire.slip import measure_slip
from physics.tire.tread import read_tread, update_grip
from physics.tracks.belts import prepare_span_friction
from physics.tracks.records import Spans
from physics.tracks.spans import apply_span_forces, load_spans
from physics.wheel.alignment import align, deflect_steering, tire_shape
from physics.wheel.axle import couple_pair, uncouple
from physics.wheel.contact import Surroundings, find_patch
from physics.wheel.footprint import add_tire_force, tread_velocity
from physics.wheel.hub import measure_acceleration, suspend, update_lift
from physics.wheel.loads import load_ground
from physics.wheel.readings import grip_multiplier
from physics.wheel.record import WheelRows, Wheels, wheel_at
from physics.wheel.sinkage import Mover, is_sinking, sink
from physics.wheel.spin import spin_wheel
from physics.wheel.swivel import sweep_patch, swivel


@shared_kernel
def substep(tables: Tables, ground: Ground, lead: int, step: float) -> None:
    index, is_constrained = lead, False
    while index != NO_TRAILER:
        chassis = chassis_at(tables, index)
        wheels, spans = wheels_of(tables, chassis.inputs), spans_of(tables, chassis.inputs)
        _find_contacts(chassis, wheels, spans, step)
        surfaces, files = tables.surfaces, tables.tire_files
        if _measure_slips(chassis, wheels, ground, surfaces, files, step):
            _sink_wheels(chassis, wheels, surfaces, tables.ruts, step)
        _load_tires(chassis, wheels, files, step)
        if spans.size > 0:
            _load_belts(chassis, wheels, spans, ground, surfaces, files, step)
        solve_spins(chassis, wheels, spans, step)
        _apply_forces(chassis, wheels, spans, step)
        collide_hull(chassis, ground, surfaces, step)
        index, scratch = chassis.inputs.trailer, chassis.scratch
        has_contacts = scratch.constraints.count + scratch.ground_bodies.count > 0
        is_constrained |= index != NO_TRAILER or has_contacts
    if is_constrained:
        solve_island(tables, ground, lead, step)
    index = lead
    while index != NO_TRAILER:
        chassis = chassis_at(tables, index)
        index = chassis.inputs.trailer
        integrate_free_rotation(body_of(chassis), step)
        chassis.outputs.elapsed += step


@shared_kernel
def _find_contacts(chassis: Chassis, wheels: Wheels, spans: Spans, step: float) -> None:
    """Each wheel's contact, and then the forces that bars and belts pass between struts."""
    body, scratch, max_stiffness = body_of(chassis), chassis.scratch, chassis.model.max_stiffness
    scratch.constraints.count, elapsed = 0, chassis.outputs.elapsed
    around = Surroundings(
        body, scratch.ground_bodies, scratch.constraints, elapsed, step, max_stiffness
    )
    for index in range(wheels.size):
        wheel = wheel_at(wheels, index)
        align(wheel.model, wheel.state, wheel.outputs)
        find_patch(
            wheel, index, tire_shape(wheel.model, wheel.state.alignment, body.motion), around
        )
        strut = wheel.state.strut
        measure_acceleration(strut, wheel.scratch.strut, wheel.outputs, body.motion, elapsed, step)
        uncouple(wheel.scratch.coupling)
    for index in range(wheels.size if chassis.model.has_pairs else 0):
        left = wheel_at(wheels, index)
        if left.model.partner != 0:
            couple_pair(left, wheel_at(wheels, index + left.model.partner), max_stiffness)
    if spans.size > 0:
        load_spans(chassis.model.machine.tracks, spans, wheels, around)


@kernel
def _measure_slips(
    chassis: Chassis, wheels: Wheels, ground: Ground, surfaces: Any, files: Any, step: float
) -> bool:
    """Returns whether any wheel is in soil."""
    is_in_soil = False
    for index in range(wheels.size):
        wheel = wheel_at(wheels, index)
        deflect_steering(wheel)
        if wheel.state.is_grounded:
            _measure_slip(chassis, wheel, ground, surfaces, files, step)
        is_in_soil |= is_sinking(wheel.state)
    return is_in_soil


@shared_kernel
def _sink_wheels(chassis: Chassis, wheels: Wheels, surfaces: Any, ruts: Any, step: float) -> None:
    model, (motion, inputs), moving = chassis.model, body_of(chassis), chassis.scratch.ground_bodies
    body = Mover(motion, moving, model.contact_mass, model.strut_mass, norm(inputs.gravity))
    chassis.outputs.is_in_soil = True
    for index in range(wheels.size):
        if is_sinking(wheel_at(wheels, index).state):
            sink(wheels, index, body, surfaces, ruts, step)


@shared_kernel
def _load_tires(chassis: Chassis, wheels: Wheels, files: Any, step: float) -> None:
    """Each step waits on the last, so a short loop for each lets the processor overlap wheels."""
    model = chassis.model
    for index in range(wheels.size):
        suspend(
            wheel_at(wheels, index), body_of(chassis), model.strut_mass, model.max_stiffness, step
        )
    for index in range(wheels.size):
        _read_tread(wheel_at(wheels, index), files, chassis.outputs.elapsed == 0.0)
    for index in range(wheels.size if model.has_swivels else 0):
        wheel = wheel_at(wheels, index)
        if wheel.model.swivels and wheel.state.is_grounded:
            sweep_patch(wheel, wheel.state.swivel_rate)
    for index in range(wheels.size):
        _prepare_friction(wheel_at(wheels, index), model.contact_mass, step)
    if model.has_swivels:
        _swivel_wheels(chassis, wheels, step)


@shared_kernel
def _swivel_wheels(chassis: Chassis, wheels: Wheels, step: float) -> None:
    for index in range(wheels.size):
        wheel = wheel_at(wheels, index)
        if wheel.model.swivels:
            swivel(wheel, body_of(chassis).motion, step)


@kernel
def _measure_slip(
    chassis: Chassis, wheel: WheelRows, ground: Ground, surfaces: Any, files: Any, step: float
) -> None:
    model, _, state, outputs, scratch = wheel
    contact, scale = outputs.contact, grip_multiplier(model, state.damage)
    surface = surface_at(ground, contact.body, contact.point, chassis.outputs.elapsed)
    update_grip(state.tire, model.friction, files, surfaces[surface], surface, scale)
    patch, extension = outputs.patch, outputs.up * scratch.strut.ground_speed
    velocity = tread_velocity(
        patch, extension, body_of(chassis).motion, model.force_app_point_distance
    )
    velocity += patch.side * scratch.coupling.link_speed
    if state.is_static_friction:  # a tire that holds is deflected by every move of the body
        velocity += shift_at(body_of(chassis).motion, patch.point) * (1.0 / step)
    measure_slip(state.tire, scratch.tire, patch, velocity, outputs.wheel_right)


@kernel
def _read_tread(wheel: WheelRows, files: Any, is_new_tick: bool) -> None:
    model, controls, state, _, scratch = wheel
    if state.is_grounded:
        load = max(state.load + controls.runtime_extra_downforce, 0.0)
        slip, samples = scratch.tire.slip, scratch.tire.samples
        read_tread(state.tire, model.friction, files, slip, samples, load, is_new_tick)


@kernel
def _prepare_friction(wheel: WheelRows, contact_mass: float, step: float) -> None:
    model, _, state, outputs, scratch = wheel
    if state.is_grounded:
        spin, patch = state.angular_velocity, outputs.patch
        prepare_friction(model.friction, state.tire, scratch.tire, patch, contact_mass, spin, step)
    else:
        release_friction(state.tire, scratch.tire)
        outputs.friction_force = ZERO


@kernel
def _load_belts(
    chassis: Chassis,
    wheels: Wheels,
    spans: Spans,
    ground: Ground,
    surfaces: Any,
    files: Any,
    step: float,
) -> None:
    motion, mass, elapsed = (
        body_of(chassis).motion,
        chassis.model.contact_mass,
        chassis.outputs.elapsed,
    )
    prepare_span_friction(spans, wheels, motion, ground, surfaces, files, mass, elapsed, step)


@shared_kernel
def _apply_forces(chassis: Chassis, wheels: Wheels, spans: Spans, step: float) -> None:
    """With the spins known, adds up all forces on the body and integrates its velocity."""
    body, moving, shafts = body_of(chassis), chassis.scratch.ground_bodies, wheels.workspace.shafts
    for index in range(wheels.size):
        model, _, state, outputs, scratch = wheel_at(wheels, index)
        spin_wheel(model, state, shafts[index], outputs.wheel_right, body.motion, step)
        if state.is_grounded:
            patch, height = outputs.patch, model.force_app_point_distance
            friction = finish_friction(state.tire, scratch.tire, patch, state.angular_velocity)
            outputs.friction_force = friction
            update_lift(state)
            add_tire_force(body.motion, patch, state.load, friction, height)
            if model.friction.turns_body:
                body.motion.torque += patch.normal * state.tire.aligning_torque
            if moving.count == 0:  # or else the load is not final yet
                outputs.impact_force = max(outputs.impact_force, state.load)
    if moving.count > 0:
        load_ground(wheels, moving, chassis.scratch.props, step)
    if spans.size > 0:
        apply_span_forces(spans, wheels, body.motion, moving, chassis.scratch.props, step)
    add_air_forces(chassis.model.air, body.motion, chassis.model.mass, step)
    if chassis.model.machine.rider.is_fitted:
        front, rear = wheel_at(wheels, 0), wheel_at(wheels, 1)
        ride(bike_of(chassis), chassis.outputs.machine.rider, front, rear, step)
    arcade = chassis.model.machine.arcade
    if arcade.drift_assist + arcade.air_control > 0.0:
        assist(arcade, driver_of(chassis), body, wheels, step)
    chassis.outputs.substep_force = body.motion.force
    chassis.outputs.substep_torque = body.motion.torque
    integrate_velocity(body, step)
