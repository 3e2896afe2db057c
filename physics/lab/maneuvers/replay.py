"""`replay`: drives the controls in a CSV file, and compares the result with what it logged."""

from functools import partial
from typing import Annotated, NamedTuple

import numpy as np

from physics.control.commands import DriverControls
from physics.core.errors import InputError, nearest
from physics.core.fields import Flag, Integer, Number
from physics.lab.bench import Bench, Plan
from physics.lab.channels import Floats, build_of
from physics.lab.measures import elapsed, rms
from physics.lab.parameters import Within
from physics.lab.recorder import Recorder
from physics.lab.result import Chart, Figure, Findings, Trace, over_time
from physics.lab.rig import CHANNELS, LEAST_CRUISE, Rig, Script
from physics.lab.sample_plan import channels_of
from physics.lab.sheet import Sheet
from physics.lab.site import Site

HANDWHEEL = "handwheel_angle"
CONTROLS = DriverControls.fields
TITLES = {f"controls.{name}": name for name in CONTROLS} | {"t": "time"}
LONGEST = 3600.0  # s
MOST_CHARTS = 9
FIRST_CHARTS = ("speed", "yaw_rate", "lateral_g", "longitudinal_g", "roll", "body_slip")
FROM_THE_START = ("x", "y", "z", "heading")  # a log has an origin of its own
ROUNDING = 1e-6


class Series(NamedTuple):
    """A column without its empty cells."""

    times: Floats
    values: Floats

    def at(self, times: Floats) -> Floats:
        return np.interp(times, self.times, self.values)

    def held(self, times: Floats) -> Floats:
        rows = np.searchsorted(self.times, times + ROUNDING) - 1
        return self.values.take(rows, mode="clip")


class Log(NamedTuple):
    duration: float
    controls: dict[str, Series]
    channels: dict[str, Series]  # those to compare
    speed: Series | None
    notes: list[str]


def plan_replay(
    bench: Bench,
    file: str,
    speed: Annotated[float | None, Within(0, 150, "m/s")] = None,
    channels: str = "",
) -> Plan:
    """`speed` is at the start. `channels` are those to compare, with commas between them."""
    chosen = [name.strip() for name in channels.split(",") if name.strip()]
    known = channels_of(tuple(map(build_of, bench.blueprint.train)))
    log = read_log(file, {name: channel.unit for name, channel in known.items()}, chosen)
    bench.need_engine()
    if HANDWHEEL in log.controls:
        bench.need_handwheel()
    if speed is None:
        speed = float(log.speed.values[0]) if log.speed else 0.0
    return Plan(Site(), partial(_replay, log, speed))


def read_log(file: str, units: dict[str, str], chosen: list[str]) -> Log:
    """`units` are those of every channel that the vehicle has."""
    sheet = Sheet(file, "time", {name.casefold(): name for name in units} | TITLES)
    controls = [name for name in sheet.names if name in CONTROLS]
    controls += [HANDWHEEL] * (HANDWHEEL in sheet.names and "steer" not in controls)
    if not controls:
        choices = ", ".join([*CONTROLS, HANDWHEEL])
        raise InputError(f"{sheet.path}: it has no column of controls. They are {choices}.")
    logged = [name for name in sheet.names if name in units and name != "time"]
    for name in set(chosen) - set(logged):
        raise InputError(f"{sheet.path}: it logs no channel '{name}'. {nearest(name, logged)}")
    notes = []
    if unknown := [n for n in sheet.names if n and n not in ("time", *controls, *logged)]:
        notes.append(f"Ignored, as neither control nor channel: {', '.join(unknown)}.")
    if not chosen and len(logged) > MOST_CHARTS:
        chosen = [name for name in FIRST_CHARTS if name in logged] or logged[:MOST_CHARTS]
        notes.append(f"It logs {len(logged)} channels. Choose others with --with channels=A,B.")
    compared = chosen or logged
    wanted = {name: _unit(name) for name in controls}
    wanted |= {name: units[name] for name in logged if name in (*compared, "speed")}
    columns = sheet.columns({"time": "s"} | wanted, sparse=wanted)
    times = columns.pop("time")
    times = times - times[0]
    if times[-1] > LONGEST:
        raise sheet.fault("time", -1, f"is over {LONGEST:g} s in. If in ms, title it 'time (ms)'")
    for name in controls:
        _check_range(sheet, name, columns[name])
    series = {}
    for name, values in columns.items():
        if not (filled := np.isfinite(values)).any():
            raise InputError(f"{sheet.path}: the column {name} is empty.")
        series[name] = Series(times[filled], values[filled])
    driven, channels = ({name: series[name] for name in names} for names in (controls, compared))
    return Log(times[-1], driven, channels, series.get("speed"), notes)


def _unit(control: str) -> str:
    return "°" if control == HANDWHEEL else CONTROLS[control].unit


def _check_range(sheet: Sheet, name: str, values: Floats) -> None:
    if name == HANDWHEEL:
        return
    field = CONTROLS[name]
    low, high = field.within if isinstance(field, Number | Integer) else (0, 1)
    is_wrong, reason = (values < low) | (values > high), f"must be from {low:g} to {high:g}"
    if isinstance(field, Flag | Integer):
        is_wrong, reason = is_wrong | (values % 1 > 0), f"{reason}, and whole"
    elif high == 1:
        reason += f". If in percent, title it '{name} (%)'"
    for place in np.flatnonzero(is_wrong).tolist():
        raise sheet.fault(name, place, reason)


def _replay(log: Log, speed: float, rig: Rig) -> Script[Findings]:
    """A row's controls act during the tick that ends at its time, as in the lab's own files."""
    dt = rig.simulation.dt
    ends: Floats = dt * np.arange(1.0, max(round(log.duration / dt), 1) + 1)
    controls = {
        name: (series.held if isinstance(CONTROLS.get(name), Flag | Integer) else series.at)(ends)
        for name, series in log.controls.items()
    }
    if HANDWHEEL in controls:
        controls["steer"] = (controls.pop(HANDWHEEL) / rig.handwheel_lock).clip(-1, 1)
    has_pedals, notes = controls.keys() & {"throttle", "brake", "cruise_speed"}, list(log.notes)
    speeds = log.speed.at(np.append(0, ends)) if log.speed else np.full(len(ends) + 1, speed)
    if not has_pedals:
        notes.append("The file has no pedals, so the driver holds the speed.")
    if speed > LEAST_CRUISE:
        if (yield from rig.cruise(speed)) < speed - LEAST_CRUISE:
            notes.append("It cannot reach the speed at which the log starts.")
        rig.controls.update(throttle=0.0, brake=0.0, steer=0.0)
    elif speed < -LEAST_CRUISE:
        notes.append("The log starts in reverse, but the replay starts at rest.")
    changes = _changes(controls, len(ends))
    rig.controls.update(**changes[0])
    recorder = rig.record((*CHANNELS, *log.channels))
    for tick, _ in enumerate((rig.wait if has_pedals else rig.during)(ends[-1])):
        if not has_pedals:
            rig.driver.hold_speed(speeds[tick], (speeds[tick + 1] - speeds[tick]) / dt)
        for name, value in changes[tick].items():
            setattr(rig.controls, name, value)
        yield
    return _compare(log, recorder, [f"controls.{name}" for name in controls], notes)


def _changes(controls: dict[str, Floats], count: int) -> list[dict[str, float]]:
    """For each tick, the controls to set. A vehicle and its driver may move the lever too."""
    changes: list[dict[str, float]] = [{} for _ in range(count)]
    for name, values in controls.items():
        is_due = np.diff(values, prepend=np.nan) != 0
        kind = bool if isinstance(CONTROLS[name], Flag) else float
        for tick in np.flatnonzero(is_due | (name == "gear")).tolist():
            changes[tick][name] = kind(values[tick])
    return changes


def _compare(log: Log, recorder: Recorder, controls: list[str], notes: list[str]) -> Findings:
    findings, times = Findings([], notes=notes), elapsed(recorder)
    for name, series in log.channels.items():
        simulated, unit = recorder[name], recorder.units[name]
        if name.endswith("heading"):
            simulated = np.unwrap(simulated, period=360)
            series = series._replace(values=np.unwrap(series.values, period=360))
            findings.channels[name] = simulated, unit
        logged = series.at(times)
        if name.rpartition("trailer.")[2] in FROM_THE_START:
            logged += simulated[0] - logged[0]
        label = name.replace(".", " ").replace("_", " ").capitalize()
        findings.channels[f"logged.{name}"] = logged, unit
        error = rms(simulated - logged)
        findings.figures.append(Figure(f"{name}_error", error, unit, f"{label} differs by (RMS)"))
        traces = [Trace("simulated", "time", name), Trace("logged", "time", f"logged.{name}")]
        findings.charts.append(Chart("Time", label, traces))
    findings.figures += [
        Figure("duration", times[-1], "s", "Duration"),
        Figure("final_speed", recorder["speed"][-1], "m/s", "Final speed"),
    ]
    if not findings.charts:
        findings.charts += [over_time("Speed", "speed"), over_time("Yaw rate", "yaw_rate")]
    if shown := [name for name in controls if name in recorder]:
        label = "Controls" if len(shown) > 1 else f"{shown[0].partition('.')[2].title()} control"
        findings.charts.append(over_time(label, *shown))
    return findings
