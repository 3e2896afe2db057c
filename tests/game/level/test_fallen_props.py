"""What has fallen stops the platform, which would otherwise pass through it."""

from functools import cache

import pytest
from panda3d.bullet import BulletBoxShape, BulletRigidBodyNode
from panda3d.core import NodePath, TransformState

from drivekit.level.level import Level
from game.level.proving_ground import build_proving_ground
from game.level.proving_ground.playground import (
    PLATFORM_CROSSING,
    PLATFORM_SIZE,
    PLATFORM_TRAVEL,
    PLATFORM_WAIT,
)
from physics import Simulation, Snapshot
from tests.scenes import add_box, flat_world


@cache
def proving_ground():
    sim = Simulation()
    level = build_proving_ground(sim.world)
    sim.participants.add(level)
    sim.before_tick += lambda: level.move(PLATFORM_WAIT + sim.time + sim.dt)
    return sim, level, Snapshot(sim)


@pytest.mark.parametrize(("name", "pitch"), [("gantry", -90), ("gantry", 90), ("crate", 0)])
def test_the_platform_does_not_press_a_prop_into_its_dock_and_docks_once_it_has_gone(name, pitch):
    sim, level, start = proving_ground()
    start.restore()
    (platform,) = (prop for prop in level.props if prop.body.name == "platform")
    x, y, _ = platform.home.get_pos()
    dock = y + PLATFORM_SIZE[1] / 2 + PLATFORM_TRAVEL
    prop = min(
        (prop for prop in level.props if prop.body.name == name),
        key=lambda prop: (prop.home.get_pos() - platform.home.get_pos()).length(),
    )
    prop.body.set_pos_hpr(x, dock - 7, 0.6, 0, pitch, 0)
    node, depths = prop.body.node(), [0.0]
    for _ in range(round(100 * (PLATFORM_CROSSING + 2)) // 2):
        sim.tick(2)
        for manifold in sim.world.manifolds if node.active else ():
            if node in (manifold.node0, manifold.node1):
                depths += [-point.distance for point in manifold.manifold_points]
    assert max(depths) < 0.08  # half of a board's thickness, beyond which a mesh pulls it in
    assert platform.body.get_y() < y + PLATFORM_TRAVEL - 1
    level.reset_props()
    places = [sim.tick(10) or platform.body.get_y() for _ in range(100)]
    assert max(places) == pytest.approx(y + PLATFORM_TRAVEL)


def ram(max_force):
    """A drive that slides a crate of 100 kg along at 1 m/s, up to a wall 4 m away."""
    sim, node = flat_world(), BulletRigidBodyNode("ram")
    level = Level(sim.world)
    node.add_shape(BulletBoxShape((1, 0.5, 0.4)))

    def motion(time):
        return TransformState.make_pos((0, time, 0.5))

    prop = level.add_prop(node, NodePath("ram"), motion(0), motion, max_force=max_force)
    add_box(sim, (1, 1, 1), (0, 1.1, 0.5), mass=100).node().deactivation_enabled = False
    add_box(sim, (4, 1, 2), (0, 5, 1))
    sim.participants.add(level)
    sim.before_tick += lambda: level.move(sim.time + sim.dt)
    return sim, prop.body


@pytest.mark.parametrize("force", [20e3, 20e6])
def test_a_drive_keeps_time_while_it_pushes_a_prop_and_goes_no_further_when_jammed(force):
    sim, body = ram(force)
    sim.tick(280)
    assert body.get_y() == pytest.approx(2.8)
    assert max(sim.tick() or body.get_y() for _ in range(1500)) == pytest.approx(3, abs=0.03)


def test_a_snapshot_brings_back_a_drive_that_was_held_up_since():
    sim, body = ram(max_force=20e3)
    sim.tick(100)
    snapshot = Snapshot(sim)
    sim.tick(500)
    snapshot.restore()
    sim.tick(100)
    assert body.get_y() == pytest.approx(2)
