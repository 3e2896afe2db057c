"""The gearbox: its ratios, and the pause in the drive while it shifts."""

from physics.core.kernel import kernel
from physics.core.roles import Model, State
from physics.powertrain.records import Gearbox

MOVING_SPEED = 0.5  # m/s; slower, a gear goes in at once


@kernel
def overall_ratio(gearbox: Model[Gearbox], gear: int, is_low_range: bool) -> float:
    ratio = gearbox.ratios[gear - 1] if gear > 0 else gear * gearbox.reverse_ratio
    return ratio * gearbox.final_drive * (gearbox.low_range_ratio if is_low_range else 1.0)


@kernel
def run_shift_timers(gearbox: State[Gearbox], dt: float) -> None:
    gearbox.since_shift += dt
    gearbox.shift_left = max(gearbox.shift_left - dt, 0.0)


@kernel
def engage(
    model: Model[Gearbox], state: State[Gearbox], gear: int, is_low_range: bool, speed: float
) -> None:
    if gear != state.gear:
        state.gear, state.since_shift = gear, 0.0
        state.shift_left = model.shift_time if abs(speed) > MOVING_SPEED else 0.0
    state.ratio = overall_ratio(model, gear, is_low_range)
