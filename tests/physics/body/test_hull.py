"""The body against fixed ground: it neither catches, tunnels, bounces nor creeps."""

import math
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from panda3d import bullet
from panda3d.core import BitMask32, Vec3
from pytest import approx

from physics import Blueprint, Simulation, Vehicle, WheelControllerGroup
from tests.physics.ground.rig import heightfield_shape, hull_shape, mesh_shape, terrain
from tests.scenes import (
    TOY_CAR,
    G,
    add_body,
    add_box,
    add_plane,
    energy_per_mass,
    flat_world,
    roll_at,
    trace,
)

PRESETS = ["sedan", "coupe", "rally", "offroader", "truck", "semi", "tank", "motorcycle"]
COS, SIN = math.cos(math.radians(20)), math.sin(math.radians(20))


def strips(profile, half_width=6):
    quads = [
        [(-half_width, *a), (half_width, *a), (half_width, *b), (-half_width, *b)]
        for a, b in pairwise(profile)
    ]
    return mesh_shape(
        [[quad[i] for i in order] for quad in quads for order in ((0, 1, 2), (0, 2, 3))]
    )


def flat_mesh(half, cell):
    return mesh_shape(terrain(lambda x, y: 0.0 * x, half, cell))


def speed_of(vehicle):
    return vehicle.group.node.linear_velocity.length()


def on_its_roof(sim, slope=0.0, position=(0, 0, 0)):
    car = Vehicle.spawn(sim, "sedan", position)
    car.controls.neutral, car.controls.handbrake, car.controls.brake = True, 1, 1
    car.body.set_pos_hpr(Vec3(*position) + Vec3(0, 0, 1.05), (0, slope, 180))
    return car


def one_quad(sim):
    add_body(sim, strips([(10, 0), (10 + 30 * COS, 30 * SIN)]))


def many_strips(sim):
    add_body(sim, strips([(10 + k * COS / 2, k * SIN / 2) for k in range(61)]))


def many_boxes(sim):
    for k in np.arange(0.5, 30):
        add_box(sim, (12, 1, 1), (0, 10 + k * COS + SIN / 2, k * SIN - COS / 2), hpr=(0, 20, 0))


def worst_loss(build_ramp, speed, heading):
    sim = flat_world()
    build_ramp(sim)
    car = Vehicle.spawn(sim, "coupe", heading=heading, speed=speed)
    car.controls.neutral = True
    return -np.diff(trace(sim, 25 / speed, lambda: speed_of(car))).min()


@pytest.mark.parametrize("build_ramp", [many_strips, many_boxes])
@pytest.mark.parametrize("heading", [0, 7])
def test_a_ramp_of_many_pieces_slows_a_car_as_one_piece_does(build_ramp, heading):
    for speed in range(15, 36, 2):
        assert worst_loss(build_ramp, speed, heading) < worst_loss(one_quad, speed, heading) + 1


def bumps(x, y):
    return 0.2 * np.sin(x) * np.cos(0.8 * y)


@pytest.mark.parametrize("is_heightfield", [False, True])
@pytest.mark.parametrize("preset", ["toy", "motorcycle", "sedan", "giant"])
def test_a_tumbling_vehicle_stays_above_the_ground(preset, is_heightfield):
    sim, random = Simulation(), np.random.default_rng(1)
    if is_heightfield:
        add_body(sim, heightfield_shape(random.uniform(0.3, 0.7, (65, 65))))
    else:
        add_body(sim, mesh_shape(terrain(bumps, 30, 1)))
    blueprints = {
        "toy": lambda: Blueprint(TOY_CAR, Path("toy.toml")),
        "giant": lambda: Blueprint.load("truck").with_values({"body.mass": 200e3}),
    }
    vehicle = Vehicle.spawn(sim, blueprints.get(preset, lambda: preset)(), (0, 0, 2))
    size = vehicle.group.node.get_shape_bounds().radius
    for _ in range(25):
        vehicle.reset((0, 0, 2))
        place = *random.uniform(-3, 3, 2), 0.3 + size + random.uniform(0, 3)
        vehicle.body.set_pos_hpr(place, Vec3(*random.uniform(0, 360, 3)))
        vehicle.group.node.angular_velocity = Vec3(*random.uniform(-4, 4, 3))
        sim.tick(180)
        hit = sim.world.ray_test_all(vehicle.body.get_pos(), vehicle.body.get_pos() - (0, 0, 50))
        assert any(each.node.static for each in hit.hits)


def test_a_toy_that_is_hurled_at_a_mesh_with_great_spin_stays_above_it():
    sim, random = Simulation(), np.random.default_rng(0)
    add_body(sim, mesh_shape(terrain(lambda x, y: 0.0 * x, 40, 2)))
    toy = Vehicle.spawn(sim, Blueprint(TOY_CAR, Path("toy.toml")))
    for _ in range(100):
        toy.reset((0, 0, 0))
        toy.body.set_pos_hpr((0, 0, random.uniform(0.1, 0.3)), Vec3(*random.uniform(0, 360, 3)))
        toy.group.node.angular_velocity = Vec3(*random.uniform(-400, 400, 3))
        toy.group.node.linear_velocity = (*random.uniform(-15, 15, 2), -random.uniform(0, 25))
        sim.tick(20)
        assert toy.body.get_z() > -0.03


@pytest.mark.parametrize("preset", PRESETS)
def test_a_wall_of_single_triangles_stops_a_vehicle_dead(preset):
    sim, speed = flat_world(), {"tank": 20, "semi": 35, "truck": 40}.get(preset, 85)
    add_body(sim, strips([(20, -1), (20, 30)], 30))
    vehicle = Vehicle.spawn(sim, preset, speed=speed)
    vehicle.controls.neutral = True
    rows = trace(sim, 2, lambda: (vehicle.body.get_y(), vehicle.group.node.linear_velocity.y))
    assert rows[:, 0].max() < 20
    assert -0.15 * speed < rows[:, 1].min() < 1


@pytest.mark.parametrize(("half", "cell"), [(60, 1), (64, 16), (2000, 4000)])
def test_a_car_on_its_roof_slides_by_the_product_of_the_frictions(half, cell):
    sim = Simulation()
    add_body(sim, flat_mesh(half, cell)).node().friction = 0.6
    car = on_its_roof(sim)
    car.group.air.update(drag_area=0)
    sim.tick(300)
    car.group.node.linear_velocity = (3, 14, 0)
    speeds, energies = trace(sim, 2, lambda: (speed_of(car), energy_per_mass(car))).T
    assert (speeds[50] - speeds[150]) == approx(0.6 * car.group.node.friction * G, rel=0.05)
    assert np.diff(energies).max() < 0


@pytest.mark.parametrize("can_sleep", [True, False])
def test_a_car_on_its_roof_rests_on_a_slope(can_sleep):
    sim = Simulation()
    add_body(sim, flat_mesh(10, 1), hpr=(0, 10, 0)).node().friction = 1
    car = on_its_roof(sim, 10)
    car.group.can_sleep = can_sleep
    sim.tick(500)
    start = car.body.get_pos()
    sim.tick(6000)
    assert (car.body.get_pos() - start).length() < 0.001
    assert car.group.is_asleep == can_sleep


def tetrahedron():
    a, b, c, d = (-0.5, -0.3, -0.2), (0.5, -0.3, -0.2), (0, 0.6, -0.2), (0, 0, 0.6)
    return [(a, c, b), (a, b, d), (b, c, d), (c, a, d)]


@pytest.mark.parametrize(
    ("make_shape", "height"),
    [
        (lambda: bullet.BulletBoxShape((0.5, 0.4, 0.2)), 0.2),
        (lambda: bullet.BulletSphereShape(0.3), 0.3),
        (lambda: bullet.BulletCapsuleShape(0.25, 1, bullet.XUp), 0.25),
        (lambda: bullet.BulletCylinderShape(0.5, 0.3), 0.15),
        (lambda: bullet.BulletConeShape(0.6, 0.4), 0.24),
        (lambda: hull_shape(np.reshape(tetrahedron(), (-1, 3))), 0.24),
        (lambda: mesh_shape(tetrahedron(), dynamic=True), 0.2),
    ],
)
def test_a_users_own_body_of_any_shape_lies_on_a_mesh(make_shape, height):
    sim = Simulation()
    add_body(sim, flat_mesh(4, 0.25))
    body = add_body(sim, make_shape(), (0.1, 0.07, 1), mass=30)
    sim.add(WheelControllerGroup(body))
    sim.tick(200)
    assert body.get_z() == approx(height, abs=0.01)
    assert body.node().linear_velocity.length() < 0.01


@pytest.mark.parametrize(
    "make_support",
    [
        lambda sim, x: add_box(sim, (0.05, 6, 1), (x, 0, 0.5)),  # a rail, wider than the body
        lambda sim, x: add_body(sim, strips([(x - 0.2, 0), (x, 1), (x + 0.2, 0)]), hpr=(90, 0, 0)),
        lambda sim, x: [
            add_body(sim, bullet.BulletSphereShape(0.2), (x, y, 0.8)) for y in (-0.4, 0.4)
        ],
    ],
)
def test_a_body_lies_on_rails_ridges_and_balls_that_none_of_its_corners_touches(make_support):
    sim = Simulation()
    for x in (-0.6, 0.6):
        make_support(sim, x)
    body = add_box(sim, (2, 1.4, 0.4), (0, 0, 2), hpr=(10, 2, 3), mass=300)
    sim.add(group := WheelControllerGroup(body))
    sim.tick(400)
    assert body.get_z() == approx(1.2, abs=0.002)
    assert group.is_asleep


def test_a_body_bounces_by_the_product_of_the_restitutions():
    sim = Simulation()
    add_plane(sim).node().restitution = 0.8
    ball = add_body(sim, bullet.BulletSphereShape(0.3), (0, 0, 3), mass=10)
    ball.node().restitution = 0.5
    sim.add(WheelControllerGroup(ball))
    speeds = trace(sim, 1, lambda: ball.node().linear_velocity.z)
    assert speeds.max() == approx(-0.4 * speeds.min(), rel=0.05)


def test_a_car_that_passes_a_walls_end_by_a_centimeter_is_not_touched():
    sim = Simulation()
    sim.world.set_gravity((0, 0, 0))
    add_box(sim, (2, 2, 5), (1.51, 20, 0))
    body = add_box(sim, (1, 2, 1), (0, 0, 0), mass=100)
    sim.add(WheelControllerGroup(body))
    body.node().linear_velocity = (0, 50, 0)
    sim.tick(100)
    assert tuple(body.node().linear_velocity) == approx((0, 50, 0))


def test_a_hull_passes_through_what_its_mask_does_not_see():
    sim = flat_world()
    add_box(sim, (10, 1, 5), (0, 15, 0)).node().set_into_collide_mask(BitMask32.bit(3))
    car = Vehicle.spawn(sim, "sedan", speed=20)
    car.group.node.set_into_collide_mask(BitMask32.bit(1))
    for wheel in car.wheels:
        wheel.update(layer_mask=BitMask32.bit(1))
    sim.tick(150)
    assert car.body.get_y() > 25


def test_a_truck_does_not_press_a_car_through_a_wall_or_drive_into_it():
    sim = flat_world()
    add_body(sim, strips([(20, -1), (20, 30)], 30))
    car = Vehicle.spawn(sim, "sedan", (0, 18.9, 0), heading=90)
    truck = Vehicle.spawn(sim, "truck", speed=15)
    nose = (
        max(hull[:, 1].max() for hull in truck.blueprint.hulls)
        - truck.blueprint.body.center_of_mass.y
    )
    rows = trace(sim, 3, lambda: (car.body.get_y(), truck.body.get_y() + nose))
    assert rows[:, 0].max() < 19.4
    assert rows[:, 1].max() < 20 - 1.2


@pytest.mark.parametrize("heading", [0, 33, 200])
def test_a_car_creeps_the_right_way_far_from_the_origin(heading):
    paths = []
    for start in (Vec3(0, 0, 0), Vec3(35000, -35000, 0)):
        sim = flat_world()
        car = Vehicle.spawn(sim, "sedan", start, heading)
        car.controls.neutral = True
        for wheel in car.wheels:
            wheel.rolling_resistance_torque = 0
        sim.tick(50)
        start = np.array(car.body.get_pos(), float)
        roll_at(car, 0.1)
        sim.tick(1000)
        paths.append(complex(*(np.array(car.body.get_pos(), float) - start)[:2]))
    assert abs(paths[0]) > 0.8
    assert abs(paths[1]) == approx(abs(paths[0]), rel=0.01)
    assert abs(np.angle(paths[1] / paths[0], deg=True)) < 0.5


@pytest.mark.parametrize("is_plane", [True, False])
def test_a_body_that_starts_half_buried_rises_out_of_a_plane_or_a_box(is_plane):
    sim = Simulation()
    add_plane(sim) if is_plane else add_box(sim, (50, 50, 2), (0, 0, -1))
    body = add_box(sim, (1.2, 3, 0.3), (0, 0, -0.05), mass=600)
    sim.add(WheelControllerGroup(body))
    assert trace(sim, 1, body.get_z).max() == approx(0.15, abs=0.002)
    assert body.get_z() == approx(0.15, abs=0.002)


def test_a_hull_of_many_vertices_lies_on_a_fine_mesh_and_on_a_stud_that_is_part_of_it():
    points = np.random.default_rng(0).normal(size=(400, 3))
    points *= (0.9, 2, 0.6) / np.linalg.norm(points, axis=1, keepdims=True)
    points[:, 2] = np.maximum(points[:, 2], -0.2)
    for stud in (0, 0.05):
        sim = Simulation()
        add_body(sim, mesh_shape(terrain(lambda x, y: stud * (np.hypot(x, y) < 0.25), 3, 0.1)))  # noqa: B023
        body = add_body(sim, hull_shape(points), (0, 0, 0.32), mass=500)
        sim.add(WheelControllerGroup(body))
        sim.tick(40)
        assert body.get_z() == approx(0.2 + 0.04 + stud, abs=0.001)  # with Bullet's margin
