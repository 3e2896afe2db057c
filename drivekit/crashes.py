"""`Crashes`: gathers the collisions of some vehicles and their trailers, for sound and rumble."""

from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

from physics import Collision, Vehicle
from physics.core.vectors import Vec3
from physics.events import Listener


class Crash(NamedTuple):
    delta_v: float  # m/s: the impulse over the mass of the whole train
    point: Vec3


class Crashes:
    def __init__(self) -> None:
        self._listeners: dict[Vehicle, Listener] = {}
        self._crashes: list[Crash] = []

    def follow(self, vehicles: Iterable[Vehicle]) -> None:
        """Listens to these and to what they tow now, and to no others."""
        former, self._listeners = self._listeners, {}
        for vehicle in vehicles:
            for part in vehicle.train:
                if part in former:
                    self._listeners[part] = former.pop(part)
                elif part not in self._listeners:
                    self._listeners[part] = partial(self._note, part)
                    part.on_collision.keep(self._listeners[part])
        for part, listener in former.items():
            part.on_collision.remove(listener)

    def take(self) -> list[Crash]:
        """Those since the last call."""
        crashes, self._crashes = self._crashes, []
        return crashes

    def _note(self, part: Vehicle, collision: Collision) -> None:
        if not part.is_removed:
            lead = part
            while lead.tractor:
                lead = lead.tractor
            mass = sum(each.group.node.mass for each in lead.train)
            self._crashes.append(Crash(collision.impulse / mass, collision.point))
