"""A body with a map has several surfaces, and each wheel grips as the one under it does."""

import numpy as np
import pytest
from panda3d.bullet import BulletBoxShape, BulletRigidBodyNode
from panda3d.core import NodePath, Vec3

from drivekit.level.shapes import heightfield_shape, mesh_shape
from physics import Batch, InputError, Scenery, Simulation, SurfaceMap, Vehicle
from physics.scene.tires import Tires
from tests.scenes import add_body, add_box, add_plane, flat_world

QUARTERS = [[0, 1], [2, 3]], ["ice", "grass", "gravel", "snow"]
CORNERS = {(-1, -1): "ice", (1, -1): "grass", (-1, 1): "gravel", (1, 1): "snow"}


def surfaces_by_corner(car):
    return {
        (np.sign(wheel.position.x), np.sign(wheel.position.y)): wheel.wheel_hit.surface
        for wheel in car.wheels
    }


def heightfield(sim):
    body = add_body(sim, heightfield_shape(np.full((5, 9), 0.5), 2.0))
    body.set_scale(3, 3, 1)
    return body


def mesh_far_from_its_origin(sim):
    corners = np.array([(90, 40, 0), (110, 40, 0), (110, 60, 0), (90, 60, 0)])
    return add_body(sim, mesh_shape(corners, [(0, 1, 2), (0, 2, 3)]), (-100, -50, 0))


def slab(sim, **options):
    return add_box(sim, (20, 20, 1), (0, 0, -0.5), **options)


@pytest.mark.parametrize("ground", [heightfield, mesh_far_from_its_origin, slab])
def test_a_map_is_stretched_over_the_body_with_rows_along_y(ground):
    sim = Simulation()
    SurfaceMap(*QUARTERS).apply(ground(sim))
    car = Vehicle.spawn(sim, "sedan")
    sim.tick(2)
    assert surfaces_by_corner(car) == CORNERS
    felt = Tires(sim).of_surfaces(lambda all: [all["grip"]])[0, :4]  # by skid marks, dust and sound
    assert felt.tolist() == [wheel.wheel_hit.surface_settings.grip for wheel in car.wheels]


def test_the_bodys_own_surface_is_beyond_a_map_and_in_its_gaps():
    sim = Simulation()
    ground = add_plane(sim, surface="dirt")
    SurfaceMap([[0, 1]], [None, "ice"], size=(6, 4), center=(0, 2)).apply(ground)
    car = Vehicle.spawn(sim, "sedan")
    sim.tick(2)
    assert surfaces_by_corner(car) == dict.fromkeys(CORNERS, "dirt") | {(1, 1): "ice"}


@pytest.mark.parametrize("preset", ["sedan", "tank"])
def test_a_mapped_surface_stops_a_vehicle_exactly_as_a_tagged_one(preset):
    def stop(sim):
        car = Vehicle.spawn(sim, preset, speed=8)
        car.controls.brake = 1
        sim.tick(100)
        return car.speed

    mapped = Simulation()
    SurfaceMap([[1]], ["grass", "ice"], size=(99, 99)).apply(add_plane(mapped))
    assert stop(mapped) == stop(flat_world(surface="ice")) > stop(flat_world()) + 1


def test_a_map_moves_and_turns_with_its_body():
    sim = Simulation()
    table = slab(sim, kinematic=True)
    SurfaceMap(*QUARTERS).apply(table)
    car = Vehicle.spawn(sim, "sedan")
    car.controls.brake = 1
    for time in np.arange(600) * sim.dt:
        table.set_pos_hpr((0.15 * time**2, 0, -0.5), (3 * time**2, 0, 0))
        sim.tick()
    assert table.get_h() > 90
    assert surfaces_by_corner(car) == CORNERS


def test_a_new_map_reaches_a_sleeping_car_and_clearing_it_does_too():
    sim = Simulation()
    ground = slab(sim)
    car = Vehicle.spawn(sim, "sedan")
    car.controls.handbrake = 1
    sim.tick(400)
    assert not car.body.node().is_active()
    quarters = SurfaceMap(*QUARTERS)
    quarters.apply(ground)
    sim.tick(2)
    assert surfaces_by_corner(car) == CORNERS
    assert SurfaceMap.of(ground) is quarters
    SurfaceMap.clear(ground)
    sim.tick(2)
    assert set(surfaces_by_corner(car).values()) == {None}


def test_scenery_brings_its_map_into_a_world_that_has_other_surfaces():
    sim = Simulation()
    add_plane(sim, surface="wet_asphalt").set_z(-5)
    sim.tick()
    tile = NodePath(BulletRigidBodyNode("tile"))
    tile.node().add_shape(BulletBoxShape(Vec3(10, 10, 0.5)))
    SurfaceMap(*QUARTERS).apply(tile)
    Scenery(sim, tile).attach()
    car = Vehicle.spawn(sim, "sedan", (0, 0, 0.5))
    sim.tick(2)
    assert surfaces_by_corner(car) == CORNERS


def test_each_member_of_a_batch_brakes_on_the_surface_under_it():
    def speeds(sim):
        batch = Batch(sim.world, "sedan", count=2)
        batch.reset(positions=[(-5, 0, 0), (5, 0, 0)], speeds=10)
        batch.set_controls(brake=1)
        batch.tick(50)
        return batch.speeds

    sim = Simulation()
    SurfaceMap([[0, 1]], ["ice", None], size=(99, 99)).apply(add_plane(sim))
    expected = speeds(flat_world(surface="ice"))[0], speeds(flat_world())[1]
    assert speeds(sim) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (([0, 1], ["ice", "snow"]), "grid of numbers"),
        (([[0], [0, 1]], ["ice", "snow"]), "grid of numbers"),
        (([[0, 2]], ["ice", "snow"]), r"cells\[0\]\[1\].*0 to 1, not 2"),
        (([[0.5]], ["ice", "snow"]), "not 0.5"),
        (([[0]], "ice"), "must be a list"),
        (([[0]], ["iec"]), "Did you mean 'ice'"),
        (([[0]], ["ice"], (0, 1)), "size must be"),
        (([[0]], ["ice"], None, (1, 1)), "needs a size"),
        (([[0]], ["ice"]), "endless plane"),
    ],
)
def test_a_bad_map_is_refused_with_its_cause(arguments, said):
    with pytest.raises(InputError, match=said):
        SurfaceMap(*arguments).apply(add_plane(Simulation()))
