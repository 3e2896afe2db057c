"""Solves every spin of a vehicle together: engine, clutch, differentials, brakes and tires.

Each of them is an impulse with a bound and a target speed. They are solved by projected
Gauss-Seidel, warm started from the last substep.
"""

from physics.core.kernel import kernel
from physics.core.roles import Model, Scratch, State
from physics.core.tolerances import DRIVETRAIN_ITERATIONS, SPIN_TOLERANCE
from physics.core.vectors import clamp
from physics.powertrain.differentials import solve_locks, warm_start_locks
from physics.powertrain.records import Engine, Powertrain
from physics.powertrain.shaft import Shafts, solve_resistance, warm_start


@kernel
def gearbox_speed(shafts: Shafts, count: int, ratio: float) -> float:
    """The speed of the gearbox's input when the substep began.

    Through open differentials that is the wheels' speeds weighted by their shares of the torque,
    since the power in equals the power out.
    """
    speed = 0.0
    for index in range(count):
        speed += shafts[index].drive_share * shafts[index].last_speed
    return speed * ratio


@kernel
def _solve_clutch(
    engine: State[Engine],
    inertia: float,
    ratio: float,
    shafts: Shafts,
    count: int,
    impulse: float,
    limit: float,
) -> float:
    """Brings engine and gearbox to one speed, as far as the clutch can. Returns its impulse."""
    speed, inverse_inertia = 0.0, 0.0
    for index in range(count):
        shaft = shafts[index]
        speed += shaft.drive_share * shaft.speed
        inverse_inertia += shaft.drive_share * shaft.drive_share * shaft.inverse_inertia
    inverse_inertia = ratio * ratio * inverse_inertia + 1.0 / inertia
    wanted = impulse + (engine.speed - ratio * speed) / inverse_inertia
    change = clamp(wanted, -limit, limit) - impulse
    engine.speed -= change / inertia
    for index in range(count):
        shaft = shafts[index]
        shaft.speed += change * ratio * shaft.drive_share * shaft.inverse_inertia
    return impulse + change


@kernel
def solve_drivetrain(
    model: Model[Powertrain],
    state: State[Powertrain],
    scratch: Scratch[Powertrain],
    shafts: Shafts,
    count: int,
    has_locks: bool,
    clutch_capacity: float,
    step: float,
) -> None:
    for index in range(count):
        warm_start(shafts[index])
    if has_locks:
        warm_start_locks(model, state, shafts)
    impulse, limit = 0.0, clutch_capacity * step
    inertia, ratio = model.engine.inertia, state.gearbox.ratio
    for _ in range(DRIVETRAIN_ITERATIONS):
        if limit > 0.0:
            impulse = _solve_clutch(state.engine, inertia, ratio, shafts, count, impulse, limit)
        change = solve_locks(model, state, scratch, shafts) if has_locks else 0.0
        for index in range(count):
            change = max(change, solve_resistance(shafts[index]))
        if change < SPIN_TOLERANCE:
            break
    state.clutch.torque = impulse / step
