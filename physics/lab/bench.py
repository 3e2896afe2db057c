"""`Bench`: the vehicle and surface under test, on which a maneuver plans and rehearses."""

from collections.abc import Callable
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from physics.blueprint import Blueprint
from physics.lab.channels import Floats
from physics.lab.handling import Handling, can_steer
from physics.lab.result import ManeuverError
from physics.lab.rig import Outcome, Rig, Script
from physics.lab.site import Site

CRUISE_SLACK = 1.01  # a driver settles just under the asked speed, and that is no top speed


class Plan(NamedTuple):
    """The one run of a maneuver that is recorded, and that `--watch` shows."""

    site: Site
    script: Callable[[Rig], Script[Any]]


class Bench:
    """What a maneuver's planner works with."""

    def __init__(
        self, blueprint: Blueprint, surface: str | None, needs_bullet: bool = True
    ) -> None:
        self.blueprint, self.surface = blueprint, surface
        self.needs_bullet = needs_bullet  # false if its scripts leave the Bullet world alone
        self.rehearsed_time = 0.0
        self._spare: Rig | None = None

    def rig(self, site: Site) -> Rig:
        return Rig(self.blueprint, self.surface, site)

    def rehearse(self, site: Site, script: Callable[[Rig], Script[Outcome]]) -> Outcome:
        """Runs a script to its end on a fresh vehicle, so that no attempt bears on the next."""
        spare, self._spare = self._spare, None  # the script may itself rehearse
        rig = Rig(self.blueprint, self.surface, site, spare)
        try:
            return rig.finish(script(rig), self.needs_bullet)
        finally:
            self.rehearsed_time += rig.simulation.time
            self._spare = None if self.needs_bullet else rig

    @cached_property
    def handling(self) -> Handling:
        """On this surface."""

        def touch_down(rig: Rig) -> Script[Handling]:
            yield from rig.wait(0.1)
            return Handling(rig.vehicle)

        return self.rehearse(Site(), touch_down)

    @property
    def extent(self) -> tuple[float, float]:
        """How far the vehicle with its trailers reaches behind and ahead of its origin, in m."""
        train = self.blueprint.train
        origin = sum(
            tractor.machine.hitch.position.y - trailer.machine.coupler.position.y
            for tractor, trailer in pairwise(train)
        )
        rear = origin + outline(train[-1])[:, 1].min()
        return float(rear), float(outline(self.blueprint)[:, 1].max())

    def need_engine(self) -> None:
        if not self.blueprint.machine.engine.is_fitted:
            raise ManeuverError("it has no engine.")

    def need_steering(self) -> None:
        self.need_engine()
        if not can_steer(self.blueprint.machine):
            raise ManeuverError("it has no steering.")

    def need_handwheel(self) -> None:
        self.need_steering()
        if self.blueprint.machine.rider.is_fitted or self.blueprint.machine.tracks.is_fitted:
            raise ManeuverError("it steers by leaning or by tracks, and not by a handwheel.")

    def reachable(self, speed: float) -> float:
        """This speed, or the vehicle's top speed if that is lower."""
        cruising = self.rehearse(Site(), lambda rig: rig.cruise(speed))
        return min(speed, cruising * CRUISE_SLACK)


def outline(blueprint: Blueprint) -> Floats:
    """The corners of its collision shapes and the far edges of its tires, in the preset's frame."""
    tires = [
        (hub.x + across * wheel.wheel.width / 2, hub.y + along * wheel.wheel.radius, 0.0)
        for hub, wheel in zip(blueprint.hubs, blueprint.wheels, strict=True)
        for across, along in ((-1, -1), (1, 1))
    ]
    return np.concatenate([*blueprint.hulls, tires])


def find_limit(passes: Callable[[float], bool], most: float, step: float) -> float:
    """The greatest whole number of steps, up to `most`, that passes. 0 is taken to pass."""
    good, bad = 0, round(most / step) + 1
    while bad - good > 1:
        middle = (good + bad) // 2
        good, bad = (middle, bad) if passes(middle * step) else (good, middle)
    return round(good * step, 9)
