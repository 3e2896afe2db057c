"""`Proof`: the lab's figures for the preset and for the tune, and which of them got better."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from game.workshop.lab_run import LabRun
from game.workshop.lab_worker import Job, Outcome, Train
from game.workshop.tuning import Tuning, file_stamp
from physics import InputError, Vehicle
from physics.blueprint.changes import plain

LESS, NEITHER, MORE = -1, 0, 1  # which is better
NOISE = 0.01  # of a figure; a smaller change is no change
CRASHED = "The tests stopped early. The terminal may say why."


class Measure(NamedTuple):
    title: str
    figure: str
    better: int
    decimals: int  # that are shown; a change in later ones is no change


MEASURES = {
    "acceleration": (
        Measure("0–60 km/h", "time_to_60", LESS, 2),
        Measure("0–100 km/h", "time_to_100", LESS, 2),
        Measure("Top speed", "top_speed", MORE, 1),
    ),
    "braking": (Measure("Distance", "stopping_distance", LESS, 1),),
    "skidpad": (
        Measure("Cornering limit", "max_lateral_g", MORE, 3),
        Measure("Understeer", "understeer_gradient", NEITHER, 2),
        Measure("Body roll", "roll_gradient", NEITHER, 2),
        Measure("Limited by", "limited_by", NEITHER, 0),
    ),
    "step-steer": (
        Measure("Turns in within", "yaw_response_time", LESS, 2),
        Measure("Yaw overshoot", "yaw_overshoot", LESS, 1),
    ),
    "trailer-sway": (Measure("Sway damping", "damping_ratio", MORE, 2),),
    "drop": (
        Measure("Travel used", "travel_used", LESS, 0),
        Measure("Settles in", "settling_time", LESS, 2),
    ),
    "curb": (
        Measure("Jolt", "peak_vertical_g", LESS, 2),
        Measure("Tallest step", "max_height", MORE, 2),
    ),
    "slalom": (Measure("Clean speed", "max_speed", MORE, 1),),
}
"""By maneuver, with the slowest last."""


class Subject(NamedTuple):
    train: Train
    key: str  # the same for any two that drive alike


class Row(NamedTuple):
    measure: Measure
    unit: str
    preset: Any  # None where the vehicle never got there, and `...` until it is known
    tune: Any

    @property
    def change(self) -> float:
        if not (isinstance(self.preset, int | float) and isinstance(self.tune, int | float)):
            return 0.0
        change = self.tune - self.preset
        least = max(NOISE * abs(self.preset), 10.0**-self.measure.decimals)
        return change if abs(change) >= least else 0.0

    @property
    def verdict(self) -> int:
        """1 for better and -1 for worse. To get there at all is better than not to."""
        if ... in (self.preset, self.tune) or not self.measure.better:
            return 0
        if None in (self.preset, self.tune):
            return (self.preset is None) - (self.tune is None)
        return self.measure.better * ((self.change > 0) - (self.change < 0))


class Proof:
    """Call `update` once a frame. Outcomes are kept, so a preset is tested only once."""

    def __init__(self, tunings: Mapping[Vehicle, Tuning]) -> None:
        self.run: LabRun | None = None
        self.tested: tuple[Subject, Subject] | None = None  # the preset and the tune
        self.maneuvers: list[str] = []
        self.fault = ""
        self._tunings = tunings
        self._outcomes: dict[tuple[str, str], Outcome] = {}  # by maneuver and subject's key
        self._asked: list[tuple[str, str]] = []
        self._vehicles: list[Vehicle] = []
        self._tune: tuple[object, Subject] | None = None  # with what it was made from

    @property
    def progress(self) -> float:
        return len(self.run.outcomes) / len(self._asked) if self.run else 1.0

    @property
    def is_stale(self) -> bool:
        """Whether the vehicle has been edited since."""
        return self.tested is not None and self.tested[1].key != self._present_tune().key

    def start(self) -> None:
        self.stop()
        presets = self._subject([(t.preset.table, t.preset.path) for t in self._tunings.values()])
        self.tested, self._vehicles = (presets, self._present_tune()), list(self._tunings)
        is_towing = len(self._vehicles) > 1
        self.maneuvers = [name for name in MEASURES if is_towing or name != "trailer-sway"]
        jobs = {
            (name, subject.key): Job(name, subject.train)
            for name in self.maneuvers
            for subject in self.tested
            if (name, subject.key) not in self._outcomes
        }
        self._asked, self.fault = list(jobs), ""
        try:
            self.run = LabRun(list(jobs.values())) if jobs else None
        except OSError as error:
            raise InputError(f"The tests could not start: {error.strerror}.") from None

    def stop(self) -> None:
        if self.run:
            self.run.cancel()
        self.run = None

    def update(self) -> bool:
        """True in the frame in which the last outcome comes in."""
        if self._vehicles != list(self._tunings):
            self.tested = None
        if not (run := self.run):
            return False
        is_over = not run.is_running
        self._outcomes.update(zip(self._asked, run.outcomes, strict=False))
        is_complete = all(each in self._outcomes for each in self._asked)
        if not self.tested or self.is_stale:
            self.stop()
        elif is_over:
            self.run, self.fault = None, "" if is_complete else CRASHED
            return True
        return False

    def outcomes(self, maneuver: str) -> list[Outcome | None]:
        """The preset's and the tune's."""
        return [self._outcomes.get((maneuver, subject.key)) for subject in self.tested or ()]

    def rows(self, maneuver: str) -> list[Row]:
        """Without the figures that neither has, as a tank has no understeer."""
        rows, outcomes = [], self.outcomes(maneuver)
        for measure in MEASURES[maneuver]:
            values, units = zip(*(_figure(each, measure.figure) for each in outcomes), strict=True)
            is_lean = (
                measure.figure == "roll_gradient"
                and self._vehicles[0].blueprint.machine.rider.is_fitted
            )
            if values != (None, None) and not is_lean:
                rows.append(Row(measure, max(units), *values))
        return rows

    def tally(self) -> tuple[int, int]:
        """How many figures are better, and how many worse."""
        verdicts = [row.verdict for maneuver in self.maneuvers for row in self.rows(maneuver)]
        return verdicts.count(1), verdicts.count(-1)

    def _present_tune(self) -> Subject:
        source = [(tuning.blueprint, tuning.switches()) for tuning in self._tunings.values()]
        if not self._tune or self._tune[0] != source:
            train = [(t.as_driven(), t.preset.path) for t in self._tunings.values()]
            self._tune = source, self._subject(train)
        return self._tune[1]

    def _subject(self, train: Train) -> Subject:
        """Its key counts an edit to a tire's file, and ignores the order of a table's keys."""
        files = {w.friction.file for t in self._tunings.values() for w in t.blueprint.wheels}
        stamps = [file_stamp(Path(name)) for name in sorted(filter(None, files))]
        tables = [plain(table) for table, _ in train]
        return Subject(train, json.dumps([tables, stamps], sort_keys=True, default=str))


def _figure(outcome: Outcome | None, name: str) -> tuple[Any, str]:
    if outcome is None:
        return ..., ""
    return (None, "") if isinstance(outcome, str) else outcome[name]
