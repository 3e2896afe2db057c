"""`Circuit`: the task that both environments pose, on the members of one batch."""

import math
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.spaces import Box
from numpy.typing import ArrayLike, NDArray
from panda3d.bullet import BulletWorld

from physics.batch import Batch
from physics.blueprint import Blueprint
from physics.core.errors import InputError, check_table, nearest
from physics.core.fields import checked_items, checked_number, checked_whole
from physics.lab.bench import Bench, outline
from physics.lab.line import Line
from physics.learning.sensors import LIMIT, RAYS, REACH, Sensors, act
from physics.learning.track import SPACING, WIDTH, Floats, Track
from physics.model.tires import file_of

Flags = NDArray[np.bool_]

FACTORS = (0.1, 10.0)  # of mass and grip
LEVELS = 8  # distinct masses and grips to draw from, since each pair is a blueprint to build
START_SPEEDS = (0.0, 10.0)  # m/s
OPEN_STARTS = 0.5  # the fraction of an open line that episodes start on
CLEARANCE, STRIDE = 1.0, 10.0  # m from a rig to the side at a start, and between points checked
OVERTURNED = 0.3  # the cosine of a tilt that ends an episode
OPTIONS = ("distance", "speed")


class Circuit:
    """Its arguments, after `count`, are the environments'. `docs/learning.md` has them."""

    def __init__(
        self,
        count: int,
        vehicle: str | Path | Blueprint = "sedan",
        line: Line | ArrayLike | None = None,
        world: BulletWorld | Callable[[], BulletWorld] | None = None,
        width: float = WIDTH,
        ticks: int = 5,
        rays: int = RAYS,
        reach: float = REACH,
        mass: tuple[float, float] | None = None,
        grip: tuple[float, float] | None = None,
        threads: int | None = None,
    ) -> None:
        if world is not None and line is None:
            raise InputError("A world of your own needs a line too, to measure progress along.")
        self._blueprint = vehicle if isinstance(vehicle, Blueprint) else Blueprint.load(vehicle)
        if not self._blueprint.machine.engine.is_fitted:
            name = self._blueprint.name
            raise InputError(f"{name} has no engine. Give it to a vehicle as its `trailer`.")
        self._masses, self._grips = _levels("mass", mass), _levels("grip", grip)
        if grip is not None and any(map(file_of, self._blueprint.wheels)):
            raise InputError("grip scales the simple tire, and this vehicle has a .tir file.")
        self.ticks = checked_whole("ticks", ticks, (1, 1000))
        self._count, self._threads, self._rays, self._reach = count, threads, rays, reach
        self._is_random, self._has_started = line is None, False
        ground = world() if callable(world) else world
        self._move_to(Track.random(0, width) if line is None else Track(line, width, ground))
        self.observation_space = Box(-LIMIT, LIMIT, (self.sensors.size,), np.float32)
        self.action_space = Box(-1.0, 1.0, (2,), np.float32)

    def _move_to(self, track: Track) -> None:
        self.track = track
        self.batch = Batch(track.world, self._blueprint, self._count, threads=self._threads)
        self.sensors = Sensors(track, self.batch, self._rays, self._reach)
        self._starts, self._fresh = np.zeros(len(self.batch)), self.batch.get_state(0)
        self._places = _start_places(track, self._blueprint)

    def reset(
        self, random: np.random.Generator, is_seeded: bool, options: Mapping[str, Any], where: Flags
    ) -> NDArray[np.float32]:
        """A new seed makes a new track, and starts all members on it."""
        check_table("options", options)
        for name in options.keys() - set(OPTIONS):
            raise InputError(f"There is no option '{name}'. {nearest(name, OPTIONS)}")
        fixed = {
            name: checked_number(name, options[name], within, unit)
            for name, within, unit in (("distance", (0, 1e9), "m"), ("speed", (-150, 150), "m/s"))
            if name in options
        }
        if is_seeded or not self._has_started:
            self._move_to(Track.random(random, self.track.width) if self._is_random else self.track)
            where, self._has_started = np.ones_like(where), True
        self._restart(random, where, **fixed)
        return self._observe()

    def step(
        self, random: np.random.Generator, actions: ArrayLike, restarting: Flags
    ) -> tuple[NDArray[np.float32], Floats, Flags]:
        """Observations, rewards and whose episodes have ended. Those `restarting` start again."""
        if not self._has_started:
            raise ResetNeeded("Call reset before step.")
        batch, sensors, track = self.batch, self.sensors, self.track
        act(batch, actions)
        batch.tick(self.ticks)
        if restarting.any():
            self._restart(random, restarting)
        before, observations = sensors.distances, self._observe()
        has_ended = batch.collided | (np.abs(sensors.offsets) > track.width / 2)
        has_ended |= batch.rotations[:, 2, 2] < OVERTURNED
        if not track.closed:
            has_ended |= sensors.distances >= track.length
        rewards = np.where(restarting, 0.0, sensors.distances - before)
        return observations, rewards, has_ended & ~restarting

    @property
    def laps(self) -> Floats:
        """Each member's progress in its episode, as a fraction of the track."""
        return (self.sensors.distances - self._starts) / self.track.length

    def _observe(self) -> NDArray[np.float32]:
        """Also notes where each new episode began, which is near the place that was asked for."""
        self.observations = self.sensors.read()
        self._starts = np.where(np.isnan(self._starts), self.sensors.distances, self._starts)
        return self.observations.copy()

    def _restart(
        self,
        random: np.random.Generator,
        where: Flags,
        distance: float | None = None,
        speed: float | None = None,
    ) -> None:
        batch, track, count = self.batch, self.track, len(self.batch)
        distances = random.choice(self._places, count)
        speeds = random.uniform(*START_SPEEDS, count)
        if distance is not None:
            distances[:] = distance
        if values := self._draw_values(random):
            batch.set_values(values, where)
        batch.set_state(self._fresh, where)  # a reset alone would keep controls and damage
        batch.reset(*track.poses(distances), speeds if speed is None else speed, where)
        self.sensors.distances = np.where(where, distances, self.sensors.distances)
        self._starts[where] = np.nan

    def _draw_values(self, random: np.random.Generator) -> dict[str, Floats]:
        blueprint, count, values = self._blueprint, len(self.batch), {}
        if self._masses is not None:
            values["body.mass"] = blueprint.body.mass * random.choice(self._masses, count)
        if self._grips is not None:
            grips = random.choice(self._grips, count)
            for key, wheel in zip(blueprint.wheel_keys, blueprint.wheels, strict=True):
                for way in ("longitudinal", "lateral"):
                    values[f"{key}.friction.{way}.d"] = getattr(wheel.friction, way).d * grips
        return values


def _start_places(track: Track, blueprint: Blueprint) -> Floats:
    """Distances at which a rig that stands straight fits the track, or else comes nearest to it."""
    places = np.arange(0, track.length * (1 if track.closed else OPEN_STARTS), SPACING)
    (origins, _), forward = track.poses(places), track.tangents(places)
    rear, front = Bench(blueprint, None).extent
    strays = np.zeros(len(places))
    for along in np.linspace(rear, front, math.ceil((front - rear) / STRIDE) + 1):
        points = origins[:, :2] + along * np.column_stack([forward.real, forward.imag])
        strays = np.maximum(strays, np.abs(track.locate(points, places + along)[1]))
    half_width = max(np.abs(outline(unit)[:, 0]).max() for unit in blueprint.train)
    room = max(track.width / 2 - half_width - CLEARANCE, strays.min() + SPACING)
    fitting: Floats = places[strays <= room]
    return fitting


def _levels(name: str, ends: Any) -> Floats | None:
    if ends is None:
        return None
    factors = checked_items(name, ends, (2, 2), "factors, the least and the most")
    low, high = (checked_number(f"Each factor of {name}", each, FACTORS, "") for each in factors)
    return np.linspace(low, high, LEVELS)
