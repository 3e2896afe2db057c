"""`frequency-response`: a swept sine of steer, and the gain and phase of the answer to it."""

import math
from functools import partial
from typing import Annotated

import numpy as np

from physics.core.units import GRAVITY
from physics.core.vectors import clamp
from physics.lab.bench import Bench, Plan
from physics.lab.channels import Floats
from physics.lab.maneuvers.step_steer import LIMIT_FRACTION, SPEED, check_control, steady_turn
from physics.lab.measures import at_first, elapsed
from physics.lab.parameters import Speed, Within
from physics.lab.recorder import Recorder
from physics.lab.result import Chart, Figure, Findings, Trace
from physics.lab.rig import Rig, Script
from physics.lab.site import Site

SWEEP_TIME, FADE_TIME, RING_DOWN_TIME = 40.0, 2.0, 4.0  # s
OVERRUN = 1.2  # the sweep ends this far past the highest frequency, so that its fade is not judged
CORNERING = 0.2  # g that the sine's amplitude would give in a steady turn
LOWEST = 0.1  # Hz
POINTS = 150
QUOTED_FREQUENCY = 1.0  # Hz


def plan_frequency_response(
    bench: Bench,
    speed: Speed = SPEED,
    lateral_g: Annotated[float | None, Within(0.01, 1, "g")] = None,
    max_frequency: Annotated[float, Within(1, 10, "Hz")] = 4.0,
) -> Plan:
    bench.need_handwheel()
    usual = min(CORNERING, LIMIT_FRACTION * bench.handling.cornering_limit / GRAVITY)
    speed, steer, _ = steady_turn(bench, speed, lateral_g or usual)
    return Plan(Site(), partial(_sweep, speed, steer, max_frequency))


def _sweep(speed: float, steer: float, highest: float, rig: Rig) -> Script[Findings]:
    rig.vehicle.esc.enabled = False  # the response is to be the vehicle's own
    yield from rig.cruise(speed)
    recorder, rise = rig.record(), OVERRUN * highest / SWEEP_TIME  # Hz/s
    for time in rig.during(SWEEP_TIME + RING_DOWN_TIME):
        fade = clamp((SWEEP_TIME - time) / FADE_TIME, 0.0, 1.0)
        rig.controls.steer = steer * fade * math.sin(math.pi * rise * time * time)
        rig.driver.hold_speed(speed)
        check_control(rig, "as the steering is swept")
        yield
    return _judge(rig, recorder, rise * elapsed(recorder), highest)


def _judge(rig: Rig, recorder: Recorder, swept: Floats, highest: float) -> Findings:
    """The run starts and ends running straight, so H(f) is the ratio of two Fourier transforms."""
    frequencies, dt = np.linspace(LOWEST, highest, POINTS), rig.simulation.dt
    waves = np.exp(-1j * math.tau * np.outer(frequencies, elapsed(recorder)))
    handling = rig.driver.handling
    lock = math.copysign(handling.lock, handling.curvature_per_tangent)
    angle = waves @ (recorder["controls.steer"] * lock)
    # Steer and acceleration are means over the tick before a sample; yaw rate is at its end.
    yaw = waves @ recorder["yaw_rate"] / angle * np.exp(-1j * math.pi * frequencies * dt)
    lateral = waves @ recorder["lateral_g"] / angle * math.radians(1)
    gain, yaw_phase = np.abs(yaw), np.degrees(np.unwrap(np.angle(yaw)))
    lateral_phase = np.degrees(np.unwrap(np.angle(lateral)))
    yaw_lag, lateral_lag = (
        -np.interp(QUOTED_FREQUENCY, frequencies, phase) for phase in (yaw_phase, lateral_phase)
    )
    bandwidth = at_first(-gain, -gain[0] / math.sqrt(2), frequencies)
    peak = int(gain.argmax())
    figures = [
        Figure("yaw_bandwidth", bandwidth, "Hz", "Yaw gain is 3 dB down at"),
        Figure("yaw_gain", gain[0], "1/s", f"Yaw gain at {LOWEST:g} Hz"),
        Figure("yaw_peak_ratio", gain[peak] / gain[0], "", "Peak gain over that"),
        Figure("yaw_peak_frequency", frequencies[peak] if peak else None, "Hz", "Peak at"),
        Figure("yaw_lag", yaw_lag, "°", "Yaw rate lags at 1 Hz by"),
        Figure("lateral_gain", abs(lateral[0]), "g/°", f"Cornering gain at {LOWEST:g} Hz"),
        Figure("lateral_lag", lateral_lag, "°", "Cornering lags at 1 Hz by"),
        Figure("test_speed", recorder["speed"].mean(), "m/s", "At"),
    ]
    channels, charts = {"frequency": (swept.clip(LOWEST, highest), "Hz")}, []
    for name, values, unit, label in (
        ("yaw_rate_gain", gain, "1/s", "Yaw rate gain"),
        ("lateral_g_gain", np.abs(lateral), "g/°", "Cornering gain"),
        ("yaw_rate_phase", yaw_phase, "°", "Yaw rate phase"),
        ("lateral_g_phase", lateral_phase, "°", "Cornering phase"),
    ):
        channels[name] = np.interp(swept, frequencies, values), unit
        charts.append(Chart("Frequency", label, [Trace("", "frequency", name)]))
    return Findings(figures, charts, channels)
