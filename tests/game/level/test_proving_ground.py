"""The proving ground is whole, collides as it is drawn, and measures what its signs say."""

from math import degrees

import numpy as np
import pytest
from panda3d.bullet import BulletWorld
from panda3d.core import GeomVertexReader, Mat4, Point3, Vec3

from game.level.proving_ground import FLAT_LAND, build_proving_ground
from models.mesh import area_vectors, unit
from models.scenery.lettering import lettering
from models.scenery.palette import WHITE
from physics.core.errors import InputError


def build():
    world = BulletWorld()
    world.set_gravity(0, 0, -9.81)
    return build_proving_ground(world)


@pytest.fixture(scope="module")
def level():
    return build()


def hit_below(level, x, y, top=5.0):
    # Bullet's rays can slip along an edge that two triangles share.
    x, y = x + 0.0013, y + 0.0007
    hit = level.world.ray_test_closest(Point3(x, y, top), Point3(x, y, -3))
    assert hit.has_hit(), f"no ground at {x}, {y}"
    return hit


def heights(level, x, ys, top=5.0):
    return np.array([hit_below(level, x, y, top).hit_pos.z for y in ys])


def drawn_triangles(level):
    """The corners of all that is drawn, less paint, props and what stands in from afar."""
    props = [prop.drawn for prop in level.props]
    for child in level.root.children:
        if child.name == "paint" or child in props:
            continue
        for path in [child, *child.find_all_matches("**/+GeomNode")]:
            if path.name == "distant":
                continue
            for geom in path.node().get_geoms() if path.node().is_geom_node() else ():
                reader = GeomVertexReader(geom.get_vertex_data(), "vertex")
                rows = geom.get_vertex_data().get_num_rows()
                vertices = np.array([tuple(reader.get_data3()) for _ in range(rows)])
                yield vertices[np.reshape(geom.get_primitive(0).get_vertex_list(), (-1, 3))]


def test_every_drawn_face_collides_where_it_is_drawn(level):
    corners = np.concatenate(list(drawn_triangles(level)))
    corners = corners[np.linalg.norm(area_vectors(corners), axis=1) > 0.01][::7]
    normals, points = unit(area_vectors(corners)), np.array([0.3, 0.33, 0.37]) @ corners
    assert len(points) > 3000
    for point, normal in zip(points, normals, strict=True):
        ends = (Point3(*point + reach * normal) for reach in (0.003, -0.003))
        assert level.world.ray_test_closest(*ends).has_hit(), point


def test_ground_has_no_holes_and_no_two_surfaces_in_one_place(level):
    for x, y in np.random.default_rng(1).uniform(FLAT_LAND[:2], FLAT_LAND[2:], (6000, 2)):
        hits = level.world.ray_test_all(Point3(x, y, 12), Point3(x, y, -3)).hits
        tagged = [hit for hit in hits if hit.node.has_tag("surface")]
        assert tagged, (x, y)
        assert len({hit.node.name for hit in tagged if abs(hit.hit_pos.z) < 1e-5}) <= 1, (x, y)


def test_every_start_has_level_clear_ground_for_a_road_train(level):
    for area in level.areas:
        angle = np.radians(area.heading)
        right, ahead = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
        for across in (-1.4, 0, 1.4):
            for along in np.arange(-28, 4.5, 0.5):
                hit = hit_below(level, *area.position[:2] + across * right + along * ahead)
                assert hit.hit_pos.z == pytest.approx(0, abs=1e-4), area.name


def test_circuit_is_a_kilometer_of_smooth_clear_asphalt_with_a_bank(level):
    line, width = level.circuit.center_line, level.circuit.width
    strides = np.roll(line, -1, axis=0) - line
    lengths, ahead = np.linalg.norm(strides, axis=1), unit(strides)
    assert 900 < lengths.sum() < 1100
    curvature = np.linalg.norm(np.roll(ahead, -1, axis=0) - ahead, axis=1) / lengths
    assert 1 / curvature.max() > 40
    tilts = []
    for point, (x, y, _) in zip(line, ahead, strict=True):
        assert hit_below(level, *point[:2]).hit_pos.z == pytest.approx(point[2], abs=0.005)
        for offset in np.linspace(-0.48, 0.48, 5) * width:
            hit = hit_below(level, point[0] + offset * y, point[1] - offset * x)
            assert hit.node.get_tag("surface") == "asphalt"
            tilts.append(hit.hit_normal.angle_deg(Vec3.up()))
    assert 10 < max(tilts) < 13


def test_slopes_rise_at_their_marked_angles(level):
    x, y, _ = level.area("slopes").position
    for lane, angle in enumerate(range(5, 40, 5)):
        rise = np.diff(heights(level, x + 9 * (lane - 3), y + np.arange(30, 70, 0.5), top=15))
        assert degrees(np.arctan(rise.max() / 0.5)) == pytest.approx(angle, abs=0.05)


def test_surface_lanes_carry_their_tags_and_one_is_ice_on_one_side(level):
    x, y, _ = level.area("surfaces").position
    names = ["asphalt", "wet_asphalt", "gravel", "dirt", "grass", "sand", "mud", "snow"]
    names += ["deep_snow", "ice"]
    expected = [(name, name) for name in names] + [("asphalt", "ice")]
    for lane, sides in enumerate(expected):
        hits = [hit_below(level, x + 7 * (lane - 4) + side, y + 50) for side in (-0.8, 0.8)]
        assert tuple(hit.node.get_tag("surface") for hit in hits) == sides


def test_trench_is_two_meters_wide_beside_a_step_of_80_centimeters(level):
    x, y, _ = level.area("Tank trench").position
    ys = y + np.arange(10, 40, 0.05)
    assert (heights(level, x, ys) < -1).sum() * 0.05 == pytest.approx(2, abs=0.051)
    assert np.diff(heights(level, x + 12, ys)).max() == pytest.approx(0.8, abs=1e-4)


def test_moving_props_depend_on_the_time_alone():
    level = build()
    bodies = [prop.body for prop in level.props if prop.motion]

    def poses(time):
        level.move(time)
        return [Mat4(body.get_mat()) for body in bodies]

    first, later, rewound = poses(7.5), poses(31.0), poses(7.5)
    assert first == rewound
    assert len(first) == 2
    assert all(a != b for a, b in zip(first, later, strict=True))


def test_moving_props_make_no_contacts_with_the_ground_they_pass_over():
    level = build()
    level.move(7.0)
    level.world.do_physics(0.01, 0)
    touching = {node.name for pair in level.world.manifolds for node in (pair.node0, pair.node1)}
    assert not touching & {"turntable", "platform"}


def test_loose_props_start_asleep_rest_when_woken_and_can_be_put_back():
    level = build()
    loose = [prop for prop in level.props if prop.motion is None]

    def run(ticks):
        for _ in range(ticks):
            level.world.do_physics(0.01, 0)
        return max((prop.body.get_pos() - prop.home.get_pos()).length() for prop in loose)

    assert run(5) == 0
    assert not any(prop.body.node().is_active() for prop in loose)
    for prop in loose:
        prop.body.node().set_active(True, True)
    assert run(150) < 0.02
    for prop in loose:
        prop.body.node().set_active(True, True)
        prop.body.node().set_linear_velocity(Vec3(5, 0, 5))
    assert run(30) > 1
    level.reset_props()
    assert run(5) < 1e-4


def test_an_area_answers_to_its_name_however_the_words_are_joined(level):
    assert level.area("tank_trench") is level.area("TANK-TRENCH") is level.area("Tank trench")


def test_misspelled_area_offers_the_nearest(level):
    with pytest.raises(InputError, match="skidpad"):
        level.area("skid pad")


def test_a_wreck_slides_alike_on_all_ground(level):
    assert len({body.friction for body in level.world.rigid_bodies if body.has_tag("surface")}) == 1


def test_a_sign_names_the_character_that_it_cannot_show():
    with pytest.raises(InputError, match="has '!'"):
        lettering("GO!", 1, WHITE)
