"""The maneuvers that work the suspension: `curb` and `drop`."""

from functools import partial
from typing import Annotated

import numpy as np

from physics.lab.bench import Bench, Plan, find_limit
from physics.lab.measures import elapsed, end_wheels
from physics.lab.parameters import Within
from physics.lab.recorder import Recorder
from physics.lab.result import Figure, Findings, ManeuverError, over_time
from physics.lab.rig import KM_PER_HOUR, RUN_UP_TIME, Rig, Script
from physics.lab.site import Site

CURB_HEIGHT, CURB_FRACTION = 0.1, 0.4  # m, or this fraction of a small wheel's radius
CURB_SPEED = 10 * KM_PER_HOUR
CRAWL_SPEED = 1.0  # m/s
RUN_OUT_TIME = 1.5  # s after the tail is at the curb
STALL_TIME, HEADWAY = 4.0, 0.1  # s and m: it is stuck if it gains less in that time
TALLEST, HEIGHT_STEP = 4.0, 0.01  # wheel radii, and m
LONGEST_BOUNCE = 20  # s
SETTLED = 0.005  # m from its final height


def travel_figures(rig: Rig, recorder: Recorder) -> list[Figure]:
    wheels = [wheel for vehicle in rig.vehicle.train for wheel in vehicle.wheels]
    named = list(zip(recorder.wheel_names, wheels, strict=True))
    loads = [(recorder[f"{name}.load"].max(), wheel.static_load) for name, wheel in named]
    used = [(1 - recorder[f"{n}.spring.length"].min() / w.spring.max_length, w) for n, w in named]
    is_stopped = any(fraction > 1 - wheel.bump_stop.compression_range for fraction, wheel in used)
    return [
        Figure("peak_vertical_g", recorder["vertical_g"].max(), "g", "Peak jolt of the body"),
        Figure("peak_load", max(load for load, _ in loads), "N", "Peak wheel load"),
        Figure("peak_load_ratio", max(a / b for a, b in loads), "", "Peak over static load"),
        Figure("travel_used", 100 * max(fraction for fraction, _ in used), "%", "Travel used"),
        Figure("hit_bump_stop", bool(is_stopped), "", "Reached a bump stop"),
    ]


def plan_curb(
    bench: Bench,
    speed: Annotated[float, Within(0.5, 40, "m/s")] = CURB_SPEED,
    height: Annotated[float | None, Within(0.001, 2, "m")] = None,
) -> Plan:
    bench.need_engine()
    radius, (rear, front) = bench.blueprint.wheels[0].wheel.radius, bench.extent

    def site(height: float, speed: float) -> Site:
        return Site(curb_y=front + RUN_UP_TIME * speed, curb_height=height)

    def crawls_up(height: float) -> bool:
        return bench.rehearse(site(height, CRAWL_SPEED), partial(_crawl, rear))

    tallest = find_limit(crawls_up, TALLEST * radius, HEIGHT_STEP)
    height = height or min(CURB_HEIGHT, CURB_FRACTION * radius)
    return Plan(site(height, speed), partial(_jolt, speed, rear, tallest))


def _mounts(speed: float, tail: float, rig: Rig) -> Script[bool]:
    """Drives until its tail, `tail` m from its origin, has passed the curb."""
    driver, farthest, stalled_since = rig.driver, -np.inf, 0.0
    goal = rig.site.curb_y - tail + rig.vehicle.blueprint.body.center_of_mass.y
    for time in rig.during(10 * goal / speed):
        rig.keep_straight()
        driver.hold_speed(speed)
        if driver.y > farthest + HEADWAY:
            farthest, stalled_since = driver.y, time
        if driver.y > goal or rig.is_upset or time > stalled_since + STALL_TIME:
            break
        yield
    return driver.y > goal and not rig.is_upset


def _crawl(tail: float, rig: Rig) -> Script[bool]:
    rig.controls.update(low_range=True, lock_differentials=True)
    yield from rig.launch(CRAWL_SPEED)
    return (yield from _mounts(CRAWL_SPEED, tail, rig))


def _jolt(speed: float, tail: float, tallest: float, rig: Rig) -> Script[Findings]:
    height, pace = rig.site.curb_height, f"{speed / KM_PER_HOUR:.3g} km/h"
    yield from rig.launch(speed)
    recorder = rig.record()
    if not (yield from _mounts(speed, tail - RUN_OUT_TIME * speed, rig)):
        raise ManeuverError(f"it does not get over a curb {height:g} m high at {pace}.")
    speeds = recorder["speed"][round(RUN_UP_TIME / rig.simulation.dt) :]
    figures = [
        Figure("curb_height", height, "m", f"Curb, met at {pace}"),
        *travel_figures(rig, recorder),
        Figure("speed_lost", speeds[0] - speeds.min(), "m/s", "Speed lost"),
        Figure("max_height", tallest, "m", "Tallest step that it crawls up"),
    ]
    hubs, channels = [], {}
    for name in end_wheels(recorder, "wheel_world_position.z"):
        hubs.append(name.replace("wheel_world_position.z", "hub_rise"))
        channels[hubs[-1]] = recorder[name] - recorder[name][0], "m"
    channels["body.hub_rise"] = recorder["z"] - recorder["z"][0], "m"
    charts = [
        over_time("Rise", *hubs, "body.hub_rise"),
        over_time("Wheel load", *end_wheels(recorder, "load")),
        over_time("Vertical acceleration", "vertical_g"),
    ]
    return Findings(figures, charts, channels)


def plan_drop(bench: Bench, height: Annotated[float, Within(0.01, 20, "m")] = 0.5) -> Plan:
    return Plan(Site(), partial(_drop, height))


def _drop(fall: float, rig: Rig) -> Script[Findings]:
    """The height is from where it stands at rest. It is out of gear, with the brakes off."""
    rig.controls.neutral = True
    yield from rig.wait(1)
    rig.bypass.hand_back()
    body = rig.vehicle.body
    rest = body.get_z()
    for vehicle in rig.vehicle.train:
        vehicle.body.set_z(vehicle.body.get_z() + fall)
    yield
    recorder, notes = rig.record(), []
    for _ in range(LONGEST_BOUNCE):
        yield from rig.wait(1)
        if np.ptp(recorder["z"][-round(1 / rig.simulation.dt) :]) < SETTLED / 2:
            break
    else:
        notes.append(f"It was still bouncing after {LONGEST_BOUNCE} s.")
    rig.driver.look()
    if rig.is_upset:
        raise ManeuverError(f"it {rig.fall} on landing.")
    times, height = elapsed(recorder), recorder["z"] - rest
    landed = int(np.argmax(height < 0))
    moving = np.flatnonzero(np.abs(height - height[-1]) > SETTLED)[-1]
    settling = None if notes else max(times[moving] - times[landed], 0.0)
    figures = [
        Figure("drop_height", fall, "m", "Dropped from"),
        *travel_figures(rig, recorder),
        Figure("rebound_height", max(height[landed:].max(), 0.0), "m", "Rebound past ride height"),
        Figure("settling_time", settling, "s", f"Settles to {1000 * SETTLED:g} mm in"),
    ]
    charts = [
        over_time("Height over rest", "height"),
        over_time("Wheel load", *end_wheels(recorder, "load")),
        over_time("Strut length", *end_wheels(recorder, "spring.length")),
    ]
    return Findings(figures, charts, {"height": (height, "m")}, notes)
