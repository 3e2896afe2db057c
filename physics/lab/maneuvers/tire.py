"""`tire`: the vehicle on rails, with its wheels forced through slip ratio and then slip angle.

The same tires are also plotted at other loads, from their models.
"""

import math
from functools import partial

import numpy as np
from panda3d.core import Vec3

from physics.controller import WheelController
from physics.lab.bench import Bench, Plan
from physics.lab.channels import Floats
from physics.lab.measures import end_wheels
from physics.lab.parameters import Speed
from physics.lab.recorder import Recorder
from physics.lab.result import Chart, Figure, Findings, ManeuverError, Trace
from physics.lab.rig import Rig, Script
from physics.lab.site import Site
from physics.lab.tire_curves import LOADS, tire_curves
from physics.wheel.parts import Wheel

SETTLING_TIME, SWEEP_TIME = 1.0, 8.0  # s
MAX_ANGLE = math.radians(30)
PEAK_FRACTION = 0.995  # of peak grip: the part of a curve that is its top
CURVE_POINTS = 81
SLOPE_RANGE = 0.15  # of peak grip: the part of a curve that is taken as straight


def plan_tire(bench: Bench, speed: Speed = 20.0) -> Plan:
    # The rails do the balancing, so no rider or aid may work against them.
    bench.blueprint = bench.blueprint.with_values({"rider": None, "esc": None, "arcade": None})
    return Plan(Site(), partial(_sweep, speed))


def _eased(fraction: float) -> float:
    """From -1 to 1, slowly in the middle, where the curves are steep."""
    across = 2 * fraction - 1
    return across * (0.1 + 0.9 * across * across)


def _sweep(speed: float, rig: Rig) -> Script[Findings]:
    train = rig.vehicle.train
    nodes = [vehicle.body.node() for vehicle in train]
    wheels = [(w, w.wheel.radius) for vehicle in train for w in vehicle.wheels]
    for node in nodes:  # free only to rise and fall
        node.linear_factor, node.angular_factor = Vec3(0, 0, 1), Vec3(0, 0, 0)
    for wheel, _ in wheels:  # so much inertia that a tick does not change the spin
        wheel.wheel.mass = Wheel.mass.within[1]
    rig.controls.update(neutral=True, handbrake=0.0)

    def slip(ratio: float, angle: float) -> None:
        for unit in rig.bypass.train:
            rig.bypass.set_level_velocity(unit, -speed * math.tan(angle), speed)
        for wheel, radius in wheels:
            wheel.angular_velocity = speed * (1 + ratio) / radius

    count, lead_in = (round(time / rig.simulation.dt) for time in (SWEEP_TIME, SETTLING_TIME))
    fractions = [_eased(step / count) for step in range(count + 1)]
    for _ in range(lead_in):
        slip(-1.0, 0.0)
        yield
    recorder = rig.record()
    for fraction in fractions:
        slip(fraction, 0.0)
        yield
    for fraction in [-1.0] * lead_in + fractions:
        slip(0.0, fraction * MAX_ANGLE)
        yield
    spun, turned = slice(1, count + 2), slice(-count - 1, None)
    findings, ends = _judge(recorder, spun, turned), (rig.vehicle.wheels[0], rig.vehicle.wheels[-1])
    for end, name, wheel in zip(("front", "rear"), end_wheels(recorder, ""), ends, strict=False):
        _chart_loads(findings, recorder, end, name, wheel, spun, turned)
    return findings


def _chart_loads(
    findings: Findings,
    recorder: Recorder,
    end: str,
    name: str,
    wheel: WheelController,
    spun: slice,
    turned: slice,
) -> None:
    """The steady forces at the slips of the sweep, for each of several loads."""
    surface = wheel.wheel_hit.surface_settings if wheel.wheel_hit else None
    ratios = np.array([_eased(each) for each in np.linspace(0, 1, CURVE_POINTS)])
    angles = ratios * math.degrees(MAX_ANGLE)
    along, across = (
        tire_curves(wheel, ratios, 0.0, surface),
        tire_curves(wheel, 0.0, angles, surface),
    )
    for reading, unit, slip, slips, curves, rows in (
        ("longitudinal_force", "N", "slip_ratio", ratios, along, spun),
        ("lateral_force", "N", "slip_angle", angles, across, turned),
        ("aligning_torque", "N·m", "slip_angle", angles, across, turned),
    ):
        traces = []
        for factor, load, curve in zip(LOADS, curves.loads, getattr(curves, reading), strict=True):
            channel = f"{name}{reading}_at_{100 * factor:.0f}_percent_load"
            findings.channels[channel] = np.interp(recorder[name + slip], slips, curve), unit
            traces.append(Trace(f"{load:.{0 if load >= 100 else 2}f} N", name + slip, channel))
        x, y = (words.replace("_", " ").capitalize() for words in (slip, f"{end} {reading}"))
        findings.charts.append(Chart(x, y, traces, rows))


def _judge(recorder: Recorder, spun: slice, turned: slice) -> Findings:
    findings = Findings([], [])
    along, across = [], []
    for end, name in zip(("front", "rear"), end_wheels(recorder, ""), strict=False):
        load = recorder[name + "load"]
        if load[turned].min() <= 0:
            continue
        ratio, angle = recorder[name + "slip_ratio"][spun], recorder[name + "slip_angle"][turned]
        forward, sideways = (
            recorder[f"{name}{way}_force"] / np.maximum(load, 1e-9)
            for way in ("longitudinal", "lateral")
        )
        findings.channels[name + "longitudinal_grip"] = forward, "g"
        findings.channels[name + "lateral_grip"] = sideways, "g"
        along.append(Trace(end, name + "slip_ratio", name + "longitudinal_grip"))
        across.append(Trace(end, name + "slip_angle", name + "lateral_grip"))
        braking, cornering = -forward[spun], sideways[turned]
        mean_load = load[turned].mean()
        stiffness = _slope(angle, cornering) * mean_load
        findings.figures += [
            Figure(f"{end}_{key}", value, unit, f"{end.capitalize()} {label}")
            for key, value, unit, label in (
                ("load", mean_load, "N", "load"),
                ("longitudinal_grip", braking.max(), "g", "peak braking grip"),
                ("peak_slip_ratio", _peak_slip(-ratio, braking), "", "slip ratio at that peak"),
                ("locked_grip", braking[0], "g", "grip when locked"),
                ("lateral_grip", cornering.max(), "g", "peak cornering grip"),
                ("peak_slip_angle", _peak_slip(angle, cornering), "°", "slip angle at that peak"),
                ("cornering_stiffness", stiffness, "N/°", "cornering stiffness"),
            )
        ]
    if not along:
        raise ManeuverError("its front and rear wheels carry no load.")
    findings.charts += [
        Chart("Slip ratio", "Longitudinal force over load", along, spun),
        Chart("Slip angle", "Lateral force over load", across, turned),
    ]
    return findings


def _peak_slip(slip: Floats, grip: Floats) -> float | None:
    """A peak is too flat to pick one sample, but it is nearly symmetric in the log of slip."""
    top = slip[(grip >= PEAK_FRACTION * grip.max()) & (slip > 0)]
    has_peak = len(top) and top.max() < slip.max()
    return math.sqrt(top.min() * top.max()) if has_peak else None


def _slope(slip: Floats, grip: Floats) -> float:
    """Through the middle of a curve."""
    middle = np.argsort(np.abs(grip))[: max((np.abs(grip) < SLOPE_RANGE * grip.max()).sum(), 4)]
    return float(np.polyfit(slip[middle], grip[middle], 1)[0])
