"""The maneuvers on a slope: `slope-hold` and `climb`."""

import math
from functools import partial

import numpy as np

from physics.core.units import GRAVITY
from physics.lab.bench import Bench, Plan, find_limit
from physics.lab.measures import end_wheels
from physics.lab.result import Figure, Findings, ManeuverError, over_time
from physics.lab.rig import Rig, Script
from physics.lab.site import Site
from physics.vehicle.vehicle import machine_of

STEEPEST, SLOPE_STEP = 60.0, 0.25  # degrees
SETTLING_TIME = 3.0  # s for the body to sit back on its springs
HOLD_TIME, HOLD_DISTANCE = 1.0, 0.005  # s and m: it is held if it moves less in that time
RUNAWAY = 1.0  # m downhill, after which no attempt recovers
CREEP_TIME = 20.0  # s
CLIMB_DISTANCE, CLIMB_TIME = 3.0, 10.0  # m and s
BRAKED_TIME, REVVING_TIME = 1.5, 0.5  # s at rest, and then with throttle against the brakes
CLIMB_SPEED = 2.0  # m/s


def _uphill(rig: Rig) -> float:
    """Meters up the slope, of the hindmost hub, which the body's rocking hardly moves."""
    slope, hub = math.radians(rig.site.slope), rig.vehicle.wheels[-1].wheel_world_position
    return hub.y * math.cos(slope) + hub.z * math.sin(slope)


def _grade(name: str, slope: float, label: str) -> list[Figure]:
    percent = 100 * math.tan(math.radians(slope))
    return [
        Figure(f"{name}_slope", slope, "°", label),
        Figure(f"{name}_grade", percent, "%", f"{label}, as a grade"),
    ]


def _limit_notes(slope: float) -> list[str]:
    return [f"No slope steeper than {STEEPEST:g}° is tried."] if slope == STEEPEST else []


def plan_slope_hold(bench: Bench) -> Plan:
    def steepest(control: str) -> float:
        holds = partial(_holds, control)
        return find_limit(lambda slope: bench.rehearse(Site(slope), holds), STEEPEST, SLOPE_STEP)

    braked, parked = steepest("brake"), steepest("handbrake")
    return Plan(Site(braked), partial(_watch_creep, parked))


def _holds(control: str, rig: Rig) -> Script[bool]:
    setattr(rig.controls, control, 1.0)
    start = _uphill(rig)
    for _ in range(round(SETTLING_TIME / HOLD_TIME) + 1):
        before = _uphill(rig)
        yield from rig.wait(HOLD_TIME)
        if start - _uphill(rig) > RUNAWAY:
            return False
    rig.driver.look()
    return abs(_uphill(rig) - before) < HOLD_DISTANCE and not rig.is_upset


def _watch_creep(parked: float, rig: Rig) -> Script[Findings]:
    rig.controls.brake = 1.0
    recorder, uphill = rig.record(), [_uphill(rig)]
    for _ in rig.wait(2 * SETTLING_TIME + CREEP_TIME):
        yield
        uphill.append(_uphill(rig))
    moved = uphill[0] - np.array(uphill)
    creep = abs(moved[-1] - moved[round(2 * SETTLING_TIME / rig.simulation.dt)]) * 60 / CREEP_TIME
    figures = [
        *_grade("max", rig.site.slope, "Brakes hold on"),
        *_grade("max_handbrake", parked, "Handbrake holds on"),
        Figure("creep", creep, "m/min", "Creep on the brakes' steepest"),
    ]
    charts = [
        over_time("Moved downhill", "moved"),
        over_time("Wheel load", *end_wheels(recorder, "load")),
    ]
    return Findings(figures, charts, {"moved": (moved, "m")}, _limit_notes(rig.site.slope))


def plan_climb(bench: Bench) -> Plan:
    bench.need_engine()
    slope = find_limit(lambda slope: bench.rehearse(Site(slope), _climbs), STEEPEST, SLOPE_STEP)
    return Plan(Site(slope), _climb)


def _climbs(rig: Rig) -> Script[bool]:
    """A hill start, in low range and with the differentials locked if it has them."""
    controls, driver = rig.controls, rig.driver
    controls.update(brake=1.0, handbrake=1.0, low_range=True, lock_differentials=True)
    yield from rig.wait(BRAKED_TIME)
    holding = machine_of(rig.vehicle).train_mass * GRAVITY * math.sin(math.radians(rig.site.slope))
    for _ in rig.during(REVVING_TIME):
        driver.drive(holding)
        yield
    controls.update(brake=0.0, handbrake=0.0)
    start = _uphill(rig)
    for _ in rig.during(CLIMB_TIME):
        rig.keep_straight()
        driver.drive(math.inf if driver.speed < CLIMB_SPEED else holding)
        gained = _uphill(rig) - start
        if rig.is_upset or not -RUNAWAY < gained < CLIMB_DISTANCE:
            return gained > 0 and not rig.is_upset
        yield
    return False


def _climb(rig: Rig) -> Script[Findings]:
    recorder = rig.record()
    if not (yield from _climbs(rig)):
        raise ManeuverError("it cannot get moving on this ground, even on the level.")
    time = rig.simulation.time - BRAKED_TIME - REVVING_TIME
    figures = [
        *_grade("max", rig.site.slope, "Climbs from rest"),
        Figure("climb_time", time, "s", f"Time for {CLIMB_DISTANCE:g} m of that slope"),
    ]
    charts = [
        over_time("Speed", "speed"),
        over_time("Tire force", *end_wheels(recorder, "longitudinal_force")),
        over_time("Engine speed", "engine.rpm"),
    ]
    return Findings(figures, charts, notes=_limit_notes(rig.site.slope))
