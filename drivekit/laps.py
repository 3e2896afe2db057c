"""Lap times. A lap counts if it passes gates all around the circuit, in order."""

import math
from copy import copy
from typing import Any

from drivekit.level.circuit import Circuit
from drivekit.parking import ahead_of

GATE_COUNT = 24
GATE_WIDTH = 1.5  # track widths to each side of the center line; a wide line counts, a cut does not
OFF_COURSE = 2.0  # gate spacings from the next gate at which a lap is given up


class Checkpoints:
    """One vehicle's way through the gates around a circuit. The first is the start line."""

    def __init__(self, circuit: Circuit) -> None:
        self.count = min(GATE_COUNT, len(circuit.center_line))
        self.spacing, self.half_width = circuit.length / self.count, GATE_WIDTH * circuit.width
        places = (circuit.place(gate * self.spacing) for gate in range(self.count))
        self._gates: list[tuple[float, ...]] = [(*at.xy, *ahead_of(turn).xy) for at, turn in places]
        self.restart()

    def restart(self, passed: int = 0, time: float = -math.inf) -> None:
        self.passed = passed  # gates so far, over all laps
        self.past = math.inf  # m beyond the next gate, so negative before it
        self.range = self.spacing  # m from the middle of the next gate
        self.time = time

    @property
    def is_off_course(self) -> bool:
        return self.range > OFF_COURSE * self.spacing + self.half_width

    def track(self, x: float, y: float, time: float) -> float | None:
        """Returns the time at which the vehicle went through the next gate, if it just has."""
        gate_x, gate_y, along_x, along_y = self._gates[self.passed % self.count]
        past = (x - gate_x) * along_x + (y - gate_y) * along_y
        aside = (x - gate_x) * along_y - (y - gate_y) * along_x
        before, earlier = self.past, self.time
        self.past, self.range, self.time = past, math.hypot(past, aside), time
        if not (before < 0 <= past and abs(aside) < self.half_width):
            return None
        self.passed, self.past, self.range = self.passed + 1, math.inf, self.spacing
        return time - (time - earlier) * past / (past - before)


class LapTimer:
    """Call `track` after each tick. Times are in simulated seconds, finer than a tick.

    Add it to `sim.participants`, and snapshots restore it.
    """

    def __init__(self, circuit: Circuit) -> None:
        self._checkpoints = Checkpoints(circuit)
        self.laps: list[float] = []
        self.abandon()

    @property
    def best(self) -> float | None:
        return min(self.laps, default=None)

    @property
    def running(self) -> float | None:
        """The time of the lap in progress."""
        return None if self._start is None else self._checkpoints.time - self._start

    def abandon(self) -> None:
        self._start: float | None = None
        self._checkpoints.restart()

    def save(self) -> tuple[Any, ...]:
        return tuple(self.laps), self._start, copy(self._checkpoints)

    def restore(self, saved: tuple[Any, ...]) -> None:
        laps, self._start, checkpoints = saved
        self.laps[:], self._checkpoints = laps, copy(checkpoints)

    def track(self, x: float, y: float, time: float) -> float | None:
        """Returns the time of a lap that has just ended."""
        checkpoints = self._checkpoints
        if time < checkpoints.time:  # a rewind that did not restore it
            self.abandon()
        crossing = checkpoints.track(x, y, time)
        if self._start is not None and checkpoints.is_off_course:
            self.abandon()
        elif crossing is not None and checkpoints.passed % checkpoints.count == 1:
            start, self._start = self._start, crossing
            if start is not None:
                self.laps.append(crossing - start)
                return self.laps[-1]
        return None
