"""What a whole tick costs: by fleet size, ground, preset, thread count, sleep and other bodies."""

import time
from collections.abc import Iterator

import psutil
from panda3d.bullet import BulletBoxShape, BulletRigidBodyNode, BulletWorld
from panda3d.core import NodePath, Vec3

from game.bench.figure import Figure
from game.bench.fleets import Baseline, baseline_fleet, our_fleet, seconds_per_tick
from game.bench.grounds import GROUNDS, world_with
from physics import Blueprint, Fleet, Simulation
from physics.core.library import BUILT_IN, catalog

RATIO = "× BulletVehicle"
MICRO = 1e6
SOIL_SPEED = 5.0  # m/s


def _beside_baseline(
    count: int, ground: str, limit: float, goal: float, speed: float = 0.0
) -> Figure:
    cars = our_fleet(count, ground, speed=speed)
    ours, theirs = seconds_per_tick(cars[0].simulation.tick, baseline_fleet(cars, ground).tick)
    per_wheel = MICRO / (4 * count)
    note = f"{ours * per_wheel:.2f} against {theirs * per_wheel:.2f} µs a wheel"
    case = f"{count} sedan{'s' * (count > 1)} on {ground}" + (f" at {speed:g} m/s" if speed else "")
    return Figure(case, ours / theirs, RATIO, limit, goal, note)


def fleets() -> Iterator[Figure]:
    yield _beside_baseline(1, "mesh", 1.4, 0.9)
    yield _beside_baseline(100, "mesh", 0.75, 0.6)
    yield _beside_baseline(100, "mesh", 0.85, 0.65, speed=25)
    yield _beside_baseline(1000, "mesh", 0.75, 0.6)


def grounds() -> Iterator[Figure]:
    for ground in list(GROUNDS)[1:]:
        yield _beside_baseline(100, ground, 0.85, 0.7)


def presets() -> Iterator[Figure]:
    built = {name: our_fleet(25, preset=name) for name in catalog("vehicles")}
    costs = seconds_per_tick(*(fleet[0].simulation.tick for fleet in built.values()))
    per_wheel = {
        name: cost / sum(len(part.wheels) for vehicle in fleet for part in vehicle.train)
        for (name, fleet), cost in zip(built.items(), costs, strict=True)
    }
    for name, cost in per_wheel.items():
        note = f"{cost * MICRO:.2f} µs a wheel"
        yield Figure(name, cost / per_wheel["sedan"], "× sedan, per wheel", 3, note=note)


def tires() -> Iterator[Figure]:
    file = str(BUILT_IN / "tires" / "touring.tir")
    presets = Blueprint.load("sedan", {"wheels.friction.file": file}), Blueprint.load("sedan")
    fleets = [our_fleet(100, preset=preset) for preset in presets]
    measured, simple = seconds_per_tick(*(fleet[0].simulation.tick for fleet in fleets))
    note = f"{measured * MICRO / 400:.2f} against {simple * MICRO / 400:.2f} µs a wheel"
    yield Figure("100 sedans on a .tir file", measured / simple, "× simple tire", 1.6, note=note)


def soil() -> Iterator[Figure]:
    """The same hills as sand and as asphalt, at the same speed. Every wheel leaves a rut."""
    for preset, count in (("offroader", 1), ("offroader", 100), ("tank", 25)):
        fleets = [our_fleet(count, preset=preset, surface=name) for name in ("sand", "asphalt")]
        for fleet in fleets:
            Fleet(fleet).set_controls(throttle=0, cruise_speed=SOIL_SPEED)
            fleet[0].simulation.tick(500)
        soft, hard = seconds_per_tick(*(fleet[0].simulation.tick for fleet in fleets))
        per_wheel = MICRO / (count * len(fleets[0][0].wheels))
        note = f"{soft * per_wheel:.2f} against {hard * per_wheel:.2f} µs a wheel"
        case = f"{count} {preset}{'s' * (count > 1)} on sand"
        yield Figure(case, soft / hard, "× on asphalt", 2, note=note)


def threads() -> Iterator[Figure]:
    """The kernels' time is a tick's, less that of all the rest, which stays on one thread."""
    sims = [our_fleet(1000)[0].simulation for _ in range(2)]
    sims[1].threads = 2
    spent: list[list[float]] = [[], []]

    def time_kernels(sim: Simulation, times: list[float]) -> None:
        solve = sim.runtime.stepper.solve

        def timed(dt: float) -> list[int]:
            start = time.perf_counter()
            result = solve(dt)
            times.append(time.perf_counter() - start)
            return result

        sim.runtime.stepper.solve = timed  # type: ignore[method-assign]

    for sim, times in zip(sims, spent, strict=True):
        time_kernels(sim, times)
    seconds_per_tick(sims[0].tick, sims[1].tick, batches=5)
    one, two = (sorted(times)[len(times) // 2] for times in spent)
    poses = [[group.chassis.get_mat() for group in sim.groups] for sim in sims]
    note = "identical results" if poses[0] == poses[1] else "RESULTS DIFFER"
    yield Figure("1000 sedans, kernels on two threads", one / two, "× faster", 1.5, 1.9, note, True)


def sleep() -> Iterator[Figure]:
    moving, parked = our_fleet(100), our_fleet(100, throttle=0)
    Fleet(parked).set_controls(brake=1)
    parked[0].simulation.tick(600)
    awake, asleep = seconds_per_tick(moving[0].simulation.tick, parked[0].simulation.tick)
    note = f"{sum(car.group.is_asleep for car in parked)} of 100 asleep"
    yield Figure("A sleeping sedan", 100 * asleep / awake, "% of a moving one", 20, 10, note)


def scatter_boxes(world: BulletWorld, count: int) -> None:
    shape = BulletBoxShape(Vec3(0.5))
    for place in range(count):
        node = BulletRigidBodyNode("box")
        node.add_shape(shape)
        NodePath(node).set_pos(300 + place % 100 * 3, place // 100 * 3, 0)
        world.attach(node)


def other_bodies() -> Iterator[Figure]:
    count = 3000
    crowded, empty = our_fleet(1)[0].simulation, our_fleet(1)[0].simulation
    bare = world_with("mesh")
    scatter_boxes(crowded.world, count)
    scatter_boxes(bare, count)
    with_boxes, without, bullet = seconds_per_tick(crowded.tick, empty.tick, Baseline(bare).tick)
    note = f"beyond Bullet's own {bullet / count * MICRO:.2f} µs"
    cost = (with_boxes - without - bullet) / count * MICRO
    yield Figure("Each other body", cost, "µs a tick", 0.3, note=note)


def memory() -> Iterator[Figure]:
    cars = our_fleet(20, throttle=0.15)
    Fleet(cars).set_controls(steer=0.4)
    sim, process = cars[0].simulation, psutil.Process()
    sim.tick(1000)
    before = process.memory_info().rss
    sim.tick(30000)
    growth = (process.memory_info().rss - before) / 1e6
    yield Figure("Memory growth, 20 sedans for 5 minutes", growth, "MB", 5, 0)
