"""`step-steer`: the steering is thrown to one angle and held, after the manner of ISO 7401."""

from functools import partial
from typing import Annotated

from physics.core.errors import InputError
from physics.core.units import GRAVITY
from physics.core.vectors import clamp
from physics.lab.bench import Bench, Plan
from physics.lab.measures import at_first, elapsed
from physics.lab.parameters import Speed, Within
from physics.lab.result import Figure, Findings, ManeuverError, over_time
from physics.lab.rig import DECISION_TICKS, KM_PER_HOUR, Rig, Script
from physics.lab.site import Site

SPEED = 80 * KM_PER_HOUR
TOP_SPEED_FRACTION = 0.8  # for a slow vehicle, so that it has power left to turn
CORNERING = 0.4  # g in the steady turn
LIMIT_FRACTION = 0.5  # or this fraction of its cornering limit, if that is less
LEAD_TIME, RAMP_TIME = 0.5, 0.1  # s straight ahead, and to throw the steering
HOLD_BY_LAG, HOLD_TIMES = 12.0, (4.0, 30.0)  # times its lag, clamped to these s
STEADY_FRACTION = 0.2  # the last part of the hold, which gives the steady values
SPIN_ANGLE = 1.0  # rad of body slip
RESPONSE_FRACTION = 0.9  # of the steady value


def plan_step_steer(
    bench: Bench,
    speed: Speed = SPEED,
    lateral_g: Annotated[float | None, Within(0.01, 5, "g")] = None,
    steer: Annotated[float | None, Within(0.0001, 1)] = None,
) -> Plan:
    """The step's size is `steer`, or else what gives `lateral_g`."""
    if steer and lateral_g:
        raise InputError("step-steer takes steer or lateral_g, not both.")
    bench.need_steering()
    usual = min(CORNERING, LIMIT_FRACTION * bench.handling.cornering_limit / GRAVITY)
    speed, needed, hold = steady_turn(bench, speed, lateral_g or usual)
    return Plan(Site(), partial(_step, speed, steer or needed, hold))


def steady_turn(bench: Bench, speed: float, lateral_g: float) -> tuple[float, float, float]:
    """The speed that it can hold, the `steer` for this cornering there, and the time to settle."""
    speed = min(speed, TOP_SPEED_FRACTION * bench.reachable(speed / TOP_SPEED_FRACTION))
    hold = clamp(HOLD_BY_LAG * bench.handling.lag(speed), *HOLD_TIMES)
    steer = bench.rehearse(Site(), partial(_find_steer, speed, lateral_g * GRAVITY, 2 * hold))
    return speed, steer, hold


def check_control(rig: Rig, when: str) -> None:
    if rig.is_upset or abs(rig.driver.body_slip) > SPIN_ANGLE:
        raise ManeuverError(f"it {rig.fall if rig.is_upset else 'spins'} {when}.")


def _find_steer(speed: float, cornering: float, seconds: float, rig: Rig) -> Script[float]:
    rig.vehicle.esc.enabled = False
    yield from rig.cruise(speed)
    for time in rig.during(seconds, DECISION_TICKS):
        rig.driver.turn(cornering / speed**2 * min(4 * time / seconds, 1.0))
        rig.driver.hold_speed(speed)
        yield
    return rig.controls.steer


def _step(speed: float, steer: float, hold: float, rig: Rig) -> Script[Findings]:
    rig.vehicle.esc.enabled = False  # the response is to be the vehicle's own
    yield from rig.cruise(speed)
    recorder = rig.record()
    for time in rig.during(LEAD_TIME + hold):
        # A control lasts through the next tick, so the ramp is read at that tick's middle.
        fraction = (time + rig.simulation.dt / 2 - LEAD_TIME) / RAMP_TIME
        rig.controls.steer = steer * clamp(fraction, 0.0, 1.0)
        rig.driver.hold_speed(speed)
        check_control(rig, "with the steering held")
        yield
    since = elapsed(recorder) - (LEAD_TIME + RAMP_TIME / 2)
    steady = slice(-round(STEADY_FRACTION * recorder.sample_count), None)
    yaw_rate, lateral = recorder["yaw_rate"], recorder["lateral_g"]
    final_yaw_rate, final_lateral = yaw_rate[steady].mean(), lateral[steady].mean()
    if final_yaw_rate <= 0 or final_lateral <= 0:
        raise ManeuverError("it does not turn when it is steered.")
    yaw_time = at_first(yaw_rate, RESPONSE_FRACTION * final_yaw_rate, since)
    lateral_time = at_first(lateral, RESPONSE_FRACTION * final_lateral, since)
    overshoot = 100 * (yaw_rate.max() / final_yaw_rate - 1)
    figures = [
        Figure("yaw_response_time", yaw_time, "s", "Yaw rate reaches 90% in"),
        Figure("lateral_response_time", lateral_time, "s", "Cornering reaches 90% in"),
        Figure("yaw_overshoot", overshoot, "%", "Yaw rate overshoot"),
        Figure("steady_yaw_rate", final_yaw_rate, "rad/s", "Steady yaw rate"),
        Figure("steady_lateral_g", final_lateral, "g", "Steady cornering"),
        Figure("steady_roll", recorder["roll"][steady].mean(), "°", "Steady roll"),
        Figure("steer", steer, "", "Steer control"),
        Figure("test_speed", recorder["speed"][steady].mean(), "m/s", "At"),
    ]
    charts = [
        over_time("Yaw rate", "yaw_rate"),
        over_time("Lateral acceleration", "lateral_g"),
        over_time("Roll", "roll"),
        over_time("Steer control", "controls.steer"),
    ]
    return Findings(figures, charts)
