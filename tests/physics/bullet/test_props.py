"""A prop under a wheel takes the whole load, with its own mass, and what it lies on pushes back."""

from pathlib import Path
from random import Random

import numpy as np
import pytest
from panda3d.bullet import BulletGenericConstraint, BulletHingeConstraint
from panda3d.core import Point3, TransformState, Vec3

from physics import Blueprint, Simulation, Vehicle
from tests.physics.ground.rig import heightfield_shape, mesh_shape, terrain
from tests.scenes import MASS, TOY_CAR, G, add_body, add_box, flat_world, reference_car, trace


def ground(kind, margin=0.0):
    sim = Simulation()
    if kind == "mesh":
        shape = mesh_shape(terrain(lambda x, y: 0.0 * x, 40, 2))
        shape.margin = margin
        add_body(sim, shape)
    else:
        add_body(sim, heightfield_shape(np.full((81, 81), 0.5)))
    return sim


@pytest.mark.parametrize("thickness", [0.01, 0.02])
@pytest.mark.parametrize("preset", ["sedan", "truck", "tank"])
def test_a_thin_board_is_not_pressed_through_a_mesh(preset, thickness):
    for speed in (2, 5, 9, 14, 20):
        sim = ground("mesh")
        board = add_box(
            sim, (3.6, 0.4, thickness), (0.1, -12, thickness / 2), hpr=(speed, 0, 0), mass=5
        )
        vehicle = Vehicle.spawn(sim, preset, (0, -20, 0), speed=speed)
        vehicle.controls.throttle = 0.3
        assert trace(sim, 16 / speed, board.get_z).min() > 0
        assert vehicle.body.get_y() > -12


@pytest.mark.parametrize("speed", [2, 5, 10])
def test_a_tank_does_not_press_a_fallen_motorcycle_through_a_mesh(speed):
    sim = ground("mesh")
    bike = Vehicle.spawn(sim, "motorcycle", (1.4, -12, 0))
    bike.body.set_pos_hpr((1.4, -12, 0.5), (70, 0, 90))
    sim.tick(150)
    tank = Vehicle.spawn(sim, "tank", (0, -20, 0), speed=speed)
    tank.controls.throttle = 0.4
    assert trace(sim, 3, bike.body.get_z).min() > 0.05


@pytest.mark.parametrize("slope", [0, 8])
@pytest.mark.parametrize("kind", ["mesh", "heightfield"])
def test_a_braked_car_stays_put_on_a_loose_slab(kind, slope):
    sim, angle = ground(kind), np.radians(slope)
    sim.world.set_gravity(Vec3(0, -np.sin(angle), -np.cos(angle)) * 9.81)
    add_box(sim, (3, 5, 0.1), (0.3, 0.2, 0.06), hpr=(10, 0, 0), mass=200)
    car = Vehicle.spawn(sim, "sedan", (0.3, 0.2, 1), 10)
    car.controls.brake = car.controls.handbrake = 1
    sim.tick(400)
    start = car.body.get_pos()
    sim.tick(6000)
    assert car.body.get_z() > 0.5
    assert (car.body.get_pos() - start).length() < 0.005


def test_a_slab_on_slippery_ground_is_dragged_by_a_car_that_brakes_on_it():
    sim = ground("mesh")
    slab = add_box(sim, (3, 12, 0.04), (0, 0, 0.02), mass=300)
    slab.node().friction = 0.2
    car = Vehicle.spawn(sim, "sedan", (0, -3, 1), speed=5)
    car.controls.brake = 1
    sim.tick(500)
    # Car and slab soon move as one, and then slide by the product of the frictions.
    mass = car.group.node.mass
    common = 5 * mass / (mass + 300)
    assert slab.get_y() == pytest.approx(common**2 / (2 * 0.2 * 0.5 * 9.81), rel=0.15)


def parked(sim, preset, position=(0, 0, 1), heading=0):
    vehicle = Vehicle.spawn(sim, preset, position, heading)
    vehicle.controls.brake = vehicle.controls.handbrake = 1
    return vehicle


def creep(sim, vehicle):
    """m in 5 s, once it has settled."""
    sim.tick(400)
    start = vehicle.body.get_pos()
    sim.tick(500)
    return (vehicle.body.get_pos() - start).length()


def hinge(sim, body, pivot=(0, 0, 0)):
    sim.world.attach_constraint(BulletHingeConstraint(body.node(), Point3(*pivot), Vec3(1, 0, 0)))


@pytest.mark.parametrize("margin", [0, 0.04])
@pytest.mark.parametrize("preset", ["sedan", "tank", "semi"])
def test_any_vehicle_stays_put_on_a_light_sheet_on_a_slope(preset, margin):
    sim = ground("mesh", margin)
    sim.world.set_gravity(Vec3(0, -1, -9.76))
    sheet = add_box(sim, (5, 30, 0.05), (0, -3, margin + 0.025), mass=60)
    sim.tick(30)
    assert creep(sim, parked(sim, preset)) < 5e-4
    assert sheet.get_z() == pytest.approx(margin + 0.025, abs=1e-3)


def test_a_stack_of_light_sheets_carries_a_truck():
    sim = flat_world()
    sheets = [add_box(sim, (3, 8, 0.1), (0, 0, z), mass=20) for z in (0.05, 0.15, 0.25)]
    truck = parked(sim, "truck")
    assert creep(sim, truck) < 1e-3
    assert [sheet.get_z() for sheet in sheets] == pytest.approx([0.05, 0.15, 0.25], abs=2e-3)
    weight = truck.group.node.mass * G
    assert sum(wheel.load for wheel in truck.wheels) == pytest.approx(weight, rel=0.01)


@pytest.mark.parametrize("mass", [2, 20, 200])
def test_a_car_that_brakes_on_a_sheet_on_ice_shares_its_momentum_with_it(mass):
    sim = Simulation()
    add_box(sim, (20, 200, 1), (0, 0, -0.5)).node().friction = 0
    sheet = add_box(sim, (3, 8, 0.1), (0, 0, 0.05), mass=mass)
    car = reference_car(sim, at=(0, 0, 0.1), brake_torque=3000)
    car.run(2)
    car.node.apply_central_impulse((0, 2 * MASS, 0))
    car.run(3)
    common = 2 * MASS / (MASS + mass)
    assert car.velocity[1] == pytest.approx(common, rel=1e-3)
    assert sheet.node().linear_velocity.y == pytest.approx(common, rel=0.01)


def test_two_cars_balance_on_a_light_seesaw():
    sim = flat_world()
    plank = add_box(sim, (4, 16, 0.1), (0, 0, 0.5), mass=200)
    hinge(sim, plank)
    cars = parked(sim, "sedan", (0, -4, 1)), parked(sim, "sedan", (0, 4, 1), 180)
    assert creep(sim, cars[0]) < 1e-3
    assert plank.get_p() == pytest.approx(0, abs=0.05)


@pytest.mark.parametrize(("preset", "mass"), [("sedan", 5), ("truck", 20)])
def test_a_light_seesaw_tips_and_keeps_to_its_hinge(preset, mass):
    sim = ground("mesh")
    plank = add_box(sim, (4, 16, 0.1), (0, 0, 0.5), hpr=(0, 3.1, 0), mass=mass)
    hinge(sim, plank)
    Vehicle.spawn(sim, preset, (0, -12, 0), speed=3).controls.throttle = 0.15
    assert trace(sim, 7, lambda: (plank.get_pos() - Point3(0, 0, 0.5)).length()).max() < 5e-3
    assert plank.get_p() == pytest.approx(-np.degrees(np.arcsin(0.45 / 8)), abs=0.2)


def test_a_plank_passes_through_the_base_that_it_is_hinged_to():
    sim, axis = flat_world(), Vec3(1, 0, 0)
    base = add_box(sim, (2, 3, 0.5), (0, 0, 0.25))
    plank = add_box(sim, (3, 10, 0.1), (0, 0, 0.55), mass=300)
    joint = BulletHingeConstraint(
        base.node(), plank.node(), Point3(0, 0, 0.3), Point3(0), axis, axis
    )
    sim.world.attach_constraint(joint, True)
    parked(sim, "sedan", (0, 1, 1))
    sim.tick(400)
    assert plank.get_p() == pytest.approx(-np.degrees(np.arcsin(0.5 / 5)), abs=0.3)


def test_a_raft_on_a_users_forces_sinks_by_the_whole_load():
    sim, stiffness = Simulation(), 20_000
    raft = add_box(sim, (4, 8, 0.4), (0, 0, 0), mass=100)
    node = raft.node()

    def buoy():
        for corner in ((-2, -4, 0), (2, -4, 0), (-2, 4, 0), (2, 4, 0)):
            lever = raft.get_quat().xform(corner)
            velocity = node.linear_velocity + node.angular_velocity.cross(lever)
            lift = Vec3(0, 0, -(raft.get_z() + lever.z) * stiffness)
            node.apply_force(lift - velocity * 400, Point3(lever))

    sim.before_tick += buoy
    car = parked(sim, "sedan")
    sim.tick(1000)
    weight = (100 + car.group.node.mass) * G
    assert raft.get_z() == pytest.approx(-weight / (4 * stiffness), rel=0.02)


@pytest.mark.parametrize("preset", ["sedan", "truck", "tank"])
def test_a_toy_car_that_is_run_over_stays_on_the_mesh(preset):
    toy = Blueprint(TOY_CAR, Path("toy.toml"))
    for random in map(Random, range(6)):
        sim, speed = ground("mesh"), random.uniform(3, 12)
        vehicle = Vehicle.spawn(sim, preset, (0, -6, 0), speed=speed)
        x = vehicle.wheels[1].position.x + random.uniform(-0.1, 0.1)
        victim = Vehicle.spawn(sim, toy, (x, 0, 0), random.uniform(0, 360))
        sim.tick(int(1200 / speed))
        assert victim.body.get_z() > 0


def stopping_distance(sim):
    car = Vehicle.spawn(sim, "sedan", (0, -10, 1), speed=10)
    car.controls.brake = 1
    sim.tick(200)
    return car.body.get_y() + 10


@pytest.mark.parametrize("holder", ["locks", "hinge"])
def test_a_car_stops_on_a_light_plate_that_is_held_as_it_does_on_the_floor(holder):
    sim = flat_world()
    plate, other = (add_box(sim, (4, 30, 0.1), (x, 0, 0.05), mass=10) for x in (0, 9))
    if holder == "locks":
        plate.node().linear_factor, plate.node().angular_factor = (0, 0, 1), (0, 0, 0)
    else:  # in place of another joint, whose memory it may get
        hinge(sim, other)
        sim.tick()
        sim.world.remove(sim.world.get_constraint(0))
        hinge(sim, plate)
    assert stopping_distance(sim) == pytest.approx(stopping_distance(flat_world()), rel=0.1)


def test_a_pallet_that_is_pulled_takes_its_braked_car_along():
    sim, force = flat_world(), 9000
    pallet = add_box(sim, (3, 6, 0.1), (0, 0, 0.05), mass=100).node()
    pallet.deactivation_enabled = False
    car = parked(sim, "sedan")
    sim.tick(200)
    sim.before_tick += lambda: pallet.apply_central_force((0, force, 0))
    sim.tick(100)
    speed = force / (100 + car.group.node.mass) - 0.25 * G  # after a second
    assert [pallet.linear_velocity.y, car.speed] == pytest.approx([speed, speed], rel=0.05)


def test_a_board_on_a_slack_joint_is_not_driven_through_a_mesh():
    for random in map(Random, range(8)):
        sim, thickness = ground("mesh"), random.uniform(0.03, 0.05)
        board = add_box(sim, (3, 6, thickness), (0, 0, thickness / 2), mass=random.uniform(10, 20))
        joint = BulletGenericConstraint(board.node(), TransformState.make_identity(), True)
        for axis in range(3):
            joint.set_linear_limit(axis, 1, -1)
        sim.world.attach_constraint(joint)
        Vehicle.spawn(sim, random.choice(["sedan", "truck"]), (0, 0, 1)).controls.throttle = 1
        assert trace(sim, 2, board.get_z).min() > 0
