"""`trailer-sway`: a pulse of steer, and how quickly the trailer's swing dies away."""

import math
from functools import partial
from typing import Annotated

import numpy as np

from physics.core.units import GRAVITY
from physics.core.vectors import clamp
from physics.lab.bench import Bench, Plan
from physics.lab.channels import Floats
from physics.lab.measures import elapsed, turned
from physics.lab.parameters import Speed, Within
from physics.lab.result import Chart, Figure, Findings, ManeuverError, Trace, over_time
from physics.lab.rig import DECISION_TICKS, KM_PER_HOUR, Rig, Script
from physics.lab.site import Site

LEAD_TIME, PULSE_TIME, FREE_TIME = 0.5, 0.5, 10.0  # s
JACKKNIFE = 45.0  # degrees at the hitch
SMALLEST_SWING = 0.01  # of the first; a smaller one is lost in the drift
MOST_SWINGS = 6  # a growing sway soon saturates the tires, and then no longer grows


def plan_trailer_sway(
    bench: Bench,
    speed: Speed = 80 * KM_PER_HOUR,
    lateral_g: Annotated[float, Within(0.01, 1, "g")] = 0.2,
) -> Plan:
    """The pulse's height is the steer that would hold `lateral_g` in a steady turn."""
    bench.need_steering()
    if not bench.blueprint.trailer:
        advice = {"ball": "utility_trailer", "fifth_wheel": "semi_trailer"}
        trailer = advice.get(bench.blueprint.machine.hitch.kind)
        hint = f" Hitch one with --set trailer={trailer}." if trailer else ""
        raise ManeuverError(f"it tows no trailer.{hint}")
    return Plan(Site(), partial(_pulse, speed, lateral_g * GRAVITY))


def _pulse(speed: float, cornering: float, rig: Rig) -> Script[Findings]:
    speed = yield from rig.cruise(speed)
    steer = clamp(rig.driver.handling.steer_for(cornering / speed**2, speed), -1.0, 1.0)
    recorder, hitch, is_lost = rig.record(), rig.vehicle.hitch, False
    for time in rig.during(LEAD_TIME + PULSE_TIME):
        rig.controls.steer = steer * math.sin(math.pi * max(time - LEAD_TIME, 0.0) / PULSE_TIME)
        rig.driver.hold_speed(speed)
        yield
    rig.controls.steer = 0.0
    for _ in rig.during(FREE_TIME, DECISION_TICKS):
        rig.driver.hold_speed(speed)
        if is_lost := abs(hitch.angle) > JACKKNIFE or rig.is_upset:
            break
        yield
    times, angle = elapsed(recorder), turned(recorder) - turned(recorder, "trailer.")
    free = times > LEAD_TIME + PULSE_TIME
    damping, frequency = decay(times[free], angle[free])
    last = "trailer." * (len(rig.vehicle.train) - 1) + "lateral_g"
    amplification = np.abs(recorder[last]).max() / np.abs(recorder["lateral_g"]).max()
    figures = [
        Figure("damping_ratio", damping, "", "Damping ratio of the sway"),
        Figure("frequency", frequency, "Hz", "Frequency of the sway"),
        Figure("is_stable", not is_lost and (damping is None or damping > 0), "", "Dies away"),
        Figure("peak_articulation", np.abs(angle).max(), "°", "Peak angle at the hitch"),
        Figure("rearward_amplification", amplification, "", "Last trailer's peak g over tractor's"),
        Figure("test_speed", recorder["speed"][0], "m/s", "At"),
    ]
    sides = [Trace("tractor", "time", "lateral_g"), Trace("last trailer", "time", last)]
    charts = [
        over_time("Steer control", "controls.steer"),
        Chart("Time", "Lateral acceleration", sides),
        over_time("Angle at the hitch", "articulation"),
    ]
    notes = ["It jackknifed or overturned, which ended the run."] * is_lost
    notes += ["It settles with no swing to measure."] * (damping is None and not is_lost)
    return Findings(figures, charts, {"articulation": (angle, "°")}, notes)


def decay(times: Floats, swing: Floats) -> tuple[float | None, float | None]:
    """The damping ratio and the frequency in Hz, by the logarithmic decrement.

    Each half period multiplies the peak by exp(-δ), and the ratio is δ / √(π² + δ²).
    """
    lobes = np.split(np.arange(len(swing)), np.flatnonzero(np.diff(swing > 0)) + 1)
    tops = [lobe[np.abs(swing[lobe]).argmax()] for lobe in lobes if len(lobe)]
    peaks = np.array([top for top in tops if 0 < top < len(swing) - 1], np.intp)[:MOST_SWINGS]
    sizes = np.abs(swing[peaks])
    count = int(np.cumprod(sizes > SMALLEST_SWING * sizes[:1]).sum())
    if count < 2:
        return None, None
    decrement = -np.polyfit(np.arange(count), np.log(sizes[:count]), 1)[0]
    half_period = (times[peaks[count - 1]] - times[peaks[0]]) / (count - 1)
    return decrement / math.hypot(math.pi, decrement), 0.5 / half_period
