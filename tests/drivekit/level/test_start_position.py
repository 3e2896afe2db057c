"""Without a spawn node, a vehicle starts on a road under the sky, and looks along it."""

import math

import numpy as np
import pytest
from panda3d.bullet import BulletWorld

from drivekit.level.loader import load_level
from models.mesh import merge
from models.primitives import box, sphere
from tests.drivekit.level.test_loader import floor, hit
from tests.models.importing.files import GRAY, file_of, image_bytes, sample, textured_square

ASPHALT, GRASS, SAND, DIRT = (
    (0.05, 0.05, 0.055),
    (0.1, 0.3, 0.05),
    (0.7, 0.5, 0.2),
    (0.3, 0.1, 0.03),
)
ROAD_X = 120  # m; far from the middle, which is preferred when nothing else decides


@pytest.fixture
def load(tmp_path):
    return lambda file, **options: load_level(
        file.save(tmp_path / "a.glb"), BulletWorld(), **options
    )


def colored(color, **fields):
    return {"pbrMetallicRoughness": {"baseColorFactor": [*color, 1]}, **fields}


def city():
    """Sixteen blocks with flat roofs, and streets 12 m wide between them."""
    places = (-63, -21, 21, 63)
    houses = [box((30, 30, 15), GRAY, (x, y, 7.5)) for x in places for y in places]
    return {"a": floor(width=160, length=160), "b": merge(houses)}


def shell(kind):
    ball = sphere(150, GRAY, 32).scaled(1, 1, 0.63)
    upper_half = ball.only(ball.corners()[:, :, 2].min(axis=1) > -1)
    return {"ball": ball, "dome": upper_half, "box": box((400, 400, 200), GRAY)}[kind]


def assert_on_the_road(area, x=ROAD_X):
    assert area.position[0] == pytest.approx(x, abs=0.6)
    assert area.heading % 180 == 0


@pytest.mark.parametrize("kind", ["ball", "dome", "box"])
@pytest.mark.parametrize("facing", ["in", "out", "both"])
def test_a_city_under_an_unnamed_sky_starts_in_a_street(load, kind, facing):
    sky = shell(kind).inside_out() if facing == "in" else shell(kind)
    (area,) = load(file_of(city() | {"c": sky}, {"c": {"doubleSided": facing == "both"}})).areas
    x, y, z = area.position
    assert z == pytest.approx(0, abs=1e-3)
    across = x if area.heading % 180 == 0 else y
    assert area.heading % 90 == 0
    assert min(abs(across - street) for street in (-42, 0, 42)) < 0.6


def test_a_sky_in_one_mesh_with_the_city_is_not_ground_since_it_faces_down(load):
    whole = merge([*city().values(), shell("dome").inside_out()])
    assert load(file_of({"a": whole})).areas[0].position[2] == pytest.approx(0, abs=1e-3)


def test_a_dome_is_left_out_and_reported_unless_it_is_marked_to_collide(load):
    file, notes = file_of(city() | {"Sphere": shell("dome").inside_out()}), []
    assert load(file, report=notes.append).root.get_tight_bounds()[1].z == pytest.approx(15)
    assert "'Sphere' looks like a sky" in notes[0]
    file.document["nodes"][-1]["extras"] = {"collision": True}
    level = load(file)
    assert hit(level, 1, 1).hit_pos.z > 90
    assert level.areas[0].position[2] == pytest.approx(0, abs=1e-3)


@pytest.mark.parametrize(("name", "is_sky"), [("SkyDome", 1), ("M_Sky.001", 1), ("sky bridge", 0)])
def test_a_part_named_as_the_sky_is_left_out(load, name, is_sky):
    level = load(file_of({"a": floor(), name: floor(z=9)}))
    assert hit(level, 1, 2).hit_pos.z == pytest.approx(0 if is_sky else 9, abs=1e-3)


def test_a_hall_a_bowl_and_a_hill_are_not_skies(load):
    ball = shell("ball")
    crate = box((2, 2, 2), GRAY, (9, 9, 1))
    for ground in (
        box((200, 200, 30), GRAY, (0, 0, 15)).inside_out(),
        ball.only(ball.corners()[:, :, 2].max(axis=1) < 1).inside_out().moved(z=94.5),
        shell("dome").moved(z=-94.5),
    ):
        level = load(file_of({"a": ground, "b": crate}))
        assert level.root.get_tight_bounds()[1].x >= 100
        assert abs(level.areas[0].position[2]) < 3


def test_ground_that_all_faces_down_is_still_used(load):
    notes = []
    (area,) = load(file_of({"a": floor(z=2).inside_out()}), report=notes.append).areas
    assert (area.position[2], notes) == (pytest.approx(2, abs=1e-3), [])


@pytest.mark.parametrize(
    ("road", "field"),
    [
        (colored(ASPHALT), colored(GRASS)),
        (colored(ASPHALT), colored(SAND)),
        (colored(DIRT), colored(GRASS)),
        ({"name": "Tarmac"}, {"name": "Track_Grass"}),
        (colored(DIRT, name="dirt road"), colored(ASPHALT, name="rock")),
        ({"extras": {"surface": "asphalt"}}, {}),
    ],
)
def test_a_road_is_known_by_its_color_or_name_in_a_level_that_is_all_named_track(load, road, field):
    parts = {"a": floor(width=2000, length=2000), "b": floor(ROAD_X, 0, 0.02, 9, 200)}
    file = file_of(parts, {"a": field, "b": road})
    if "extras" not in road:
        file.add("nodes", name="Race Track", children=[0, 1])
    assert_on_the_road(load(file).areas[0])


def test_a_road_that_is_only_painted_on_the_ground_is_found_across_its_center_line(load):
    pixels = np.full((4, 800, 3), (190, 160, 110))  # half a meter each
    pixels[:, 630:650], pixels[:, 639:641] = 60, 255
    file = textured_square(image_bytes(pixels))
    file.document["nodes"][0] |= {"scale": [200] * 3, "rotation": [-1, 0, 0, 1]}
    assert_on_the_road(load(file).areas[0])


def test_a_track_that_is_all_one_color_starts_between_its_barriers(load):
    barriers = [box((0.5, 300, 1), GRAY, (ROAD_X + side, 0, 0.5)) for side in (-6, 6)]
    whole = merge([floor(width=300, length=300), *barriers])
    assert_on_the_road(load(file_of({"a": whole})).areas[0])


def test_a_gray_roof_is_not_taken_for_the_road(load):
    parts = {
        "a": floor(width=400, length=400),
        "b": floor(ROAD_X, 0, 0.02, 8, 300),
        "c": box((25, 150, 12), GRAY, (0, 0, 6)),
    }
    materials = {"a": colored(GRASS), "b": colored(ASPHALT), "c": colored(ASPHALT)}
    assert_on_the_road(load(file_of(parts, materials)).areas[0])


def test_the_desert_track_starts_on_its_asphalt_and_looks_along_it():
    path = sample("levels/desert_track_draco/track-draco.glb")
    level = load_level(path, BulletWorld())
    (x, y, z), heading = level.areas[0].position, math.radians(level.areas[0].heading)
    for distance in range(0, 60, 5):
        place = x - distance * math.sin(heading), y + distance * math.cos(heading)
        ground = level.world.ray_test_closest((*place, z + 2), (*place, z - 2))
        assert ground.hit_pos.z == pytest.approx(z, abs=0.02)  # the sand lies lower
