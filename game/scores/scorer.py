"""`Scorer`: runs a level's judges on the player's own driving, and keeps the bests."""

import math
from collections.abc import Callable
from functools import lru_cache, partial
from typing import NamedTuple

from drivekit.level.circuit import Circuit
from drivekit.level.level import Level
from game.app.app import App
from game.level import courses
from game.scores.bests import Bests
from game.scores.corners import DriftJudge, SkidpadJudge
from game.scores.judge import Judge, Motion, Report, Result
from game.scores.kinds import SCORES, Score
from game.scores.straights import BrakingJudge, JumpJudge, LaunchJudge
from game.scores.timed import LapJudge, ParkingJudge, SlalomJudge, TrailJudge
from game.workshop.tuning import is_tuned
from physics import Blueprint
from physics.core import library
from physics.events import Event

TELEPORT = 0.5  # m in a tick, beyond what its speed explains
LOOK_INTERVAL = 20  # ticks between looks at which judges' places the vehicle is in
DIGITS = 4


class Verdict(NamedTuple):
    result: Result
    former_best: float | None

    @property
    def is_best(self) -> bool:
        score, value = self.result[:2]
        return value is not None and score.beats(value, self.former_best)


class Scorer:
    """A reset, a teleport, a rewind, another vehicle and another driver end all attempts.

    A preset and its tune count as two vehicles.
    """

    def __init__(self, app: App) -> None:
        self._app = app
        self.bests = Bests(_name_of(app.level))
        self.judges = _judges_of(app.level, self._take)
        self.present: list[Judge] = []  # those in whose place the vehicle is
        self.last: dict[Score, float] = {}  # of this vehicle, since the player got into it
        self.on_verdict = Event()
        self._before: Motion | None = None
        self._entered, self._problem = self.vehicle_name, ""
        app.simulation.after_tick.add(self._watch)
        app.simulation.on_restore.add(self._interrupt)
        app.garage.on_change.add(self._interrupt)
        self._report_problem()

    @property
    def vehicle_name(self) -> str:
        return _name_in_bests(self._app.garage.player.blueprint)

    @property
    def scores(self) -> list[Score]:
        """Those that can be earned on this level."""
        return [s for s in SCORES.values() if any(s in judge.scores for judge in self.judges)]

    def best(self, score: Score) -> float | None:
        return self.bests.best(self.vehicle_name, score)

    def destroy(self) -> None:
        self._app.simulation.after_tick.remove(self._watch)
        self._app.simulation.on_restore.remove(self._interrupt)
        self.bests.sync()  # a last try, for bests that could not be saved

    def _watch(self) -> None:
        app = self._app
        if app.driving.has_autopilot or app.driving.script:
            self._interrupt()
            return
        before, now = self._before, Motion.of(app.garage.player)
        if before is None or _is_teleport(before, now) or self.vehicle_name != self._entered:
            self._interrupt()
            self._look_around(now)
        else:
            if app.simulation.tick_count % LOOK_INTERVAL == 0:
                self._look_around(now)
            for judge in self.present:
                judge.watch(before, now)
        self._before = now

    def _look_around(self, now: Motion) -> None:
        former, self.present = self.present, [judge for judge in self.judges if judge.is_here(now)]
        for judge in former:
            if judge not in self.present:
                judge.leave()

    def _interrupt(self) -> None:
        for judge in self.present:
            judge.abandon()
        self._before, self.present = None, []
        if self._entered != self.vehicle_name:
            self._entered, self.last = self.vehicle_name, {}

    def _take(self, result: Result) -> None:
        score, former = result.score, self.best(result.score)
        if result.value is not None:
            value = self.last[score] = round(result.value, DIGITS)
            result = result._replace(value=value)
            self.bests.enter(self.vehicle_name, score, value)
        verdict = Verdict(result, former)
        if verdict.is_best:
            self._report_problem()
        self.on_verdict(verdict)

    def _report_problem(self) -> None:
        former, problem = self._problem, self.bests.problem
        self._problem = problem
        if problem and problem != former:
            self._app.notices.show(
                f"{problem} It is left as it is, so bests are not saved.", "bests"
            )


def _is_teleport(before: Motion, now: Motion) -> bool:
    reach = TELEPORT + max(before.speed, now.speed) * (now.time - before.time)
    return now.vehicle is not before.vehicle or now.distance_to(before) > reach


@lru_cache(maxsize=1)
def _name_in_bests(blueprint: Blueprint) -> str:
    """A preset's bests are safe from its unsaved tunes, and from other files of the same name."""
    listed = library.catalog("vehicles").get(library.name_key(blueprint.name), blueprint.path)
    marks = {"file": listed.resolve() != blueprint.path.resolve(), "tuned": is_tuned(blueprint)}
    return " ".join((blueprint.name, *(f"({mark})" for mark in marks if marks[mark])))


def _name_of(level: Level) -> str:
    """An imported level's bests are kept apart for each length of its circuit."""
    if isinstance(level, courses.ScoredLevel) or not level.circuit:
        return level.name
    return f"{level.name}, {math.floor(level.circuit.length)} m"


def _judges_of(level: Level, report: Report) -> list[Judge]:
    judges: list[Judge] = []
    drift_places: list[Callable[[Motion], bool]] = []
    for course in level.courses if isinstance(level, courses.ScoredLevel) else ():
        match course:
            case courses.DragStrip():
                judges += LaunchJudge(course, report), BrakingJudge(course, report)
            case courses.Skidpad():
                judges.append(SkidpadJudge(course, report))
                drift_places.append(judges[-1].is_here)
            case courses.Jumps():
                judges.append(JumpJudge(course, report))
            case courses.Slalom():
                judges.append(SlalomJudge(course, report, level))
            case courses.TrailerBays():
                judges.append(ParkingJudge(course, report))
    if level.trail:
        judges.append(TrailJudge(level.trail, report))
    if circuit := level.circuit:
        judges.append(LapJudge(circuit, report))
        drift_places.append(partial(_is_on, circuit))
    return [*judges, DriftJudge(drift_places, report)] if drift_places else judges


def _is_on(circuit: Circuit, motion: Motion) -> bool:
    return circuit.is_near(motion.vehicle.body.get_pos())
