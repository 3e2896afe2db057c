"""Changes to a Bullet world show in the mirror on the next tick, and results are written back."""

import numpy as np
import pytest
from panda3d import bullet
from panda3d.core import BitMask32, TransformState

from physics.core.errors import InputError
from tests.physics.ground.rig import DT, Rig, hull_shape, mesh_shape, terrain, tire_at

KINDS = {"static": {}, "kinematic": {"kinematic": True}, "dynamic": {"mass": 10}}


@pytest.fixture
def rig():
    return Rig()


def height(rig, x=0, y=0):
    hit = rig.mirror.ray((x, y, 50), (0, 0, -1), 100)
    return hit and pytest.approx(50 - hit[0], abs=1e-4)


def row(rig, path):
    return rig.mirror.ground.bodies[rig.index(path.node())]


def add_slab(rig, **options):
    return rig.add_box((-2, -2, -1), (2, 2, 0), **options)


def settle(rig, ticks=200):
    for _ in range(ticks):
        is_disturbed = rig.tick()
        rig.mirror.write()
        rig.world.do_physics(DT, 0)
    assert not is_disturbed


def sleeping_chassis(rig):
    chassis = add_slab(rig, mass=100)
    rig.mirror.watch(chassis.node())
    rig.tick()
    chassis.node().set_active(False, True)
    rig.mirror.set_asleep(chassis.node(), True)
    settle(rig, 3)
    assert not row(rig, chassis)["is_disturbed"]
    return chassis


CHANGES = {
    "tag": lambda path: path.set_tag("surface", "mud"),
    "mask": lambda path: path.node().set_into_collide_mask(BitMask32(4)),
    "shape": lambda path: path.node().add_shape(bullet.BulletSphereShape(0.2)),
    "pose": lambda path: path.set_z(-0.6),
    "far pose": lambda path: path.set_x(500),
    "scale": lambda path: path.set_scale(0.9),
}


@pytest.mark.parametrize("change", [*CHANGES, "removal"])
@pytest.mark.parametrize("kind", ["static", "kinematic", "sleeping"])
def test_a_change_wakes_sleepers_on_the_body_and_no_others(rig, kind, change):
    slab = add_slab(rig, **KINDS.get(kind, {"mass": 10}))
    settle(rig, 300 if kind == "sleeping" else 100)
    other = Rig()
    twin = add_slab(other, **KINDS.get(kind, {}))
    settle(other, 3)
    for each, path in ((rig, slab), (other, twin)):
        CHANGES.get(change, lambda path, each=each: each.world.remove(path.node()))(path)
    rig.mirror.sync()  # must not use the news up
    assert rig.tick()
    assert not other.tick(near=(100, 0, 0))


@pytest.mark.parametrize("kind", KINDS)
def test_a_wheel_sees_a_new_tag_mask_or_shape_on_the_next_tick(rig, kind):
    slab, tire = add_slab(rig, **KINDS[kind]), tire_at((0, 0, 0.5))
    rig.cast(tire)
    slab.set_tag("surface", "ice")
    rig.cast(tire)
    assert row(rig, slab)["surface"] == 1
    slab.node().add_shape(bullet.BulletBoxShape((1, 1, 0.5)), TransformState.make_pos((0, 0, 0.02)))
    assert rig.cast(tire).shortest() == pytest.approx(0.15, abs=1e-6)
    slab.node().set_into_collide_mask(BitMask32(0))
    assert not rig.cast(tire).hits()


def test_a_trigger_is_not_ground(rig):
    add_slab(rig).node().set_collision_response(False)
    assert not rig.cast(tire_at((0, 0, 0.5))).hits()


def test_a_ghost_is_not_ground(rig):
    ghost = bullet.BulletGhostNode("ghost")
    ghost.add_shape(bullet.BulletBoxShape((1, 1, 1)))
    rig.world.attach(ghost)
    rig.tick()
    assert height(rig) is None


@pytest.mark.parametrize("idle_ticks", [1, 200])
def test_a_kinematic_body_moves_with_its_parent_toward_the_pose_that_was_set(rig, idle_ticks):
    deck, carrier = add_slab(rig, kinematic=True), rig.root.attach_new_node("carrier")
    deck.reparent_to(carrier)
    for _ in range(idle_ticks):
        rig.tick()
    carrier.set_pos_hpr((0.03, 0, 0), (1, 0, 0))
    rig.mirror.sync()
    rig.tick()
    assert row(rig, deck)["position"] == pytest.approx((0, 0, -0.5))
    assert row(rig, deck)["velocity"] == pytest.approx((3, 0, 0), abs=1e-4)
    assert row(rig, deck)["angular_velocity"] == pytest.approx((0, 0, np.radians(100)), abs=1e-4)
    rig.tick()
    assert row(rig, deck)["position"] == pytest.approx((0.03, 0, -0.5))
    assert row(rig, deck)["velocity"] == pytest.approx((0, 0, 0))


def test_a_body_can_change_its_kind(rig):
    slab = add_slab(rig)
    rig.tick()
    slab.node().set_kinematic(True)
    slab.set_z(-0.49)
    rig.tick()
    assert row(rig, slab)["velocity"] == pytest.approx((0, 0, 1), abs=1e-4)
    slab.node().set_kinematic(False)
    slab.node().set_mass(4)
    rig.tick()
    assert row(rig, slab)["inverse_mass"] == 0.25
    slab.node().set_mass(0)
    rig.tick()
    assert not row(rig, slab)["is_dynamic"]


def test_a_dynamic_body_is_read_as_bullet_has_it(rig):
    crate = rig.add(bullet.BulletBoxShape((1, 2, 3)), (1, 2, 3), (10, 20, 30), mass=2)
    crate.node().set_linear_velocity((1, 2, 3))
    crate.node().set_angular_velocity((4, 5, 6))
    rig.tick()
    rig.world.do_physics(DT, 0)
    rig.tick()
    body = row(rig, crate)
    assert body["position"] == pytest.approx(tuple(crate.get_pos()))
    assert body["rotation"] == pytest.approx(np.array(crate.get_mat())[:3, :3], abs=1e-6)
    assert body["angular_velocity"] == pytest.approx(tuple(crate.node().get_angular_velocity()))
    assert body["inverse_inertia"] == pytest.approx([3 / 26, 3 / 20, 3 / 10], rel=1e-5)


@pytest.mark.parametrize("is_asleep", [False, True])
def test_a_velocity_is_written_to_a_watched_body(rig, is_asleep):
    chassis = sleeping_chassis(rig) if is_asleep else add_slab(rig, mass=100)
    index = rig.index(chassis.node()) if is_asleep else rig.mirror.watch(chassis.node())
    rig.tick(push=(index, (1, 2, 3), (4, 5, 6), False))
    rig.mirror.write()
    assert chassis.node().get_linear_velocity() == (1, 2, 3)
    assert chassis.node().get_angular_velocity() == (4, 5, 6)


def test_an_impulse_wakes_a_body_and_is_given_once(rig):
    crate = add_slab(rig, mass=10)
    settle(rig, 300)
    rig.tick(push=(rig.index(crate.node()), (20, 0, 0), (0, 0, 0), True))
    rig.mirror.write()
    rig.tick()
    rig.mirror.write()
    assert crate.node().is_active()
    assert tuple(crate.node().get_linear_velocity()) == pytest.approx((2, 0, 0))


@pytest.mark.parametrize(
    "push",
    [
        lambda path: path.set_x(0.1),
        lambda path: path.node().set_linear_velocity((0, 0.001, 0)),
        lambda path: path.node().set_angular_velocity((0, 1, 0)),
        lambda path: path.node().apply_central_force((0, 1, 0)),
        lambda path: path.node().apply_torque((0, 1, 0)),
        lambda path: path.node().set_mass(50),
    ],
)
def test_a_sleeping_chassis_is_disturbed_by_its_user(rig, push):
    chassis = sleeping_chassis(rig)
    push(chassis)
    rig.mirror.sync()
    rig.tick()
    assert row(rig, chassis)["is_disturbed"]
    assert row(rig, chassis)["velocity"] == pytest.approx(
        tuple(chassis.node().get_linear_velocity())
    )


def test_a_chassis_reports_its_new_weight_and_its_removal(rig):
    chassis = add_slab(rig, mass=100).node()
    rig.mirror.watch(chassis)
    rig.tick()
    assert not rig.mirror.mass_changed
    chassis.set_mass(50)
    rig.tick()
    assert rig.mirror.mass_changed == [chassis]
    chassis.set_inertia((1, 2, 3))
    for _ in range(8):
        rig.tick()
    assert rig.mirror.mass_changed == [chassis, chassis]
    rig.world.remove(chassis)
    rig.tick()
    assert rig.mirror.removed == [chassis]
    with pytest.raises(InputError, match="not attached"):
        rig.mirror.watch(chassis)


def test_random_comings_and_goings_leave_the_mirror_true_and_no_larger_than_the_world(rig):
    random, spots = np.random.default_rng(4), {}
    for _ in range(250):
        for spot in map(int, random.integers(40, size=2)):
            level = random.uniform(-3, 3)
            if spot not in spots:
                shape = (
                    mesh_shape(terrain(lambda x, y: 0.5, 1.0, 0.5))
                    if spot % 2
                    else bullet.BulletBoxShape((1, 1, 0.5))
                )
                kind = KINDS["static" if spot % 2 else random.choice(list(KINDS))]
                spots[spot] = rig.add(shape, (3 * spot, 0, level), **kind)
                if "mass" in kind and random.random() < 0.5:
                    rig.mirror.watch(spots[spot].node())
            elif random.random() < 0.5:
                rig.world.remove(spots.pop(spot).node())
            else:
                spots[spot].set_z(level)
        rig.tick()
        rig.mirror.write()
        rig.mirror.sync()
        for spot in random.integers(40, size=4):
            assert height(rig, 3 * spot) == (spots[spot].get_z() + 0.5 if spot in spots else None)
    ground = rig.mirror.ground
    assert max(len(ground.bodies), len(ground.colliders)) <= 64
    assert len(ground.geometry) < 2 * 20 * 500


@pytest.mark.parametrize("which", [0, 50, 99])
def test_a_swap_of_bodies_shows_on_the_next_tick_in_a_large_world(rig, which):
    slabs = [rig.add_box((3 * x - 1, -1, -1), (3 * x + 1, 1, 0)) for x in range(100)]
    rig.tick()
    rig.world.remove(slabs[which].node())
    rig.add_box((3 * which - 1, -1, -3), (3 * which + 1, 1, -2))
    slabs[7].set_z(0.5)
    rig.tick()
    assert (height(rig, 3 * which), height(rig, 21)) == (-2, 1)


def test_a_new_margin_shows_in_time(rig):
    shape = hull_shape([(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 0)])
    rig.add(shape)
    rig.tick()
    shape.set_margin(0.01)
    settle(rig, 1030)
    assert height(rig) == 0.01
