"""Simulated time, counted in whole ticks so that it gathers no rounding."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

MAX_FRAME_TIME = 0.25  # s; a longer stall drops time, or catching up would cause the next stall
ROUNDING = 1e-9  # of a step, by which a time may miss a whole number of them


class Moment(NamedTuple):
    ticks: int
    time: float


class Clock:
    def __init__(self, rate: float) -> None:
        self.rate, self.dt = rate, 1 / rate
        self.ticks = 0
        self._origin = Moment(0, 0.0)  # since when the rate has been what it is
        self._unspent = 0.0

    @property
    def time(self) -> float:
        return self._origin.time + (self.ticks - self._origin.ticks) * self.dt

    @property
    def share(self) -> float:
        """How much of the next tick the frames have already brought, from 0 to 1."""
        return self._unspent / self.dt

    def now(self) -> Moment:
        return Moment(self.ticks, self.time)

    def go_to(self, moment: Moment) -> None:
        self.ticks = moment.ticks
        if not math.isclose(self.time, moment.time):  # the rate has changed since
            self._origin = moment

    @contextmanager
    def showing(self, time: float) -> Iterator[None]:
        """It reads this time for a while."""
        origin, self._origin = self._origin, Moment(self.ticks, time)
        try:
            yield
        finally:
            self._origin = origin

    def set_rate(self, rate: float) -> None:
        self._origin, self._unspent = self.now(), self.share / rate
        self.rate, self.dt = rate, 1 / rate

    def take_due(self, frame_dt: float) -> int:
        """Adds a frame's time, and takes out the whole ticks."""
        self._unspent += min(frame_dt, MAX_FRAME_TIME)
        due = int(self.share + ROUNDING)
        self._unspent = max(self._unspent - due * self.dt, 0.0)
        return due

    def substeps_at(self, rate: float) -> int:
        return max(1, math.ceil(rate * self.dt - ROUNDING))
