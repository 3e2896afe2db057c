"""A tank gets tracks, a turret and hulls without its gun, however it was modeled."""

import numpy as np
import pytest

from models.mesh import merge
from models.primitives import box, loft, tube
from models.vehicles.imported import load_vehicle_model
from physics import Blueprint, InputError
from tests.models.importing.files import GRAY, TO_GLTF, car, file_of, motorcycle, wheel
from tests.models.importing.vehicles import (
    BELT,
    BELT_WIDTH,
    DECK,
    END_WHEELS,
    GAUGE,
    HULL_LENGTH,
    MUZZLE,
    PIVOT,
    ROAD_RADIUS,
    ROAD_WHEELS,
    block_belt,
    link_belt,
    loop_belt,
    pickup,
    tank,
    twin_wheel,
)


def welded_turret():
    """The hull and the turret are one skin."""
    square = np.array([(1, 1), (-1, 1), (-1, -1), (1, -1)])
    levels = [((1.05, 3.5), 0, 0.45), ((1.7, 3.5), 0, DECK)]
    levels += [((1.1, 1.4), PIVOT, DECK), ((0.9, 1.2), PIVOT, 2.35)]
    rings = [np.insert(square * size + np.array([0, y]), 2, z, axis=1) for size, y, z in levels]
    parts = tank() | {"hull": loft(rings, GRAY)}
    del parts["top"]
    return parts


TANKS = {
    "belts in one loop": lambda: file_of(tank()),
    "separate links round twin wheels": lambda: file_of(tank(link_belt, twin_wheel)),
    "wheels on the sides of solid blocks": lambda: file_of(
        tank(block_belt, lambda r: wheel(r, 0.7))
    ),
    "one mesh": lambda: file_of({"all": merge(tank().values())}),
    "a turret turned left": lambda: file_of(tank(heading=40)),
    "a turret turned right": lambda: file_of(tank(heading=-15)),
    "a turret in one skin with the hull": lambda: file_of(welded_turret()),
    "on a plinth": lambda: file_of(tank() | {"x": box((6, 10, 0.3), GRAY, (0, 0, -0.15))}),
    "in centimeters with Z up": lambda: file_of(tank()).under(100 * TO_GLTF),
}


@pytest.fixture
def blueprint_of(imported, tmp_path):
    def run(file, **overrides):
        notes = imported(file, **overrides)[1]
        return Blueprint.load(tmp_path / "out" / "a.toml"), notes

    return run


def drawn(blueprint):
    table = blueprint.model
    parts = ("tracks" in blueprint.table, "turret" in blueprint.table)
    file = blueprint.path.parent / table["file"]
    return load_vehicle_model(file, blueprint.hubs, table["forward"], table["scale"], (), *parts)


@pytest.mark.parametrize("name", TANKS)
def test_a_tank_faces_its_gun_and_gets_tracks_a_turret_and_hulls(blueprint_of, name):
    blueprint, notes = blueprint_of(TANKS[name]())
    assert "its gun points that way" in notes
    hubs = [(x, y, ROAD_RADIUS + BELT) for y in ROAD_WHEELS for x in (-GAUGE / 2, GAUGE / 2)]
    assert np.array(blueprint.hubs) == pytest.approx(np.array(hubs), abs=0.01)
    assert blueprint.wheels[0].wheel.width == pytest.approx(BELT_WIDTH, abs=0.01)
    for end, (y, z, radius) in zip(("idler", "sprocket"), END_WHEELS, strict=True):
        _, end_y, end_z = blueprint.table["tracks"][end]
        assert (abs(end_y) + ROAD_RADIUS, end_z) == pytest.approx((abs(y) + radius, z), abs=0.06)
    assert 35_000 < blueprint.body.mass < 65_000  # battle tanks with a 7 m hull

    hull, turret = blueprint.hulls
    assert np.ptp(hull[:, 1]) == pytest.approx(HULL_LENGTH, abs=0.1)
    assert hull[:, 2].max() < DECK + 0.25
    assert turret[:, 2].min() == pytest.approx(DECK, abs=0.05)
    assert np.ptp(turret, axis=0) == pytest.approx((2.3, 3.3, 0.85), rel=0.16)

    model = drawn(blueprint)
    assert tuple(model.moving["turret"].get_pos().xy) == pytest.approx((0, PIVOT), abs=0.08)
    assert model.moving["turret"].get_tight_bounds()[1].y == pytest.approx(MUZZLE, abs=0.05)
    assert model.body.get_tight_bounds()[1].z == pytest.approx(DECK + 0.2, abs=0.01)  # the crate


@pytest.mark.parametrize("belt", [loop_belt, link_belt])
def test_modeled_belts_are_replaced_and_the_end_wheels_spin(blueprint_of, belt):
    model = drawn(blueprint_of(file_of(tank(belt, twin_wheel)))[0])
    geom = model.body.get_child(0).node().get_geom(0)
    fixed = tank()["hull"] + tank()["crate"]
    assert geom.get_primitive(0).get_num_primitives() == len(fixed.triangles)
    for track in model.tracks:
        assert track.belt.thickness == pytest.approx(BELT, abs=0.01)
        places = {round(model.moving[name].get_y(), 2) for name in track.rollers}
        assert places == {y for y, _, _ in END_WHEELS}


def test_solid_blocks_with_no_wheels_are_tracks_and_stay_as_modeled(blueprint_of):
    blueprint, notes = blueprint_of(file_of(tank(block_belt, None)))
    assert "two long parts are taken for tracks" in notes
    assert blueprint.hubs[0].y == pytest.approx(ROAD_WHEELS[0], abs=0.15)
    model = drawn(blueprint)
    assert [track.belt for track in model.tracks] == [None, None]
    assert model.body.get_tight_bounds()[0].z == pytest.approx(0, abs=1e-3)


def test_a_large_sprocket_on_the_ground_does_not_change_the_road_wheels(blueprint_of):
    ends = [END_WHEELS[0], (-3.1, 0.5 + BELT, 0.5)]
    blueprint, _ = blueprint_of(file_of(tank(lambda: loop_belt(ends), end_wheels=ends)))
    assert len(blueprint.hubs) == 2 * (len(ROAD_WHEELS) + 1)
    assert {round(hub.z, 2) for hub in blueprint.hubs} == {ROAD_RADIUS + BELT}
    assert [len(track.rollers) for track in drawn(blueprint).tracks] == [2, 2]


def test_a_gun_that_is_stowed_backward_is_turned_to_the_front_that_is_given(blueprint_of):
    blueprint, _ = blueprint_of(file_of(tank(heading=180)), forward="-Z")
    assert drawn(blueprint).moving["turret"].get_tight_bounds()[1].y == pytest.approx(MUZZLE, 0.01)


def test_a_named_turret_turns_about_its_nodes_origin_on_any_vehicle(blueprint_of):
    file, origin = file_of(pickup()), np.array([0, -1.7, 0.83])
    mount = box((0.5, 0.7, 0.5), GRAY, (0, -0.1, 0.25))
    file.node(mount, name="MG_Turret", translation=list(origin @ TO_GLTF))
    blueprint, notes = blueprint_of(file, forward="-Z")
    assert "Doubtful" not in notes
    assert tuple(drawn(blueprint).moving["turret"].get_pos().xy) == pytest.approx(
        origin[:2], abs=0.01
    )


def test_a_cab_with_a_boom_turns_only_if_that_is_asked_for(blueprint_of):
    frame = box((1.8, 5, 0.45), GRAY, (0, -0.2, 0.6))
    cab = box((1.3, 1.4, 1), GRAY, (0, 0, 1.33)) + tube([(0, 0.5, 1.5), (0, 3, 1.6)], 0.08, GRAY)
    file = file_of(pickup() | {"body": frame, "cab": cab})
    blueprint, notes = blueprint_of(file)
    assert "turret" not in blueprint.table
    assert "pass --turret" in notes
    assert "turret" in blueprint_of(file, turret=True)[0].table


def test_a_fixed_gun_collides_as_a_thin_hull(blueprint_of):
    blueprint, _ = blueprint_of(file_of(tank()), turret=False)
    assert "turret" not in blueprint.table
    assert blueprint.model["forward"] == "-Z"
    for hull in blueprint.hulls:
        assert hull[:, 1].max() < HULL_LENGTH / 2 + 0.6 or np.ptp(hull[:, 0]) < 0.3


def test_close_wheels_without_belts_name_the_option_that_settles_them(blueprint_of):
    armed = file_of(tank(None))
    unarmed = file_of({name: tank(None)[name] for name in ("hull", "rollers")})
    for file, guess, option in ((armed, True, "--no-tracks"), (unarmed, False, "--tracks")):
        blueprint, notes = blueprint_of(file)
        assert ("tracks" in blueprint.table) == guess
        assert f"pass {option}" in notes
        blueprint, notes = blueprint_of(file, tracks=not guess)
        assert ("tracks" in blueprint.table) != guess
        assert option not in notes


def test_a_half_track_steers_by_its_wheels_and_says_so(blueprint_of):
    front = wheel(ROAD_RADIUS + BELT, 0.3).moved(GAUGE / 2, 5, ROAD_RADIUS + BELT).both_sides()
    blueprint, notes = blueprint_of(file_of(tank() | {"x": front}), turret=False)
    assert "tracks" not in blueprint.table
    assert "belts run under only some" in notes


def test_a_spare_link_on_the_turret_is_not_part_of_the_belt(blueprint_of):
    spare = box((BELT_WIDTH, 0.14, BELT), GRAY, (GAUGE / 2, 0, 2.1)).both_sides()
    blueprint, _ = blueprint_of(file_of(tank(link_belt) | {"spare": spare}))
    hubs = np.array(blueprint.hubs[::2]) @ (0, 1, 1j)
    for track in drawn(blueprint).tracks:
        top = max(z + radius for _, z, radius in END_WHEELS) + BELT / 2
        assert track.belt.path(hubs).imag.max() == pytest.approx(top, abs=0.02)


def test_a_preset_without_tracks_or_a_turret_draws_the_whole_tank(blueprint_of):
    model = drawn(blueprint_of(file_of(tank()), tracks=False, turret=False)[0])
    low, high = model.body.get_tight_bounds()
    assert (low.z, high.y) == pytest.approx((-BELT, MUZZLE), abs=0.01)


@pytest.mark.parametrize(
    "extra",
    [
        box((0.4, 5, 0.05), GRAY, (0.8, 0, -0.025)),  # planks that it is parked on
        box((0.1, 1.9, 0.5), GRAY, (0.85, 0, 0.26)),  # skirts that nearly scrape
    ],
)
def test_what_lies_low_beside_a_cars_wheels_is_not_a_belt(blueprint_of, extra):
    blueprint, notes = blueprint_of(file_of(car() | {"x": extra.both_sides()}))
    assert "tracks" not in blueprint.table
    assert "--tracks" not in notes


@pytest.mark.parametrize(
    ("make", "option", "said"), [(motorcycle, "tracks", "each side"), (car, "turret", "no turret")]
)
def test_a_part_that_the_model_cannot_have_is_refused(imported, make, option, said):
    with pytest.raises(InputError, match=said):
        imported(file_of(make()), **{option: True})
