"""The open-loop tests at the limit: `sine-dwell` for spinning, and `fishhook` for rolling over."""

import math
from functools import partial
from typing import Annotated, NamedTuple

import numpy as np

from physics.core.units import GRAVITY
from physics.core.vectors import clamp
from physics.lab.bench import Bench, Plan, find_limit
from physics.lab.channels import Floats, wheel_names
from physics.lab.handling import handwheel_lock
from physics.lab.measures import elapsed
from physics.lab.parameters import Speed, Within
from physics.lab.recorder import Recorder
from physics.lab.result import Figure, Findings, ManeuverError, over_time
from physics.lab.rig import KM_PER_HOUR, Rig, Script
from physics.lab.site import Site

SPEED = 80 * KM_PER_HOUR
RAMP_RATE, REFERENCE_CORNERING = 13.5, 0.3 * GRAVITY  # °/s at the handwheel, up to this: angle A
LEAD_TIME = 0.5  # s of coasting straight ahead
FIRST, STEP, LAST = 1.5, 0.5, 6.5  # times A
LAST_ANGLES = (270.0, 300.0)  # degrees at the handwheel, to which the last amplitude is clamped
YAW_LIMITS = ((1.0, 35.0), (1.75, 20.0))  # s after the steering ends, and % of the peak yaw rate
AFTER_TIME = 2.0  # s
SIDESTEP_FROM, SIDESTEP_TIME = 5.0, 1.07  # times A, and s after the steering starts
SIDESTEP, HEAVY_SIDESTEP, HEAVY = 1.83, 1.52, 3500.0  # m, and m from this many kg up
HOOK_RATE = 720.0  # °/s at the handwheel
ROLL_AT_REST = 1.5  # °/s; the steering reverses when the roll slows to this
LONGEST_DWELL, HOOK_TIME, RETURN_TIME = 1.0, 3.0, 2.0  # s
LIFT_TIME = 0.1  # s for which a whole side must be unloaded, or it is only a skip
SLOWEST_HOOK = 20 * KM_PER_HOUR


def _reference_angle(speed: float, rig: Rig) -> Script[float]:
    """A: the handwheel angle that gives 0.3 g when it is raised slowly."""
    rig.vehicle.esc.enabled = False  # it would brake a tall vehicle before 0.3 g
    speed, driver = (yield from rig.cruise(speed)), rig.driver
    course = driver.course
    for time in rig.during(rig.handwheel_lock / RAMP_RATE):
        turning, course = math.remainder(driver.course - course, math.tau), driver.course
        if time and abs(turning) / rig.simulation.dt * driver.speed > REFERENCE_CORNERING:
            return RAMP_RATE * time
        if rig.is_upset:
            break
        rig.turn_handwheel(RAMP_RATE * time)
        driver.hold_speed(speed)
        yield
    raise ManeuverError("it cannot corner at 0.3 g, from which the steering is scaled.")


def _coast(speed: float, rig: Rig) -> Script[Recorder]:
    yield from rig.cruise(speed)
    recorder = rig.record()
    rig.controls.update(throttle=0.0, brake=0.0, steer=0.0)
    yield from rig.wait(LEAD_TIME)
    return recorder


def _handwheel(rig: Rig, recorder: Recorder) -> dict[str, tuple[Floats, str]]:
    return {"handwheel_angle": (recorder["controls.steer"] * rig.handwheel_lock, "°")}


class Sine(NamedTuple):
    speed: float
    frequency: float
    dwell: float

    @property
    def duration(self) -> float:
        return 1 / self.frequency + self.dwell

    def shape(self, time: float) -> float:
        """One period, with its second peak held."""
        held = clamp(time - 0.75 / self.frequency, 0.0, self.dwell)
        return math.sin(math.tau * self.frequency * (time - held)) * (time < self.duration)


class Swerve(NamedTuple):
    """How one run went."""

    angle: float  # degrees at the handwheel, positive to the right first
    yaw_ratios: tuple[float, ...]  # %
    sidestep: float  # m
    body_slip: float  # degrees
    is_upset: bool

    @property
    def severity(self) -> float:
        """Over 1, it fails."""
        pairs = zip(self.yaw_ratios, YAW_LIMITS, strict=True)
        return math.inf if self.is_upset else max(ratio / most for ratio, (_, most) in pairs)


def plan_sine_dwell(
    bench: Bench,
    speed: Speed = SPEED,
    amplitude: Annotated[float | None, Within(0.1, 30, "times A")] = None,
    frequency: Annotated[float, Within(0.1, 3, "Hz")] = 0.7,
    dwell: Annotated[float, Within(0, 5, "s")] = 0.5,
) -> Plan:
    """After the manner of FMVSS 126. The recorded run is the first that fails, or else the last."""
    bench.need_handwheel()
    sine = Sine(speed, frequency, dwell)
    reference = bench.rehearse(Site(), partial(_reference_angle, speed))
    lock = handwheel_lock(bench.blueprint.machine)
    last = min(clamp(LAST * reference, *LAST_ANGLES), lock)
    angles = [*np.arange(FIRST * reference, last, STEP * reference).tolist(), last]
    swerves = [
        bench.rehearse(Site(), partial(_swerve, sine, way * angle))
        for angle in ([min(amplitude * reference, lock)] if amplitude else angles)
        for way in (1, -1)
    ]
    return Plan(Site(), partial(_judge_swerves, sine, reference, swerves))


def _swerve(sine: Sine, angle: float, rig: Rig) -> Script[Swerve]:
    recorder = yield from _coast(sine.speed, rig)
    for time in rig.during(sine.duration + AFTER_TIME):
        if rig.is_upset:
            break
        rig.turn_handwheel(angle * sine.shape(time + rig.simulation.dt / 2))
        yield
    since = elapsed(recorder) - LEAD_TIME
    way = math.copysign(1, angle * rig.driver.handling.curvature_per_tangent)
    returning = -way * recorder["yaw_rate"]
    late = returning[since > min(0.5 / sine.frequency, since[-2])]
    peaks = late[1:-1][(late[1:-1] > np.maximum(late[:-2], 0)) & (late[1:-1] >= late[2:])]
    peak = peaks[0] if len(peaks) else late[np.abs(late).argmax()]  # a spin has no peak
    ratios = (100 * np.interp(sine.duration + t, since, returning) / peak for t, _ in YAW_LIMITS)
    before, after = np.interp((0, SIDESTEP_TIME), since, way * recorder["x"])
    slip = np.abs(recorder["body_slip"]).max()
    return Swerve(angle, tuple(ratios), after - before, slip, rig.is_upset)


def _judge_swerves(
    sine: Sine, reference: float, swerves: list[Swerve], rig: Rig
) -> Script[Findings]:
    needed = HEAVY_SIDESTEP if rig.vehicle.blueprint.body.mass > HEAVY else SIDESTEP
    large = [each for each in swerves if abs(each.angle) > SIDESTEP_FROM * reference - 1e-6]
    failed = [s for s in swerves if s.severity > 1 or (s in large and s.sidestep < needed)]
    shown = failed[0] if failed else swerves[-1]
    yield from _swerve(sine, shown.angle, rig)
    assert rig.recorder is not None
    early, late = np.max([each.yaw_ratios for each in swerves], axis=0)
    sidestep = min((each.sidestep for each in large), default=None)
    figures = [
        Figure("passes", not failed, "", "Passes"),
        Figure("yaw_ratio_1s", early, "%", "Yaw rate left after 1 s (limit 35)"),
        Figure("yaw_ratio_1_75s", late, "%", "Yaw rate left after 1.75 s (limit 20)"),
        Figure("lateral_displacement", sidestep, "m", f"Sidestep (least allowed {needed})"),
        Figure("peak_body_slip", max(each.body_slip for each in swerves), "°", "Peak body slip"),
        Figure("fails_at", abs(shown.angle) / reference if failed else None, "A", "First fails at"),
        Figure("reference_angle", reference, "°", "A: handwheel angle for 0.3 g"),
        Figure("test_speed", rig.recorder["speed"][0], "m/s", "From"),
    ]
    notes = [f"The worst of {len(swerves)} runs. The plots are at {abs(shown.angle):.0f}°."]
    notes += ["It overturns."] * any(each.is_upset for each in swerves)
    charts = [
        over_time("Handwheel angle", "handwheel_angle"),
        over_time("Yaw rate", "yaw_rate"),
        over_time("Body slip", "body_slip"),
        over_time("Lateral acceleration", "lateral_g"),
    ]
    return Findings(figures, charts, _handwheel(rig, rig.recorder), notes)


def plan_fishhook(
    bench: Bench,
    speed: Speed = SPEED,
    amplitude: Annotated[float, Within(0.1, 30, "times A")] = LAST,
) -> Plan:
    bench.need_handwheel()
    angle = amplitude * bench.rehearse(Site(), partial(_reference_angle, SPEED))

    def stays_down(entry: float) -> bool:
        return entry < SLOWEST_HOOK or not bench.rehearse(Site(), partial(_hook, entry, angle))

    lift = None if stays_down(speed) else find_limit(stays_down, speed, KM_PER_HOUR) + KM_PER_HOUR
    return Plan(Site(), partial(_judge_hook, speed, angle, lift and min(lift, speed)))


def _hook(speed: float, angle: float, rig: Rig) -> Script[bool]:
    """Left, and then right at the peak of the roll. Says whether a side has lifted."""
    recorder = yield from _coast(speed, rig)
    angle, dt = min(angle, rig.handwheel_lock), rig.simulation.dt
    throw = angle / HOOK_RATE
    for time in rig.during(throw + LONGEST_DWELL):
        if time > throw and np.ptp(recorder.newest("roll", 2)) < ROLL_AT_REST * dt:
            break
        rig.turn_handwheel(-min(HOOK_RATE * (time + dt), angle))
        yield
    times = np.cumsum([0, 2 * throw, HOOK_TIME, RETURN_TIME])
    for time in rig.during(times[-1]):
        if rig.is_upset:
            break
        rig.turn_handwheel(float(np.interp(time + dt, times, (-angle, angle, angle, 0))))
        yield
    lifted = (np.abs(_load_transfer(rig, recorder)) == 1).sum() * dt
    return bool(rig.is_upset or lifted > LIFT_TIME)


def _load_transfer(rig: Rig, recorder: Recorder) -> Floats:
    """(right - left) / (right + left), of the unit in the train that is nearest to tipping."""
    ratios = []
    for place, vehicle in enumerate(rig.vehicle.train):
        names = ["trailer." * place + name for name in wheel_names(vehicle)]
        left, right = (
            sum((recorder[f"{n}.load"] for n in names if n.endswith(side)), 0 * recorder["time"])
            for side in (".left", ".right")
        )
        ratios.append((right - left) / np.maximum(right + left, 1e-9))
    return max(ratios, key=lambda ratio: ((np.abs(ratio) == 1).sum(), np.abs(ratio).max()))


def _judge_hook(speed: float, angle: float, lift: float | None, rig: Rig) -> Script[Findings]:
    has_lifted = yield from _hook(speed, angle, rig)
    recorder = rig.recorder
    assert recorder is not None
    transfer, channels = 100 * _load_transfer(rig, recorder), _handwheel(rig, recorder)
    figures = [
        Figure("peak_load_transfer", np.abs(transfer).max(), "%", "Peak load transfer"),
        Figure("peak_roll", np.abs(recorder["roll"]).max(), "°", "Peak roll"),
        Figure("lifts", has_lifted, "", "Lifts one side"),
        Figure("overturns", rig.is_upset, "", "Overturns"),
        Figure("lift_speed", lift, "m/s", "Slowest entry that lifts it"),
        Figure("peak_lateral_g", np.abs(recorder["lateral_g"]).max(), "g", "Peak cornering"),
        Figure("handwheel_angle", min(angle, rig.handwheel_lock), "°", "Handwheel angle"),
        Figure("test_speed", recorder["speed"][0], "m/s", "From"),
    ]
    charts = [
        over_time("Handwheel angle", "handwheel_angle"),
        over_time("Roll", "roll"),
        over_time("Load transfer to the right", "load_transfer"),
        over_time("Lateral acceleration", "lateral_g"),
    ]
    return Findings(figures, charts, channels | {"load_transfer": (transfer, "%")})
