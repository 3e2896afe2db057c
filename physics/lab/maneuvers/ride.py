"""`ride`: a steady speed along an uneven road, for comfort and for road holding."""

import math
from functools import partial
from typing import Annotated

import numpy as np

from physics.core.units import GRAVITY
from physics.lab import roads
from physics.lab.bench import Bench, Plan
from physics.lab.channels import Floats
from physics.lab.maneuvers.bumps import travel_figures
from physics.lab.measures import distance_run, end_wheels, rms
from physics.lab.parameters import Speed, Within
from physics.lab.recorder import Recorder
from physics.lab.result import Chart, Figure, Findings, ManeuverError, Trace
from physics.lab.rig import CHANNELS, DECISION_TICKS, KM_PER_HOUR, LONG_RUN_UP_TIME, Rig, Script
from physics.lab.site import ROAD_HALF_WIDTH, Site

PATIENCE = 3.0  # times as long as the road should take
FULL_PACE = 0.9  # of the speed; a slower mean gets a note


def plan_ride(
    bench: Bench,
    road: str = "B",
    speed: Speed = 80 * KM_PER_HOUR,
    length: Annotated[float, Within(*roads.LENGTHS, "m")] = 500.0,
    seed: Annotated[int, Within(0, 2**32)] = 0,
) -> Plan:
    profile = roads.find_road(road, length, seed)
    bench.need_engine()
    speed = bench.reachable(speed)
    run_up = 2 * bench.extent[1] + LONG_RUN_UP_TIME * speed
    site = Site(profile=roads.with_run_up(profile, run_up))
    return Plan(site, partial(_ride, speed, profile, run_up))


def _ride(speed: float, road: Floats, start: float, rig: Rig) -> Script[Findings]:
    """It is measured while the front axle is on the profile."""
    driver, recorder, end = rig.driver, None, start + road[-1, 0]
    yield from rig.launch(speed)
    for _ in rig.during(PATIENCE * end / speed, DECISION_TICKS):
        front = driver.y + driver.handling.front_lever
        if recorder is None and front >= start:
            recorder = rig.record((*CHANNELS, "*.spring.velocity"))
        elif recorder is not None and front >= end:
            return _judge(rig, recorder, road, speed)
        if rig.is_upset or abs(driver.x) > ROAD_HALF_WIDTH:
            raise ManeuverError(f"it {rig.fall if rig.is_upset else 'is thrown off'} on this road.")
        rig.keep_straight()
        driver.hold_speed(speed)
        yield
    raise ManeuverError("it cannot keep moving on this road.")


def comfort_weight(frequencies: Floats) -> Floats:
    """The gain of Wk, ISO 2631-1's weighting of vertical vibration for a seated person."""

    def quadratic(corner: float, quality: float) -> Floats:
        ratio = frequencies / corner
        return np.hypot(1 - ratio * ratio, ratio / quality)

    flat = math.sqrt(0.5)
    band = (frequencies / 0.4) ** 2 / (quadratic(0.4, flat) * quadratic(100, flat))
    transition = np.hypot(1, frequencies / 12.5) / quadratic(12.5, 0.63)
    step = quadratic(2.37, 0.91) / quadratic(3.35, 0.91) * (2.37 / 3.35) ** 2
    weight: Floats = band * transition * step
    return weight


def _judge(rig: Rig, recorder: Recorder, road: Floats, asked: float) -> Findings:
    jolt, speed = recorder["vertical_g"], recorder["speed"].mean()
    weight = comfort_weight(np.fft.rfftfreq(len(jolt), rig.simulation.dt).astype(np.float64))
    felt = GRAVITY * np.fft.irfft(np.fft.rfft(jolt) * weight, len(jolt))
    loads = [recorder[f"{name}.load"] for name in recorder.wheel_names]
    variation = max(100 * load.std() / load.mean() for load in loads if load.any())
    stroke = 1000 * np.abs(recorder[end_wheels(recorder, "spring.velocity")[0]]).mean() / speed
    figures = [
        Figure("weighted_acceleration", rms(felt), "m/s²", "Vibration, weighted for comfort"),
        Figure("load_variation", variation, "%", "Wheel load varies by (RMS)"),
        Figure("rms_vertical_g", rms(jolt), "g", "Vertical acceleration (RMS)"),
        Figure("stroke", stroke, "m/km", "Front suspension stroke"),
        *travel_figures(rig, recorder),
        Figure("road_iri", roads.roughness_index(road), "m/km", "Road's roughness (IRI)"),
        Figure("test_speed", speed, "m/s", "At"),
    ]
    distance = distance_run(recorder)
    channels = {
        "distance": (distance, "m"),
        "road_height": (np.interp(recorder["y"] - recorder["y"][0], *road.T), "m"),
    }

    def chart(label: str, *names: str) -> Chart:
        traces = [Trace(name.partition(".")[0], "distance", name) for name in names]
        return Chart("Distance", label, traces)

    charts = [
        chart("Road height", "road_height"),
        chart("Vertical acceleration", "vertical_g"),
        chart("Wheel load", *end_wheels(recorder, "load")),
        chart("Strut length", *end_wheels(recorder, "spring.length")),
    ]
    notes = ["It could not hold its speed on this road."] * bool(speed < FULL_PACE * asked)
    return Findings(figures, charts, channels, notes)
