"""A loose prop that is long, crushed or sunk in a mesh gains no energy, and throws no vehicle."""

from functools import cache

import numpy as np
import pytest
from panda3d.bullet import (
    BulletBoxShape,
    BulletCapsuleShape,
    BulletCharacterControllerNode,
    BulletGhostNode,
    BulletHingeConstraint,
    BulletRigidBodyNode,
)
from panda3d.core import NodePath, Point3, TransformState, Vec3

from physics import Simulation, Snapshot, Vehicle
from physics.bullet.jams import CARRY_SPEED, Jams
from tests.physics.ground.rig import heightfield_shape, mesh_shape, terrain
from tests.physics.test_exact_replay import run_with_setting
from tests.scenes import G, add_body, add_box, flat_world, motion, trace

WALL = 6.0  # m along Y


@cache
def ground_shape(kind):
    if kind == "heightfield":
        return heightfield_shape(np.full((129, 129), 0.5))
    a, b, c, d = ((x, WALL, z) for x, z in ((-9, -1), (9, -1), (9, 9), (-9, 9)))
    floor = terrain(lambda x, y: 0.0 * x, 80, 4)
    return mesh_shape([*floor, (a, b, c), (a, c, d)] if kind == "walled" else floor)


def world(kind="mesh", **options):
    sim = Simulation(**options)
    add_body(sim, ground_shape(kind))
    return sim


def add_gantry(sim, span, position, hpr):
    """A beam on two legs that reach 4 m below its origin, with thin boards on its front."""
    node = BulletRigidBodyNode("gantry")
    legs = [((0.7, 0.7, 7), (x, 0, -0.5)) for x in (-span / 2, span / 2)]
    boards = [((6, 0.16, 1.5), (x, -0.3, 2.5)) for x in np.arange(5 - span / 2, span / 2 - 4, 8)]
    for size, center in [((span, 0.5, 0.5), (0, 0, 2.5)), *legs, *boards]:
        node.add_shape(BulletBoxShape(Vec3(*size) / 2), TransformState.make_pos(center))
    node.mass = 60 * span
    body = NodePath(node)
    body.set_pos_hpr(position, hpr)
    sim.world.attach(node)
    return body


def drive(sim, body, velocity, distance):
    """Moves a kinematic body so far and back again, by the clock. Returns how long that takes."""
    start, half = body.get_pos(), distance / Vec3(*velocity).length()
    sim.before_tick += lambda: body.set_pos(
        start + Vec3(*velocity) * max(half - abs(sim.time + sim.dt - half), 0)
    )
    return 2 * half


def speed_of(body):
    return body.node().linear_velocity.length()


def energy_per_mass(body):
    node = body.node()
    spin = np.array(body.get_quat().conjugate().xform(node.angular_velocity))
    spinning = np.array(node.inertia) * spin @ spin / node.mass
    return (speed_of(body) ** 2 + spinning) / 2 + G * body.get_z()


def parked(sim, position, heading=0.0):
    car = Vehicle.spawn(sim, "sedan", position, heading)
    car.controls.brake = 1
    return car


@pytest.mark.parametrize(("kind", "span"), [("mesh", 80), ("mesh", 100), ("heightfield", 60)])
def test_a_long_prop_topples_with_no_gain_of_energy_and_lies_on_the_ground(kind, span):
    for heading, pitch in ((20, 14), (130, -14)):
        sim = world(kind)
        gantry = add_gantry(sim, span, (1.3, 0.7, 4.3), (heading, pitch, 0))
        energies = trace(sim, 4, lambda gantry=gantry: energy_per_mass(gantry))
        assert (energies - np.minimum.accumulate(energies)).max() < 0.1 * energies[0]
        assert gantry.get_z() == pytest.approx(0.36, abs=0.03)  # half a leg, and a board


def test_the_legs_of_a_long_prop_do_not_sink_in_where_triangles_meet():
    sim = world()
    gantry = add_gantry(sim, 96, (0.5, 0.3, 4.0), (0, 0, 0))
    assert trace(sim, 1, gantry.get_z) == pytest.approx(4, abs=0.02)


@pytest.mark.parametrize("rate", [50, 100, 400])
@pytest.mark.parametrize(("thickness", "speed"), [(1.0, 1), (1.0, 6), (0.1, 1), (0.05, 0.5)])
def test_a_press_passes_through_a_prop_and_leaves_it_where_it_lay(rate, thickness, speed):
    sim = world(tick_rate=rate)
    prop = add_box(sim, (2, 1, thickness), (1.3, 0.7, thickness / 2), mass=2000)
    press = add_box(sim, (4, 4, 2), (1, 1, thickness + 1.1), kinematic=True)
    seconds = drive(sim, press, (0, 0, -speed), thickness + 0.1)
    assert trace(sim, seconds + 0.3, lambda: speed_of(prop)).max() < speed + CARRY_SPEED + 0.01
    assert tuple(prop.get_pos()) == pytest.approx((1.3, 0.7, thickness / 2), abs=0.02)


def test_a_ram_that_has_passed_through_a_prop_pushes_it_again_once_they_are_apart():
    sim = world("walled")
    prop = add_box(sim, (1, 1, 1), (0, WALL - 0.6, 0.5), mass=25)
    ram = add_box(sim, (1, 2, 1), (0, WALL - 2.2, 0.6), kinematic=True)
    crushed = []
    for y in (*np.linspace(-2.2, -1.2, 50), *[-1.2] * 300, *np.linspace(-1.2, -2.4, 60)):
        ram.set_y(WALL + y)  # the prop falls asleep while it waits
        sim.tick()
        crushed.append(sim.crushed_by(ram))
    assert tuple(prop.get_pos()) == pytest.approx((0, WALL - 0.5, 0.5), abs=0.05)
    assert crushed[0] == crushed[-1] == () and set(crushed[50:350]) == {(prop.node(),)}
    prop.set_pos(0, WALL - 4, 0.5)
    for y in np.linspace(-2.4, -4.4, 100):
        ram.set_y(WALL + y)
        sim.tick()
    assert prop.get_y() < ram.get_y() - 1.45


@pytest.mark.parametrize("mass", [25, 3000])
def test_a_car_that_is_squeezed_between_a_prop_and_a_wall_is_not_thrown(mass):
    sim = world("walled")
    car = parked(sim, (0, WALL - 1.1, 0), heading=92)
    add_box(sim, (1.1, 1.1, 1.1), (0.4, WALL - 2.8, 0.55), mass=mass)
    ram = add_box(sim, (8, 4, 2), (0, WALL - 5.4, 1), kinematic=True)
    seconds = drive(sim, ram, (0, 1, 0), 1.3)
    assert trace(sim, seconds, lambda: speed_of(car.body)).max() < 2  # an elastic blow of the ram


def test_a_ram_does_not_tear_a_gate_off_its_hinge_but_opens_one_that_is_free():
    for limit, least, most in ((3, -4, 4), (90, 30, 90)):
        sim = world()
        gate = add_box(sim, (6, 0.3, 1), (0, 0, 0.7), mass=500)
        hinge = BulletHingeConstraint(gate.node(), Point3(-3, 0, 0), Vec3(0, 0, 1))
        hinge.set_limit(-limit, limit)
        sim.world.attach(hinge)
        drive(sim, add_box(sim, (1, 4, 2), (-1.5, -2.2, 1), kinematic=True), (0, 1, 0), 9)
        pivots = trace(sim, 0.9, lambda gate=gate: gate.get_mat().xform_point((-3, 0, 0)).y)
        assert abs(pivots).max() < 0.1
        assert least < gate.get_h() < most


@pytest.mark.parametrize("kind", ["mesh", "heightfield"])
@pytest.mark.parametrize("thickness", [0.4, 1.4])
def test_a_slab_that_starts_halfway_in_the_ground_rises_gently_with_its_car(kind, thickness):
    sim = world(kind)
    slab = add_box(sim, (6, 9, thickness), (1.3, 0.7, -0.01), mass=30e3)
    car = parked(sim, (1.3, 0.7, thickness / 2))
    assert trace(sim, 1.5, lambda: speed_of(car.body)).max() < 2 * CARRY_SPEED
    assert slab.get_z() == pytest.approx(thickness / 2, abs=0.01)


def test_a_sleeping_prop_in_the_ground_does_not_throw_the_car_that_wakes_it():
    sim = world()
    prop = add_box(sim, (4, 1, 2), (1.3, 0.7, 0.05), hpr=(0, 20, 0), mass=20e3)
    prop.node().active = False
    car = Vehicle.spawn(sim, "sedan", (1.3, -3, 0), speed=3)
    speeds = trace(sim, 1, lambda: (speed_of(prop), speed_of(car.body)))
    assert speeds.max(axis=0) == pytest.approx((CARRY_SPEED, 3), abs=0.1)


def test_a_prop_in_a_wall_comes_out_on_the_nearer_side():
    for side in (-1, 1):
        sim = world("walled")
        prop = add_box(sim, (3, 1, 1), (0.3, WALL + 0.2 * side, 0.5), mass=100)
        assert trace(sim, 1, lambda prop=prop: speed_of(prop)).max() < 1.5 * CARRY_SPEED
        assert 0.49 < (prop.get_y() - WALL) * side < 0.6
        assert prop.get_z() == pytest.approx(0.5, abs=0.01)


@pytest.mark.parametrize("is_moved", [False, True])
def test_a_wedged_prop_is_held_until_it_is_moved_or_the_roof_goes(is_moved):
    sim = world()
    prop = add_box(sim, (2, 2, 2), (1.3, 0.7, 1), mass=100)
    roof = add_box(sim, (40, 40, 20), (0, 0, 11.7))
    assert trace(sim, 3, lambda: speed_of(prop)).max() < 0.2
    assert not prop.node().active
    prop.set_x(30) if is_moved else sim.world.remove(roof.node())
    prop.node().active = True
    sim.tick(2)
    prop.node().linear_velocity = (0, 0, 3)
    assert trace(sim, 1, prop.get_z).max() == pytest.approx(1 + 3**2 / (2 * G), abs=0.05)
    assert prop.get_z() == pytest.approx(1, abs=0.01)


def test_a_prop_that_starts_in_a_moving_deck_comes_out_on_top_and_rides_along():
    sim = Simulation()
    deck = add_box(sim, (8, 8, 4), (0, 0, -2), kinematic=True)
    prop = add_box(sim, (1, 1, 1), (0, 0, 0), mass=25)
    drive(sim, deck, (5, 0, 0), 99)
    sim.tick(100)
    assert tuple(prop.get_pos(deck)) == pytest.approx((0, 0, 2.5), abs=0.1)


@pytest.mark.parametrize("scale", [1, 0.04])
def test_props_that_are_pushed_lifted_and_dropped_move_as_bullet_alone_moves_them(
    scale, monkeypatch
):
    def run():
        sim, side = flat_world(), Vec3(scale)
        blade = add_box(sim, side * 4, Vec3(0, -2.6, 2) * scale, kinematic=True)
        lift = add_box(sim, side * 4, Vec3(20, 0, 2) * scale, kinematic=True)
        drive(sim, blade, (0, 2 * scale, 0), 99)
        drive(sim, lift, (0, 0, 2 * scale), 99)
        places = [(0, k, 0.5) for k in range(3)] + [(20, 0, 4.5 + k) for k in range(3)]
        props = [
            add_box(sim, side, Vec3(*place) * scale, mass=25 * (1 + number % 3) * scale**3)
            for number, place in enumerate([*places, (40, 0, 4)])
        ]
        sim.tick(150)
        return list(map(motion, props))

    watched = run()
    monkeypatch.setattr(Jams, "update", lambda self, dt: None)
    assert watched == run()


def test_ghosts_and_characters_beside_a_sunk_prop_do_not_hold_it_back():
    sim = world()
    prop = add_box(sim, (1, 1, 1), (1.3, 0.7, 0), mass=25)
    ghost = BulletGhostNode("trigger")
    ghost.add_shape(BulletBoxShape((3, 3, 3)))
    character = BulletCharacterControllerNode(BulletCapsuleShape(0.3, 1), 0.3)
    NodePath(character).set_pos(2.1, 0.7, 0.8)
    for node in (ghost, character):
        sim.world.attach(node)
    assert trace(sim, 1, prop.get_z).max() == pytest.approx(0.5, abs=0.03)


@pytest.mark.parametrize("ticks", [0, 20, 45])
def test_an_exact_snapshot_replays_a_jam_bit_for_bit(ticks):
    sim = world("walled")
    sunk = add_gantry(sim, 30, (0, -20, 0.05), (10, 91, 0))
    crushed = add_box(sim, (1, 1, 1), (0, WALL - 0.6, 0.5), hpr=(3, 0, 0), mass=300)
    car = Vehicle.spawn(sim, "sedan", (2.9, WALL - 1.1, 0), 90, speed=1)
    drive(sim, add_box(sim, (1, 2, 1), (-0.3, WALL - 2.2, 0.6), kinematic=True), (0, 1, 0), 0.7)
    sim.tick(ticks)
    snapshot = Snapshot(sim, exact=True)

    def run():
        return trace(sim, 1.6, lambda: [motion(body) for body in (sunk, crushed, car.body)])

    first = run()
    for _ in range(2):
        snapshot.restore()
        assert np.array_equal(run(), first)
        snapshot.restore()
        sim.tick(30)  # the next restore interrupts the jams
    assert snapshot.is_exact and sunk.get_z() > 0.3


RISE = """
from tests.physics.bullet.test_jams import *
sim = Simulation()
if {is_asked}:
    from panda3d.core import PythonCallbackObject
    sim.world.set_filter_callback(PythonCallbackObject(lambda pair: pair.set_collide(True)))
add_body(sim, ground_shape("mesh"))
print(json.dumps(trace(sim, 1, add_box(sim, (1, 1, 1), (1.3, 0.7, 0), mass=25).get_z).max()))
"""


@pytest.mark.soak
@pytest.mark.parametrize(
    "setting",
    ["filter-algorithm callback", "filter-algorithm groups-mask", "broadphase-algorithm sap"],
)
def test_a_sunk_prop_rises_gently_with_any_of_panda3ds_algorithms(setting):
    program = RISE.format(is_asked="callback" in setting)
    assert run_with_setting(f"bullet-{setting}", program) == pytest.approx(0.5, abs=0.03)
