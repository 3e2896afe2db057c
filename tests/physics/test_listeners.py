"""Listeners see a consistent simulation, and may do anything to it."""

import pytest
from panda3d.core import NodePath
from pytest import approx

from physics import Gizmos, InputError, RemovedError, Rewind, Simulation, Snapshot, Vehicle
from tests.scenes import MASS, G, add_box, flat_world, reference_car, spawn


def test_listener_sees_a_new_vehicle_standing_and_hitched():
    sim, seen = flat_world(), []
    sim.on_add += lambda group: seen.append((group.chassis.get_x(), len(group.vehicle.train)))
    Vehicle.spawn(sim, "semi", (50, 0, 0))
    assert seen == [(approx(50), 2), (approx(50), 1)]


def test_listener_that_refuses_a_vehicle_hears_all_of_it_come_and_go():
    sim, present = flat_world(), []
    sim.on_add += present.append
    sim.on_add += lambda group: group.vehicle.trailer and group.vehicle.remove()
    sim.on_remove += present.remove
    assert Vehicle.spawn(sim, "semi").is_removed
    assert present == [] and sim.world.get_num_rigid_bodies() == 1


def test_listener_that_an_earlier_one_removes_is_not_called():
    sim = spawn("sedan").simulation
    sim.on_frame += lambda share: gizmos.destroy()
    gizmos = Gizmos(sim, NodePath("scene"))
    sim.advance(0.02)
    assert Gizmos.of(sim) is None


def test_rewind_notices_a_restore_though_an_earlier_listener_raises():
    sim = spawn("sedan").simulation
    sim.on_restore += lambda: 1 / 0
    start = Snapshot(sim)
    sim.tick(100)
    rewind = Rewind(sim)
    with pytest.raises(ZeroDivisionError):
        start.restore()
    assert rewind.earliest == 0


def test_tick_rate_set_in_a_substep_starts_with_the_next_tick():
    car = reference_car(Simulation())
    car.group.substep_callback = lambda step: setattr(car.sim, "tick_rate", 50)
    car.sim.tick(2)
    assert car.sim.time == approx(0.01 + 0.02)
    assert car.velocity[2] == approx(-G * 0.03, rel=1e-4)


def test_wheel_may_change_groups_in_a_substep():
    sim = flat_world()
    taker, giver = reference_car(sim), reference_car(sim, at=(10, 0, 0), arb_stiffness=9000)
    wheel = giver.wheels[0]

    def move(step):
        if wheel.group is giver.group:
            taker.group.redesign()
            giver.group.deregister(wheel)
            taker.group.register(wheel)

    giver.group.substep_callback = move
    taker.run(3)
    assert (len(taker.wheels), len(giver.wheels)) == (5, 3)
    assert sum(wheel.load for wheel in taker.wheels) == approx(MASS * G, rel=1e-3)


def test_a_substep_may_take_a_hitched_trailer_out_of_the_world():
    semi = spawn("semi")
    sim, trailer = semi.simulation, semi.trailer
    pending = [trailer.body.node()]
    semi.group.substep_callback = lambda step: pending and sim.world.remove(pending.pop())
    sim.tick(2)
    assert trailer.is_removed and semi.trailer is None


def test_vehicle_cannot_be_brought_back_or_into_another_simulation():
    car = spawn("sedan")
    sim, other = car.simulation, flat_world()
    sim.remove(car.group)
    with pytest.raises(InputError, match="spawned in"):
        other.add(car.group)
    car.remove()
    with pytest.raises(RemovedError, match="for good"):
        sim.add(car.group)


def test_group_that_is_added_again_outlives_the_loss_of_its_body():
    car = reference_car()
    car.sim.world.remove(car.node)
    add_box(car.sim, (1, 1, 1), (9, 0, 0))
    car.sim.cast_ray((0, 0, 9), (0, 0, -1), 20)  # which notices the loss
    car.sim.remove(car.group)
    car.sim.world.attach(car.node)
    car.sim.add(car.group)
    car.run(1)
    assert car.wheels[0].load == approx(MASS * G / 4, rel=1e-3)


def test_vehicle_survives_remove_node_on_its_body():
    car = spawn("sedan")
    car.body.remove_node()
    car.reset((5, 0, 0))
    assert car.body.get_x() == approx(5)
