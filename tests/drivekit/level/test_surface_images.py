"""A painted image gives a heightmap its surfaces, however a paint program has saved it."""

import contextlib

import numpy as np
import pytest
from panda3d.bullet import BulletWorld
from PIL import Image, ImageDraw, ImageFilter

from drivekit import load_level
from physics import InputError, Simulation, SurfaceMap, Vehicle
from tests.drivekit.track import track_file

SIDE = 64


def painting(ground="white", disc="black", scale=1):
    """A disc in the upper left, which is antialiased if `scale` is over 1."""
    image = Image.new("RGBA", (SIDE * scale,) * 2, ground)
    ImageDraw.Draw(image).ellipse([4 * scale, 4 * scale, 36 * scale, 36 * scale], disc)
    return image.resize((SIDE, SIDE), Image.Resampling.LANCZOS)


@pytest.fixture
def load(tmp_path):
    def load(image, name="map.png", world=None, find_start=False, **options):
        Image.new("L", (17, 17)).save(tmp_path / "flat.png")
        if image is not None:
            image.save(tmp_path / name)
        world, path = world or BulletWorld(), tmp_path / name
        options |= {"scale": 4, "surface_map": path, "find_start": find_start}
        return load_level(tmp_path / "flat.png", world, **options)

    return load


def surfaces_of(level):
    """By pixel, in rows from the top."""
    surface_map = SurfaceMap.of(level.bodies.children[0])
    return np.array(surface_map.surfaces)[surface_map.cells[::-1]]


@pytest.mark.parametrize(
    ("name", "image"),
    [
        ("plain.png", painting()),
        ("antialiased.png", painting(scale=4)),
        ("soft.png", painting().filter(ImageFilter.GaussianBlur(1.5))),
        ("palette.png", painting(scale=4).convert("RGB").quantize(16)),
        ("one bit.png", painting().convert("1")),
        ("deep.png", Image.fromarray(np.uint16(painting(scale=4).convert("L")) * 257)),
        ("lossy.jpg", painting(scale=4).convert("RGB")),
        ("by eye.bmp", painting("#f0f4f0", "#181820", 4).convert("RGB")),
    ],
)
def test_black_on_white_is_asphalt_on_snow_with_no_seam_of_gravel(load, name, image):
    surfaces = surfaces_of(load(image, name))
    radius = np.hypot(*np.mgrid[:SIDE, :SIDE] - 20)
    assert set(surfaces.flat) == {"asphalt", "snow"}
    assert set(surfaces[radius < 14]) == {"asphalt"}
    assert set(surfaces[radius > 18.5]) == {"snow"}


def test_a_line_of_one_pixel_is_kept(load):
    image = Image.new("RGB", (SIDE, SIDE), "green")
    ImageDraw.Draw(image).line([0, 9, SIDE, 9], "gray")
    assert np.array_equal(np.nonzero(surfaces_of(load(image)) == "gravel")[0], [9] * SIDE)


def test_wheels_meet_your_own_colors_and_the_levels_surface_where_it_is_clear(load):
    sim = Simulation()
    image = painting((0, 0, 0, 0), "red", 4)
    load(image, world=sim.world, colors={"red": "ice"}, position=(100, 0, 0), heading=180)
    cars = [Vehicle.spawn(sim, "sedan", (100 + x, -12, 0)) for x in (12, -12)]
    sim.tick(2)
    assert [car.wheels[0].wheel_hit.surface for car in cars] == ["ice", "dirt"]


def test_each_surface_is_drawn_where_it_is_painted(load):
    root = load(painting("green", "yellow")).root
    low, high = next(node.get_tight_bounds() for node in root.children if node.find_texture("sand"))
    assert (*low.xy, *high.xy) == pytest.approx((-28, -5, 5, 28), abs=1.1)


def test_a_fine_map_adds_triangles_only_along_its_borders(load):
    nodes = load(painting("green", "yellow")).root.find_all_matches("**/+GeomNode")
    count = sum(node.node().get_geom(0).get_primitive(0).get_num_primitives() for node in nodes)
    assert 2 * 16**2 < count < 2 * SIDE**2 / 4


def test_the_start_is_on_firm_ground_and_not_in_the_mud_around_it(load):
    x, y, _ = load(painting("#804000", "green"), find_start=True).areas[0].position
    assert np.hypot(x + 12, y - 12) < 16


def test_a_color_that_is_no_surfaces_is_refused_with_its_place(load):
    with pytest.raises(InputError, match=r"map\.png.*x \d+, y \d+ is #ff0000.*#ff8000, for dirt"):
        load(painting(disc="red"))


def test_other_mistakes_are_refused_with_their_causes(load, tmp_path):
    noise = np.random.default_rng(0).integers(0, 255, (SIDE, SIDE, 3), np.uint8)
    with pytest.raises(InputError, match="painted in areas"):
        load(Image.fromarray(noise))
    with pytest.raises(InputError, match=r"missing\.png"):
        load(None, "missing.png")
    with pytest.raises(InputError, match="'rde' is not a color"):
        load(painting(), colors={"rde": "mud"})
    with pytest.raises(InputError, match="Did you mean 'mud'"):
        load(painting(), colors={"red": "mudd"})
    track_file().save(tmp_path / "track.glb")
    with pytest.raises(InputError, match="is for a heightmap"):
        load_level(tmp_path / "track.glb", BulletWorld(), surface_map=tmp_path / "map.png")


@pytest.mark.parametrize("name", ["map.png", "map.bmp", "map.tga"])
def test_a_damaged_image_loads_or_is_refused_and_leaves_the_world_whole(load, tmp_path, name):
    random, world, loads = np.random.default_rng(1), BulletWorld(), 0
    painting(scale=4).save(tmp_path / name)
    whole = np.frombuffer((tmp_path / name).read_bytes(), np.uint8)
    for _ in range(12):
        data = whole.copy()
        data[random.integers(120, size=2)] = random.integers(256, size=2)
        (tmp_path / name).write_bytes(data.tobytes())
        with contextlib.suppress(InputError):
            load(None, name, world)
            loads += 1
    assert world.get_num_rigid_bodies() == loads
