"""Lap times. A lap counts if it passes gates all around the circuit, in order."""

import math

import numpy as np

from drivekit.level.level import Circuit

GATE_COUNT = 24
GATE_WIDTH = 1.5  # track widths to each side of the center line; a wide line counts, a cut does not
OFF_COURSE = 2.0  # gate spacings from the next gate at which a lap is given up


class LapTimer:
    """Call `track` after each tick. Times are in simulated seconds, finer than a tick."""

    def __init__(self, circuit: Circuit) -> None:
        line = circuit.center_line[:, :2]
        chords = np.roll(line, -1, axis=0) - np.roll(line, 1, axis=0)
        lengths = np.linalg.norm(chords, axis=1, keepdims=True)
        chosen = np.linspace(0, len(line), min(GATE_COUNT, len(line)), endpoint=False).astype(int)
        self._gates: list[list[float]] = np.hstack([line, chords / lengths])[chosen].tolist()
        self._half_width = GATE_WIDTH * circuit.width
        self._off_course = OFF_COURSE * float(lengths.sum()) / 2 / len(chosen) + self._half_width
        self.laps: list[float] = []
        self.abandon()

    @property
    def best(self) -> float | None:
        return min(self.laps, default=None)

    @property
    def running(self) -> float | None:
        """The time of the lap in progress."""
        return None if self._start is None else self._time - self._start

    def abandon(self) -> None:
        self._start: float | None = None
        self._next_gate, self._time, self._distance = 0, -math.inf, math.inf

    def track(self, x: float, y: float, time: float) -> float | None:
        """Returns the time of a lap that has just ended."""
        if time < self._time:  # a rewind
            self.abandon()
        gate_x, gate_y, along_x, along_y = self._gates[self._next_gate]
        past = (x - gate_x) * along_x + (y - gate_y) * along_y
        aside = (x - gate_x) * along_y - (y - gate_y) * along_x
        before, earlier = self._distance, self._time
        self._distance, self._time = past, time
        if self._start is not None and math.hypot(past, aside) > self._off_course:
            self.abandon()
        elif before < 0 <= past and abs(aside) < self._half_width:
            return self._pass_gate(time - (time - earlier) * past / (past - before))
        return None

    def _pass_gate(self, time: float) -> float | None:
        is_line, start = self._next_gate == 0, self._start
        self._next_gate, self._distance = (self._next_gate + 1) % len(self._gates), math.inf
        if is_line:
            self._start = time
            if start is not None:
                self.laps.append(time - start)
                return self.laps[-1]
        return None
