"""A large world's tick skips what is at rest, and still misses no change."""

import pytest
from panda3d.core import NodePath
from pytest import approx

from physics import Vehicle
from tests.scenes import add_box, flat_world


@pytest.fixture
def sim():
    sim = flat_world()
    for place in range(100):
        add_box(sim, (1, 1, 1), (100 + 3 * place, 0, 0.5))
    return sim


@pytest.mark.parametrize("by_parent", [False, True])
def test_bullet_meets_a_static_body_in_the_tick_after_it_has_moved(sim, by_parent):
    parent, table = NodePath("parent"), add_box(sim, (2, 2, 1), (0, 50, 4.5))
    table.reparent_to(parent)
    sim.tick(3)
    crate = add_box(sim, (1, 1, 1), (0, 0, 5.5), mass=10)
    (parent if by_parent else table).set_y(-50 if by_parent else 0)
    sim.tick(20)
    assert crate.get_z() == approx(5.5, abs=0.005)


def test_the_worlds_own_setting_for_aabbs_is_left_as_it_was(sim):
    for setting in (True, False):
        sim.world.force_update_all_aabbs = setting
        sim.tick(3)
        assert sim.world.force_update_all_aabbs is setting


@pytest.mark.parametrize("ticks", range(20, 36, 5))
def test_a_beam_that_is_put_just_ahead_of_a_moving_hull_stops_it(sim, ticks):
    car, beam = Vehicle.spawn(sim, "sedan", speed=10), add_box(sim, (4, 0.1, 0.4), (50, 0, 0.8))
    sim.tick(ticks)
    beam.set_pos(0, car.body.get_y() + 2.6, 0.8)
    sim.tick(10)
    assert abs(car.speed) < 2


@pytest.mark.parametrize("scale", [1, 1.6])
def test_a_chassis_that_was_scaled_on_its_way_meets_a_beam_at_its_new_height(sim, scale):
    car = Vehicle.spawn(sim, "sedan", speed=10)
    add_box(sim, (4, 0.2, 0.2), (0, 12, 1.7))
    sim.tick(20)
    car.body.set_sz(scale)
    sim.tick(170)
    assert (car.body.get_y() > 15) == (scale == 1)


def test_bullet_meets_a_static_body_whose_shared_shape_has_grown(sim):
    table, twin = (add_box(sim, (1, 1, 1), (0, y, 4.5)) for y in (0, 50))
    twin.node().remove_shape(twin.node().shapes[0])
    twin.node().add_shape(table.node().shapes[0])
    sim.tick(300)
    twin.set_scale(6, 6, 1)
    crate = add_box(sim, (1, 1, 1), (2, 0, 5.5), mass=10)
    sim.tick(20)
    assert crate.get_z() == approx(5.5, abs=0.005)


def test_a_trailer_that_was_tagged_while_nothing_was_near_has_its_new_surface(sim):
    deck = Vehicle.spawn(sim, "semi").trailer.body
    sim.tick(20)
    deck.set_tag("surface", "ice")
    sim.tick(20)
    car = Vehicle.spawn(sim, "sedan", (0, deck.get_y(), 9))
    sim.tick(2)
    assert car.wheels[0].wheel_hit.surface == "ice"


def test_axes_that_are_locked_on_the_way_hold_at_once_in_a_fleet(sim):
    *_, car = [Vehicle.spawn(sim, "sedan", (-5 * place, 0, 0), speed=5) for place in range(20)]
    sim.tick(3)
    car.body.node().linear_factor, car.body.node().angular_factor = (0, 1, 1), (1, 0, 0)
    car.controls.update(throttle=1, steer=0.5)
    sim.tick(100)
    assert (car.body.get_x(), car.body.get_h(), car.body.get_r()) == approx((-95, 0, 0), abs=1e-3)


@pytest.mark.parametrize("frozen_ticks", [0, 3])
def test_a_frozen_car_that_is_reset_and_let_go_at_once_starts_at_its_new_place(sim, frozen_ticks):
    car = Vehicle.spawn(sim, "sedan")
    sim.tick(3)
    car.body.node().kinematic = True
    for _ in range(frozen_ticks):
        sim.tick()
    car.reset((20, 0, 0))
    car.body.node().kinematic = False
    sim.tick(3)
    assert car.body.get_x() == approx(20, abs=1e-3)
