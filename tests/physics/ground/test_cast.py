"""What one cast reports: features to ride on, and speculative contacts."""

import math

import numpy as np
import pytest
from panda3d import bullet
from panda3d.core import BitMask32

from tests.physics.ground.rig import (
    DT,
    HALF_WIDTH,
    RADIUS,
    Rig,
    heightfield_shape,
    hull_shape,
    mesh_shape,
    terrain,
    tire_at,
)

REST = 0.15
TOP = RADIUS + REST


def add_tiles(rig, size=1.0, as_hulls=False):
    for x in np.arange(-3, 3, size):
        for y in np.arange(-3, 3, size):
            if as_hulls:
                corners = [
                    (x + a, y + b, c) for a in (0, size) for b in (0, size) for c in (-1, -0.04)
                ]
                rig.add(hull_shape(corners))
            else:
                rig.add_box((x, y, -1), (x + size, y + size, 0))


FLAT = {
    "plane": Rig.add_floor,
    "box": lambda rig: rig.add_box((-500, -500, -1), (500, 500, 0)),
    "mesh": lambda rig: rig.add(mesh_shape(terrain(lambda x, y: 0))),
    "dense mesh": lambda rig: rig.add(mesh_shape(terrain(lambda x, y: 0, 3.0, 0.05))),
    "heightfield": lambda rig: rig.add(heightfield_shape(np.zeros((9, 9))), (0, 0, 0.5)),
    "tiles": add_tiles,
    "hull tiles": lambda rig: add_tiles(rig, as_hulls=True),
    "disc": lambda rig: rig.add(bullet.BulletCylinderShape(20, 1), (0, 0, -0.5)),
}


@pytest.fixture(params=FLAT)
def flat(request):
    rig = Rig()
    FLAT[request.param](rig)
    return rig


@pytest.fixture
def floor():
    rig = Rig()
    rig.add_floor()
    return rig


@pytest.mark.parametrize(("heading", "speed", "roll"), [(0, 2, 0), (37, 20, 3), (90, 9, -1)])
def test_seams_of_flat_ground_cannot_be_felt(flat, heading, speed, roll):
    direction = np.array([-math.sin(math.radians(heading)), math.cos(math.radians(heading)), 0])
    velocity = direction * speed + np.cross(direction, (0, 0, 1))
    tilt = math.radians(abs(roll))
    expected = (TOP - RADIUS * math.cos(tilt) - HALF_WIDTH * math.sin(tilt)) / math.cos(tilt)
    for tick in range(int(2.5 / speed / DT)):
        top = (0, 0, TOP) - direction * 1.2 + velocity * tick * DT
        flat.cast(tire_at(top, heading, roll=roll), expected, velocity)
        assert not flat.obstacles()
        for elapsed in (0.0, 0.006, DT):
            hits = flat.hits(elapsed)
            assert hits
            for hit in hits:
                assert hit.length == pytest.approx(expected, abs=1e-4)
                assert hit.normal == pytest.approx((0, 0, 1), abs=2e-3)


@pytest.mark.parametrize("depth", [0.02, 0.1, 0.3, 0.45])
def test_a_sunken_wheel_still_sees_the_ground_and_nothing_blocks_it(flat, depth):
    flat.cast(tire_at((0.108, 0.02, TOP - depth), heading=3), REST, (4, 12, -8))
    assert flat.shortest() == pytest.approx(REST - depth, abs=1e-4)
    assert flat.shortest(DT) == pytest.approx(REST - depth - 0.08, abs=1e-4)
    assert not flat.obstacles()


@pytest.mark.parametrize("camber", [-15, 4, 30])
def test_a_cambered_wheel_stands_on_its_rim(floor, camber):
    tilt = math.radians(abs(camber))
    floor.cast(tire_at((0, 0, TOP), camber=camber))
    assert floor.shortest() == pytest.approx(
        TOP - RADIUS * math.cos(tilt) - HALF_WIDTH * math.sin(tilt)
    )


@pytest.mark.parametrize("lean", [0, 25, 60])
def test_a_round_tire_leans_on_its_crown(flat, lean):
    crown, cosine = HALF_WIDTH, math.cos(math.radians(lean))
    height = (RADIUS - crown + REST) * cosine + crown
    flat.cast(tire_at((0.05, 0.01, height), roll=lean, crown=crown), REST, (0, 15, 0))
    assert flat.shortest(0.005) == pytest.approx(REST, abs=1e-4)
    assert not flat.obstacles()


def test_the_contact_point_crosses_the_tread_without_a_jump(floor):
    for roll in (-30, -2, -0.01, 0, 0.01, 2, 30):
        tire = tire_at((0, 0, TOP), roll=roll)
        hit = floor.cast(tire).hits()[0]
        arm = hit.point - (np.array(tire.top) - np.multiply(tire.up, hit.length))
        expected = np.clip(RADIUS * math.tan(math.radians(roll)), -HALF_WIDTH, HALF_WIDTH)
        assert arm @ tire.axle == pytest.approx(expected, abs=5e-3)
        assert hit.point[2] == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("speed", [5, 30, 60])
def test_a_curb_is_met_in_the_middle_of_a_tick_and_not_before(floor, speed):
    floor.add_box((-5, 0, 0), (5, 9, 0.1))
    start = -0.26
    floor.cast(tire_at((0, start, TOP)), REST, (0, speed, 0))
    for elapsed in np.linspace(0, DT, 21):
        ahead = min(max(-start - speed * elapsed, 0), RADIUS)
        expected = min(REST, TOP - 0.1 - math.sqrt(RADIUS**2 - ahead**2))
        assert floor.shortest(elapsed) == pytest.approx(expected, abs=1e-3)
    assert not floor.obstacles()


@pytest.mark.parametrize("width", [0.02, 2.0])
@pytest.mark.parametrize("place", np.linspace(0.5, 0.75, 9))
def test_a_fast_wheel_on_large_triangles_is_lifted_by_a_strip_with_no_sides(floor, place, width):
    """The narrow one lies across the path, and the wide one reaches into it with a corner."""
    height, speed = 0.02, 25
    corners = [(-3, place), (3, place), (3, place + width)]
    if width > 1:
        corners = [(HALF_WIDTH - 0.01, place), (3, place - width), (3, place + width)]
    floor.add(mesh_shape([[(x, y, height) for x, y in corners]]))
    lengths = []
    for tick in range(4):
        floor.cast(tire_at((0, tick * speed * DT, TOP)), REST, (0, speed, 0))
        lengths += [floor.shortest(elapsed) for elapsed in np.linspace(0, DT, 11)]
    assert REST - min(lengths) > height - 0.02 * RADIUS


def test_a_wheel_against_a_step_touches_both_it_and_the_floor(floor):
    floor.add_box((-5, 0, 0), (5, 9, 0.1))
    for ahead in (0.2376, 0.2356):
        hits = floor.cast(tire_at((0, -ahead, TOP))).hits()
        assert sorted(hit.is_edge for hit in hits) == [False, True]
        assert [hit.length for hit in hits] == pytest.approx([REST, REST], abs=2e-3)


@pytest.mark.parametrize("heading", [0, 90])
def test_a_wheel_in_a_v_touches_both_sides(heading):
    rig = Rig()
    rig.add(mesh_shape(terrain(lambda x, y: 0.4 * abs(y))))
    hits = rig.cast(tire_at((0.3, 0.001, 0.55), heading)).hits()
    assert sorted(hit.normal[1] for hit in hits) == pytest.approx([-0.3714, 0.3714], abs=1e-3)


@pytest.mark.parametrize("inside", [-0.005, 0.0, 0.003, 0.015])
@pytest.mark.parametrize("height", [0.05, 0.15, 2.0])
def test_ground_beside_the_wheel_blocks_it_and_does_not_lift_it(floor, height, inside):
    floor.add_box((HALF_WIDTH - inside, -9, 0), (5, 9, height))
    floor.cast(tire_at((0, 0, TOP)), REST, (2, 0.5, 0))
    (block,) = floor.obstacles()
    assert block.distance == pytest.approx(-inside, abs=1e-4)
    assert block.normal == pytest.approx((-1, 0, 0), abs=1e-3)
    assert [floor.shortest(0), floor.shortest(DT)] == pytest.approx([REST, REST])


@pytest.mark.parametrize("camber", [-8, 8])
def test_a_wall_blocks_a_cambered_wheel(floor, camber):
    floor.add_box((0.17, -9, 0), (5, 9, 2))
    (block,) = floor.cast(tire_at((0, 0, TOP), camber=camber), REST - 0.012, (3, 0, 0)).obstacles()
    tilt = math.radians(8)
    assert block.distance == pytest.approx(
        0.17 - HALF_WIDTH * math.cos(tilt) - RADIUS * math.sin(tilt), abs=1e-4
    )


@pytest.mark.parametrize("speed", [1, 15, 50])
@pytest.mark.parametrize("height", [0.3, 0.4, 3.0])
def test_a_wall_ahead_is_reported_before_it_is_reached(floor, height, speed):
    gap = 0.6 * speed * DT
    floor.add_box((-5, RADIUS + gap, 0), (5, RADIUS + gap + 0.2, height))
    floor.cast(tire_at((0, 0, TOP)), REST, (0, speed, 0))
    assert min(block.distance for block in floor.obstacles(0.006)) == pytest.approx(0, abs=2e-3)
    assert all(block.normal[1] < -0.99 for block in floor.obstacles())
    assert min(floor.shortest(elapsed) for elapsed in (0, 0.003, 0.006)) == pytest.approx(REST)


@pytest.mark.parametrize("inside", [0.0, 0.002])
def test_a_wheel_slides_along_a_tiled_wall_without_catching_its_seams(floor, inside):
    for y in np.arange(-2, 3, 0.5):
        floor.add_box((HALF_WIDTH - inside, y, 0), (1, y + 0.5, 0.6))
    for tick in range(15):
        floor.cast(tire_at((0, 0.13 * tick, TOP)), REST, (0.05, 13, 0))
        assert floor.obstacles()
        assert all(block.normal[0] < -0.999 for block in floor.obstacles())


@pytest.mark.parametrize("speed", [2, 40])
def test_a_post_that_the_wheel_passes_never_stops_it(floor, speed):
    floor.add_box((HALF_WIDTH + 0.003, 0, 0), (1, 0.1, 1))
    for y in np.arange(-0.8, 0.8, 0.023):
        floor.cast(tire_at((0, y, TOP)), REST, (0, speed, 0))
        assert all(block.distance >= 0 for block in floor.obstacles(0) + floor.obstacles(DT))


def test_a_roof_is_not_ground(floor):
    floor.add_box((-5, -5, 2 * RADIUS + 0.02), (5, 5, 2 * RADIUS + 0.03))
    floor.cast(tire_at((0, 0, RADIUS + 0.6)), 0.6, (0, 10, 0), travel=0.7)
    assert floor.shortest() == pytest.approx(0.6)
    assert not floor.obstacles()


def test_the_upper_half_has_its_own_mask(floor):
    floor.add_box((-5, 0.25, 0.6), (5, 1, 1))
    tire = tire_at((0, 0, TOP))
    (block,) = floor.cast(tire, REST, (0, 10, 0)).obstacles()
    assert block.normal[2] < -0.7
    assert not floor.cast(tire, REST, (0, 10, 0), upper_mask=0).obstacles()
    assert floor.shortest(DT) == pytest.approx(REST)


def test_masks_teams_and_the_ignored_list_pick_what_a_wheel_sees(floor):
    slab, tire = floor.add_box((-1, -1, 0), (1, 1, 0.02)), tire_at((0, 0, TOP))
    slab.node().set_into_collide_mask(BitMask32(2))
    assert floor.cast(tire, mask=1).shortest() == pytest.approx(REST)
    assert floor.cast(tire, mask=3).shortest() == pytest.approx(REST - 0.02)
    body = floor.mirror.ground.bodies[floor.index(slab.node())]
    body["collision_group"] = 7
    assert floor.cast(tire, collision_group=7).shortest() == pytest.approx(REST)
    assert floor.cast(tire, collision_group=8).shortest() == pytest.approx(REST - 0.02)
    floor.cast_filters["ignored"][0, 0], floor.cast_filters["ignored_count"] = body["serial"], 1
    assert floor.cast(tire, collision_group=8).shortest() == pytest.approx(REST)


def test_a_ray_drops_into_a_slot_that_a_cylinder_bridges():
    rig = Rig()
    rig.add_box((-5, -5, -1), (5, -0.1, 0))
    rig.add_box((-5, 0.1, -1), (5, 5, 0))
    dip = RADIUS - math.sqrt(RADIUS**2 - 0.1**2)
    assert rig.cast(tire_at((0, 0, TOP))).shortest() == pytest.approx(REST + dip, abs=1e-5)
    assert rig.cast(tire_at((0, 0, TOP), is_ray=True)).shortest() == math.inf
    rig.cast(tire_at((0, 0.05, TOP), is_ray=True), 0.25, (0, 10, 0))
    assert [rig.shortest(0.004), rig.shortest(0.006)] == pytest.approx([math.inf, REST])


def test_a_feature_moves_with_its_body():
    rig, tire = Rig(), tire_at((0, 0, TOP))
    deck = rig.add_box((-5, -5, -1), (5, 5, 0), kinematic=True)
    rig.cast(tire)
    deck.set_z(deck.get_z() + 0.02)
    rig.cast(tire)
    assert [rig.shortest(0), rig.shortest(DT)] == pytest.approx([REST, REST - 0.02], abs=1e-6)


def test_a_spinning_roller_stays_where_it_is():
    rig = Rig()
    roller = rig.add(bullet.BulletCylinderShape(0.5, 2, bullet.XUp), (0, 0, -0.5), kinematic=True)
    for tick in range(10):
        roller.set_p(23 * tick)
        rig.cast(tire_at((0, 0, TOP)))
        assert [rig.shortest(0), rig.shortest(DT)] == pytest.approx([REST, REST], abs=3e-4)


@pytest.mark.parametrize("radius", [30, 1000])
@pytest.mark.parametrize("kind", ["sphere", "cylinder"])
def test_a_huge_curved_shape_is_smooth(kind, radius):
    rig = Rig()
    sphere, cylinder = (
        bullet.BulletSphereShape(radius),
        bullet.BulletCylinderShape(radius, 9, bullet.XUp),
    )
    rig.add(sphere if kind == "sphere" else cylinder, (0, 0, -radius))
    for y in np.arange(-1.5, 1.5, 0.1):
        (hit, *_) = rig.cast(tire_at((0, y - 0.05, TOP)), REST, (0, 10, 0)).hits(DT / 2)
        assert hit.length == pytest.approx(
            TOP + radius - math.sqrt((radius + RADIUS) ** 2 - y * y), abs=3e-4
        )
        assert hit.normal[1] == pytest.approx(y / (radius + RADIUS), abs=1e-3)
        assert not hit.is_edge


def test_a_beam_between_two_road_wheels_pokes_into_the_belt(floor):
    start, end = (0, -0.5, RADIUS), (0, 0.5, RADIUS)
    assert not floor.span(start, end, (0, 5, 0))
    floor.add_box((-2, 0.2, 0), (2, 0.25, 0.1))
    ((depth, share, *normal), *_) = [row[:5] for row in floor.span(start, end, (0, 5, 0), DT)]
    assert depth == pytest.approx(0.1, abs=1e-6)
    assert 0.65 - 1e-6 <= share <= 0.7 + 1e-6
    assert normal == pytest.approx([0, 0, 1], abs=1e-6)


def test_the_round_end_of_a_belt_meets_a_wall(floor):
    floor.add_box((-2, 1, 0), (2, 2, 3))
    (hit,) = floor.span((0, 0, RADIUS + 0.01), (0, 1 - RADIUS + 0.02, 0.9))
    assert hit[:5] == pytest.approx([0.02, 1, 0, -1, 0], abs=1e-6)


def test_a_step_meets_the_rising_run_of_a_belt(floor):
    floor.add_box((-2, 0.7, 0), (2, 5, 0.8))
    (hit,) = floor.span((0, 0, 0.5), (0, 1, 1.5))
    assert hit[0] == pytest.approx(RADIUS - 0.4 / math.sqrt(2), abs=1e-6)
    assert hit[2:5] == pytest.approx([0, -math.sqrt(0.5), math.sqrt(0.5)], abs=1e-6)


@pytest.mark.parametrize(("size", "speed"), [(0.05, 60), (0.2, 90), (1, 200), (6, 0.5), (6, 40)])
def test_no_size_or_speed_loses_the_ground_in_a_heap_of_clutter(floor, size, speed):
    random = np.random.default_rng(5)
    for _ in range(60):
        corner = random.uniform(-1, 1, 3) * (0.3 * size, 0.5 * speed * DT + size, 0)
        floor.add_box(corner, corner + random.uniform(0.02, 0.3, 3) * size)
    floor.add(mesh_shape(terrain(lambda x, y: random.uniform(0, 0.04, x.shape), 2.0, 0.07) * size))
    for _ in range(25):
        top = np.array([random.uniform(-0.3, 0.3) * size, -0.5 * speed * DT, TOP * size])
        tire = tire_at(top, *random.uniform(-8, 8, 4), size=size)
        floor.cast(tire, REST * size, (0, speed, 0), travel=0.3 * size)
        for elapsed in np.linspace(0, DT, 9):
            gaps = [block.distance for block in floor.obstacles(elapsed)]
            assert np.isfinite(gaps).all()
            if min(gaps, default=0) < 0:
                break  # the wheel would have been turned aside here
            assert floor.shortest(elapsed) < 0.25 * size
