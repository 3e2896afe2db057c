"""`skidpad`: a circle of one radius, ever so slowly faster, until the vehicle cannot stay on it."""

import math
from functools import partial
from typing import Annotated

import numpy as np

from physics.controller import WheelController
from physics.core.units import GRAVITY
from physics.lab.bench import Bench, Plan
from physics.lab.channels import Floats
from physics.lab.line import Line
from physics.lab.measures import smoothed
from physics.lab.parameters import Within
from physics.lab.recorder import Recorder
from physics.lab.result import Chart, Figure, Findings, ManeuverError, Trace
from physics.lab.rig import DECISION_TICKS, Rig, Script
from physics.lab.site import Site
from physics.wheel.record import SLIP_THRESHOLD

LANE = 1.5  # m to either side of the circle, within which the vehicle is still on it
START_FRACTION = 0.05  # of the expected limit
RAMP_TIME = 50.0  # s from nothing to the expected limit: slow enough to be a steady state
LONGEST_RAMP = 4 * RAMP_TIME
SETTLING_TIME = 6.0  # s on the circle before the ramp
LIMIT_TIME = 1.0  # s for which the limit must be held
FALLING_BEHIND = 0.1  # of the asked speed, at which the engine has no more to give
SHIFT_LOSS = 0.5  # m/s on top of that, which a change of gear may cost
FLAT_OUT = 0.95  # of the throttle
LINEAR_RANGE = (0.1, 0.35)  # of the limit: where the understeer gradient is fitted
LIFTED = 0.1  # of their static load: with less on the inner wheels it is about to tip
POINT_SPACING = math.tau / 6  # m along the circle


def plan_skidpad(bench: Bench, radius: Annotated[float, Within(5, 500, "m")] = 40.0) -> Plan:
    bench.need_steering()
    limit = bench.handling.cornering_limit
    angles = np.linspace(0, math.tau, round(math.tau * radius / POINT_SPACING), endpoint=False)
    circle = radius * np.column_stack([1 - np.cos(angles), np.sin(angles)])  # to the right
    return Plan(Site(painted_line=circle), partial(_circle, radius, limit))


def _circle(radius: float, expected_limit: float, rig: Rig) -> Script[Findings]:
    rig.vehicle.esc.enabled = False  # it would hide the balance
    driver, line, distance = rig.driver, Line(rig.site.painted_line, closed=True), 0.0
    start, rise = START_FRACTION * expected_limit, expected_limit / RAMP_TIME
    yield from rig.launch(math.sqrt(start * radius))
    for _ in rig.during(SETTLING_TIME, DECISION_TICKS):
        distance = driver.follow(line, distance).distance
        driver.hold_speed(math.sqrt(start * radius))
        yield
    recorder, inner_sides = rig.record(), _inner_sides(rig)
    for time in rig.during(LONGEST_RAMP, DECISION_TICKS):
        speed = math.sqrt((start + rise * time) * radius)
        distance, offset, _ = driver.follow(line, distance)
        driver.hold_speed(speed, rise * radius / (2 * speed))
        is_behind = driver.speed < (1 - FALLING_BEHIND) * speed - SHIFT_LOSS
        has_tipped = not all(any(wheel.load for wheel in side) for side in inner_sides)
        if abs(offset) > LANE or is_behind or has_tipped or rig.is_upset:
            break
        yield
    window = round(LIMIT_TIME / rig.simulation.dt)
    if recorder.sample_count < 2 * window or distance < radius / 2:
        raise ManeuverError(f"it cannot stay on a circle of {radius:g} m radius at any speed.")
    return _judge(rig, recorder, radius, window, has_left=abs(offset) > LANE)


def _inner_sides(rig: Rig) -> list[list[WheelController]]:
    """The right wheels of each vehicle that has any. One on the center line never lifts."""
    sides = (
        [wheel for wheel, hub in zip(each.wheels, each.blueprint.hubs, strict=True) if hub.x > 0]
        for each in rig.vehicle.train
    )
    return [side for side in sides if side]


def _judge(rig: Rig, recorder: Recorder, radius: float, window: int, has_left: bool) -> Findings:
    slip = np.radians(recorder["body_slip"])
    inward = recorder["lateral_g"] * np.cos(slip) - recorder["longitudinal_g"] * np.sin(slip)
    cornering, speed = smoothed(inward, window), recorder["speed"] / np.cos(slip)
    best = window // 2 + int(cornering[window // 2 : -window // 2].argmax())
    linear = np.flatnonzero(cornering[:best] < LINEAR_RANGE[1] * cornering[best])
    linear = linear[cornering[linear] > LINEAR_RANGE[0] * cornering[best]]

    def gradient(values: Floats) -> float | None:
        return float(np.polyfit(inward[linear], values[linear], 1)[0]) if len(linear) > 2 else None

    def chart(label: str, channel: str) -> Chart:
        rows = slice(window // 2, -window // 2)
        return Chart("Lateral acceleration", label, [Trace("", "cornering_g", channel)], rows)

    handling, channels, notes = rig.driver.handling, {"cornering_g": (cornering, "g")}, []
    if handling.has_rider or handling.has_tracks:
        understeer, steering = None, chart("Steer control", "controls.steer")
        notes.append("One that steers by leaning or by tracks has no understeer gradient.")
    else:  # the angle beyond what would turn this tightly if the tires did not slip
        curvature = inward * GRAVITY / np.maximum(speed, 0.1) ** 2
        geometric = np.arctan(curvature / handling.curvature_per_tangent)
        extra = np.degrees(recorder["controls.steer"] * handling.lock - geometric)
        extra *= math.copysign(1, handling.curvature_per_tangent)
        channels["extra_steer"] = extra, "°"
        understeer, steering = gradient(extra), chart("Steer beyond Ackermann", "extra_steer")
    lap_speed = math.sqrt(max(cornering[best], 0.0) * GRAVITY * radius)
    figures = [
        Figure("max_lateral_g", cornering[best], "g", "Cornering limit"),
        Figure("speed_at_limit", lap_speed, "m/s", "Speed at the limit"),
        Figure("limited_by", _cause(rig, recorder, has_left), "", "Limited by"),
        Figure("understeer_gradient", understeer, "°/g", "Understeer gradient"),
        Figure("roll_gradient", gradient(-recorder["roll"]), "°/g", "Outward roll"),
        Figure("radius", radius, "m", "Radius"),
    ]
    charts = [steering, chart("Roll", "roll"), chart("Body slip", "body_slip")]
    return Findings(figures, charts, channels, notes)


def _cause(rig: Rig, recorder: Recorder, has_left: bool) -> str:
    """What ended the run."""
    handling, wheels = rig.driver.handling, rig.vehicle.wheels
    if handling.has_rider and has_left and abs(rig.controls.steer) == 1 and not rig.is_upset:
        return "lean"
    for side in _inner_sides(rig):
        if sum(wheel.load - LIFTED * wheel.static_load for wheel in side) < 0:
            return "tipping"
    front, rear = (abs(wheel.normalized_lateral_slip) for wheel in (wheels[0], wheels[-1]))
    # With the rear tires past their peak it spins, and may slow before it leaves the lane.
    is_spinning = rear > max(front, SLIP_THRESHOLD)
    if not (has_left or rig.is_upset or is_spinning):
        return "power" if recorder["controls.throttle"][-1] > FLAT_OUT else "traction"
    if handling.has_rider or handling.has_tracks:
        return "grip"
    return "understeer" if front > rear else "oversteer"
