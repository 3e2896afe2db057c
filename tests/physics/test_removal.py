"""Wheels, groups, vehicles and ground that come and go, at any moment."""

import pytest
from pytest import approx

from physics import (
    InputError,
    RemovedError,
    Simulation,
    Vehicle,
    WheelController,
)
from tests.scenes import (
    HEIGHT,
    MASS,
    G,
    add_box,
    flat_world,
    reference_car,
    spawn,
)

REMOVALS = {
    "wheel": lambda car, floor: car.group.deregister(car.wheels[0]),
    "group": lambda car, floor: car.sim.remove(car.group),
    "chassis": lambda car, floor: car.sim.world.remove(car.node),
    "ground": lambda car, floor: car.sim.world.remove(floor.node()),
}


@pytest.mark.parametrize("removal", REMOVALS)
@pytest.mark.parametrize("event", ["substep", "tick"])
def test_removal_inside_a_callback_is_safe(removal, event):
    sim = Simulation()
    floor = add_box(sim, (10, 10, 1), (0, 0, -0.5))
    add_box(sim, (10, 10, 1), (20, 0, -0.5))
    car, other = reference_car(sim), reference_car(sim, at=(20, 0, 0))
    wheel, pending = car.wheels[0], [REMOVALS[removal]]
    hook = car.group.on_substep_complete if event == "substep" else sim.before_tick
    car.run(0.1)
    hook += lambda *_: pending and pending.pop()(car, floor)
    car.run(1)
    assert other.position[2] == approx(HEIGHT, abs=1e-3)
    if removal == "ground":
        assert car.position[2] < -3 and wheel.wheel_hit is None
    else:
        with pytest.raises(RemovedError):
            wheel.load  # noqa: B018


def test_removed_vehicle_raises_and_never_reads_the_next_ones_row():
    gone = spawn("sedan")
    sim, wheel, controls = gone.simulation, gone.wheels[0], gone.controls
    sim.tick()
    gone.remove()
    Vehicle.spawn(sim, "coupe")
    sim.tick()
    for read in (lambda: wheel.load, lambda: controls.throttle, lambda: gone.speed, gone.reset):
        with pytest.raises(RemovedError):
            read()
    assert sim.world.get_num_rigid_bodies() == 2


def test_group_can_leave_and_come_back_in_another_simulation():
    car = reference_car(rolling_resistance_torque=7)
    car.run(0.5)
    car.sim.remove(car.group)
    car.sim.world.remove(car.node)
    car.sim = flat_world()
    car.sim.world.attach(car.node)
    car.sim.add(car.group)
    car.run(1)
    assert car.wheels[0].load == approx(MASS * G / 4, rel=1e-3)
    assert car.wheels[0].rolling_resistance_torque == 7


def test_wheel_registered_while_running_carries_its_share():
    car = reference_car()
    car.run(1)
    car.group.register(WheelController((0, 0, -0.03)))
    car.run(3)
    assert car.group.wheel_count == 5 and car.wheels[4].load > 1000
    assert sum(wheel.load for wheel in car.wheels) == approx(MASS * G, rel=1e-3)


def test_wheel_moves_from_one_running_group_to_another():
    sim = flat_world()
    taker, giver = reference_car(sim), reference_car(sim, at=(10, 0, 0))
    spare = WheelController((0, 0, -0.03))
    giver.group.register(spare)
    taker.run(0.1)
    taker.wheels[0].camber = 0  # so that the taker is the first to be looked at
    giver.group.deregister(spare)
    taker.group.register(spare)
    taker.run(3)
    for car in (taker, giver):
        assert sum(wheel.load for wheel in car.wheels) == approx(MASS * G, rel=1e-3)


def test_wheel_never_names_the_body_that_took_its_grounds_place():
    sim = flat_world()
    deck = add_box(sim, (9, 9, 1), (0, 0, 0.5))
    car = Vehicle.spawn(sim, "sedan", (0, 0, 1))
    sim.tick(5)
    assert car.wheels[0].wheel_hit.body == deck.node()
    sim.world.remove(deck.node())
    Vehicle.spawn(sim, "coupe", (20, 0, 0))
    assert car.wheels[0].wheel_hit is None


def test_listener_that_raises_does_not_stop_a_removal():
    semi = spawn("semi")
    sim = semi.simulation
    sim.on_remove += lambda group: 1 / 0
    with pytest.raises(ZeroDivisionError):
        semi.remove()
    sim.tick()
    assert sim.groups == () and sim.world.get_num_rigid_bodies() == 1


def test_listener_may_remove_the_vehicle_and_spawn_another():
    car = spawn("sedan")
    sim = car.simulation

    def replace(group):
        group.vehicle.remove()
        Vehicle.spawn(sim, "coupe")

    sim.on_remove += replace
    sim.world.remove(car.body.node())
    sim.tick(100)
    (group,) = sim.groups
    assert sum(wheel.load for wheel in group.wheels) == approx(group.node.mass * G, rel=0.01)


def test_all_that_a_callback_asked_for_is_done_though_some_of_it_raises():
    sim = flat_world()
    car, other = reference_car(sim), reference_car(sim, at=(10, 0, 0))

    def ask(step):
        sim.between_ticks(lambda: 1 / 0)
        sim.remove(other.group)

    car.group.substep_callback = ask
    with pytest.raises(ZeroDivisionError):
        sim.tick()
    assert sim.groups == (car.group,)


def test_vehicle_removed_in_a_callback_ignores_what_else_was_asked_of_it():
    car = spawn("semi")

    def ask(step):
        car.remove()
        car.reset()
        car.detach_trailer()

    car.group.substep_callback = ask
    car.simulation.tick(2)
    assert car.simulation.world.get_num_rigid_bodies() == 1


def test_spawn_that_fails_leaves_nothing_behind():
    sim = flat_world(surface="no such surface")
    with pytest.raises(InputError, match="no such surface"):
        Vehicle.spawn(sim, "semi")
    assert sim.groups == () and sim.world.get_num_rigid_bodies() == 1


def test_vehicle_whose_body_has_left_the_world_is_removed_once_it_looks_around():
    car, other = spawn("sedan"), spawn("sedan")
    for vehicle in (car, other):
        add_box(vehicle.simulation, (1, 1, 1), (0, 0, 0.5))
        vehicle.simulation.world.remove(vehicle.body.node())
    other.reset()
    assert other.is_removed
    with pytest.raises(RemovedError):
        car.overlapping()
