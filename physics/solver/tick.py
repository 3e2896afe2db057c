"""The start and the end of an island's tick. Its host calls `substep` between them.

Before the start, the host fills in each chassis's inputs and its motion. After the end, it takes
the new motion, and the impulses on the ground bodies.
"""

from physics.body.ground_bodies import GroundBodies
from physics.body.rigid import Motion, orthonormalized
from physics.control.slip_control import report_slip_control
from physics.control.steering import handwheel_torque
from physics.core.kernel import kernel, shared_kernel
from physics.core.roles import State
from physics.ground.layout import Ground
from physics.powertrain.shaft import Shaft
from physics.solver.casting import cast_wheels
from physics.solver.chassis import NO_TRAILER
from physics.solver.controls import run_controls
from physics.solver.island import begin_hull
from physics.solver.rest import update_hold
from physics.solver.stability import plan_stability
from physics.solver.tables import Tables, body_of, chassis_at, spans_of, wheels_of
from physics.wheel.alignment import steering_moment, tire_shape
from physics.wheel.contact import max_hub_lift, nearest_hits, place_hub
from physics.wheel.damage import take_damage
from physics.wheel.hub import measure_acceleration
from physics.wheel.record import WheelRows, wheel_at
from physics.wheel.sinkage import leave_rut
from physics.wheel.suspension import secant_rate


@kernel
def begin_tick(tables: Tables, ground: Ground, lead: int, dt: float) -> None:
    index, is_stabilized = lead, plan_stability(tables, lead, dt)
    while index != NO_TRAILER:
        chassis = chassis_at(tables, index)
        wheels, spans = wheels_of(tables, chassis.inputs), spans_of(tables, chassis.inputs)
        chassis.outputs.elapsed, chassis.outputs.is_in_soil = 0.0, False
        run_controls(chassis, wheels, chassis_at(tables, lead), is_stabilized, dt)
        cast_wheels(chassis, wheels, spans, ground, dt)
        begin_hull(chassis, ground, dt)
        index = chassis.inputs.trailer


@kernel
def end_tick(tables: Tables, lead: int, dt: float) -> None:
    index = lead
    while index != NO_TRAILER:
        chassis = chassis_at(tables, index)
        wheels, step = wheels_of(tables, chassis.inputs), dt / chassis.inputs.substep_count
        motion = body_of(chassis).motion
        motion.rotation = orthonormalized(motion.rotation)
        for number in range(wheels.size):
            wheel = wheel_at(wheels, number)
            _follow_body(
                wheel, motion, chassis.scratch.ground_bodies, chassis.outputs.elapsed, step
            )
            _report(wheel, wheels.workspace.shafts[number], chassis.model.max_stiffness, step)
            take_damage(wheel.model, wheel.state, wheel.outputs.impact_force)
        machine = chassis.model.machine
        torque = handwheel_torque(machine.steering, machine.axles, machine.axle_count, wheels)
        chassis.outputs.machine.steering.torque = torque
        update_hold(chassis, wheels)
        index = chassis.inputs.trailer


@shared_kernel
def leave_ruts(tables: Tables, ground: Ground, index: int, dt: float) -> None:
    """Every island reads the ruts, so a host calls this after all have ended their tick."""
    wheels = wheels_of(tables, tables.chassis[index].inputs)
    for number in range(wheels.size):
        leave_rut(wheel_at(wheels, number), ground, tables.ruts, dt)


@kernel
def _follow_body(
    wheel: WheelRows, body: State[Motion], ground: GroundBodies, elapsed: float, step: float
) -> None:
    """Brings the hub up to the body's last pose, which no substep has seen."""
    model, _, state, outputs, scratch = wheel
    outputs.aligning_moment = steering_moment(wheel, body) if state.is_grounded else 0.0
    shape = tire_shape(model, state.alignment, body)
    hit, hit_body, _, _ = nearest_hits(scratch.cast_result, shape, elapsed)
    place_hub(wheel, shape, hit.length, max_hub_lift(ground, hit_body, step))
    measure_acceleration(state.strut, scratch.strut, outputs, body, elapsed, step)
    if abs(state.angular_position) >= 360.0:
        state.angular_position %= 360.0


@kernel
def _report(wheel: WheelRows, shaft: Shaft, max_stiffness: float, step: float) -> None:
    model, _, state, outputs, _ = wheel
    report_slip_control(outputs, shaft, step)
    rate = secant_rate(model.spring, outputs, state.spring.length, max_stiffness)
    outputs.effective_spring_rate = rate
