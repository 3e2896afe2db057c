"""How real time becomes simulated time: pause, single steps and slow motion."""

import math
from collections.abc import Callable

from drivekit.cycling import next_to
from physics import Simulation

SPEEDS = (1.0, 0.25, 0.05)


class Clock:
    def __init__(self, simulation: Simulation) -> None:
        self._simulation = simulation
        self.is_paused = False
        self.speed = SPEEDS[0]
        self.rate = 1.0  # simulated seconds per real second in the last frame
        self.time_left = math.inf  # s to simulate before the app ends
        self.instead: Callable[[float], bool] | None = None
        """Offered each frame's time first. If it returns true, the simulation does not advance."""

    @property
    def is_over(self) -> bool:
        return self.time_left < 1e-9

    def toggle_pause(self) -> None:
        self.is_paused = not self.is_paused

    def change_speed(self, step: int = 1) -> None:
        self.speed = next_to(self.speed, SPEEDS, step)

    def step(self) -> None:
        """Pauses, one tick on."""
        self.is_paused = True
        self._run(self._simulation.dt)

    def advance(self, dt: float, is_held: bool) -> None:
        is_taken = not is_held and self.instead is not None and self.instead(dt)
        self.rate = 0.0 if is_held or is_taken or self.is_paused else self.speed
        self._run(dt * self.rate)

    def _run(self, duration: float) -> None:
        simulation = self._simulation
        ticks = simulation.advance(min(duration, max(self.time_left, 0.0)))
        self.time_left -= ticks * simulation.dt
