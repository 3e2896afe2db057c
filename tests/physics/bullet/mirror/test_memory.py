"""What is read from Bullet's memory, and written to it, against Panda3D's own calls."""

import gc

import numpy as np
import pytest
from panda3d.bullet import BulletSphereShape
from panda3d.core import LVector3f
from pytest import approx

from physics.bullet.mirror.memory import FLOATS, WORDS
from physics.bullet.mirror.proxy import BodyProxy
from physics.bullet.mirror.watch import Watch, edit_words, property_words
from tests.physics.ground.rig import Rig

EDITS = {
    "mass": lambda node: node.set_mass(3),
    "inertia": lambda node: node.set_inertia((1, 2, 3)),
    "friction": lambda node: node.set_friction(0.9),
    "restitution": lambda node: node.set_restitution(0.4),
    "linear lock": lambda node: node.set_linear_factor((1, 0, 1)),
    "angular lock": lambda node: node.set_angular_factor((1, 1, 0)),
    "kinematic": lambda node: node.set_kinematic(True),
    "response": lambda node: node.set_collision_response(False),
    "sleep": lambda node: node.force_active(False),
    "velocity": lambda node: node.set_linear_velocity((0, 0, 1)),
    "spin": lambda node: node.set_angular_velocity((0, 1, 0)),
    "force": lambda node: node.apply_central_force((1, 0, 0)),
    "torque": lambda node: node.apply_torque((0, 0, 1)),
    "tag": lambda node: node.set_tag("surface", "ice"),
}


def test_the_mirror_has_the_motion_that_panda3d_reports():
    rig, random = Rig(), np.random.default_rng(0)
    paths = [
        rig.add(BulletSphereShape(1), *random.uniform(-180, 180, (2, 3)), scale=size, mass=2)
        for size in random.uniform(0.5, 2, 30)
    ]
    for path in paths:
        node = path.node()
        node.linear_velocity, node.angular_velocity = map(tuple, random.normal(size=(2, 3)))
    rig.world.do_physics(0.01, 0)
    rig.tick()
    for path in paths:
        body, quat = rig.mirror.ground.bodies[rig.index(path.node())], path.get_quat()
        axes = [quat.xform(LVector3f(*axis)) for axis in np.eye(3)]
        assert body["rotation"] == approx(np.array(axes), abs=1e-5)
        assert body["position"] == approx(np.array(path.get_pos()))
        assert body["velocity"] == approx(np.array(path.node().linear_velocity))
        assert body["angular_velocity"] == approx(np.array(path.node().angular_velocity))


@pytest.mark.parametrize("edit", EDITS)
def test_a_watch_names_the_edited_body_alone_however_others_came_and_went(edit):
    rig, watch, random = Rig(), Watch(), np.random.default_rng(len(edit))
    bodies = [BodyProxy(rig.add(BulletSphereShape(1), mass=2).node(), index) for index in range(9)]
    for body in random.choice(bodies, 40):
        watch.drop(body)
        watch.add(body, edit_words(body) + property_words(body, is_at_rest=body.index > 4))
    for body in bodies:
        watch.drop(body)
        if body.index % 2 == 0:
            watch.add(body, edit_words(body) + property_words(body, is_at_rest=body.index > 4))
    assert not watch.edited()
    for body in bodies[5:8]:
        EDITS[edit](body.node)
    assert set(watch.edited()) == set(watch.edited_among(bodies)) == {bodies[6]}


def test_a_chassis_that_is_freed_in_the_middle_of_a_tick_is_never_written_to():
    rig = Rig()
    path = rig.add(BulletSphereShape(1), mass=2)
    path.node().linear_velocity = (1, 2, 3)
    rig.mirror.watch(path.node())
    rig.tick()
    rig.world.remove(path.node())
    path.remove_node()
    rig.mirror.sync()
    rig.mirror.removed.clear()
    gc.collect()
    newcomers = [rig.add(BulletSphereShape(1), mass=2).node() for _ in range(20)]
    rig.mirror.write()
    assert all(node.linear_velocity == (0, 0, 0) for node in newcomers)


def test_a_debugger_can_print_the_views_of_memory():
    assert "memory" in repr(FLOATS) and "memory" in f"{WORDS}"
