"""The straight-line maneuvers: `acceleration` and `braking`."""

from functools import partial
from typing import Annotated

import numpy as np

from physics.core.units import GRAVITY
from physics.lab.bench import Bench, Plan
from physics.lab.measures import at_first, distance_run, elapsed, end_wheels, smoothed
from physics.lab.parameters import Speed, Within
from physics.lab.result import Chart, Figure, Findings, ManeuverError, Trace, over_time
from physics.lab.rig import DECISION_TICKS, KM_PER_HOUR, LEAST_CRUISE, Rig, Script
from physics.lab.site import Site

QUARTER_MILE = 402.336  # m
MARKS = (30, 60, 100)  # km/h
LONGEST_RUN = 400  # s
PLATEAU_TIME, PLATEAU_GAIN = 5, 0.001  # s and a fraction: at top speed it gains less in that time
SLIDING = 5.0  # degrees of body slip
BRAKING_SPEED = 100 * KM_PER_HOUR
STOPPED = 0.05  # m/s
PEAK_TIME = 0.2  # s over which a peak of acceleration must last


def plan_acceleration(bench: Bench) -> Plan:
    bench.need_engine()
    return Plan(Site(), _accelerate)


def _accelerate(rig: Rig) -> Script[Findings]:
    driver, fastest, notes = rig.driver, 0.0, []
    recorder = rig.record()
    for _ in range(LONGEST_RUN // PLATEAU_TIME):
        before = fastest
        for _ in rig.during(PLATEAU_TIME, DECISION_TICKS):
            rig.keep_straight()
            driver.drive()
            fastest = max(fastest, driver.speed)
            yield
        if rig.is_upset:
            raise ManeuverError(f"it {rig.fall} under power.")
        if fastest <= before * (1 + PLATEAU_GAIN) + 1e-3:
            if fastest < LEAST_CRUISE:
                raise ManeuverError("it cannot get moving on this ground.")
            if driver.y > QUARTER_MILE + rig.vehicle.blueprint.body.center_of_mass.y:
                break
    else:
        notes.append(f"The run was ended after {LONGEST_RUN} s.")
    if np.abs(recorder["body_slip"]).max() > SLIDING:
        notes.append("It slid out of line, which cut the run short.")
    times, speed, distance = elapsed(recorder), recorder["speed"], distance_run(recorder)
    pull = smoothed(recorder["longitudinal_g"], round(PEAK_TIME / rig.simulation.dt))
    figures = [
        Figure(f"time_to_{mark}", at_first(speed, mark * KM_PER_HOUR, times), "s", f"0-{mark} km/h")
        for mark in MARKS
    ]
    quarter_time, quarter_speed = (at_first(distance, QUARTER_MILE, v) for v in (times, speed))
    figures += [
        Figure("quarter_mile_time", quarter_time, "s", "Quarter mile"),
        Figure("quarter_mile_speed", quarter_speed, "m/s", "Speed at the quarter mile"),
        Figure("top_speed", speed.max(), "m/s", "Top speed"),
        Figure("peak_g", pull.max(), "g", "Peak acceleration"),
    ]
    charts = [
        over_time("Speed", "speed"),
        Chart("Speed", "Acceleration", [Trace("", "speed", "longitudinal_g")]),
        Chart("Speed", "Engine speed", [Trace("", "speed", "engine.rpm")]),
    ]
    return Findings(figures, charts, {"distance": (distance, "m")}, notes)


def plan_braking(
    bench: Bench, speed: Speed = BRAKING_SPEED, pedal: Annotated[float, Within(0.01, 1)] = 1.0
) -> Plan:
    bench.need_engine()
    return Plan(Site(), partial(_brake, speed, pedal))


def has_stopped(rig: Rig) -> bool:
    """Along the road, since it may spin. A body on its springs rocks back once it has stopped."""
    velocity = rig.bypass.velocity(rig.bypass.train[0])
    return velocity.y < STOPPED and abs(velocity.x) < LEAST_CRUISE


def _brake(speed: float, pedal: float, rig: Rig) -> Script[Findings]:
    """The pedal goes straight down, so wheels with no ABS may lock."""
    yield from rig.cruise(speed)
    recorder = rig.record()
    rig.controls.update(throttle=0.0, brake=pedal)
    for _ in rig.during(LONGEST_RUN):
        rig.keep_straight()
        if rig.is_upset:
            raise ManeuverError(f"it {rig.fall} under full brakes.")
        if has_stopped(rig):
            break
        yield
    else:
        raise ManeuverError(f"it is still moving after {LONGEST_RUN} s of braking.")
    distance, start_speed = distance_run(recorder), recorder["speed"][0]
    slowing = smoothed(-recorder["longitudinal_g"], round(PEAK_TIME / rig.simulation.dt))
    mean_g = start_speed**2 / (2 * GRAVITY * distance[-1])
    figures = [
        Figure("stopping_distance", distance[-1], "m", "Stopping distance"),
        Figure("stopping_time", elapsed(recorder)[-1], "s", "Stopping time"),
        Figure("initial_speed", start_speed, "m/s", "From"),
        Figure("mean_g", mean_g, "g", "Mean deceleration"),
        Figure("peak_g", slowing.max(), "g", "Peak deceleration"),
        Figure("max_yaw", np.abs(recorder["heading"]).max(), "°", "Out of line by"),
    ]
    charts = [
        Chart("Distance", "Speed", [Trace("", "distance", "speed")]),
        over_time("Acceleration", "longitudinal_g"),
        over_time("Slip ratio", *end_wheels(recorder, "slip_ratio")),
        over_time("Wheel load", *end_wheels(recorder, "load")),
    ]
    return Findings(figures, charts, {"distance": (distance, "m")})
