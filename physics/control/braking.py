"""From the pedal to each brake: ABS's limit on split grip, and the time that pressure takes."""

from collections.abc import Sequence

from physics.control.commands import Brakes
from physics.core.kernel import kernel, shared_kernel
from physics.core.roles import Model
from physics.core.tolerances import SAME_GRIP
from physics.core.vectors import clamp
from physics.powertrain.records import Axle, Demands
from physics.wheel.record import Wheels, wheel_at

RELEASE_RATE = 2.0  # times the rate of building; a line vents faster than it fills


@kernel
def demand_brakes(demands: Demands, wheels: Wheels) -> None:
    for index in range(wheels.size):
        model, _, _, outputs, scratch = wheel_at(wheels, index)
        scratch.brake_demand = demands.brake * model.max_brake_torque
        outputs.handbrake_demand = demands.handbrake * model.max_handbrake_torque
        scratch.allowed_slip = 0.0


@shared_kernel
def limit_split_braking(
    brakes: Model[Brakes], axles: Sequence[Model[Axle]], axle_count: int, wheels: Wheels
) -> None:
    """Select-low: a wheel with ABS uses no more grip than the one across its axle has.

    A steered axle may use `split_grip` more, which shortens the stop while the rear holds the line.
    """
    for index in range(axle_count):
        axle = axles[index]
        left, right = wheel_at(wheels, axle.left).state, wheel_at(wheels, axle.right).state
        on_left, on_right = left.tire.grip.longitudinal.peak, right.tire.grip.longitudinal.peak
        usable = min(on_left, on_right) + brakes.split_grip * abs(axle.steer)
        model, _, state, _, scratch = wheel_at(
            wheels, axle.left if on_left > on_right else axle.right
        )
        aids, is_split = model.stability_control, max(on_left, on_right) > usable + SAME_GRIP
        if (
            is_split
            and aids.abs_enabled
            and abs(state.tire.longitudinal_speed) > aids.abs_min_speed
        ):
            most = usable * state.load * model.wheel.radius
            scratch.brake_demand = min(scratch.brake_demand, most)


@kernel
def build_pressure(brakes: Model[Brakes], wheels: Wheels, dt: float) -> None:
    """Each brake's torque moves toward its demand at a limited rate."""
    for index in range(wheels.size):
        model, _, state, _, scratch = wheel_at(wheels, index)
        torque, demand = state.service_torque, scratch.brake_demand
        if torque != demand:
            rise = max(model.max_brake_torque, torque) * dt / max(brakes.build_time, dt)
            state.service_torque = clamp(demand, torque - RELEASE_RATE * rise, torque + rise)
