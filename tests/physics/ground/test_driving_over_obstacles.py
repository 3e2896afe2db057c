"""The reference car meets slots, curbs, walls and gutters as a cylinder does."""

import math

import numpy as np
import pytest
from panda3d import bullet
from panda3d.core import Quat, Vec3

from physics import Simulation
from tests.physics.ground.rig import hull_shape, leave_it_to_the_wheels, mesh_shape, terrain
from tests.scenes import (
    EFFECTIVE_MASS,
    MASS,
    RADIUS,
    TRACK,
    WHEELBASE,
    WIDTH,
    G,
    add_body,
    add_box,
    add_plane,
    reference_car,
)

FRONT = WHEELBASE / 2


class Site:
    """A place and a heading in a world. Tests are written in its frame."""

    def __init__(self, at, heading, kind):
        self.sim, self.at, self.heading, self.kind = Simulation(), Vec3(*at), heading, kind
        self.turn = Quat()
        self.turn.set_hpr((heading, 0, 0))

    def block(self, size, center, heading=0):
        position, hpr = self.at + self.turn.xform(Vec3(*center)), (self.heading + heading, 0, 0)
        if self.kind == "box":
            return add_box(self.sim, size, position, hpr=hpr)
        grid = terrain(lambda x, y: 1, 1.0, 0.25)
        faces = [np.roll(grid * (1, 1, side), axis, -1) for side in (-1, 1) for axis in range(3)]
        return add_body(self.sim, mesh_shape(np.concatenate(faces) * size / 2), position, hpr)

    def car(self, has_floor=True, **options):
        if has_floor:
            self.block((60, 60, 1), (0, 0, -0.5))
        car = reference_car(self.sim, self.at, self.heading, **options)
        leave_it_to_the_wheels(car)
        car.run(0.3)
        return car

    def hubs(self, car):
        back = self.turn.conjugate()
        return np.array([back.xform(Vec3(*w.wheel_world_position) - self.at) for w in car.wheels])


@pytest.fixture(
    params=[((0, 0, 0), 0, "box"), ((310, -170, 40), 127, "mesh")], ids=["here", "there"]
)
def site(request):
    return Site(*request.param)


def creep_over_slot(site, width, speed, **options):
    site.block((9, 10, 1), (0, FRONT + 0.3 - 5, -0.5))
    site.block((9, 10, 1), (0, FRONT + 0.3 + width + 5, -0.5))
    car = site.car(has_floor=False, **options)

    def hub_height():
        car.node.linear_velocity += site.turn.get_forward() * (speed - car.speed)
        return site.hubs(car)[0, 2]

    return RADIUS - car.trace((0.5 + width) / speed, hub_height).min()


@pytest.mark.parametrize(("width", "speed"), [(0.2, 0.2), (0.2, 0.6), (0.1, 0.3), (0.35, 0.3)])
def test_the_hub_dips_into_a_slot_by_the_sagitta(site, width, speed):
    sagitta = RADIUS - math.sqrt(RADIUS**2 - width**2 / 4)
    assert creep_over_slot(site, width, speed) == pytest.approx(sagitta, abs=3e-3)


def test_a_ray_drops_into_the_slot(site):
    assert creep_over_slot(site, 0.2, 0.2, cast_mode="ray") > 0.06


@pytest.mark.parametrize("height", [0.06, 0.1, 0.2, 0.3])
def test_a_slow_wheel_touches_a_curb_ahead_of_its_hub_and_rolls_back(site, height):
    edge = FRONT + 0.5
    site.block((9, 4, height), (0, edge + 2, height / 2))
    car = site.car()
    car.roll_at(0.3)
    ahead, speed = car.trace(3, lambda: (edge - site.hubs(car)[0, 1], car.speed)).T
    hit = math.sqrt(RADIUS**2 - (RADIUS - height) ** 2)
    assert ahead[np.argmax(speed < 0.29)] == pytest.approx(hit, abs=0.008)
    assert ahead.min() > hit - 0.03
    assert speed[-1] < 0.001


@pytest.mark.parametrize(("speed", "height"), [(2.5, 0.1), (6, 0.1), (4, 0.15), (15, 0.07)])
def test_a_faster_wheel_rolls_up_over_the_edge(site, speed, height):
    edge = FRONT + 0.61
    site.block((9, 40, height), (0, edge + 20, height / 2))
    car = site.car()
    car.roll_at(speed)
    hubs = car.trace(min(4, 30 / speed), lambda: site.hubs(car)[0])
    distance = np.hypot(np.maximum(edge - hubs[:, 1], 0), hubs[:, 2] - height)
    assert distance.min() > RADIUS - 0.01
    assert hubs[-1, 2] == pytest.approx(RADIUS + height, abs=1e-3)


@pytest.mark.parametrize(
    ("speed", "height", "skew"), [(2, 0.15, 0), (2, 0.15, 3), (1, 0.06, 0), (3, 0.25, -1)]
)
def test_the_sidewall_stops_a_sideways_slide(site, speed, height, skew):
    face = TRACK / 2 + WIDTH / 2 + 0.04 + FRONT * math.radians(abs(skew))
    site.block((2, 12, height), (face + 1, 0, height / 2), skew)
    car = site.car(curve=(12, 1.65, 0.5, 0.7))
    car.node.linear_velocity = site.turn.get_right() * speed
    trace = car.trace(1.5, lambda: (site.hubs(car)[[1, 3]], np.full((2, 3), car.body.get_r())))
    hubs, roll = trace[:, 0], np.radians(trace[:, 1, :, 0])
    sidewall = hubs[..., 0] + WIDTH / 2 / np.cos(roll) - (hubs[..., 2] - height) * np.tan(roll)
    curb = face - hubs[..., 1] * math.tan(math.radians(skew))
    assert (sidewall - curb).max() == pytest.approx(0, abs=0.006)
    assert hubs[..., 2].max() < RADIUS + 0.03


@pytest.mark.parametrize(
    ("height", "speed", "skew"), [(0.4, 2, 0), (1.5, 8, 0), (0.36, 15, 0), (0.6, 4, 25)]
)
@pytest.mark.parametrize("way", [1, -1])
def test_a_wheel_neither_passes_through_a_wall_nor_jumps_on_it(site, way, height, speed, skew):
    face = FRONT + 1.2
    site.block((30, 0.1, height), (0, way * (face + 0.05), height / 2), skew)
    car = site.car()
    car.roll_at(way * speed)
    car.set_all(motor_torque=way * 500)
    hubs = car.trace(2, lambda: site.hubs(car))
    depth = way * (hubs[..., 1] - hubs[..., 0] * math.tan(math.radians(skew))) - face
    assert depth.max() < -RADIUS + 0.02
    assert hubs[:, [0, 1] if way > 0 else [2, 3], 2].max() < RADIUS + 0.05


@pytest.mark.parametrize("speed", [3, 8])
@pytest.mark.parametrize("skew", [20, 45, 70])
def test_a_curb_met_at_an_angle_is_climbed_with_no_jump(site, skew, speed):
    turn = math.radians(skew)
    site.block((90, 40, 0.1), (-20 * math.sin(turn), 4.6 + 20 * math.cos(turn), 0.05), skew)
    car = site.car()
    car.roll_at(speed)
    car.set_all(motor_torque=100)
    hubs = car.trace(16 / speed, lambda: site.hubs(car))
    assert hubs[-1, :, 2] == pytest.approx([RADIUS + 0.1] * 4, abs=2e-3)
    rise, run = (
        np.diff(hubs[..., 2], axis=0),
        np.linalg.norm(np.diff(hubs[..., :2], axis=0), axis=2),
    )
    steepest = (
        math.sqrt(RADIUS**2 - 0.23**2) / 0.23
    )  # the slope of the tread where it first touches
    assert (rise - steepest * run).max() < 0.01


def test_a_low_step_at_speed_barely_lifts_or_slows_the_car(site):
    site.block((9, 50, 0.05), (0, 3 + 25, 0.025))
    car = site.car()
    car.roll_at(30)
    heights = car.trace(0.9, lambda: car.position[2] - site.at.z)
    assert heights.max() < 0.5 + 0.1
    assert car.speed > 29


@pytest.mark.parametrize("kind", ["cylinder", "capsule", "hull"])
def test_the_hub_follows_an_arc_over_a_log(kind):
    car, log = reference_car(), 0.1
    shape = {
        "cylinder": bullet.BulletCylinderShape(log, 5, bullet.XUp),
        "capsule": bullet.BulletCapsuleShape(log, 5, bullet.XUp),
        "hull": hull_shape(
            [
                (x, 0.06 * math.cos(a), 0.06 * math.sin(a))
                for x in (-3, 3)
                for a in np.arange(0, 6.28, 0.1)
            ]
        ),
    }[kind]
    add_body(car.sim, shape, (0, 2, 0))
    car.roll_at(2)
    hubs = car.trace(0.6, lambda: car.wheels[0].wheel_world_position)
    rising = hubs[(hubs[:, 1] > 1.75) & (hubs[:, 1] < 2)]
    assert len(rising) > 5
    assert np.hypot(rising[:, 1] - 2, rising[:, 2]) == pytest.approx(RADIUS + log, abs=1e-3)


@pytest.mark.parametrize("slope", [0.2, 0.6])
@pytest.mark.parametrize("is_gutter", [False, True])
def test_a_wheel_rests_in_a_v_on_both_sides_without_chatter(slope, is_gutter):
    sim, half = Simulation(), TRACK / 2 if is_gutter else FRONT
    across = terrain(lambda x, y: slope * abs(abs(y) - 1) * half, 2.0) * (3, half, 1)
    lift = slope * WIDTH / 2 if is_gutter else RADIUS * (math.hypot(1, slope) - 1)
    add_body(sim, mesh_shape(across), (0, 0, -lift), (90 * is_gutter, 0, 0))
    car = reference_car(sim, at=(0.002, 0.01, 0))
    leave_it_to_the_wheels(car)
    car.run(5)  # it rocks on its free wheels, half as far with each second
    trace = car.trace(1, lambda: (*car.position, *(wheel.load for wheel in car.wheels)))
    assert np.ptp(trace[:, :3], axis=0).max() < 1e-3
    assert np.ptp(trace[:, 3:], axis=0).max() < 0.02 * MASS * G / 4
    assert trace[-1, 2] == pytest.approx(0.5, abs=4e-3)
    assert all(wheel.second_contact.share > 0.1 for wheel in car.wheels)


def test_a_wheel_pressed_against_a_step_stands_on_it_and_on_the_floor(site):
    site.block((9, 4, 0.1), (0, FRONT + 0.25 + 2, 0.05))
    car = site.car()
    car.set_all(car.wheels[2:], motor_torque=400)
    car.run(4)
    trace = car.trace(1, lambda: (site.hubs(car)[0, 1], car.wheels[0].load))
    assert np.ptp(trace[:, 0]) < 1e-3
    assert np.ptp(trace[:, 1]) < 0.02 * MASS * G / 4
    assert 0.1 < car.wheels[0].second_contact.share < 0.9


@pytest.mark.parametrize("seed", range(6))
def test_coasting_through_rubble_gains_no_energy(seed):
    random, sim = np.random.default_rng(seed), Simulation()
    add_plane(sim)
    for _ in range(120):
        size = random.uniform(0.03, 0.14)
        shape = random.choice(
            [
                bullet.BulletBoxShape(tuple(random.uniform(0.5, 1.5, 3) * size)),
                bullet.BulletSphereShape(size),
                bullet.BulletCylinderShape(size * 0.7, 0.5),
                bullet.BulletConeShape(size, 0.1),
                hull_shape(random.uniform(-size, size, (8, 3))),
            ]
        )
        add_body(
            sim,
            shape,
            (random.uniform(-2, 2), random.uniform(3, 25), -0.02),
            tuple(
                random.uniform(0, 360, 3) * (1, 0.1, 0.1)
                + (0, 90 * isinstance(shape, bullet.BulletCylinderShape), 0)
            ),
        )
    car = reference_car(sim)
    leave_it_to_the_wheels(car)
    speed = (3, 7, 20)[seed % 3]
    car.roll_at(speed)

    def energy():
        return MASS * (car.velocity @ car.velocity / 2 + G * (car.position[2] - 0.5))

    trace = car.trace(
        3, lambda: (energy(), min(wheel.wheel_world_position[2] for wheel in car.wheels))
    )
    assert trace[:, 0].max() < EFFECTIVE_MASS * speed**2 / 2
    assert trace[:, 1].min() > RADIUS - 0.05
