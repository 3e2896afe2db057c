"""A spawn shares its work with earlier ones, and does no more of it in a large fleet."""

import cProfile
import pstats

import pytest
from panda3d.bullet import BulletConvexHullShape, BulletRigidBodyNode
from panda3d.core import NodePath
from pytest import approx

from physics import Vehicle
from tests.scenes import flat_world


def calls_to_spawn_among(side):
    sim = flat_world()
    for place in range(side * side):
        Vehicle.spawn(sim, "kart", (7 * (place % side), 10 * (place // side), 0))
    sim.tick(2)
    counts = []
    for _ in range(3):  # one of them may rebuild the BVH
        with cProfile.Profile() as profile:
            car = Vehicle.spawn(sim, "kart", (3.5, 5, 0))
        counts.append(pstats.Stats(profile).total_calls)
        car.remove()
        sim.tick()
    return min(counts)


def test_a_spawn_makes_as_many_calls_in_a_fleet_four_times_the_size():
    assert calls_to_spawn_among(18) == approx(calls_to_spawn_among(9), rel=0.03)


@pytest.mark.parametrize("preset", ["sedan", "semi", "tank", "motorcycle"])
def test_a_new_vehicle_is_in_the_state_that_a_reset_leaves(preset):
    vehicle = Vehicle.spawn(flat_world(), preset, (1, 2, 0), 30, speed=12)
    state = vehicle.get_state()
    vehicle.reset((1, 2, 0), 30, speed=12)
    assert vehicle.get_state().to_bytes() == state.to_bytes()


def test_a_hull_that_another_body_has_scaled_is_not_taken_for_its_unscaled_twin():
    sim, paths = flat_world(), []
    twin, shared = BulletConvexHullShape(), BulletConvexHullShape()
    for shape in (twin, shared):
        shape.margin = 0
        for corner in ((x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (0, 1)):
            shape.add_point(corner)
    for place, shape in enumerate((twin, shared, shared)):
        paths.append(NodePath(BulletRigidBodyNode("block")))
        paths[-1].node().add_shape(shape)
        paths[-1].set_x(10 * place)
        sim.world.attach(paths[-1].node())
    paths[2].set_scale(2)
    sim.tick()
    tops = [5 - sim.cast_ray((10 * place, 0, 5), (0, 0, -1), 9)[0] for place in range(3)]
    assert tops == approx([1, 2, 2], abs=1e-4)


def test_scaling_one_car_leaves_the_others_of_its_preset_alone():
    sim = flat_world()
    tall, _ = (Vehicle.spawn(sim, "sedan", (x, 0, 0)) for x in (0, 10))
    sim.tick(5)

    def roofs():
        return [sim.world.ray_test_closest((x, 0, 9), (x, 0, 0)).hit_pos.z for x in (0, 10)]

    usual, center = roofs()[0], tall.body.get_z()
    tall.body.set_sz(1.2)
    sim.tick(20)
    assert roofs() == approx([center + 1.2 * (usual - center), usual], abs=0.02)
