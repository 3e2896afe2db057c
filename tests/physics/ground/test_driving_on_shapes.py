"""The reference car stands and rolls on every kind of shape and body."""

import math

import numpy as np
import pytest
from panda3d import bullet
from panda3d.core import BitMask32, NodePath, TransformState

from physics import Simulation
from tests.physics.ground.rig import (
    heightfield_shape,
    hull_shape,
    leave_it_to_the_wheels,
    mesh_shape,
    terrain,
)
from tests.scenes import (
    MASS,
    SAG,
    TRACK,
    TRAVEL,
    WIDTH,
    G,
    add_body,
    add_box,
    add_plane,
    reference_car,
)

SLAB = [(x, y, z) for x in (-40, 40) for y in (-40, 40) for z in (-1, -0.04)]


def add_tiles(sim):
    for x in np.arange(-30, 30, 5):
        for y in np.arange(-30, 30, 5):
            add_box(sim, (5, 5, 1), (x + 0.8, y, -0.5))


def add_compound(sim):
    body = add_body(sim, bullet.BulletSphereShape(0.1), (0, 0, -3))
    for y in range(-30, 31, 3):
        place = TransformState.make_pos_hpr((0, y, 2.5), (90, 0, 0))
        body.node().add_shape(bullet.BulletBoxShape((1.5, 40, 0.5)), place)


def add_scaled_heightfield(sim):
    add_body(sim, heightfield_shape(np.ones((33, 33))), (0, 0, -1.5)).set_scale(2, 2.5, 3)


LEVEL_GROUND = {
    "plane": add_plane,
    "1 km box": lambda sim: add_box(sim, (1000, 1000, 1), (0, 0, -0.5)),
    "mesh": lambda sim: add_body(sim, mesh_shape(terrain(lambda x, y: 0, 30.0))),
    "dense mesh": lambda sim: add_body(sim, mesh_shape(terrain(lambda x, y: 0, 24.0, 0.25))),
    "heightfield": lambda sim: add_body(sim, heightfield_shape(np.zeros((65, 65))), (0, 0, 0.5)),
    "scaled heightfield": add_scaled_heightfield,
    "tiles": add_tiles,
    "compound": add_compound,
    "hull": lambda sim: add_body(sim, hull_shape(SLAB)),
    "cylinder": lambda sim: add_body(sim, bullet.BulletCylinderShape(40, 1), (0, 0, -0.5)),
    "cone": lambda sim: add_body(sim, bullet.BulletConeShape(40, 2), (0, 0, -1.04), (0, 180, 0)),
    "sphere": lambda sim: add_body(sim, bullet.BulletSphereShape(2e4), (0, 0, -2e4)),
    "capsule": lambda sim: add_body(
        sim, bullet.BulletCapsuleShape(2e4, 9, bullet.YUp), (0, 0, -2e4)
    ),
    "kinematic": lambda sim: add_box(sim, (90, 90, 1), (0, 0, -0.5), kinematic=True),
}


def car_on(ground, **options):
    sim = Simulation()
    LEVEL_GROUND[ground](sim)
    car = reference_car(sim, **options)
    leave_it_to_the_wheels(car)
    return car


def loads(car):
    return [wheel.load for wheel in car.wheels]


@pytest.mark.parametrize("ground", LEVEL_GROUND)
def test_a_car_at_rest_sags_by_its_weight(ground):
    car = car_on(ground)
    car.run(2)
    assert [TRAVEL - wheel.spring.length for wheel in car.wheels] == pytest.approx(
        [SAG] * 4, abs=2e-3
    )
    assert car.position[2] == pytest.approx(0.5, abs=2e-3)
    assert sum(loads(car)) == pytest.approx(MASS * G, rel=0.005)


@pytest.mark.parametrize(("heading", "speed"), [(0, 20), (33, 4), (-135, 45)])
@pytest.mark.parametrize("ground", LEVEL_GROUND)
def test_seams_cannot_be_felt(ground, heading, speed):
    car = car_on(ground, heading=heading)
    car.run(0.5)
    car.roll_at(speed)
    trace = car.trace(20 / speed, lambda: loads(car))
    assert np.abs(trace / (MASS * G / 4) - 1).max() < (
        0.02 if speed < 40 or ground not in ("sphere", "capsule") else 0.04
    )


def test_seams_cannot_be_felt_far_from_the_origin():
    sim, at = Simulation(), (3000, -2000, 500)
    add_body(sim, mesh_shape(terrain(lambda x, y: 0, 30.0)), at)
    car = reference_car(sim, at, heading=20)
    car.run(0.5)
    car.roll_at(20)
    assert np.abs(car.trace(1, lambda: loads(car)) / (MASS * G / 4) - 1).max() < 0.02


def test_a_car_drives_through_a_ghost_without_lifting():
    car = reference_car()
    ghost = bullet.BulletGhostNode("ghost")
    ghost.add_shape(bullet.BulletBoxShape((5, 1, 0.15)))
    NodePath(ghost).set_y(4)
    car.sim.world.attach(ghost)
    car.roll_at(5)
    assert np.ptp(car.trace(2, lambda: car.position[2])) < 1e-3


def test_a_car_drives_under_a_bridge_that_just_clears_it():
    car = reference_car()
    add_box(car.sim, (9, 3, 0.02), (0, 5, 0.68))
    car.roll_at(8)
    assert np.ptp(car.trace(1.5, lambda: car.position[2])) < 1e-3
    assert car.speed == pytest.approx(8, rel=1e-3)


@pytest.mark.parametrize("how", ["mask", "ignored"])
def test_a_wheel_rolls_through_what_it_is_told_not_to_see(how):
    car = reference_car()
    curb = add_box(car.sim, (9, 1, 0.1), (0, 4, 0.05))
    curb.node().set_into_collide_mask(BitMask32(2))
    if how == "mask":
        car.set_all(layer_mask=1, upper_layer_mask=1)
    else:
        car.group.ignored_bodies = [curb]
    car.roll_at(5)
    assert np.ptp(car.trace(2, lambda: car.position[2])) < 1e-3


@pytest.mark.parametrize("sleeps", [False, True])
@pytest.mark.parametrize("kinematic", [False, True])
@pytest.mark.parametrize("change", ["remove", "lower", "mask", "reshape", "cover"])
def test_a_change_of_ground_shows_on_the_next_tick(change, kinematic, sleeps):
    sim = Simulation()
    floor = add_box(sim, (20, 20, 1), (0, 0, -0.5), kinematic=kinematic)
    car = reference_car(sim, sleeps=sleeps)
    car.run(5 if sleeps else 0.5)
    assert car.group.is_asleep == sleeps
    {
        "remove": lambda: sim.world.remove(floor.node()),
        "lower": lambda: floor.set_z(-0.8),
        "mask": lambda: floor.node().set_into_collide_mask(BitMask32.all_off()),
        "reshape": lambda: floor.node().remove_shape(floor.node().get_shape(0)),
        "cover": lambda: add_box(sim, (9, 9, 0.04), (0, 0, 0)),
    }[change]()
    sim.tick()
    if change == "cover":
        assert [wheel.wheel_world_position[2] for wheel in car.wheels] == pytest.approx(
            [0.35] * 4, abs=1e-3
        )
    else:
        assert not any(wheel.is_grounded for wheel in car.wheels)


def test_a_new_tag_changes_the_grip_at_once():
    sim = Simulation()
    floor = add_plane(sim)
    car = reference_car(sim)
    car.roll_at(20)
    car.set_all(brake_torque=1e4)
    car.run(0.5)
    floor.set_tag("surface", "ice")
    speeds = car.trace(0.1, lambda: car.speed)
    assert -np.diff(speeds).min() / sim.dt < 0.25 * G


@pytest.mark.parametrize("ground", ["mesh", "dense mesh", "heightfield", "tiles", "hull"])
def test_a_hard_landing_neither_falls_through_nor_catches_a_seam(ground):
    car = car_on(ground, at=(0, -8, 3), heading=20)
    car.roll_at(12)
    car.node.linear_velocity += (0, 0, -12)
    trace = car.trace(1.2, lambda: (car.position[2], math.hypot(*car.velocity[:2])))
    assert trace[:, 0].min() > 0.25
    assert trace[:, 1].min() > 11.5


@pytest.mark.parametrize("speed", [5, 30, 55])
@pytest.mark.parametrize("crown_radius", [0, WIDTH / 2])
@pytest.mark.parametrize("offset", [0, -WIDTH / 2, WIDTH / 2])
def test_joint_that_runs_exactly_along_a_wheel_cannot_be_felt(offset, crown_radius, speed):
    sim = Simulation()
    for y in range(0, 120, 7):
        for x in (-5, 5):
            add_box(sim, (10, 7, 1), (x, y, -0.5))
    car = reference_car(sim, at=(offset - TRACK / 2, 0, 0), wheel={"crown_radius": crown_radius})
    car.run(1)
    car.roll_at(speed)
    loads = car.trace(2, lambda: car.wheels[1].impact_force)
    assert loads == pytest.approx(MASS * G / 4, rel=0.01)
