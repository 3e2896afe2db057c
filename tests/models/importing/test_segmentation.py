"""Wheels are found from geometry, however the file is put together."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from models.importing.gltf.scene import read_scene
from models.importing.vehicle.forward_axis import find_forward
from models.importing.vehicle.rig import rig_vehicle
from models.importing.vehicle.segmentation import segment_vehicle
from models.mesh import merge
from models.primitives import box, cylinder, lathe, sheet, sphere
from physics.core.errors import InputError
from tests.models.importing.files import (
    GRAY,
    HUBS,
    RADIUS,
    TO_GLTF,
    TRACK,
    WIDTH,
    File,
    body,
    caliper,
    car,
    file_of,
    motorcycle,
    rim,
    sample,
    tire,
    wheel,
)

NOSE = np.array([0.0, 0.0, -1.0])


@pytest.fixture
def take_apart(tmp_path):
    def run(parts, names=()):
        file = parts if isinstance(parts, File) else file_of(parts)
        scene = read_scene(file.save(tmp_path / "a.glb"))
        segments = segment_vehicle(scene, names)
        forward = find_forward(rig_vehicle(segments, None, None), scene.images)
        return segments, forward.direction, forward.reason

    return run


def assert_wheels(segments, hubs=HUBS, radius=RADIUS, width=WIDTH, tolerance=2e-3):
    discs = segments.layout.wheels
    found = np.array([disc.center for disc in discs]) @ TO_GLTF.T
    assert len(found) == len(hubs)
    assert np.linalg.norm(found[:, None] - hubs, axis=2).min(axis=0).max() < tolerance
    assert [disc.radius for disc in discs] == pytest.approx([radius] * len(hubs), abs=tolerance)
    assert [disc.width for disc in discs] == pytest.approx([width] * len(hubs), abs=tolerance)


def shares(segments):
    """The triangles in the body, and the distinct counts that spin and that do not."""
    wheels = segments.wheels
    spinning, still = (
        {len(getattr(w, kind)) for w in wheels} for kind in ("rotating", "non_rotating")
    )
    return segments.body.sum(), spinning, still


def count(mesh):
    return len(mesh.triangles)


GROUPINGS = {
    "a node for each piece": lambda pieces: pieces,
    "a node for each wheel": lambda pieces: (
        [merge(pieces[n : n + 4]) for n in (0, 4, 8, 12)] + pieces[16:]
    ),
    "a node for each axle": lambda pieces: [merge(pieces[:8]), merge(pieces[8:16]), pieces[16]],
    "a node for each material": lambda pieces: (
        [merge(pieces[n:16:4]) for n in range(4)] + pieces[16:]
    ),
    "one mesh": lambda pieces: [merge(pieces)],
}


@pytest.mark.parametrize("grouping", GROUPINGS)
def test_tire_rim_and_disc_spin_and_the_caliper_does_not(take_apart, grouping):
    pieces = (tire(), rim(), cylinder(0.16, 0.02, GRAY, "x"), caliper())
    meshes = GROUPINGS[grouping]([p.moved(*hub) for hub in HUBS for p in pieces] + [body()])
    segments, forward, _ = take_apart({f"object {n}": mesh for n, mesh in enumerate(meshes)})
    assert_wheels(segments)
    assert shares(segments) == (count(body()), {sum(map(count, pieces[:3]))}, {count(caliper())})
    assert forward == pytest.approx(NOSE)


def test_one_mesh_shared_by_four_nodes_with_mirrored_sides(take_apart):
    file = file_of({"body": body()})
    mesh = file.mesh(wheel())
    for hub in HUBS:
        file.add("nodes", mesh=mesh, translation=list(hub @ TO_GLTF), scale=[np.sign(hub[0]), 1, 1])
    assert_wheels(take_apart(file)[0])


PARENTS = [
    *Rotation.create_group("O").as_matrix(),
    *Rotation.random(4, random_state=1).as_matrix(),
    Rotation.from_euler("y", 45, degrees=True).as_matrix(),
    np.diag([-1.0, 1, 1]),
    np.diag([100.0, 100, -100]),
    np.eye(3) * 1e-3,
]


@pytest.mark.parametrize("parent", PARENTS)
def test_up_and_forward_are_found_under_any_parent(take_apart, parent):
    segments, forward, _ = take_apart(file_of(car()).under(parent))
    scale = np.linalg.norm(parent[0])
    assert segments.layout.up == pytest.approx(parent @ (0, 1, 0) / scale, abs=1e-3)
    assert forward == pytest.approx(parent @ NOSE / scale, abs=1e-3)
    assert [disc.radius / scale for disc in segments.layout.wheels] == pytest.approx(
        [RADIUS] * 4, 1e-3
    )


@pytest.mark.parametrize("sides", [6, 7, 8, 64])
@pytest.mark.parametrize("width", [0.03, 0.3, 0.44, RADIUS * 3**0.5, 0.9])
def test_a_plain_cylinder_of_any_proportions_is_a_wheel(take_apart, sides, width):
    segments, _, _ = take_apart(car(cylinder(RADIUS, width, GRAY, "x", sides)))
    assert_wheels(segments, width=width)


def test_two_wheels_on_one_axle_shaft_are_two_wheels(take_apart):
    inner, outer = (TRACK - WIDTH) / 2, (TRACK + WIDTH) / 2
    half = [(0.04, inner), (RADIUS, inner), (RADIUS, outer), (0, outer)]
    dumbbell = lathe([(r, -x) for r, x in reversed(half)] + half, GRAY, "x")
    segments, _, _ = take_apart(
        {"body": body()} | {str(y): dumbbell.moved(0, y, z) for _, y, z in HUBS}
    )
    assert_wheels(segments)
    assert segments.body.sum() == count(body()) + 2 * 2 * 16  # the two shafts


def test_a_spare_wheel_a_steering_wheel_and_lamps_are_not_wheels(take_apart):
    extras = {
        "wheel spare": wheel().turned(90).moved(0, -2.35, 0.9),
        "wheel on the side": wheel().moved(1.0, 0, 0.9),
        "wheel under the floor": wheel().turned(roll=90).moved(0, -1.7, 0.3),
        "wheel steering": tire(0.19, 0.03).turned(90).turned(pitch=-25).moved(-0.4, 0.3, 1.0),
        "lamps": cylinder(0.1, 0.05, GRAY, "y").moved(0.6, 2.1, 0.6).both_sides(),
    }
    segments, forward, _ = take_apart(car() | extras)
    assert_wheels(segments)
    assert segments.body.sum() == count(body()) + sum(map(count, extras.values()))
    assert forward == pytest.approx(NOSE)


HULL = box((1.9, 4.3, 1.3), GRAY, (0, -0.05, 0.85))
FLOOR = [[(-1, -1, 0), (1, -1, 0)], [(-1, 1, 0), (1, 1, 0)]]
HELPERS = {
    "UCX_body": HULL,
    "body-colonly": HULL,
    "WheelCollider": merge(sphere(0.36, GRAY).moved(*hub) for hub in HUBS),
    "Shadow": sheet(FLOOR, GRAY).scaled(1, 2.4, 1).moved(z=0.1),
    "an unnamed shadow": sheet(FLOOR, GRAY).scaled(1, 2.4, 1).moved(z=0.005),
    "an unnamed box": HULL,
    "a wide floor": sheet(FLOOR, GRAY).scaled(200),
    "a turntable": cylinder(3.5, 0.4, GRAY, "z", 48).moved(z=-0.2),
    "a dome": sphere(30, GRAY, 24),
}


@pytest.mark.parametrize("name", HELPERS)
def test_helper_meshes_and_scenery_are_left_out(take_apart, name):
    detailed = body() + box((0.3, 0.1, 0.1), GRAY, (0.5, 2.05, 0.6)).both_sides()
    label = name if " " not in name else "object"
    segments, _, _ = take_apart(car() | {"body": detailed, label: HELPERS[name]})
    assert_wheels(segments)
    assert shares(segments) == (count(detailed), {count(wheel())}, {0})


def test_a_plain_box_for_a_body_is_not_taken_for_a_helper(take_apart):
    lamps = merge(box((0.2, 0.05, 0.1), GRAY, (0.8, y, z)) for y in (-2.2, 2.1) for z in (0.3, 1.4))
    segments, _, _ = take_apart(car() | {"body": HULL, "lamps": lamps.both_sides()})
    assert segments.body.sum() == count(HULL) + 2 * count(lamps)


def test_coarser_levels_of_detail_are_left_out(take_apart):
    whole = merge(car().values())
    assert shares(take_apart({"Car_LOD0": whole, "Car_LOD1": whole})[0])[0] == count(body())


def test_twin_tires_are_one_wide_wheel_and_mark_the_rear(take_apart):
    twin = wheel().moved(0.13) + wheel().moved(-0.13)
    hubs = [(x, y, RADIUS) for y in (2.5, -1.2, -2.0) for x in (-0.9, 0.9)]
    parts = {str(hub): (wheel() if hub[1] > 0 else twin).moved(*hub) for hub in hubs}
    segments, forward, _ = take_apart(parts | {"body": box((2, 7, 2), GRAY, (0, 0.25, 1.7))})
    widths = sorted(disc.width for disc in segments.layout.wheels)
    assert widths == pytest.approx([WIDTH] * 2 + [WIDTH + 0.26] * 4, abs=1e-3)
    assert forward == pytest.approx(NOSE)


@pytest.mark.parametrize("steer", [10, 35])
def test_steered_and_cambered_wheels_are_found_and_mark_the_front(take_apart, steer):
    parts = {
        str(hub): wheel().turned(steer * (hub[1] > 0), roll=-10 * hub[0]).moved(*hub)
        for hub in HUBS
    }
    segments, forward, reason = take_apart(parts | {"body": HULL})
    assert_wheels(segments)
    assert forward == pytest.approx(NOSE)
    assert "steered" in reason


def test_a_model_that_is_slightly_nose_down_is_leveled(take_apart):
    parent = Rotation.from_euler("x", 1.2, degrees=True).as_matrix()
    segments, _, _ = take_apart(file_of(car()).under(parent))
    assert segments.layout.up == pytest.approx(parent[:, 1], abs=1e-3)


def test_a_tire_cut_between_two_nodes_is_mended(take_apart):
    whole = merge(car(tire()).values())
    above = whole.corners().mean(axis=1)[:, 2] > RADIUS
    assert_wheels(take_apart({"upper": whole.only(above), "lower": whole.only(~above)})[0])


def knobby_wheel(blocks=24):
    block = box((0.4 * WIDTH, 0.96 / blocks, 0.05), GRAY, (0.3 * WIDTH, 0, RADIUS - 0.025))
    block = block.both_sides()
    return merge([wheel(0.29), *(block.turned(pitch=360 * n / blocks) for n in range(blocks))])


def test_a_wheel_between_close_neighbors_does_not_take_their_tread_blocks(take_apart):
    hubs = [(x, y, RADIUS) for x in (-0.8, 0.8) for y in (1.4, -0.1, -0.8, -1.5)]
    parts = {str(hub): knobby_wheel(72).moved(*hub) for hub in hubs}
    assert_wheels(take_apart(parts | {"body": body()})[0], hubs)


def test_separate_tread_blocks_spin_and_count_toward_the_radius(take_apart):
    knobby = knobby_wheel()
    segments, _, _ = take_apart({"all": merge(car(knobby).values())})
    assert_wheels(segments)
    assert shares(segments) == (count(body()), {count(knobby)}, {0})


def test_ribs_around_a_tire_are_part_of_it(take_apart):
    rib = lathe([(RADIUS, 0.03), (RADIUS, 0.04)], GRAY, "x").both_sides()
    ribbed = tire(0.99 * RADIUS) + rib + rib.scaled(2.5, 1, 1)
    segments, _, _ = take_apart(car(ribbed))
    assert_wheels(segments)
    assert shares(segments) == (count(body()), {count(ribbed)}, {0})


def test_a_mudguard_stays_with_the_body(take_apart):
    guard = lathe([(0.36, -0.12), (0.36, 0.12)], GRAY, "x", arc=(0, 180))
    segments, _, _ = take_apart(car(wheel() + guard))
    assert shares(segments) == (count(body()) + 4 * count(guard), {count(wheel())}, {0})


def test_wheels_that_are_one_skin_with_the_body_are_found_by_their_arcs(take_apart):
    # A strip from the top of each tire to a corner of the body leaves one connected piece.
    parts = car(tire(sides=32))
    corner = body().vertices[0]
    for name in list(parts)[1:]:
        tops = np.unique(parts[name].vertices.round(9), axis=0)
        first, second = tops[np.argsort(-tops[:, 2])[:2]]
        parts[name] += sheet([[first, second], [corner, corner]], GRAY)
    segments, _, _ = take_apart({"scan": merge(parts.values())})
    assert_wheels(segments)
    assert shares(segments)[1] == {count(tire(sides=32))}


@pytest.mark.parametrize(("lean", "steer"), [(0, 0), (12, 0), (0, 25)])
def test_a_parked_motorcycle_is_stood_upright(take_apart, lean, steer):
    parent = Rotation.from_euler("z", lean, degrees=True).as_matrix()
    segments, forward, _ = take_apart(file_of(motorcycle(steer)).under(parent))
    assert len(segments.wheels) == 2
    assert segments.layout.up == pytest.approx(parent @ (0, 1, 0), abs=1e-3)
    assert forward == pytest.approx(NOSE, abs=1e-3)


@pytest.mark.parametrize("end", [1, -1])
@pytest.mark.parametrize("clue", ["named", "red lamps", "steering column"])
def test_one_clue_tells_the_front_of_a_symmetric_body(take_apart, end, clue):
    name, mesh, color = {
        "named": ("Bumper_Front", box((1.5, 0.1, 0.1), GRAY, (0, 2.1, 0.4)), [1, 1, 1, 1]),
        "red lamps": ("x", box((0.4, 0.1, 0.2), GRAY, (0.6, -2.1, 0.8)).both_sides(), [1, 0, 0, 1]),
        "steering column": ("x", tire(0.19, 0.03).turned(90).turned(pitch=-25).moved(z=1), [1] * 4),
    }[clue]
    parts = car() | {"body": HULL.moved(y=0.05), name: mesh.scaled(1, end, 1)}
    file = file_of(parts, {name: {"pbrMetallicRoughness": {"baseColorFactor": color}}})
    _, forward, reason = take_apart(file)
    assert forward == pytest.approx(end * NOSE)
    assert clue in reason


def square_wheeled():
    return car(box((WIDTH, 0.5, 0.5), GRAY))


def test_with_no_wheels_the_message_lists_the_parts_and_says_how_to_name_them(take_apart):
    with pytest.raises(InputError, match=r"'body', 'part 0', .*--wheel NAME"):
        take_apart(square_wheeled())


def test_round_lamps_on_a_body_with_no_wheels_are_not_taken_for_wheels(take_apart):
    lamps = merge(cylinder(0.12, 0.05, GRAY, "y").moved(0.6, y, 0.37) for y in (2.1, -2.2))
    with pytest.raises(InputError, match="no wheels"):
        take_apart({"body": body(), "lamps": lamps.both_sides()})


def test_the_round_trees_of_a_level_are_not_taken_for_wheels():
    with pytest.raises(InputError, match="no wheels"):
        segment_vehicle(read_scene(sample("levels/kenney_track_tiles/track-corner.glb")))


def test_a_row_of_bolts_is_not_taken_for_wheels(take_apart):
    bolts = merge(cylinder(0.02, 0.02, GRAY, "x").moved(0.86, y, 0.27) for y in (-1.5, 0, 1.5))
    with pytest.raises(InputError, match="no wheels"):
        take_apart({"body": body(), "bolts": bolts.both_sides()})


@pytest.mark.parametrize("names", [["PART *"], ["part 0", "part 1", "part 2", "part 3"]])
def test_named_parts_are_wheels_whatever_their_shape(take_apart, names):
    segments, _, _ = take_apart(square_wheeled(), names)
    assert_wheels(segments, radius=0.25 * 2**0.5)


def test_a_misspelled_wheel_name_gets_the_nearest(take_apart):
    with pytest.raises(InputError, match=r"Did you mean 'part 1'.*'body', 'part 0'"):
        take_apart(car(), ["prt 1"])


def test_more_than_64_wheels_are_refused(take_apart):
    disc = cylinder(RADIUS, WIDTH, GRAY, "x", 8)
    train = merge(disc.moved(x, 0.8 * n, RADIUS) for n in range(33) for x in (-1, 1))
    with pytest.raises(InputError, match="66 wheels"):
        take_apart({"train": train})
