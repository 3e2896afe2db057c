"""Notices impacts to wheels, bodies and loose props, in every tick, so that none is missed."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from drivekit.crashes import Crashes
from physics.core.tolerances import TINY
from physics.core.vectors import Vec3
from physics.group import assembly_of
from physics.simulation import Simulation
from physics.vehicle import Vehicle
from physics.visuals.arrays import Floats, dots

SOFTEST_THUMP, HARDEST_THUMP = 1.0, 9.0  # static loads by which a wheel's load leaps in a tick
SOFTEST_CRASH, HARDEST_CRASH = 0.4, 7.0  # m/s by which a collision changes a vehicle's velocity
SOFTEST_KNOCK, HARDEST_KNOCK = 1.5, 15.0  # m/s by which a prop's velocity changes between looks
PROP_INTERVAL = 3  # ticks between those looks; a knock's change of velocity outlasts them
RINGING = 0.15  # s after an impact in which only a much harder one is heard
MUCH_HARDER = 1.5  # times


class Impact(NamedTuple):
    sound: str
    strength: float  # 0 to 1
    position: Vec3


class Impacts:
    def __init__(self, simulation: Simulation) -> None:
        self._simulation = simulation
        self._crashes = Crashes()
        self._hardest: dict[str, Impact] = {}
        self._last: dict[str, tuple[float, float]] = {}  # the time and strength of each sound
        self._forget()
        simulation.on_restore.keep(self._forget)

    def listen(self, vehicles: Sequence[Vehicle]) -> None:
        """Call it after each tick."""
        self._listen_to_wheels(vehicles)
        if self._simulation.tick_count % PROP_INTERVAL == 0:
            self._listen_to_props()
        self._crashes.follow(vehicles)
        for delta_v, point in self._crashes.take():
            if delta_v > SOFTEST_CRASH:
                self._note(Impact("crash", min(delta_v / HARDEST_CRASH, 1.0), point))

    def close(self) -> None:
        self._crashes.follow([])
        self._simulation.on_restore.remove(self._forget)

    def take(self) -> list[Impact]:
        """The hardest impact of each kind since the last call."""
        impacts, self._hardest = list(self._hardest.values()), {}
        return impacts

    def _forget(self) -> None:
        """A load or a velocity that changes because time has jumped is no impact."""
        self._forces: Floats = np.zeros(0)
        self._velocities: Floats = np.zeros((0, 3))

    def _listen_to_wheels(self, vehicles: Sequence[Vehicle]) -> None:
        rows = self._simulation.runtime.wheel_columns()
        # A wheel that was just set down takes its static load at once, which is not an impact.
        forces = np.maximum(rows.impact_force / (rows.static_load + TINY), 1.0)
        former, self._forces = self._forces, forces
        if len(former) != len(forces):
            return
        leaps = forces - former
        if np.count_nonzero(leaps > SOFTEST_THUMP):
            for vehicle in vehicles:
                group = vehicle.group
                leap = leaps[assembly_of(group).wheel_rows].max(initial=0.0)
                if leap > SOFTEST_THUMP:
                    self._note(
                        Impact("thump", min(leap / HARDEST_THUMP, 1.0), group.state.position)
                    )

    def _listen_to_props(self) -> None:
        bodies = self._simulation.runtime.mirror.ground.bodies
        former, self._velocities = self._velocities, bodies["velocity"].copy()
        if len(former) == len(bodies):
            change = self._velocities - former
            jolts = dots(change, change) * (bodies["is_dynamic"] & (bodies["collision_group"] == 0))
            if np.count_nonzero(jolts > SOFTEST_KNOCK**2):
                strength = min(math.sqrt(jolts.max()) / HARDEST_KNOCK, 1.0)
                self._note(Impact("knock", strength, Vec3(*bodies["position"][jolts.argmax()])))

    def _note(self, impact: Impact) -> None:
        now = self._simulation.time
        time, strength = self._last.get(impact.sound, (-math.inf, 0.0))
        if abs(now - time) > RINGING or impact.strength > MUCH_HARDER * strength:
            self._last[impact.sound], self._hardest[impact.sound] = (now, impact.strength), impact
