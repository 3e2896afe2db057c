"""Fleets to time: ours, and the same bodies on Panda3D's `BulletVehicle`."""

import math
import statistics
import time
from collections.abc import Callable
from typing import NamedTuple

from panda3d.bullet import BulletRigidBodyNode, BulletVehicle, BulletWorld, ZUp
from panda3d.core import NodePath, TransformState

from game.bench.grounds import world_with
from physics import Blueprint, Simulation, Vehicle
from physics.core.vectors import RIGHT, UP
from physics.vehicle.hulls import fit_body

THROTTLE = 0.3
BASELINE_PUSH = 900.0  # N at each rear wheel
WARM_UP, BATCH, BATCHES = 150, 32, 11  # ticks, ticks, and so 352 timed ticks

Ticker = Callable[[int], None]


class Baseline(NamedTuple):
    """A world that only Bullet steps."""

    world: BulletWorld

    def tick(self, count: int) -> None:
        for _ in range(count):
            self.world.do_physics(0.01, 0)


def our_fleet(
    count: int,
    ground: str = "mesh",
    preset: str | Blueprint = "sedan",
    throttle: float = THROTTLE,
    surface: str = "",
    speed: float = 0.0,
) -> list[Vehicle]:
    """Vehicles 7 m apart in rows 10 m apart, or further if they are long, on one thread."""
    sim = Simulation(world_with(ground, surface), threads=1)
    per_row, vehicles, spacing = math.ceil(math.sqrt(count)), [], 10.0
    for place in range(count):
        row, column = divmod(place, per_row)
        position = (7 * (column - per_row / 2), spacing * (row - per_row / 2), 1)
        vehicles.append(Vehicle.spawn(sim, preset, position, speed=speed))
        vehicles[-1].controls.throttle = throttle
        spacing = 25.0 if vehicles[-1].trailer else spacing
    return vehicles


def baseline_fleet(models: list[Vehicle], ground: str) -> Baseline:
    """`BulletVehicle`s with the models' shapes, mass, wheels, springs and poses."""
    world = world_with(ground)
    for model in models:
        node = BulletRigidBodyNode("baseline")
        fit_body(node, model.blueprint)
        node.set_deactivation_enabled(False)
        NodePath(node).set_transform(model.body.get_transform())
        node.linear_velocity = model.body.node().linear_velocity
        world.attach(node)
        vehicle = BulletVehicle(world, node)
        vehicle.set_coordinate_system(ZUp)
        world.attach(vehicle)
        for index, ours in enumerate(model.wheels):
            wheel = vehicle.create_wheel()
            drop = wheel.suspension_rest_length - ours.spring.max_length  # that one is read-only
            wheel.set_chassis_connection_point_cs(ours.position + UP * drop)
            wheel.set_wheel_direction_cs(-UP)
            wheel.set_wheel_axle_cs(RIGHT)
            wheel.wheel_radius, wheel.max_suspension_force = ours.wheel.radius, 1e5
            wheel.suspension_stiffness = ours.spring.rate / node.mass
            wheel.wheels_damping_compression = ours.damper.bump_rate / node.mass
            wheel.wheels_damping_relaxation = ours.damper.rebound_rate / node.mass
            wheel.friction_slip, wheel.roll_influence = 1.0, 0.1
            vehicle.apply_engine_force(BASELINE_PUSH if ours.position.y < 0 else 0.0, index)
    return Baseline(world)


def seconds_per_tick(*tickers: Ticker, batches: int = BATCHES) -> list[float]:
    """The median cost of each. They take turns, so that a busy moment hits all alike.

    Only our ticks pay for emptying Panda3D's transform cache. The baseline's is emptied untimed.
    """
    costs: list[list[float]] = [[] for _ in tickers]
    for batch in range(-1, batches):
        for tick, own in zip(tickers, costs, strict=True):
            start = time.perf_counter()
            tick(BATCH if batch >= 0 else WARM_UP)
            own.append((time.perf_counter() - start) / BATCH)
            while TransformState.garbage_collect():
                pass
    return [statistics.median(own[1:]) for own in costs]
