"""What the calls that users' scripts make cost, on top of the tick."""

import time
import timeit
from collections.abc import Callable, Iterator

import numpy as np
from panda3d.bullet import BulletBoxShape, BulletRigidBodyNode
from panda3d.core import NodePath, Vec3

from game.bench.figure import Figure
from game.bench.fleets import our_fleet, seconds_per_tick
from game.bench.ticks import MICRO, scatter_boxes
from physics import Fleet, Simulation, Vehicle

SAME = 1.25  # a ratio of two costs that are alike, but for the processor's caches


def _microseconds(action: Callable[[], object], number: int = 20) -> float:
    return min(timeit.repeat(action, number=number, repeat=5)) / number * MICRO


def access() -> Iterator[Figure]:
    cars = our_fleet(100)
    sim, fleet, pedals = cars[0].simulation, Fleet(cars), np.full(100, 0.3)
    wheels = [wheel for car in cars for wheel in car.wheels]
    sim.tick()

    def set_each() -> None:
        for car in cars:
            car.controls.throttle = 0.3

    yield Figure("Setting a control", _microseconds(set_each) / 100, "µs")
    yield Figure("Reading a wheel", _microseconds(lambda: [w.load for w in wheels]) / 400, "µs")
    cost = _microseconds(lambda: fleet.set_controls(throttle=pedals))
    yield Figure("Setting a control of 100 sedans, as an array", cost, "µs")
    cost = _microseconds(lambda: fleet.read_wheels("load"))
    yield Figure("Reading 400 wheels, as an array", cost, "µs")


def _middle_of_fleet(count: int) -> Vehicle:
    return min(our_fleet(count), key=lambda car: car.body.get_pos().length())


def _spawn_beside(neighbor: Vehicle) -> tuple[float, float]:
    """The ms to spawn a sedan just after a tick, and to remove it."""
    sim = neighbor.simulation
    sim.tick()
    start = time.perf_counter()
    car = Vehicle.spawn(sim, "sedan", neighbor.body.get_pos() + Vec3(3.5, 5, 0))
    seconds = time.perf_counter() - start
    sim.tick()
    return 1000 * seconds, 1000 * timeit.timeit(car.remove, number=1)


def changes() -> Iterator[Figure]:
    small, large = _middle_of_fleet(100), _middle_of_fleet(3000)
    spawn, removal = np.median([_spawn_beside(small) for _ in range(21)], axis=0)
    yield Figure("Spawning a sedan among 100", spawn, "ms", goal=0.3)
    # The fleets take turns, since a tick of 3000 empties the processor's caches for any code.
    turns = [(_spawn_beside(small)[0], _spawn_beside(large)[0]) for _ in range(21)]
    few, many = np.median(turns, axis=0)
    note = f"{many:.2f} against {few:.2f} ms, in turns"
    yield Figure("Spawning one among 3000", many / few, "× among 100", SAME, 1, note)
    yield Figure("Removing one among 100", removal, "ms")

    sim = our_fleet(1)[0].simulation
    scatter_boxes(sim.world, 3000)
    sim.tick()
    usual = _microseconds(sim.tick)

    def attach() -> None:
        scatter_boxes(sim.world, 1)
        sim.tick()

    yield Figure("Attaching a body among 3,000", (_microseconds(attach) - usual) / 1000, "ms")


def _on_decks(count: int) -> Simulation:
    sim, shape, decks = Simulation(threads=1), BulletBoxShape(Vec3(2, 3, 0.5)), []
    for place in range(count):
        decks.append(NodePath(BulletRigidBodyNode("deck")))
        decks[-1].node().add_shape(shape)
        decks[-1].node().kinematic = True
        decks[-1].set_pos(7 * place, 0, -0.5)
        sim.world.attach(decks[-1].node())
        Vehicle.spawn(sim, "sedan", (7 * place, 0, 0)).controls.brake = 1

    def move() -> None:
        for deck in decks:
            deck.set_y(0.5 * sim.time)

    sim.before_tick.add(move)
    return sim


def extras() -> Iterator[Figure]:
    plain, called = our_fleet(20), our_fleet(20)
    for car in called:
        car.group.substep_callback = lambda step: None
    ticks = plain[0].simulation.tick, called[0].simulation.tick, _on_decks(20).tick
    usual, with_callback, on_deck = (cost / 20 * MICRO for cost in seconds_per_tick(*ticks))
    yield Figure("A substep callback", with_callback - usual, "µs a tick")
    yield Figure(
        "A sedan with its own moving deck", on_deck, "µs a tick", note=f"{usual:.1f} on a mesh"
    )
