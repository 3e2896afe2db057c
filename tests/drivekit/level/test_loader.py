"""A glTF scene or a heightmap becomes ground that collides as it is drawn."""

import math

import numpy as np
import pytest
from panda3d.bullet import BulletWorld
from PIL import Image

from drivekit.level.loader import load_level
from models.importing.level.heightmap import read_heightmap
from models.importing.level.rolling_hills import rolling_hills
from models.primitives import box, sheet, sphere
from physics.core.errors import InputError
from tests.models.importing.files import GRAY, file_of, image_bytes, textured_square


def floor(x=0, y=0, z=0, width=40, length=40):
    corners = [[(-1, -1, 0), (1, -1, 0)], [(-1, 1, 0), (1, 1, 0)]]
    return sheet(corners, GRAY).scaled(width / 2, length / 2, 1).moved(x, y, z)


@pytest.fixture
def load(tmp_path):
    def run(file, **options):
        return load_level(file.save(tmp_path / "a.glb"), BulletWorld(), **options)

    return run


def hit(level, x, y):
    return level.world.ray_test_closest((x, y, 500), (x, y, -500))


def test_a_level_may_be_named_by_a_string(tmp_path):
    path = file_of({"low": floor()}).save(tmp_path / "a.glb")
    assert hit(load_level(str(path), BulletWorld()), 0, 0).has_hit()


def test_collision_comes_from_the_meshes_in_z_up_meters(load):
    level = load(file_of({"low": floor(), "high": floor(y=40, z=2)}), scale=2)
    assert hit(level, 0, 80).hit_pos.z == pytest.approx(4, abs=1e-3)
    assert np.array(level.root.get_tight_bounds()).tolist() == [[-40, -40, 0], [40, 120, 4]]
    assert -40 < level.fall_height < 0


@pytest.mark.parametrize(
    ("material", "surface"),
    [
        ({"name": "Ice.001"}, "ice"),
        ({"name": "M_DirtRoad"}, "dirt"),
        ({"name": "wet road"}, "wet_asphalt"),
        ({"name": "GRASS_02"}, "grass"),
        ({"name": "Police office"}, ""),
        ({"name": "grass", "extras": {"Surface": "Wet Asphalt"}}, "wet_asphalt"),
    ],
)
def test_the_surface_comes_from_extras_or_else_the_material_name(load, material, surface):
    level = load(file_of({"a": floor()}, {"a": material}), find_start=False)
    assert hit(level, 1, 2).node.get_tag("surface") == surface


def test_a_surface_is_inherited_and_a_misspelled_one_gets_the_nearest(load):
    file = file_of({"a": floor()})
    file.add("nodes", children=[0], extras={"surface": "snow"})
    assert hit(load(file), 1, 2).node.get_tag("surface") == "snow"
    file.document["nodes"][1]["extras"]["surface"] = "gravle"
    with pytest.raises(InputError, match="Did you mean 'gravel'"):
        load(file)


def test_a_bare_mesh_takes_nothing_from_another_of_the_same_material(load):
    file = textured_square(image_bytes([[[255, 255, 255]]]))
    primitives = file.document["meshes"][0]["primitives"]
    primitives.append(primitives[0] | {"attributes": {"POSITION": 0}})
    primitives[0]["attributes"] |= {
        "COLOR_0": file.accessor(np.tile(np.float32([1, 0, 0]), (4, 1))),
        "NORMAL": file.accessor(np.tile(np.float32([0.6, 0, 0.8]), (4, 1))),
    }
    (path,) = load(file).root.find_all_matches("scenery/+GeomNode")
    data = path.node().get_geom(0).get_vertex_data().get_array(0)
    _, normals, colors, texcoords = np.hsplit(np.frombuffer(data, "f4").reshape(-1, 12), [3, 6, 10])
    assert colors.tolist() == [[1, 0, 0, 1]] * 4 + [[1, 1, 1, 1]] * 6
    assert normals == pytest.approx(np.array([[0.6, -0.8, 0]] * 4 + [[0, -1, 0]] * 6))
    assert texcoords[:4].tolist() == [[0, 0], [1, 0], [0, 1], [1, 1]]


def test_water_is_only_seen_and_a_collider_is_only_felt(load):
    parts = {"bed": floor(), "Water": floor(z=1, width=10), "wall-colonly": floor(x=40, z=3)}
    file = file_of(parts | {"water tower": floor(x=-40, z=2), "leaves": floor(y=40)})
    file.document["nodes"][-1]["extras"] = {"collision": False}
    level = load(file)
    heights = [hit(level, x, 1).hit_pos.z for x in (0, 40, -40)]
    assert heights == pytest.approx([0, 3, 2], abs=1e-3)
    assert not hit(level, 0, 41).has_hit()
    assert tuple(level.root.get_tight_bounds()[1]) == (20, 60, 2)


@pytest.mark.parametrize("name", ["spawn", "Spawn.001", "SpawnPoint"])
def test_a_spawn_node_gives_the_place_and_the_heading(load, name):
    file = file_of({"ground": floor(), "bridge": floor(z=6)})
    left = [0, math.sqrt(0.5), 0, math.sqrt(0.5)]
    file.node(box((1, 1, 1), GRAY), name=name, translation=[3, 1, -5], rotation=left)
    (area,) = load(file).areas
    assert (*area.position, area.heading) == pytest.approx((3, 5, 0, 90), abs=1e-3)


def test_a_level_with_collision_in_its_title_is_still_drawn(load):
    assert load(file_of({"Collision Course": floor()})).root.get_tight_bounds()


def test_a_level_in_centimeters_or_another_format_gets_a_hint(load, tmp_path):
    notes = []
    load(file_of({"a": floor(width=40_000)}), report=notes.append)
    assert "--level-scale 0.01" in notes[0]
    (tmp_path / "a.r16").write_text("words")
    with pytest.raises(InputError, match=r"a level is a \.glb"):
        load_level(tmp_path / "a.r16", BulletWorld())


def test_a_spawn_node_over_nothing_is_reported_and_passed_over(load):
    file, notes = file_of({"ground": floor()}), []
    file.add("nodes", name="spawn", translation=[100, 0, 0])
    assert abs(load(file, report=notes.append).areas[0].position[0]) < 20
    assert "no ground under 'spawn'" in notes[0]


def test_the_start_avoids_hills_houses_and_lakes_and_looks_down_the_open_way(load):
    parts = {
        "ground": floor(width=100, length=100),
        "hill": sphere(20, GRAY).moved(-30, 30),
        "house": box((45, 60, 8), GRAY, (25, 20, 3)),
        "lake": floor(-25, -10, 1, 50, 40),
    }
    parts["roof"] = floor(width=45, length=60).turned(roll=20).moved(25, 20, 15)
    (area,) = load(file_of(parts)).areas
    x, y, z = area.position
    assert z == pytest.approx(0, abs=1e-3)
    assert y < -30 or (x > 0 and y < -12)


def test_the_start_is_on_a_road_and_points_along_it(load):
    parts = {"field": floor(width=300, length=300, z=-1), "a": floor(100, 0, 0, 9, 200).turned(30)}
    (area,) = load(file_of(parts, {"a": {"name": "Road"}})).areas
    assert area.position[2] == pytest.approx(0, abs=1e-3)
    assert area.heading % 180 == 30


def test_a_level_with_no_room_for_a_car_is_set_on_a_floor(load):
    notes = []
    level = load(file_of({"rock": sphere(1.5, GRAY).moved(z=1.5)}), report=notes.append)
    x, y, z = level.areas[0].position
    assert hit(level, x, y).hit_pos.z == pytest.approx(z, abs=1e-3)
    assert "floor" in notes[0]


def test_a_level_cut_into_many_shapes_has_no_holes_and_shows_progress(tmp_path, monkeypatch):
    monkeypatch.setattr("drivekit.level.loader.MOST_SHAPE_TRIANGLES", 3000)
    path, shares = tmp_path / "hills.glb", []
    path.write_bytes(rolling_hills(20_000, side=100))
    level = load_level(path, BulletWorld(), lambda stage, share: shares.append(share))
    x, y = np.random.default_rng(0).uniform(-49, 49, (2, 500))
    heights = [hit(level, *place).hit_pos.z for place in zip(x, y, strict=True)]
    assert heights == pytest.approx(0.3 * np.sin(0.3 * x) * np.cos(0.23 * y), abs=0.015)
    assert len(shares) > 8
    assert shares == sorted(shares)
    assert shares[-1] == 1


@pytest.mark.parametrize(
    ("name", "convert"),
    [
        ("8 bits.png", lambda v: np.uint8(v * 255)),
        ("16 bits.PNG", lambda v: np.uint16(v * 65535)),
        ("rgb.bmp", lambda v: np.uint8(v * 255)[..., None].repeat(3, 2)),
        ("float.tif", lambda v: np.float32(v * 3000 - 100)),
    ],
)
def test_a_heightmap_is_high_where_it_is_white_and_its_top_is_north(tmp_path, name, convert):
    rows, columns = np.mgrid[:41, :61]
    Image.fromarray(convert(0.75 * (1 - rows / 40) + 0.25 * columns / 60)).save(tmp_path / name)
    level = load_level(tmp_path / name, BulletWorld(), scale=2, height=8, find_start=False)
    for x, y in ((-30.3, 20.1), (40.2, -25.4)):
        expected = 8 * (0.75 * (y + 40) / 80 + 0.25 * (x + 60) / 120)
        assert hit(level, x, y).hit_pos.z == pytest.approx(expected, abs=0.04)


def test_a_rough_heightmap_collides_exactly_as_it_is_drawn(tmp_path):
    path = tmp_path / "rough.png"
    Image.fromarray(np.random.default_rng(0).integers(0, 65535, (9, 14), np.uint16)).save(path)
    level = load_level(path, BulletWorld(), scale=3, height=5)
    drawn = read_heightmap(path, 3, 5).patch(slice(None), slice(None))
    for x, y, z in drawn.positions[drawn.triangles].mean(axis=1):
        assert hit(level, x, y).hit_pos.z == pytest.approx(z, abs=2e-3)


@pytest.mark.parametrize(
    ("pixels", "said"),
    [([[[255, 0, 0]] * 2] * 2, "in color"), ([[7]], "2 by 2"), (None, "not a PNG")],
)
def test_a_picture_that_is_no_heightmap_is_refused(tmp_path, pixels, said):
    path = tmp_path / "a.png"
    path.write_text("words")
    if pixels:
        Image.fromarray(np.uint8(pixels)).save(path)
    with pytest.raises(InputError, match=said):
        load_level(path, BulletWorld())


def test_a_huge_heightmap_is_refused_from_its_header(tmp_path):
    Image.new("1", (9000, 9000)).save(tmp_path / "a.png")
    with pytest.raises(InputError, match="81,000,000 pixels"):
        load_level(tmp_path / "a.png", BulletWorld())


def test_a_heightmap_that_reaches_too_far_is_refused_as_a_scene_is(tmp_path):
    Image.new("L", (101, 101)).save(tmp_path / "a.png")
    with pytest.raises(InputError, match=r"a\.png.*100 km"):
        load_level(tmp_path / "a.png", BulletWorld(), scale=2001)
