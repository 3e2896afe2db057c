"""`Entrant`: one vehicle in a race, with its checkpoints and its times."""

import math
from typing import NamedTuple

from drivekit.laps import Checkpoints
from drivekit.level.circuit import Circuit
from drivekit.racing.opponent import Opponent
from physics import Vehicle


class Timing(NamedTuple):
    """In seconds since the start of the race."""

    crossings: tuple[float, ...] = ()  # of each checkpoint so far, the start line first
    lap_start: float | None = None
    laps: tuple[float, ...] = ()
    finish: float | None = None


class Entrant:
    """`Race.enter` makes one. `opponent` drives it, unless that is None."""

    def __init__(self, vehicle: Vehicle, name: str, circuit: Circuit) -> None:
        self.vehicle, self.name = vehicle, name
        self.opponent: Opponent | None = None
        self.checkpoints, self.timing = Checkpoints(circuit), Timing()

    def __repr__(self) -> str:
        return f"<Entrant {self.name}>"

    @property
    def laps(self) -> tuple[float, ...]:
        """The time of each lap that it has finished."""
        return self.timing.laps

    @property
    def best(self) -> float | None:
        return min(self.laps, default=None)

    @property
    def running(self) -> float | None:
        """The time of the lap in progress."""
        start = self.timing.lap_start
        return None if start is None else max(self.checkpoints.time - start, 0.0)

    @property
    def finish_time(self) -> float | None:
        return self.timing.finish

    @property
    def distance(self) -> float:
        """Meters raced from the start line, which never go beyond a checkpoint that it missed."""
        checkpoints = self.checkpoints
        short = -checkpoints.past if checkpoints.past < 0 else checkpoints.range
        return checkpoints.passed * checkpoints.spacing - short

    @property
    def has_missed_checkpoint(self) -> bool:
        """Whether it has to turn back, or be put back, for its laps to count again."""
        return self.finish_time is None and self.checkpoints.is_off_course

    def rank(self) -> tuple[float, int, float]:
        finish = math.inf if self.finish_time is None else self.finish_time
        return finish, -self.checkpoints.passed, -self.distance

    def track(self, time: float, laps: int | None) -> bool:
        """Follows the vehicle for a tick, and returns whether that ended a lap."""
        x, y, _ = self.vehicle.body.get_pos()
        checkpoints, timing = self.checkpoints, self.timing
        if timing.finish is not None or (crossing := checkpoints.track(x, y, time)) is None:
            return False
        self.timing = timing = timing._replace(crossings=(*timing.crossings, crossing))
        if checkpoints.passed % checkpoints.count != 1:
            return False
        if timing.lap_start is None:
            self.timing = timing._replace(lap_start=crossing)
        elif checkpoints.passed > 1:
            times = (*timing.laps, crossing - timing.lap_start)
            is_last = len(times) == laps
            self.timing = Timing(
                timing.crossings,
                None if is_last else crossing,
                times,
                crossing if is_last else None,
            )
            return True
        return False
