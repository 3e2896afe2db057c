"""Ground that moves, loads that only Bullet knows of, and vehicles as ground."""

import math

import numpy as np
import pytest
from panda3d.bullet import (
    BulletGenericConstraint,
    BulletHingeConstraint,
    BulletSphericalConstraint,
    BulletTriangleMesh,
    BulletTriangleMeshShape,
)
from panda3d.core import Point3, TransformState, Vec3
from pytest import approx

from physics import Simulation, Vehicle
from tests.scenes import (
    HEIGHT,
    MASS,
    RADIUS,
    G,
    add_body,
    add_box,
    add_plane,
    corners,
    flat_world,
    reference_car,
    roll_at,
)
from tests.tire_files import each_tire


@each_tire
def test_load_on_a_joint_does_not_make_a_parked_car_creep(tire):
    car = reference_car(slope=15, heading=30, brake_torque=3000, friction=tire)
    load = add_box(car.sim, (0.1, 0.1, 0.1), car.body.get_pos() + Vec3(0, 0, -0.15), mass=600)
    load.node().set_deactivation_enabled(False)
    load.node().angular_damping = 0.9
    joint = BulletSphericalConstraint(car.node, load.node(), Point3(0, 0, 0), Point3(0, 0, 0.15))
    car.sim.world.attach_constraint(joint, True)
    car.run(10)
    start = car.position
    car.run(60)
    assert np.linalg.norm(car.position - start) < 1e-3
    weight = (MASS + 600) * G * math.cos(math.radians(15))
    assert sum(wheel.load for wheel in car.wheels) == approx(weight, rel=0.005)


@pytest.mark.parametrize("heading", [0, 90])
def test_load_welded_on_by_a_joint_does_not_make_it_creep_either(heading):
    car = reference_car(slope=15, heading=heading, brake_torque=3000)
    load = add_box(car.sim, (0.2,) * 3, car.body.get_pos(), hpr=car.body.get_hpr(), mass=600)
    load.node().set_deactivation_enabled(False)
    here = TransformState.make_identity()
    joint = BulletGenericConstraint(car.node, load.node(), here, here, True)
    for axis in range(3):
        joint.set_linear_limit(axis, 0, 0)
        joint.set_angular_limit(axis, 0, 0)
    car.sim.world.attach_constraint(joint, True)
    car.run(5)
    start = car.position
    car.run(60)
    assert np.linalg.norm(car.position - start) < 1e-3


def test_steady_push_does_not_make_a_braked_car_creep():
    car = reference_car(brake_torque=3000, sleeps=True)
    car.sim.before_tick += lambda: car.node.apply_central_force((3000, 4000, 0))
    car.run(5)
    start = car.position
    car.run(30)
    assert np.linalg.norm(car.position - start) < 1e-3


@pytest.mark.parametrize("heading", [0, 90])
@each_tire
def test_braked_car_rides_an_accelerating_deck(heading, tire):
    sim = Simulation()
    deck = add_box(sim, (10, 10, 1), (0, 0, -0.5), kinematic=True)
    car = reference_car(sim, heading=heading, brake_torque=3000, sleeps=True, friction=tire)
    car.run(3)
    assert car.group.is_asleep
    errors = []
    for tick in range(1, 801):
        time = tick / 100
        deck.set_y(time**2 / 2 if time < 3 else 3 * time - 4.5)
        sim.tick()
        errors.append(car.position[1] - deck.get_y())
    assert np.abs(errors).max() < 0.025
    assert car.velocity[1] == approx(3, abs=1e-3) and car.group.is_static_friction


def test_braked_car_keeps_its_place_on_a_turntable():
    sim = Simulation()
    table = add_box(sim, (16, 16, 1), (0, 0, -0.5), kinematic=True)
    car = reference_car(sim, at=(4, 0, 0), brake_torque=3000)
    sim.before_tick += lambda: table.set_h(math.degrees(0.4 * (sim.time + sim.dt)))
    car.run(5)
    start = car.body.get_pos(table)
    car.run(30)
    assert (car.body.get_pos(table) - start).length() < 3e-3


def test_lift_carries_the_car_with_no_change_of_sag():
    sim = Simulation()
    lift = add_box(sim, (10, 10, 1), (0, 0, -0.5), kinematic=True)
    car = reference_car(sim)
    sim.before_tick += lambda: lift.set_z(-0.5 + 1.5 * (sim.time + sim.dt))
    car.run(4)
    assert car.wheels[0].spring.length == approx(0.25 - 0.1051, abs=1e-3)


@pytest.mark.parametrize("scale", [1.0, 0.5, 0.0])
def test_free_slab_recoils(scale):
    sim = Simulation()
    add_plane(sim).node().friction = 0
    slab = add_box(sim, (6, 40, 0.2), (0, 0, 0.1), mass=MASS)
    slab.node().friction = 0
    car = reference_car(sim, at=(0, 0, 0.2), other_body_force_scale=scale)
    car.run(3)
    assert car.wheels[0].spring.length == approx(0.25 - 0.1051, abs=1e-3)
    car.set_all(car.wheels[2:], motor_torque=300)
    car.run(2)
    assert car.speed > 2
    assert slab.node().linear_velocity.y == approx(-scale * car.speed, abs=0.02 * car.speed)
    wheel = car.wheels[2]
    assert wheel.wheel_hit.body == slab.node()
    assert wheel.hit_rigidbody_force.z == approx(-scale * wheel.load, abs=1)


@pytest.mark.parametrize("speed", [2, 5, 10, 20])
@pytest.mark.parametrize("size", [(0.2, 0.2, 0.1), (0.3, 0.3, 0.05), (0.1, 0.1, 0.1)])
def test_loose_block_is_not_fired_away(speed, size):
    car = reference_car()
    block = add_box(car.sim, size, (0.8, 3.03, size[2] / 2), mass=1)
    car.roll_at(speed)
    speeds = car.trace(2 + 6 / speed, lambda: block.node().linear_velocity.length())
    assert speeds.max() < 10
    assert car.speed > 0.6 * speed


@pytest.mark.parametrize("speed", [1, 2, 3, 5, 8])
def test_loose_block_is_not_pressed_through_a_mesh(speed):
    sim, mesh = Simulation(), BulletTriangleMesh()
    mesh.add_triangle((-40, -20, 0), (40, -20, 0), (0, 60, 0))
    add_body(sim, BulletTriangleMeshShape(mesh, dynamic=False))
    car = reference_car(sim)
    block = add_box(sim, (0.1, 0.1, 0.1), (0.83, 2.5, 0.05), mass=1)
    car.run(0.3)
    car.roll_at(speed)
    assert car.trace(0.5 + 4.5 / speed, block.get_z).min() > 0


@pytest.mark.parametrize("friction", [0.5, 2.0])
@pytest.mark.parametrize("speed", [3, 8])
@pytest.mark.parametrize("preset", ["truck", "tank"])
def test_light_planks_under_a_heavy_vehicle_neither_fly_nor_jolt_it(preset, speed, friction):
    """A tire meets their edges at 35°, so they stay if they grip by more than tan 35° = 0.7.

    If not, it rides on them, and squeezes them out ahead as it comes down.
    """
    sim = flat_world()
    vehicle = Vehicle.spawn(sim, preset)
    node, x = vehicle.body.node(), vehicle.wheels[1].position.x
    planks = [add_box(sim, (1.2, 0.28, 0.1), (x, 6 + 0.31 * i, 0.05), mass=1) for i in range(4)]
    for plank in planks:
        plank.node().friction = friction
    roll_at(vehicle, speed)
    vehicle.controls.throttle = 0.2
    most = 2 if friction / 2 > 0.7 else 1.5 * speed  # the ground's friction is a half
    for _ in range(1200 // speed):
        before = Vec3(node.linear_velocity)
        sim.tick()
        assert (node.linear_velocity - before).length() / sim.dt < 2 * G
        assert max(plank.node().linear_velocity.length() for plank in planks) < most
    assert vehicle.body.get_y() > 8


def test_light_plank_on_the_floor_carries_a_parked_wheel():
    car = reference_car(at=(0, 0, 0.05), brake_torque=3000)
    plank = add_box(car.sim, (2.4, 0.6, 0.1), (0, 1.35, 0.05), mass=10)
    car.run(5)
    loads = car.trace(1, lambda: car.wheels[0].load)
    assert loads == approx(MASS * G / 4, rel=0.05)
    assert car.wheels[0].wheel_world_position.z == approx(RADIUS + 0.1, abs=0.01)
    assert (plank.get_pos() - Point3(0, 1.35, 0.05)).length() < 0.03


@pytest.mark.parametrize("mass", [1, 5])
def test_car_settles_on_light_pads_as_on_the_floor(mass):
    sim = Simulation()
    add_box(sim, (40, 40, 1), (0, 0, -0.5))
    for x, y, _ in corners():
        add_box(sim, (0.5, 0.5, 0.1), (x, y, 0.05), mass=mass)
    car = reference_car(sim, at=(0, 0, 0.1), brake_torque=3000)
    heights = car.trace(5, lambda: car.position[2])
    assert heights == approx(HEIGHT + 0.1, abs=0.025)
    assert heights[-100:] == approx(HEIGHT + 0.1, abs=1e-3)


def test_seesaw_tips_under_the_car():
    sim = flat_world()
    plank = add_box(sim, (3, 10, 0.1), (0, 0, 0.5), mass=300)
    sim.world.attach_constraint(BulletHingeConstraint(plank.node(), Point3(0), Vec3(1, 0, 0)))
    car = reference_car(sim, at=(0, 0.5, 0.55), brake_torque=3000)
    car.run(6)
    assert plank.get_p() == approx(-math.degrees(math.asin(0.45 / 5)), abs=0.3)
    assert np.linalg.norm(car.velocity) < 0.01


def test_car_rides_parked_on_a_moving_trailer():
    sim = flat_world()
    semi = Vehicle.spawn(sim, "semi")
    roof = semi.trailer.body
    car = Vehicle.spawn(sim, "sedan", position=(0, roof.get_y(), 6))
    car.controls.brake = 1
    sim.tick(300)
    start = car.body.get_pos(roof)
    assert start.z > 2
    semi.controls.update(throttle=0.5, steer=0.05)
    sim.tick(1200)
    assert semi.speed > 3
    semi.controls.update(throttle=0, brake=0.4)
    sim.tick(800)
    assert (car.body.get_pos(roof) - start).length() < 0.03
