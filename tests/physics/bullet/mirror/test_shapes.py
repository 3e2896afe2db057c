"""Every shape is mirrored where Bullet's own ray test finds it."""

from itertools import product

import numpy as np
import pytest
from panda3d import bullet
from panda3d.core import (
    LVecBase3f,
    Point3,
    PTA_float,
    PTA_LVecBase3f,
    TransformState,
    load_prc_file_data,
    unload_prc_file,
)

from physics.bullet.mirror import bam
from physics.core.errors import InputError
from tests.physics.ground.rig import Rig, heightfield_shape, hull_shape, mesh_shape, terrain

AXES = {"X": bullet.XUp, "Y": bullet.YUp, "Z": bullet.ZUp}
POINTS = np.random.default_rng(0).uniform(-1, 1, (20, 3))
LEVELS = np.random.default_rng(0).uniform(0, 1, (5, 6))
HILLS = terrain(lambda x, y: 0.3 * np.sin(2 * x) * np.cos(y), 2.0, 0.25)


def diamond_heightfield():
    shape = heightfield_shape(LEVELS)
    shape.set_use_diamond_subdivision(True)
    return shape


def thin_hull():
    shape = hull_shape(POINTS)
    shape.set_margin(0.005)
    return shape


def compound():
    return [
        (
            bullet.BulletBoxShape((0.3, 0.5, 0.7)),
            TransformState.make_pos_hpr((1, 0, 0), (20, 30, 40)),
        ),
        (bullet.BulletSphereShape(0.5), TransformState.make_pos((-1, 0, 0.3))),
        (hull_shape(POINTS * 0.6), TransformState.make_pos_hpr((0, 1, 0), (0, 70, 0))),
        (mesh_shape(HILLS), TransformState.make_pos_hpr((0, 0, -1), (10, 0, 5))),
    ]


SHAPES = {
    "plane": lambda: bullet.BulletPlaneShape((0.6, 0, 0.8), 0.4),
    "box": lambda: bullet.BulletBoxShape((0.5, 1, 1.5)),
    "sphere": lambda: bullet.BulletSphereShape(0.9),
    "hull": lambda: hull_shape(POINTS),
    "thin hull": thin_hull,
    "flat hull": lambda: hull_shape(POINTS * (1, 1, 0)),
    "mesh": lambda: mesh_shape(HILLS),
    "diamond heightfield": diamond_heightfield,
    "compound": compound,
}
for name, up in AXES.items():
    SHAPES[f"cylinder {name}"] = lambda up=up: bullet.BulletCylinderShape(0.8, 2.4, up)
    SHAPES[f"capsule {name}"] = lambda up=up: bullet.BulletCapsuleShape(0.6, 1.5, up)
    SHAPES[f"cone {name}"] = lambda up=up: bullet.BulletConeShape(0.9, 2.0, up)
    SHAPES[f"heightfield {name}"] = lambda up=up: heightfield_shape(LEVELS, 1.5, up)


def assert_rays_agree(rig, center, seed=0):
    """Bullet's ray stops some millimeters short of a convex shape, and can skim past a corner."""
    rig.mirror.sync()
    random, errors, disagreements = np.random.default_rng(seed), [], 0
    for _ in range(80):
        direction = random.normal(size=3)
        direction /= np.linalg.norm(direction)
        start = center + random.uniform(-0.6, 0.6, 3) - direction * 9
        theirs = rig.world.ray_test_closest(Point3(*start), Point3(*(start + direction * 18)))
        ours = rig.mirror.ray(start, direction, 18)
        if ours and theirs.has_hit():
            errors.append(abs((18 * theirs.get_hit_fraction() - ours[0]) * (direction @ ours[1])))
        is_graze = theirs.has_hit() and abs(direction @ theirs.hit_normal) < 0.1
        disagreements += bool(ours) != theirs.has_hit() and not is_graze
    assert len(errors) > 20
    assert disagreements <= 1
    assert np.percentile(errors, 90) < 0.01
    assert np.median(errors) < 0.003


@pytest.mark.parametrize("scale", [1, 1.7, (1.5, 0.8, 2.0)])
@pytest.mark.parametrize("name", SHAPES)
def test_a_shape_is_where_bullets_ray_finds_it(name, scale):
    rig = Rig()
    rig.add(SHAPES[name](), (3, -2, 1), (25, -40, 15), scale)
    assert_rays_agree(rig, np.array((3, -2, 1)))


def test_a_compound_keeps_its_other_shapes_in_place_when_it_loses_one():
    rig, children = Rig(), compound()
    body = rig.add(children)
    rig.mirror.sync()
    body.node().remove_shape(children[0][0])
    assert_rays_agree(rig, np.zeros(3))


def test_a_moving_mesh_is_mirrored_like_a_static_one():
    rig = Rig()
    rig.add(mesh_shape(terrain(lambda x, y: 0.25 * x), dynamic=True), mass=5)
    rig.mirror.sync()
    assert rig.mirror.ray((2, 0, 3), (0, 0, -1), 9)[0] == pytest.approx(2.5)


def test_bodies_with_the_same_shape_share_their_geometry():
    rig, shape = Rig(), mesh_shape(HILLS)
    for place in range(3):
        rig.add(shape, (9 * place, 0, 0))
        rig.add(hull_shape(POINTS), (9 * place, 9, 0))
    rig.mirror.sync()
    colliders = rig.mirror.ground.colliders
    assert len(set(colliders["start"][colliders["is_present"]])) == 2


def test_a_shape_that_cannot_be_mirrored_is_named_until_it_is_removed():
    rig = Rig()
    centers = PTA_LVecBase3f([LVecBase3f(0), LVecBase3f(1)])
    odd = rig.add(bullet.BulletMultiSphereShape(centers, PTA_float([1, 2])))
    rig.add_floor()
    for _ in range(2):
        with pytest.raises(InputError, match="BulletMultiSphereShape of 'thing'"):
            rig.tick()
    rig.world.remove(odd.node())
    rig.tick()
    assert rig.mirror.ray((0, 0, 1), (0, 0, -1), 2)[0] == pytest.approx(1)


@pytest.mark.parametrize(
    ("name", "read"),
    [
        ("mesh", bam.read_mesh),
        ("hull", bam.read_hull),
        ("hull", bam.read_point_cloud),
        ("heightfield Y", bam.read_heights),
        ("cone X", lambda data: bam.read_up_axis(data, 3)),
    ],
)
def test_a_damaged_stream_is_read_or_refused(name, read):
    whole, random, refused = SHAPES[name]().encode_to_bam_stream(), np.random.default_rng(0), 0
    for _ in range(400):
        data = bytearray(whole[: random.choice([len(whole), random.integers(1, len(whole))])])
        for place in random.integers(0, min(len(data), 260), random.integers(1, 4)):
            data[place] = random.choice([0, 255, random.integers(256)])
        try:
            read(bytes(data))
        except InputError:
            refused += 1
    assert refused > 100


def test_a_long_slanting_ray_finds_the_nearer_of_two_bodies():
    rig = Rig()
    rig.add_floor()
    post = rig.add_box((299, 299, 0), (301, 301, 9))
    rig.mirror.sync()
    distance, normal, body = rig.mirror.ray((0, 1, 4), (1, 1, -0.01), 1e4)
    assert distance == pytest.approx(299 * np.linalg.norm((1, 1, 0.01)))
    assert normal == pytest.approx((-1, 0, 0))
    assert body == rig.index(post.node())


ODD_BODIES = {
    "no shape": lambda rig: rig.add([]),
    "one point": lambda rig: rig.add(hull_shape([(0, 0, 0)])),
    "a line of points": lambda rig: rig.add(hull_shape([(x, 0, 0) for x in range(-3, 3)])),
    "a triangle with no area": lambda rig: rig.add(mesh_shape(np.zeros((1, 3, 3)))),
    "a box with no size": lambda rig: rig.add(bullet.BulletBoxShape((0, 0, 0))),
    "a flattened mesh": lambda rig: rig.add(mesh_shape(HILLS), scale=(1, 1, 0)),
    "a mirrored mesh": lambda rig: rig.add(mesh_shape(HILLS), scale=(-1, 1, 1)),
    "an endless speed": lambda rig: (
        rig.add(bullet.BulletSphereShape(1), mass=1).node().set_linear_velocity((np.inf, 0, 0))
    ),
    "an endless spin": lambda rig: (
        rig.add(bullet.BulletSphereShape(1), mass=1).node().set_angular_velocity((np.inf, 0, 0))
    ),
}


@pytest.mark.parametrize("name", ODD_BODIES)
def test_an_odd_body_does_not_hide_the_others(name):
    rig = Rig()
    for x in range(1, 4):
        rig.add_box((10 * x - 1, -1, -1), (10 * x + 1, 1, 0))
        ODD_BODIES[name](rig)
    rig.tick()
    rig.mirror.ray((0, 0, 2), (0, 0, -1), 9)
    for x in range(1, 4):
        assert rig.mirror.ray((10 * x, 0, 2), (0, 0, -1), 9)[0] == pytest.approx(2)


@pytest.mark.parametrize("scale", [(-1, 1, 1), (1, 1, -2), (-1, -1, 1)])
def test_a_mirrored_mesh_is_where_it_is_drawn(scale):
    rig = Rig()
    rig.add(mesh_shape(terrain(lambda x, y: 0.25 * x + 0.1 * y)), scale=scale)
    rig.mirror.sync()
    height = scale[2] * (0.25 * 2 / scale[0] + 0.1 / scale[1])
    assert rig.mirror.ray((2, 1, 3), (0, 0, -1), 9)[0] == pytest.approx(3 - height)


def point_cloud(scale=1.8):
    return bullet.BulletConvexPointCloudShape(
        PTA_LVecBase3f([LVecBase3f(*point) for point in POINTS]),
        LVecBase3f(*np.broadcast_to(scale, 3)),
    )


def cube_hull():
    return hull_shape(list(product((-0.7, 0.7), repeat=3)))


SCALABLE = {name: make for name, make in SHAPES.items() if name not in ("plane", "compound")}
SCALABLE |= {"point cloud": point_cloud, "cube hull": cube_hull}


@pytest.mark.parametrize("margins", [[0.001], [0.25], [0.2, 0.01]])
@pytest.mark.parametrize("scale", [1, (1.5, 0.8, 2.0)])
@pytest.mark.parametrize("name", ["capsule X", "capsule Z", "cone Y", "hull"])
def test_a_shape_agrees_with_bullet_after_its_margin_is_set(name, scale, margins):
    rig, shape = Rig(), SCALABLE[name]()
    shape.set_margin(margins[0])
    rig.add(shape, scale=scale)
    for margin in margins[1:]:
        shape.set_margin(margin)
    assert_rays_agree(rig, np.zeros(3))


@pytest.mark.parametrize("scale", [1, 1.4])
@pytest.mark.parametrize("offset", [0, 0.3])
def test_a_point_cloud_keeps_its_own_scale_only_where_bullet_does(offset, scale):
    rig = Rig()  # in a compound the two scales multiply; alone, the body's replaces the cloud's
    rig.add([(point_cloud(), TransformState.make_pos((offset, 0, 0)))], scale=scale)
    assert_rays_agree(rig, np.zeros(3))


def test_an_unevenly_scaled_point_cloud_is_the_hull_of_its_scaled_points():
    """Bullet's own cloud then picks the wrong support points, and has no consistent surface."""
    rig, scale, place = Rig(), (1.5, 2, 1.2), TransformState.make_pos((0.3, 0, 0))
    rig.add([(point_cloud(scale), place)])
    reference = Rig()
    reference.add([(hull_shape(POINTS * scale), place)])
    rig.world = reference.world
    assert_rays_agree(rig, np.zeros(3))


@pytest.mark.parametrize("name", SCALABLE)
def test_a_shape_on_bodies_of_two_scales_has_bullets_size_on_both(name):
    rig, shape, places = Rig(), SCALABLE[name](), np.array([(0, 0, 0), (40, 0, 0)])
    first = rig.add(shape, places[0])
    rig.mirror.sync()
    second = rig.add(shape, places[1], scale=1.5 if name == "point cloud" else (1.5, 1.2, 2.0))
    for change in (
        lambda: None,
        lambda: first.set_z(0.1),  # any move sets the shape's scale again
        lambda: second.set_scale(1.3),
        lambda: rig.world.remove(second.node()),
    ):
        change()
        rig.mirror.sync()
        rig.world.do_physics(0.1)  # updates the broadphase, which Bullet's ray goes through
        assert_rays_agree(rig, places[0])
    rig.world.attach(second.node())
    assert_rays_agree(rig, places[1])


@pytest.mark.parametrize("name", ["cone X", "cone Y", "cone Z", "capsule Y", "box", "hull", "mesh"])
@pytest.mark.parametrize("by_parent", [False, True])
def test_a_shape_agrees_with_bullet_each_time_that_it_is_rescaled(name, by_parent):
    rig = Rig()
    body = rig.add(SCALABLE[name]())
    for scale in ((2, 1, 1.5), (1, 1.6, 1), (1, 1, 1)):
        (rig.root if by_parent else body).set_scale(scale)
        assert_rays_agree(rig, np.zeros(3))


@pytest.mark.parametrize("kind", [bullet.BulletConeShape, bullet.BulletCapsuleShape])
@pytest.mark.parametrize("size", [np.nan, np.inf])
def test_a_shape_of_no_finite_size_is_refused(kind, size):
    rig = Rig()
    rig.add(kind(size, 1))
    with pytest.raises(InputError, match="not finite"):
        rig.mirror.sync()


@pytest.mark.parametrize("name", [*SCALABLE, "compound"])
def test_a_shape_is_read_when_bam_streams_hold_doubles(name):
    page = load_prc_file_data("", "bam-stdfloat-double true")
    try:
        rig = Rig()
        rig.add((SHAPES | SCALABLE)[name](), scale=1.2)
        assert_rays_agree(rig, np.zeros(3))
    finally:
        unload_prc_file(page)
