"""Spawning and resetting: a vehicle starts at rest where there is room for it."""

import numpy as np
import pytest
from panda3d.bullet import BulletTriangleMesh, BulletTriangleMeshShape
from pytest import approx

from physics import Blueprint, Simulation, Vehicle
from physics.group import assembly_of
from tests.scenes import G, add_body, add_box, add_plane, flat_world, spawn


def add_mesh(sim, quads):
    mesh = BulletTriangleMesh()
    for a, b, c, d in quads:
        mesh.add_triangle(a, b, c)
        mesh.add_triangle(a, c, d)
    return add_body(sim, BulletTriangleMeshShape(mesh, dynamic=False))


def mesh_floor():
    sim = Simulation()
    add_mesh(sim, [[(-60, -60, 0), (60, -60, 0), (60, 60, 0), (-60, 60, 0)]])
    return sim


def gained_speed(vehicle):
    """The speed that holds the most energy that it gains in a second."""
    nodes = [part.body.node() for part in vehicle.train]

    def energy():
        heights = (node.get_transform().get_pos().z for node in nodes)
        return sum(
            node.mass * (node.linear_velocity.length_squared() / 2 + G * height)
            for node, height in zip(nodes, heights, strict=True)
        )

    start = most = energy()
    for _ in range(100):
        vehicle.simulation.tick()
        most = max(most, energy())
    return (2 * (most - start) / sum(node.mass for node in nodes)) ** 0.5


@pytest.mark.parametrize("preset", ["sedan", "semi", "tank"])
def test_vehicle_asked_for_in_a_tall_wall_stands_beside_it(preset):
    sim, random = mesh_floor(), np.random.default_rng(0)
    add_mesh(sim, [[(0, -30, 0), (0, 30, 0), (0, 30, 9), (0, -30, 9)]])
    vehicle = Vehicle.spawn(sim, preset, (20, 0, 0))
    height = vehicle.body.get_z()
    for _ in range(8):
        vehicle.reset((random.uniform(-1, 1), 0, 0), random.uniform(0, 360))
        assert vehicle.overlapping() == [] and vehicle.body.get_z() == approx(height, abs=1e-3)
        assert gained_speed(vehicle) < 0.5


def test_steep_side_of_a_rock_does_not_tilt_a_vehicle_into_the_floor():
    sim = mesh_floor()
    add_mesh(sim, [[(-0.3, -0.3, 0), (0.3, -0.3, 0), (0.3, 0.3, 0.95), (-0.3, 0.3, 0.95)]])
    for heading in range(0, 360, 45):
        car = Vehicle.spawn(sim, "sedan", (0, 0, 2), heading)
        assert min(wheel.tread_position.z for wheel in car.wheels) > -0.01
        assert gained_speed(car) < 1
        car.remove()


def test_vehicle_asked_for_inside_a_solid_stands_on_it():
    sim = flat_world()
    add_box(sim, (30, 30, 8), (0, 0, 4))
    car = Vehicle.spawn(sim, "sedan", (1, 2, 0))
    assert tuple(car.body.get_pos() - spawn("sedan").body.get_pos()) == approx((1, 2, 8), abs=1e-3)


def test_vehicle_with_room_stays_where_it_was_asked_for():
    sim = flat_world()
    for center in ((-1.6, 0, 1), (1.6, 0, 1), (0, 0, 2.6)):  # a garage
        add_box(sim, (1, 6, 2), center)
    assert Vehicle.spawn(sim, "sedan").body.get_pos() == spawn("sedan").body.get_pos()


def origin_of(vehicle):
    return tuple(assembly_of(vehicle.group).pose[0])


@pytest.mark.parametrize("preset", ["sedan", "semi", "tank", "motorcycle", "semi_trailer"])
def test_vehicle_stands_where_it_is_asked_to_on_a_steep_slope_however_often_it_is_reset(preset):
    sim = flat_world(slope=40)
    for heading in (0, 45, 180):
        vehicle = Vehicle.spawn(sim, preset, (0, 0, 30), heading)
        for _ in range(3):
            assert origin_of(vehicle) == approx((0, 0, 0), abs=1e-3)
            vehicle.reset()
        sim.tick()
        assert all(wheel.is_grounded for part in vehicle.train for wheel in part.wheels)
        vehicle.remove()


@pytest.mark.parametrize("gap", [0.04, 0.8])
def test_vehicle_over_a_seam_or_a_pit_stands_on_its_edges(gap):
    sim = Simulation()
    add_plane(sim, position=(0, 0, -6))
    for side in (-1, 1):
        add_box(sim, (4, 20, 1), (side * (2 + gap / 2), 0, -0.5))
    assert origin_of(Vehicle.spawn(sim, "sedan", (0, 0, 1))) == approx((0, 0, 0), abs=1e-3)


@pytest.mark.parametrize("heading", [0, 180, 250])
def test_parked_trailer_does_not_start_with_its_legs_in_a_curb(heading):
    sim = flat_world()
    add_box(sim, (40, 80, 0.15), (20, 0, 0.075))
    trailer = Vehicle.spawn(sim, "semi_trailer", heading=heading)
    sim.tick()
    assert trailer.body.node().linear_velocity.length() < 0.3


def test_trailer_stands_on_the_ramp_that_its_tractor_has_come_down():
    sim, rise = flat_world(), np.tan(np.radians(10))
    add_mesh(sim, [[(-9, -30, 30 * rise), (9, -30, 30 * rise), (9, 0, 0), (-9, 0, 0)]])
    semi = Vehicle.spawn(sim, "semi")
    assert origin_of(semi)[:2] == approx((0, 0), abs=1e-3)
    for wheel in semi.trailer.wheels:
        assert wheel.tread_position.z == approx(-wheel.tread_position.y * rise, abs=0.05)


def test_trailer_does_not_stand_on_a_crate_that_is_under_its_belly():
    sim, plain = flat_world(), spawn("semi").trailer
    add_box(sim, (1, 1, 1.2), (0, origin_of(plain)[1], 0.6))
    assert origin_of(Vehicle.spawn(sim, "semi").trailer) == approx(origin_of(plain), abs=1e-3)


def add_deck(sim, z, thickness, is_mesh=False):
    if not is_mesh:
        return add_box(sim, (60, 60, thickness), (0, 0, z - thickness / 2))
    corners = ((-30, -30), (30, -30), (30, 30), (-30, 30))
    return add_mesh(sim, [[(*xy, level) for xy in corners] for level in {z, z - thickness}])


@pytest.mark.parametrize(
    ("thickness", "is_mesh"), [(0.1, False), (0.3, False), (0.6, False), (0, True), (0.6, True)]
)
def test_vehicle_in_a_garage_stands_on_the_story_that_it_was_asked_for_in(thickness, is_mesh):
    sim = Simulation()
    for story in range(4):
        add_deck(sim, 2.5 * story, thickness, is_mesh)
    car = Vehicle.spawn(sim, "sedan")
    for floor in (0, 2.5, 5, 7.5):
        for height in (-0.4, -0.05, 0, 0.5, 1.2, 1.8):
            car.reset((1, 2, floor + height))
            assert origin_of(car) == approx((1, 2, floor), abs=1e-3)


@pytest.mark.parametrize("bedrock", [None, -1, -20])
@pytest.mark.parametrize(("thickness", "is_mesh"), [(0.2, False), (0.9, False), (0, True)])
def test_vehicle_asked_for_under_a_tunnels_floor_stands_in_the_tunnel(thickness, is_mesh, bedrock):
    sim = Simulation()
    add_deck(sim, 0, thickness, is_mesh)
    add_deck(sim, 20, 15, is_mesh)
    if bedrock:
        add_plane(sim, position=(0, 0, bedrock))
    assert origin_of(Vehicle.spawn(sim, "sedan", (0, 0, -0.6))) == approx((0, 0, 0), abs=1e-3)


def test_vehicle_too_tall_for_a_garage_stands_on_its_roof():
    sim = Simulation()
    for story in range(3):
        add_deck(sim, 2 * story, 0.3)
    assert origin_of(Vehicle.spawn(sim, "truck"))[2] == approx(4, abs=1e-3)


def test_vehicle_asked_for_in_a_garages_wall_stays_on_that_story():
    sim = flat_world()
    add_deck(sim, 2.5, 0.3)
    add_box(sim, (0.2, 20, 2.2), (0.5, 0, 1.1))
    car = Vehicle.spawn(sim, "offroader")
    assert origin_of(car)[2] == approx(0, abs=1e-3) and car.overlapping() == []


def test_in_a_large_world_a_kart_stands_on_a_truck_wherever_that_has_just_gone():
    sim = flat_world()
    for place in range(70):
        add_box(sim, (1, 1, 1), (500 + 3 * place, 0, 0))
    deck = {"collision.deck": {"center": [0, 0, 3.5], "size": [2.4, 6, 0.2]}}
    truck = Vehicle.spawn(sim, Blueprint.load("truck", deck))

    def height_at(x):
        kart = Vehicle.spawn(sim, "kart", (x, 0, 4))
        height = kart.body.get_z()
        kart.remove()
        sim.tick()
        return height

    sim.tick()
    truck.reset((200, 0, 0))
    assert height_at(200) > 3.5
    truck.body.set_x(100)
    assert height_at(200) < 1
    truck.body.set_x(-100)
    assert height_at(-100) > 3.5

    truck.group.on_substep_complete.keep(move := lambda _: truck.body.set_x(300))
    sim.tick()
    truck.group.on_substep_complete.remove(move)
    assert truck.body.get_x() == approx(300, abs=0.1) and height_at(300) > 3.5

    sim.tick(600)
    assert not truck.body.node().is_active()
    truck.body.set_x(0)
    assert height_at(0) > 3.5
