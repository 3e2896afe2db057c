"""What it costs the main thread to attach scenery, with and without preparing it first."""

import statistics
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from panda3d.bullet import BulletConvexHullShape, BulletRigidBodyNode
from panda3d.core import NodePath, Vec3

from game.bench.figure import Figure
from game.bench.grounds import Placed, hills_mesh, world_with
from physics import Scenery, Simulation, Vehicle

LIMIT = 5.0  # ms


def streaming() -> Iterator[Figure]:
    random = np.random.default_rng(0)
    for case, shapes, tiles in (
        ("100 small hulls", lambda: _rocks(random), 5),
        ("a million triangles", lambda: hills_mesh(141.6, 0.2), 3),
    ):
        prepared, direct = _attach_times(shapes, tiles, True), _attach_times(shapes, 1, False)
        note = f"{max(prepared):.1f} ms at worst; {direct[0]:.0f} ms unprepared"
        median = statistics.median(prepared)
        yield Figure(f"Attaching {case}, with the next tick", median, "ms", LIMIT, note=note)


def _attach_times(shapes: Callable[[], Placed], tiles: int, is_prepared: bool) -> list[float]:
    """The main thread's time in ms for each of several tiles, which all stay."""
    sim, times = Simulation(world_with("heightfield")), []
    Vehicle.spawn(sim, "sedan").controls.throttle = 0.2
    sim.tick(20)
    for number in range(tiles):
        root = NodePath("tile")
        for shape, position in shapes():
            body = root.attach_new_node(BulletRigidBodyNode("scenery"))
            body.node().add_shape(shape)
            body.set_pos(position + Vec3(300 + 150 * number, 0, 0))
        with ThreadPoolExecutor(1) as worker:
            scenery = worker.submit(Scenery, sim, root).result() if is_prepared else None
        start = time.perf_counter()
        if scenery:
            scenery.attach()
        else:
            for child in root.children:
                sim.world.attach(child.node())
        sim.tick()
        times.append(1e3 * (time.perf_counter() - start))
    return times


def _rocks(random: np.random.Generator) -> Placed:
    rocks: Placed = []
    for x, y in random.uniform(0, 50, (100, 2)):
        shape = BulletConvexHullShape()
        for point in random.uniform(-1, 1, (12, 3)):
            shape.add_point(tuple(point))
        rocks.append((shape, Vec3(x, y, 0)))
    return rocks
