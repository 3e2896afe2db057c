"""`on_collision` and `contacts`, and what the rest of the world still sees of a chassis."""

import gc

import numpy as np
import pytest
from panda3d.bullet import BulletGhostNode, BulletSphereShape, BulletSphericalConstraint
from pytest import approx

from physics import Simulation, Vehicle, WheelControllerGroup
from tests.scenes import G, add_body, add_box, add_plane, flat_world, trace


def coasting(sim, preset="sedan", speed=20):
    vehicle, heard = Vehicle.spawn(sim, preset, speed=speed), []
    vehicle.controls.neutral = True
    vehicle.on_collision += heard.append
    return vehicle, heard


@pytest.mark.parametrize("distance", np.linspace(5, 5.2, 5))
def test_the_impulses_of_a_crash_into_a_wall_add_up_to_the_lost_momentum(distance):
    sim = flat_world()
    wall = add_box(sim, (10, 2, 6), (0, distance + 1, 0))
    car, heard = coasting(sim)
    sim.tick(200)
    assert 1 <= len(heard) <= 3
    assert sum(each.impulse for each in heard) == approx(20 * car.group.node.mass, rel=0.1)
    first = heard[0]
    assert first.body == wall.node()
    assert (first.speed, first.point.y) == approx((20, distance), abs=0.3)
    assert first.normal == approx((0, -1, 0), abs=0.01)


@pytest.mark.parametrize("mass", [3, 300])
def test_a_loose_box_is_heard_with_the_momentum_that_it_gains(mass):
    sim = flat_world()
    box = add_box(sim, (1, 1, 1), (0, 6, 0.5), mass=mass)
    _, heard = coasting(sim)
    while not heard and sim.time < 1:
        sim.tick()
    assert heard[0].body == box.node()
    assert heard[0].speed == approx(20, abs=1)
    assert heard[0].normal.y < -0.8
    assert heard[0].impulse == approx(mass * box.node().linear_velocity.length(), rel=0.2)


def test_both_cars_hear_a_crash():
    sim = flat_world()
    (first, heard), other = coasting(sim), Vehicle.spawn(sim, "sedan", (0, 10, 0))
    other.on_collision = heard.append
    sim.tick(60)
    assert {each.body for each in heard[:2]} == {first.group.node, other.group.node}
    assert heard[0].impulse == approx(heard[1].impulse, rel=0.01)


def test_a_tank_at_rest_on_its_roof_is_silent_and_knows_what_it_lies_on():
    sim = Simulation()
    ground = add_plane(sim)
    tank, heard = coasting(sim, "tank", 0)
    assert tank.contacts == []
    tank.body.set_pos_hpr((0, 0, 2), (0, 0, 180))
    sim.tick(600)
    assert heard
    heard.clear()
    sim.tick(1000)
    (contact,) = tank.contacts
    assert heard == []
    assert contact.body == ground.node()
    assert contact.impulse == approx(tank.group.node.mass * G * sim.dt, rel=0.01)


def lying_box(sim):
    body = add_box(sim, (1, 1, 1), (0, 0, 0.5), mass=100)
    sim.add(group := WheelControllerGroup(body))
    return body, group


def test_ghosts_rays_and_other_bodies_still_see_a_chassis():
    sim, ghost = flat_world(), BulletGhostNode("zone")
    ghost.add_shape(BulletSphereShape(1))
    sim.world.attach(ghost)
    body, _ = lying_box(sim)
    crate = add_box(sim, (0.5, 0.5, 0.5), (0, 0, 1.25), mass=10)
    sim.tick(100)
    assert body.node() in ghost.overlapping_nodes
    assert body.node() in [
        hit.node for hit in sim.world.ray_test_all((3, 0, 0.5), (0, 0, 0.5)).hits
    ]
    assert sim.world.contact_test_pair(crate.node(), body.node()).get_num_contacts() > 0
    assert (body.get_z(), crate.get_z()) == approx((0.5, 1.25), abs=0.005)


@pytest.mark.parametrize("drops_simulation", [False, True])
def test_bullet_takes_a_body_back_when_the_simulation_lets_go(drops_simulation):
    sim = flat_world()
    world, (body, group) = sim.world, lying_box(sim)
    sim.tick(10)
    if not drops_simulation:
        sim.remove(group)
    del sim, group
    gc.collect()
    for _ in range(100):
        world.do_physics(0.01, 0)
    assert body.get_z() == approx(0.5, abs=0.01)


def test_ground_can_be_removed_and_freed_under_a_body():
    sim = Simulation()
    ground = add_box(sim, (10, 10, 1), (0, 0, -0.5))
    body, _ = lying_box(sim)
    sim.tick(300)
    sim.world.remove(ground.node())
    del ground
    gc.collect()
    sim.tick(100)
    assert body.get_z() == approx(0.5 - G / 2, abs=0.1)


def test_a_users_joint_that_turns_a_pairs_collisions_off_is_respected():
    sim = flat_world()
    wall = add_box(sim, (10, 1, 6), (0, 15, 0))
    car, _ = coasting(sim)
    car.group.ignored_bodies = [wall]
    joint = BulletSphericalConstraint(car.group.node, wall.node(), (0, 0, 0), (0, 0, 0))
    joint.enabled = False
    sim.world.attach_constraint(joint, True)
    add_box(sim, (10, 0.05, 6), (0, 18, 0))  # near enough for both to be its neighbors at once
    speeds = trace(sim, 1.5, lambda: car.group.node.linear_velocity.y)
    assert 15 < car.body.get_y() < 18
    assert speeds.min() > -1
    sim.world.remove(joint)


def test_contacts_lists_every_body_that_a_hull_lies_on():
    sim = Simulation()
    rollers = [
        add_body(sim, BulletSphereShape(0.1), (x, y, 0)) for x in (-1, 1) for y in (-1, 0, 1)
    ]
    body = add_box(sim, (3, 3, 0.2), (0, 0, 0.2), mass=100)
    sim.add(group := WheelControllerGroup(body))
    sim.tick(50)
    assert 3 < len(group.contacts) <= len(rollers)
    assert sum(each.impulse for each in group.contacts) == approx(100 * G * sim.dt, rel=0.01)
