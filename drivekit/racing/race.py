"""`Race`: the grid, the countdown, the standings and saved games."""

import base64
from pathlib import Path
from typing import Any

from drivekit.level.circuit import Circuit
from drivekit.racing import saving
from drivekit.racing.entrant import Entrant, Timing
from drivekit.racing.opponent import Opponent
from drivekit.racing.placing import put_back, stand
from physics import InputError, Simulation, Vehicle, VehicleState
from physics.core.errors import check_kind
from physics.core.fields import checked_number, checked_whole
from physics.events import EventSlot

GRID_GAP = 3.0  # m from each nose to the start line, or to the tail of the one before
GRID_OFFSET = 0.22  # road widths to each side
CHECKPOINT_ROOM = 2.0  # m before a checkpoint, at which one who missed it is put back


class Race:
    """Runs by itself as the simulation ticks. With `laps=None` it never ends, as a time trial."""

    on_lap = EventSlot("Called with an entrant that has finished a lap.")
    on_finish = EventSlot("Called with an entrant that has finished its last lap.")

    def __init__(
        self, simulation: Simulation, circuit: Circuit, laps: int | None = 3, countdown: float = 3
    ) -> None:
        check_kind("simulation", simulation, Simulation)
        check_kind("circuit", circuit, Circuit)
        self.simulation, self.circuit = simulation, circuit
        self.laps = None if laps is None else checked_whole("laps", laps, (1, 1000))
        self._countdown = checked_number("countdown", countdown, (0, 600), "s")
        self.entrants: tuple[Entrant, ...] = ()  # in the order of the grid
        self.time = -self._countdown  # s since the start
        self._is_holding = False
        simulation.before_tick.add(self._drive)
        simulation.after_tick.add(self._track)
        simulation.participants.add(self)

    @property
    def standings(self) -> list[Entrant]:
        """The leader first. One whose vehicle was removed before the finish is left out."""
        present = (e for e in self.entrants if e.finish_time or not e.vehicle.is_removed)
        return sorted(present, key=Entrant.rank)

    @property
    def is_over(self) -> bool:
        return bool(self.entrants) and all(each.finish_time for each in self.standings)

    def gap(self, entrant: Entrant) -> float:
        """Seconds behind the first one through its last checkpoint, or more if it is overdue."""
        self.check_entered(entrant)
        own, times = entrant.timing.crossings, [each.timing.crossings for each in self.entrants]

        def lag(time: float, checkpoint: int) -> float:
            return time - min((t[checkpoint] for t in times if len(t) > checkpoint), default=time)

        return max(lag(own[-1], len(own) - 1) if own else 0.0, lag(self.time, len(own)))

    def enter(self, vehicle: Vehicle, name: str, skill: float | None = None) -> Entrant:
        """Stands it in the next place of the grid. With a `skill`, an opponent drives it."""
        check_kind("vehicle", vehicle, Vehicle)
        check_kind("name", name, str)
        if vehicle.simulation is not self.simulation:
            raise InputError(f"{name}'s vehicle is in another simulation than the race.")
        if any(each.vehicle is vehicle for each in self.entrants):
            raise InputError(f"{name}'s vehicle is in the race already.")
        if self.time > 0:
            raise InputError("The race has started. Call restart, and then enter more vehicles.")
        entrant = Entrant(vehicle, name, self.circuit)
        if skill is not None:
            entrant.opponent = Opponent(vehicle, self.circuit, skill)
        self.entrants = (*self._present(), entrant)
        self._line_up(entrant)
        self._form_grid()
        return entrant

    def restart(self) -> None:
        """Puts all back on the grid, repaired, and counts down again."""
        self.entrants = tuple(self._present())
        self.time = -self._countdown
        for entrant in self.entrants:
            self._line_up(entrant)
        self._form_grid()

    def put_back(self, entrant: Entrant) -> None:
        """Stands it on the road, facing the right way, and before any checkpoint that it missed."""
        self.check_entered(entrant)
        if self.time < 0:
            self._line_up(entrant)
            return
        checkpoints, (x, y, _) = entrant.checkpoints, entrant.vehicle.body.get_pos()
        distance, gate = self.circuit.line.nearest(x, y), checkpoints.passed * checkpoints.spacing
        if entrant.finish_time is None:
            short = (gate - distance) % self.circuit.length
            is_on_course = short < self.circuit.length / 2 and not checkpoints.is_off_course
            distance = gate - max(short * is_on_course, CHECKPOINT_ROOM)
        put_back(entrant.vehicle, self.circuit, distance)
        checkpoints.restart(checkpoints.passed, self.time)

    def write(self, path: str | Path) -> None:
        """Saves the clock, the times and every vehicle's state. It replaces the file."""
        entrants = [
            each.timing._asdict()
            | {"state": base64.b64encode(each.vehicle.get_state().to_bytes()).decode()}
            for each in self._present()
        ]
        content = {"laps": self.laps, "time": self.time, "entrants": entrants}
        saving.write(path, "race", self.circuit, content)

    def read(self, path: str | Path) -> None:
        """Goes on from a saved race with the same entrants. A file that fails changes nothing."""
        entrants = self._present()
        with saving.reading(path, "race", self.circuit) as saved:
            if (len(saved["entrants"]), saved["laps"]) != (len(entrants), self.laps):
                count, laps = len(saved["entrants"]), saved["laps"]
                raise InputError(f"it is of another race, with {count} entrants and laps={laps}.")
            time = _checked_time(saved["time"])
            timings = [_timing_in(each) for each in saved["entrants"]]
            states = [base64.b64decode(each["state"]) for each in saved["entrants"]]
            _set_states([e.vehicle for e in entrants], list(map(VehicleState.from_bytes, states)))
        self.time = time
        for entrant, timing in zip(entrants, timings, strict=True):
            _resume(entrant, timing, time)

    def save(self) -> tuple[Any, ...]:
        """For snapshots."""
        progress = [(each, each.timing, dict(vars(each.checkpoints))) for each in self.entrants]
        return self.time, self._is_holding, progress

    def restore(self, saved: tuple[Any, ...]) -> None:
        self.time, self._is_holding, progress = saved
        for entrant, timing, checkpoints in progress:
            entrant.timing = timing
            vars(entrant.checkpoints).update(checkpoints)

    def destroy(self) -> None:
        """The vehicles stay, and the opponents' brake to a stop."""
        self.simulation.before_tick.remove(self._drive)
        self.simulation.after_tick.remove(self._track)
        self.simulation.participants.remove(self)
        for entrant in self._present():
            if entrant.opponent or self._is_holding:
                entrant.vehicle.controls.update(throttle=0.0, brake=float(bool(entrant.opponent)))

    def check_entered(self, entrant: Entrant) -> None:
        if entrant not in self.entrants:
            raise InputError(f"{entrant!r} is not an entrant of this race. `enter` returns one.")

    def _present(self) -> list[Entrant]:
        return [each for each in self.entrants if not each.vehicle.is_removed]

    def _form_grid(self) -> None:
        """Stands all once more, since one may have been stood on another that has since left."""
        for entrant in self.entrants:
            self._line_up(entrant)

    def _line_up(self, entrant: Entrant) -> None:
        """The grid is staggered, on alternate sides."""
        ahead = self.entrants[: self.entrants.index(entrant)]
        vehicle, parts = entrant.vehicle, (part for e in ahead for part in e.vehicle.train)
        taken = sum(high.y - low.y for low, high in (part.blueprint.bounds for part in parts))
        back = taken + GRID_GAP * (len(ahead) + 1) + vehicle.blueprint.bounds[1].y
        side = 1 if len(ahead) % 2 else -1
        stand(vehicle, self.circuit, -back, side * GRID_OFFSET * self.circuit.width)
        for part in vehicle.train:
            part.repair()
        vehicle.controls.update(steer=0.0, handbrake=0.0, reverse=False)
        _resume(entrant, Timing(lap_start=None if self.laps is None else 0.0), self.time)

    def _drive(self) -> None:
        if self.time >= 0:
            for entrant in self._present():
                if self._is_holding and entrant.vehicle.controls.brake == 1:
                    entrant.vehicle.controls.brake = 0.0
                if entrant.opponent:
                    entrant.opponent.step()
            self._is_holding = False
        else:
            self._hold()

    def _hold(self) -> None:
        self._is_holding = True
        for entrant in self._present():
            entrant.vehicle.controls.update(throttle=0.0, brake=1.0, reverse=False)

    def _track(self) -> None:
        self.time += self.simulation.dt
        before_tick = self.simulation.before_tick
        if self.time < 0 and before_tick.listeners[-1:] != (self._drive,):
            before_tick.remove(self._drive).add(self._drive)  # so that no player overrides the hold
        for entrant in self._present():
            if entrant.track(self.time, self.laps):
                self.on_lap(entrant)
                if entrant.finish_time is not None:
                    self.on_finish(entrant)


def _resume(entrant: Entrant, timing: Timing, time: float) -> None:
    entrant.timing = timing
    entrant.checkpoints.restart(len(timing.crossings), time)
    if entrant.opponent:
        entrant.opponent.forget()


def _checked_time(time: Any) -> float:
    return checked_number("A time", time, (-1e9, 1e9), "s")


def _timing_in(saved: dict[str, Any]) -> Timing:
    start, finish = (
        None if (t := saved[k]) is None else _checked_time(t) for k in ("lap_start", "finish")
    )
    crossings, laps = (tuple(map(_checked_time, saved[key])) for key in ("crossings", "laps"))
    return Timing(crossings, start, laps, finish)


def _set_states(vehicles: list[Vehicle], states: list[VehicleState]) -> None:
    """All or none."""
    former = [vehicle.get_state() for vehicle in vehicles]
    try:
        for vehicle, state in zip(vehicles, states, strict=True):
            vehicle.set_state(state)
    except InputError:
        for vehicle, state in zip(vehicles, former, strict=True):
            vehicle.set_state(state)
        raise
