"""`split-braking`: a stop with a slippery surface under the left wheels."""

from functools import partial
from typing import Annotated

import numpy as np

from physics.core import library
from physics.core.units import GRAVITY
from physics.lab.bench import Bench, Plan
from physics.lab.maneuvers.straight import LONGEST_RUN, has_stopped
from physics.lab.measures import distance_run, elapsed, turned
from physics.lab.parameters import Speed, Within
from physics.lab.result import Chart, Figure, Findings, ManeuverError, Trace, over_time
from physics.lab.rig import KM_PER_HOUR, LONG_RUN_UP_TIME, Rig, Script
from physics.lab.site import SPLIT_SIZE, Site
from physics.surfaces import load_surface

QUOTED_TIME = 2.0  # s after braking starts


def plan_split_braking(
    bench: Bench,
    speed: Speed = 80 * KM_PER_HOUR,
    left: str = "ice",
    pedal: Annotated[float, Within(0.01, 1)] = 1.0,
    steering: bool = False,
) -> Plan:
    """Without `steering`, the handwheel stays straight. With it, the driver keeps to the line."""
    load_surface(left)
    bench.need_engine()
    if not any(hub.x for hub in bench.blueprint.hubs):
        raise ManeuverError("it has no wheels side by side.")
    speed, (rear, front) = bench.reachable(speed), bench.extent
    surface = str(library.find(left, "surfaces"))
    site = Site(split_y=front + LONG_RUN_UP_TIME * speed, split_surface=surface)
    return Plan(site, partial(_brake, speed, site.split_y - rear, pedal, steering))


def _brake(speed: float, mark: float, pedal: float, steering: bool, rig: Rig) -> Script[Findings]:
    driver = rig.driver
    yield from rig.launch(speed)
    for _ in rig.during(2 * mark / speed):
        if driver.y > mark:
            break
        rig.keep_straight()
        driver.hold_speed(speed)
        yield
    recorder = rig.record()
    rig.controls.update(throttle=0.0, brake=pedal, steer=0.0)
    for _ in rig.during(LONGEST_RUN):
        if rig.is_upset:
            raise ManeuverError(f"it {rig.fall} under the brakes.")
        if abs(driver.x) > SPLIT_SIZE[0] or driver.y > SPLIT_SIZE[1]:
            raise ManeuverError("it slides off the end of the site.")
        if has_stopped(rig):
            break
        if steering:
            rig.keep_straight()
        yield
    else:
        raise ManeuverError(f"it is still moving after {LONGEST_RUN} s of braking.")
    yaw, distance, start_speed = turned(recorder), distance_run(recorder), recorder["speed"][0]
    times, drift = elapsed(recorder), recorder["x"] - recorder["x"][0]
    early = np.abs(yaw[times <= QUOTED_TIME + 1e-9]).max()
    mean_g = start_speed**2 / (2 * GRAVITY * distance[-1])
    figures = [
        Figure("yaw_in_2s", early, "°", f"Turns within {QUOTED_TIME:g} s by"),
        Figure("stopping_distance", distance[-1], "m", "Stopping distance"),
        Figure("max_yaw", np.abs(yaw).max(), "°", "Turns in all by"),
        Figure("peak_yaw_rate", np.abs(recorder["yaw_rate"]).max(), "rad/s", "Peak yaw rate"),
        Figure("max_drift", np.abs(drift).max(), "m", "Leaves its line by"),
        Figure("mean_g", mean_g, "g", "Mean deceleration"),
        Figure("initial_speed", start_speed, "m/s", "From"),
    ]
    pair = next(name for name in recorder.wheel_names if name.endswith(".left"))[: -len("left")]
    forces = (f"{pair}{side}.longitudinal_force" for side in ("left", "right"))
    charts = [
        over_time("Turned to the right", "yaw"),
        Chart("Distance", "Drift to the right", [Trace("", "distance", "drift")]),
        over_time("Front tire force", *forces),
        over_time("Steer control", "controls.steer") if steering else over_time("Speed", "speed"),
    ]
    channels = {"yaw": (yaw, "°"), "drift": (drift, "m"), "distance": (distance, "m")}
    return Findings(figures, charts, channels)
