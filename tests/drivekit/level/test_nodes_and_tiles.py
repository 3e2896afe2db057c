"""What a game needs of a loaded level: its nodes, its bodies' names, its place and its surfaces."""

import pytest
from panda3d.bullet import BulletWorld
from panda3d.core import NodePath
from PIL import Image

from drivekit import load_level
from models.primitives import box
from physics import InputError, Simulation, Vehicle
from tests.drivekit.track import LEFT, track_file
from tests.models.importing.files import GRAY, file_of

WORLD = NodePath()


@pytest.fixture
def track(tmp_path):
    return track_file().save(tmp_path / "track.glb")


def body_at(world, x, y):
    hit = world.ray_test_closest((x, y, 500), (x, y, -500))
    return hit.node if hit.has_hit() else None


def test_named_nodes_keep_their_parents_poses_and_extras(track):
    level = load_level(track, BulletWorld(), scale=2)
    near, far = level.find_all("checkpoint*")
    assert (near.name, near.parent.name, near.get_tag("bonus")) == ("Checkpoint 2", "Gates", "5")
    assert (*near.get_pos(WORLD), *near.get_scale(WORLD)) == pytest.approx((0, 40, 2, 6, 1, 1))
    assert (*far.get_pos(WORLD), far.get_h(WORLD)) == pytest.approx((0, 100, 2, 90), abs=1e-4)
    assert level.root.find("**/Barrier.001") == level.find("Barrier.001")
    with pytest.raises(InputError, match="Did you mean 'Gates'"):
        level.find("gates")


@pytest.mark.parametrize("scale", [(-1, 2, 3), (1, 0, 1)], ids=["mirrored", "flattened"])
def test_an_oddly_scaled_parent_leaves_its_child_where_the_file_has_it(tmp_path, scale):
    file = file_of({"Pad": box((40, 40, 1), GRAY)})
    child = file.add("nodes", name="Child", translation=[1, 1, 1])
    file.add("nodes", name="Parent", scale=scale, rotation=LEFT, children=[child])
    level = load_level(file.save(tmp_path / "a.glb"), BulletWorld(), find_start=False)
    x, y, z = scale  # the quarter turn takes (x, y, z) to (z, y, -x), which is Y-up
    assert tuple(level.find("Child").get_pos(WORLD)) == pytest.approx((z, x, y), abs=1e-5)


def test_the_body_that_a_car_hits_has_its_nodes_name_and_extras(track):
    sim = Simulation()
    load_level(track, sim.world)
    car, met = Vehicle.spawn(sim, "sedan", (0, 52, 0), speed=10), set()
    car.on_collision += lambda collision: met.add(collision.body)
    sim.tick(100)
    (barrier,) = met
    assert (barrier.name, barrier.get_tag("damage")) == ("Barrier.001", "3")
    assert barrier.get_tag("fatal") == "false"
    assert [body_at(sim.world, x, 0).name for x in (0, 30)] == ["Road", "Terrain"]


def test_a_crowded_level_merges_numbered_nodes_but_not_separate_ones(tmp_path):
    file = file_of({"Terrain": box((200, 200, 1), GRAY, (0, 0, -0.5))})
    mesh = file.mesh(box((1, 1, 1), GRAY))
    posts = [
        file.add(
            "nodes",
            name=f"Post.{n:03}",
            mesh=mesh,
            translation=[2 * (n % 30), 0, -2 * (n // 30)],
            extras={"id": n},
        )
        for n in range(120)
    ]
    file.add("nodes", name="Fence", children=posts, extras={"kind": "wood"})
    level = load_level(file.save(tmp_path / "a.glb"), BulletWorld(), separate="Post.007")
    assert sorted(body.name for body in level.bodies.children) == ["Post", "Post.007", "Terrain"]
    post = body_at(level.world, 2, 2)
    assert (post.get_tag("path"), post.get_tag("kind")) == ("Fence/Post", "wood")
    assert not post.has_tag("id")
    assert body_at(level.world, 14, 0).get_tag("id") == "7"
    assert len(level.find_all("post*")) == 120


def test_a_separate_node_holds_its_own_meshes_where_they_were(track):
    level = load_level(track, BulletWorld(), separate=["coin"], position=(5, 0, 0))
    level.root.reparent_to(scene := NodePath("scene"))
    low, high = level.find("Coin").get_tight_bounds(scene)
    assert (*low, *high) == pytest.approx((24.5, 19.5, 0.5, 25.5, 20.5, 1.5))
    assert level.find("Road").get_tight_bounds() is None


def test_a_placed_level_moves_its_picture_bodies_nodes_and_start(track):
    sim = Simulation()
    level = load_level(track, sim.world, position=(1000, 500, 40), heading=90)
    (start,) = level.areas
    assert (*start.position, start.heading) == pytest.approx((1000, 500, 40, 90), abs=1e-3)
    assert body_at(sim.world, 1000 - 60.5, 500).name == "Barrier.001"
    assert tuple(level.find("Gates").get_pos(WORLD)) == pytest.approx((980, 500, 41), abs=1e-3)
    assert tuple(level.root.get_tight_bounds()[1]) == pytest.approx((1100, 600, 42), abs=1e-3)
    assert 20 < level.fall_height < 40
    car = Vehicle.spawn(sim, "sedan", start.position, start.heading)
    sim.tick(50)
    assert {wheel.wheel_hit.surface for wheel in car.wheels} == {"asphalt"}


def test_a_placed_heightmap_keeps_its_scale(tmp_path):
    Image.linear_gradient("L").save(tmp_path / "a.png")  # it rises to the south
    options = {"scale": 2, "height": 51, "position": (900, 0, 7), "heading": 90}
    level = load_level(tmp_path / "a.png", BulletWorld(), surfaces="snow", **options)
    hit = level.world.ray_test_closest((1000, 200, 500), (1000, 200, -500))
    assert hit.hit_pos.z == pytest.approx(7 + 25.5 + 10, abs=0.1)
    assert hit.node.get_tag("surface") == "snow"


def test_tiles_get_no_floor_of_their_own_and_leave_no_body_behind(tmp_path):
    path, world = file_of({"Pad": box((2, 2, 1), GRAY)}).save(tmp_path / "a.glb"), BulletWorld()
    tiles = [load_level(path, world, position=(x, 0, 0), find_start=False) for x in (0, 2)]
    assert not tiles[0].areas
    tiles[0].remove()
    assert [body_at(world, x, 0) is not None for x in (0, 2, 4)] == [False, True, False]


def test_the_start_is_found_on_the_level_itself_and_not_on_what_covers_it(tmp_path):
    path = file_of({"Pad": box((40, 40, 1), GRAY)}).save(tmp_path / "a.glb")
    alone = load_level(path, BulletWorld())
    upper = load_level(path, BulletWorld(), position=(0, 0, 2.5))
    assert load_level(path, upper.world).areas == alone.areas


def test_surfaces_from_python_win_over_the_files(track, tmp_path):
    (tmp_path / "glue.toml").write_text("grip = 1.5")
    sim, notes = Simulation(), []
    surfaces = {"lawn": tmp_path / "glue.toml", "Ro*": "Wet Asphalt", "Coin": None, "Raod": "ice"}
    load_level(track, sim.world, report=notes.append, surfaces=surfaces)
    assert body_at(sim.world, 0, 0).get_tag("surface") == "wet_asphalt"
    assert not body_at(sim.world, 20, 20).has_tag("surface")
    assert notes == ["Nothing matches 'Raod' in `surfaces`. Did you mean 'Road'?"]
    car = Vehicle.spawn(sim, "sedan", (50, 0, 0))
    sim.tick(5)
    assert car.wheels[0].wheel_hit.surface == "glue"


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"surfaces": {"Road": "gravle"}}, "Did you mean 'gravel'"),
        ({"surfaces": ["ice"]}, "surfaces must be"),
        ({"position": (1, 2)}, "position must be"),
        ({"heading": float("nan")}, "heading must be"),
        ({"separate": 3}, "separate must be"),
        ({"scale": "big"}, "scale must be"),
        ({"scale": 5000}, "100 km"),
    ],
)
def test_a_bad_option_is_named_and_adds_nothing_to_the_world(track, options, said):
    world = BulletWorld()
    with pytest.raises(InputError, match=said):
        load_level(track, world, **options)
    assert world.get_num_rigid_bodies() == 0
