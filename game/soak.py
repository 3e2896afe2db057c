"""Drives a vehicle at random over the proving ground, and watches for what must never happen."""

from __future__ import annotations

import gc
import math
import random
from collections.abc import Iterator
from copy import copy
from itertools import product
from typing import NamedTuple

import psutil
from panda3d.bullet import BulletRigidBodyNode
from panda3d.core import NodePath, Vec3

from game.level.proving_ground import FLAT_LAND, build_proving_ground
from physics import Blueprint, InputError, Simulation, Soil, Surface, Vehicle, load_surface
from physics.controller import record_of
from physics.core.library import BUILT_IN
from physics.core.units import GRAVITY
from physics.core.views import raw

CHECK_TICKS = 10
MAX_OTHERS = 3
LAUNCH_SPEED = 5.0
"""m/s. Gaining the energy of this much speed in a tenth of a second, beyond what the engine, the
spin of the wheels and moving walls can give, is a launch."""
PUSH_DISTANCE = 5.0  # m between bounding spheres, within which another vehicle may be what pushed
EDITS = (
    "body.mass",
    "wheels.spring.max_length",
    "wheels.damper.bump_rate",
    "wheels.damper.rebound_rate",
    "wheels.wheel.mass",
    "wheels.friction.lateral.d",
    "brakes.max_torque",
    "gearbox.final_drive",
)
AIDS = (
    "wheels.stability_control.abs_enabled",
    "wheels.stability_control.tcs_enabled",
    "esc.enabled",
)
TIRE_FILE = BUILT_IN / "tires" / "touring.tir"
TIRE_LOADS = (1e3, 1e4)  # N on each wheel of a vehicle that may be fitted with it
SOILS = ("mud", "sand", "deep_snow")


class Fault(NamedTuple):
    time: float
    what: str


class Soak:
    def __init__(self, blueprint: Blueprint, seed: int) -> None:
        self.simulation = Simulation()
        self.memory_growth = 0.0  # MB, over the run's second half
        self._blueprint, self._random = blueprint, random.Random(seed)
        self._level = build_proving_ground(self.simulation.world)
        self._vehicle = Vehicle.spawn(self.simulation, blueprint)
        self._others: list[Vehicle] = []
        self._energies: dict[Vehicle, float] = {}  # of each train, at the last check
        self._softened: tuple[Surface, Soil] | None = None  # and the soil that it had
        self._level_work = 0.0  # J that moving walls have done on it since the last check
        self._walls: list[NodePath[BulletRigidBodyNode]] = []  # the kinematic bodies
        self.simulation.before_tick.add(self._move_level)
        self.simulation.after_tick.add(self._add_level_work)

    def run(self, seconds: float) -> Iterator[Fault | None]:
        """Yields after each simulated second, and for each fault."""
        bodies = self.simulation.world.get_rigid_bodies()
        self._walls = [NodePath.any_path(node) for node in bodies if node.is_kinematic()]
        for second in range(round(seconds)):
            if second == round(seconds) // 2:
                halfway = _memory()
            self._act_at_random()
            for _ in range(round(self.simulation.tick_rate) // CHECK_TICKS):
                self.simulation.tick(CHECK_TICKS)
                if what := self._find_fault():
                    yield Fault(self.simulation.time, f"{what} at {self._vehicle.body.get_pos()}")
                    self._teleport()
            yield None
        self.memory_growth = (_memory() - halfway) / 1e6 if round(seconds) else 0.0

    def _move_level(self) -> None:
        self._level.move(self.simulation.time + self.simulation.dt)

    def _add_level_work(self) -> None:
        """Only a wall that moves toward the vehicle does work on it."""
        train, walls = self._vehicle.train, self._walls
        near = [part for part in train if any(_gap(part.body, wall) < 0 for wall in walls)]
        for contact in (each for part in near for each in part.contacts):  # which are slow to read
            node = contact.body
            if isinstance(node, BulletRigidBodyNode) and node.is_kinematic():
                lever = Vec3(*contact.point) - NodePath.any_path(node).get_net_transform().get_pos()
                velocity = node.linear_velocity + node.angular_velocity.cross(lever)
                self._level_work += contact.impulse * max(velocity.dot(Vec3(*contact.normal)), 0.0)

    def _act_at_random(self) -> None:
        chance, vehicle = self._random.random, self._vehicle
        for driven in (vehicle, *self._others):
            if chance() < 0.5:
                driven.controls.update(
                    throttle=self._random.choice((0, chance(), 1, 1)),
                    brake=chance() * (chance() < 0.15),
                    handbrake=float(chance() < 0.05),
                    steer=self._random.choice((0, 0, 0, -1, 1, chance() - 0.5)),
                    reverse=chance() < 0.1,
                    low_range=chance() < 0.05,
                    lock_differentials=chance() < 0.2,
                    cruise_speed=30 * chance() * (chance() < 0.1),
                )
        actions = (self._teleport, vehicle.reset, self._hitch, self._spawn_other, self._edit)
        for action in (*actions, self._soften):
            if chance() < 0.04:
                action()
                self._energies.clear()
        x, y, _ = vehicle.body.get_pos()
        if not (FLAT_LAND.left < x < FLAT_LAND.right and FLAT_LAND.near < y < FLAT_LAND.far):
            self._teleport()

    def _teleport(self) -> None:
        if self._softened:
            surface, soil = self._softened
            surface.soil, self._softened = soil, None
        area = self._random.choice(self._level.areas)
        self._vehicle.reset(area.position, area.heading + self._random.uniform(-25, 25))
        self._vehicle.repair()
        self._energies.clear()

    def _soften(self) -> None:
        """Turns the surface under the vehicle into soil, ramps and all, until the next teleport."""
        if not self._softened and (hit := self._vehicle.wheels[0].wheel_hit):
            surface = hit.surface_settings
            self._softened = surface, copy(surface.soil)
            surface.soil = load_surface(self._random.choice(SOILS)).soil

    def _hitch(self) -> None:
        vehicle = self._vehicle
        if trailer := vehicle.detach_trailer():
            self._keep(trailer)
        elif vehicle.hitch.kind != "none":
            preset = "utility_trailer" if vehicle.hitch.kind == "ball" else "semi_trailer"
            vehicle.attach_trailer(
                Vehicle.spawn(self.simulation, self._blueprint.trailer or preset)
            )
            vehicle.reset()

    def _spawn_other(self) -> None:
        x, y, z = self._vehicle.body.get_pos() + self._vehicle.body.get_quat().get_forward() * 25
        preset = self._random.choice(("sedan", "truck", "motorcycle", "tank", "road_train"))
        self._keep(
            Vehicle.spawn(self.simulation, preset, (x, y, z + 5), self._random.uniform(0, 360))
        )

    def _keep(self, other: Vehicle) -> None:
        self._others.append(other)
        if len(self._others) > MAX_OTHERS:
            self._others.pop(0).remove()

    def _edit(self) -> None:
        """Scales a setting, switches an aid, and fits the preset's tires or measured ones."""
        key = self._random.choice(EDITS)
        suffix = key.removeprefix("wheels")
        value = next(s.value for s in self._blueprint.settings() if s.key.endswith(suffix))
        values: dict[str, object] = {key: value * self._random.uniform(0.7, 1.4)}
        values[self._random.choice(AIDS)] = self._random.random() < 0.75
        load = self._vehicle.group.node.mass * GRAVITY / len(self._vehicle.wheels)
        if self._random.random() < 0.5 and TIRE_LOADS[0] < load < TIRE_LOADS[1]:
            values["wheels.friction.file"] = str(TIRE_FILE)
        try:
            edited = self._blueprint.with_values(values)
        except InputError:  # the preset's value is near the end of its range
            return
        self._vehicle.apply(edited)

    def _find_fault(self) -> str:
        vehicle, train, former = self._vehicle, self._vehicle.train, self._energies
        self._energies = {
            lead: sum(map(energy_of, lead.train))
            for lead in (vehicle, *self._others)
            if lead is vehicle or _is_near(lead, vehicle)
        }
        loads = sum(wheel.load for part in train for wheel in part.wheels)
        if not math.isfinite(self._energies[vehicle] + loads):
            return "a number that is not finite"
        if any(part.body.get_z() < self._level.fall_height for part in train):
            return "a fall through the ground"
        gains = {
            lead: energy - former[lead] - _most_work(lead)
            for lead, energy in self._energies.items()
            if lead in former
        }
        # Another vehicle can have given what it lost, and no more.
        gain = gains.pop(vehicle, 0.0) + sum(min(each, 0.0) for each in gains.values())
        gain, self._level_work = gain - self._level_work, 0.0
        speed = math.sqrt(2 * max(gain, 0.0) / sum(part.group.node.mass for part in train))
        return f"a launch of {speed:.1f} m/s" if speed > LAUNCH_SPEED else ""


def _memory() -> int:
    gc.collect()  # removed vehicles wait for this
    return int(psutil.Process().memory_info().rss)


def _most_work(vehicle: Vehicle) -> float:
    """What its engine can have done since the last check."""
    engine = vehicle.engine
    power = max(engine.torque, raw(engine).full_torque) * raw(engine).speed
    return float(power * CHECK_TICKS * vehicle.simulation.dt)


def _is_near(first: Vehicle, second: Vehicle) -> bool:
    pairs = product(first.train, second.train)
    return any(_gap(one.body, other.body) < PUSH_DISTANCE for one, other in pairs)


def energy_of(vehicle: Vehicle) -> float:
    node, engine = vehicle.group.node, vehicle.engine
    spin = vehicle.body.get_quat().conjugate().xform(node.angular_velocity)
    spinning = [*zip(node.inertia, spin, strict=True), (engine.inertia, raw(engine).speed)]
    spinning += [(record_of(wheel).inertia, wheel.angular_velocity) for wheel in vehicle.wheels]
    per_mass = node.linear_velocity.length_squared() / 2 + GRAVITY * vehicle.body.get_z()
    return node.mass * per_mass + sum(inertia * rate * rate for inertia, rate in spinning) / 2


def _gap(first: NodePath[BulletRigidBodyNode], second: NodePath[BulletRigidBodyNode]) -> float:
    spheres = first.node().shape_bounds, second.node().shape_bounds
    reach = sum(sphere.radius + sphere.center.length() for sphere in spheres)
    return first.get_distance(second) - reach
