"""Panda3D's vehicle sample drives alike on `BulletVehicle` and converted as the manual says."""

import pytest
from panda3d.bullet import BulletBoxShape, BulletRigidBodyNode, BulletVehicle, ZUp
from panda3d.core import NodePath, TransformState, Vec3
from pytest import approx

from physics import Damper, Spring, Wheel, WheelController, WheelControllerGroup
from tests.scenes import flat_world

MASS, RADIUS, REST_LENGTH = 800, 0.25, 0.4
STIFFNESS, COMPRESSION, RELAXATION, ROLL_INFLUENCE = 40, 4.4, 2.3, 0.1
MOUNTS = [Vec3(x, y, 0.3) for y in (1.05, -1.05) for x in (0.7, -0.7)]
RIDE_HEIGHT = RADIUS + REST_LENGTH - 0.3 - 9.81 / (4 * STIFFNESS)
STEP = 0.01


class Sample:
    def __init__(self, height=RIDE_HEIGHT):
        self.sim = flat_world()
        self.body = NodePath(BulletRigidBodyNode("chassis"))
        node = self.body.node()
        node.add_shape(BulletBoxShape((0.6, 1.4, 0.5)), TransformState.make_pos((0, 0, 0.5)))
        node.mass, node.deactivation_enabled = MASS, False
        self.body.set_z(height)
        self.sim.world.attach(node)
        self.add_wheels()

    @property
    def speed(self):
        return self.body.node().linear_velocity.length()


class Original(Sample):
    def add_wheels(self):
        self.vehicle = BulletVehicle(self.sim.world, self.body.node())
        self.vehicle.set_coordinate_system(ZUp)
        self.sim.world.attach(self.vehicle)
        for mount in MOUNTS:
            wheel = self.vehicle.create_wheel()
            wheel.set_chassis_connection_point_cs(mount)
            wheel.set_wheel_direction_cs((0, 0, -1))
            wheel.set_wheel_axle_cs((1, 0, 0))
            wheel.wheel_radius, wheel.max_suspension_travel_cm = RADIUS, 40
            wheel.suspension_stiffness = STIFFNESS
            wheel.wheels_damping_compression = COMPRESSION
            wheel.wheels_damping_relaxation = RELAXATION
            wheel.friction_slip, wheel.roll_influence = 100, ROLL_INFLUENCE
            assert wheel.suspension_rest_length == approx(REST_LENGTH)

    def drive(self, seconds, force=0, brake=0, steering=0):
        for front, rear in ((0, 2), (1, 3)):
            self.vehicle.set_steering_value(steering, front)
            self.vehicle.apply_engine_force(force, rear)
            self.vehicle.set_brake(brake, rear)
        for _ in range(round(seconds / STEP)):
            self.sim.world.do_physics(STEP, 0)


class Converted(Sample):
    def add_wheels(self):
        self.group = WheelControllerGroup(self.body)
        for mount in MOUNTS:
            wheel = WheelController(
                position=mount,
                wheel=Wheel(radius=RADIUS, mass=1),
                spring=Spring(max_length=REST_LENGTH, rate=STIFFNESS * MASS),
                damper=Damper(bump_rate=COMPRESSION * MASS, rebound_rate=RELAXATION * MASS),
                force_app_point_distance=(1 - ROLL_INFLUENCE) * RIDE_HEIGHT,
                rolling_resistance_torque=0,
            )
            self.group.register(wheel)
        self.sim.add(self.group)

    def drive(self, seconds, force=0, brake=0, steering=0):
        wheels = self.group.wheels
        for front, rear in zip(wheels[:2], wheels[2:], strict=True):
            front.steer_angle = -steering
            rear.motor_torque, rear.brake_torque = force * RADIUS, brake / STEP * RADIUS
        self.sim.tick(round(seconds / STEP))


@pytest.fixture
def cars():
    return Original(), Converted()


def test_both_bounce_alike_and_rest_at_one_height():
    cars = Original(RIDE_HEIGHT + 0.05), Converted(RIDE_HEIGHT + 0.05)
    for _ in range(40):
        for car in cars:
            car.drive(0.05)
        assert cars[1].body.get_z() == approx(cars[0].body.get_z(), abs=0.003)
    assert cars[1].body.get_z() == approx(RIDE_HEIGHT, abs=0.0005)


def test_both_gain_and_lose_speed_alike(cars):
    for car in cars:
        car.drive(4, force=1000)
    assert cars[0].speed == approx(2 * 1000 / MASS * 4, rel=0.01)
    assert cars[1].speed == approx(cars[0].speed, rel=0.01)
    for car in cars:
        car.drive(2, brake=10)
    assert cars[0].speed == approx(5, rel=0.02)
    assert cars[1].speed == approx(cars[0].speed, rel=0.02)


def test_both_take_a_gentle_turn_alike(cars):
    for car in cars:
        car.drive(2, force=1000)
        car.drive(4, steering=10)
    original, converted = (car.body for car in cars)
    assert original.get_h() > 80
    assert converted.get_h() == approx(original.get_h(), rel=0.03)
    assert (converted.get_pos() - original.get_pos()).length() < 0.5
