"""Scenes that many tests share: the reference car, and ground to put it on."""

import math
from dataclasses import dataclass

import numpy as np
from panda3d.bullet import BulletBoxShape, BulletPlaneShape, BulletRigidBodyNode
from panda3d.core import NodePath, Point3, Quat, Vec3

from physics import (
    Damper,
    FrictionPreset,
    Pacejka,
    Simulation,
    Spring,
    Vehicle,
    Wheel,
    WheelController,
    WheelControllerGroup,
)
from physics.controller import record_of

G = 9.81
MASS, INERTIA = 1500.0, (2100.0, 500.0, 2400.0)
WHEELBASE, TRACK, HEIGHT = 2.7, 1.6, 0.5
RADIUS, WIDTH, WHEEL_MASS = 0.33, 0.22, 22.0
SPRING_FORCE, TRAVEL, DAMPING = 8750.0, 0.25, 3000.0
SAG = MASS * G / 4 / (SPRING_FORCE / TRAVEL)
CURVE = (12, 1.65, 1.0, 0.7)
WHEEL_INERTIA = WHEEL_MASS * RADIUS**2 / 2
EFFECTIVE_MASS = MASS + 4 * WHEEL_INERTIA / RADIUS**2

TOY_CAR = {  # a 1:24 radio-controlled car
    "body": {"mass": 0.2},
    "engine": {"torque_curve": [[500, 0.008], [15000, 0.006], [28000, 0.002]], "idle_rpm": 500},
    "gearbox": {"ratios": [1], "reverse_ratio": 1, "final_drive": 6},
    "wheels": {"wheel": {"radius": 0.013, "width": 0.01}, "spring": {"max_length": 0.006}},
    "axles": {
        "front": {"y": 0.05, "track": 0.07, "steer": 1},
        "rear": {"y": -0.05, "track": 0.07, "drive_share": 1, "handbrake": True},
    },
}


def coefficient(slip, b=CURVE[0], c=CURVE[1], d=CURVE[2], e=CURVE[3]):
    """The magic formula, on the library's own functions."""
    x = b * slip
    return d * math.sin(c * math.atan(x - e * (x - math.atan(x))))


def add_body(
    sim, shape, position=(0, 0, 0), hpr=(0, 0, 0), mass=0.0, surface=None, kinematic=False
):
    node = BulletRigidBodyNode("body")
    node.add_shape(shape)
    node.mass, node.kinematic = mass, kinematic
    if surface:
        node.set_tag("surface", surface)
    body = NodePath(node)
    body.set_pos_hpr(position, hpr)
    sim.world.attach(node)
    return body


def add_box(sim, size, position, **options):
    return add_body(sim, BulletBoxShape(Vec3(*size) / 2), position, **options)


def add_plane(sim, slope=0.0, **options):
    """A plane through the origin that rises toward +Y by `slope` degrees."""
    return add_body(sim, BulletPlaneShape(Vec3(0, 0, 1), 0), hpr=(0, slope, 0), **options)


def flat_world(slope=0.0, surface=None, **options):
    sim = Simulation(**options)
    add_plane(sim, slope, surface=surface)
    return sim


def spawn(preset, slope=0.0, surface=None, heading=0.0):
    return Vehicle.spawn(flat_world(slope, surface), preset, heading=heading)


def side_by_side(sim, presets, heading=0.0, spacing=100.0):
    """A row along X. One simulation of many vehicles is much quicker than one for each."""
    first = -(len(presets) // 2)
    return [
        Vehicle.spawn(sim, preset, (spacing * place, 0, 0), heading)
        for place, preset in enumerate(presets, first)
    ]


def roll_at(vehicle, speed):
    vehicle.body.node().linear_velocity = vehicle.body.get_quat().get_forward() * speed
    for wheel in vehicle.wheels:
        wheel.angular_velocity = speed / wheel.wheel.radius


def trace(sim, seconds, read):
    """What `read` returns after each tick."""
    values = []
    for _ in range(round(seconds * sim.tick_rate)):
        sim.tick()
        values.append(read())
    return np.array(values)


@dataclass
class Car:
    """Wheels on a box: front left, front right, rear left, rear right."""

    sim: Simulation
    body: NodePath
    group: WheelControllerGroup

    @property
    def wheels(self):
        return self.group.wheels

    @property
    def node(self):
        return self.body.node()

    @property
    def position(self):
        return np.array(self.body.get_pos())

    @property
    def velocity(self):
        return np.array(self.node.linear_velocity)

    @property
    def speed(self):
        return self.node.linear_velocity.dot(self.body.get_quat().get_forward())

    def set_all(self, wheels=None, **values):
        for wheel in wheels or self.wheels:
            wheel.update(**values)

    def roll_at(self, speed):
        roll_at(self, speed)

    def run(self, seconds):
        self.sim.tick(round(seconds * self.sim.tick_rate))

    def trace(self, seconds, read):
        return trace(self.sim, seconds, read)


def wheels_on_a_box(sim, wheels, mass=MASS, inertia=INERTIA, position=(0, 0, HEIGHT), sleeps=False):
    body = add_box(sim, (1.2, 2.0, 0.3), position, mass=mass)
    body.node().inertia = inertia
    body.node().set_deactivation_enabled(sleeps)
    group = WheelControllerGroup(body)
    for wheel in wheels:
        group.register(wheel)
    sim.add(group)
    return Car(sim, body, group)


def corners(z=RADIUS + TRAVEL - SAG - HEIGHT):
    return [(x, y, z) for y in (WHEELBASE / 2, -WHEELBASE / 2) for x in (-TRACK / 2, TRACK / 2)]


def reference_car(
    sim=None, at=(0, 0, 0), heading=0.0, slope=0.0, scale=1.0, curve=CURVE, sleeps=False, **settings
):
    """The reference car at its ride height over `at`, with every mass and force times `scale`."""
    sim = sim or flat_world(slope)
    wheels = []
    for corner in corners():
        wheel = WheelController(
            position=corner,
            wheel=Wheel(radius=RADIUS, width=WIDTH, mass=WHEEL_MASS * scale),
            spring=Spring(max_force=SPRING_FORCE * scale, max_length=TRAVEL),
            damper=Damper(bump_rate=DAMPING * scale, rebound_rate=DAMPING * scale),
            friction=FrictionPreset(
                longitudinal=Pacejka(*curve), lateral=Pacejka(*curve), load_sensitivity=0.0
            ),
            rolling_resistance_torque=0.0,
        )
        wheel.update(**settings)
        wheels.append(wheel)
    car = wheels_on_a_box(sim, wheels, MASS * scale, Vec3(*INERTIA) * scale, sleeps=sleeps)
    turn, tilt = Quat(), Quat()
    turn.set_hpr((heading, 0, 0))
    tilt.set_hpr((0, slope, 0))
    car.body.set_pos_quat(Point3(*at) + tilt.get_up() * HEIGHT, turn * tilt)
    return car


def energy_per_mass(vehicle):
    node = vehicle.group.node
    spin = np.array(vehicle.body.get_quat().conjugate().xform(node.angular_velocity))
    spinning = np.array(node.inertia) * spin @ spin
    spinning += sum(
        record_of(wheel).inertia * wheel.angular_velocity**2 for wheel in vehicle.wheels
    )
    moving = node.linear_velocity.length_squared() + spinning / node.mass
    return moving / 2 + G * vehicle.body.get_z()


def motion(body):
    """All of a body's state, to compare two runs."""
    node = body.node()
    return (*body.get_pos(), *body.get_quat(), *node.linear_velocity, *node.angular_velocity)
