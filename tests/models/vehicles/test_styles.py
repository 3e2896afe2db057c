"""Each style fits its preset, and stretches to presets that it was not drawn for."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial import ConvexHull

from models.lamps import Lamp
from models.vehicles.dimensions import Dimensions
from models.vehicles.parts import parts_of
from models.vehicles.styles import STYLES, build_model, style_of
from physics import Blueprint, InputError
from physics.vehicle.hulls import MARGIN

VEHICLES = ("sedan", "coupe", "rally", "offroader", "truck", "semi", "tank", "motorcycle")
PRESETS = (*VEHICLES, "semi_trailer", "utility_trailer", "dolly")


@pytest.fixture(scope="module", params=PRESETS)
def built(request):
    blueprint = Blueprint.load(request.param)
    return blueprint, build_model(Dimensions.of(blueprint))


def test_the_drawn_body_lies_within_the_collision_shapes_and_fills_them(built):
    blueprint, model = built
    points = (model.body + model.rider if model.rider else model.body).vertices
    planes = [ConvexHull(hull).equations for hull in blueprint.hulls]
    outside = np.min([(points @ p[:, :3].T + p[:, 3]).max(axis=1) for p in planes], axis=0)
    assert outside.max() < MARGIN
    low, high = blueprint.bounds
    assert (np.ptp(points, axis=0)[:2] > 0.8 * np.array(high - low)[:2]).all()


def test_no_bodywork_cuts_through_a_resting_tire(built):
    blueprint, model = built
    points = np.vstack([model.body.vertices, model.body.corners().mean(axis=1)])
    for hub, wheel in zip(blueprint.hubs, blueprint.wheels, strict=True):
        offset = points - hub
        is_inside = np.hypot(offset[:, 1], offset[:, 2]) < 0.98 * wheel.wheel.radius
        assert not (is_inside & (np.abs(offset[:, 0]) < 0.49 * wheel.wheel.width)).any()


def test_drawn_tires_have_the_size_that_rolls(built):
    blueprint, model = built
    for wheel, meshes in zip(blueprint.wheels, model.wheels, strict=True):
        x, y, z = meshes.rotating.vertices.T
        assert np.hypot(y, z).max() == pytest.approx(wheel.wheel.radius, rel=0.015)
        assert np.ptp(x) == pytest.approx(wheel.wheel.width, rel=0.1)


def test_brake_and_reverse_lamps_are_at_the_rear(built):
    blueprint, model = built
    body = model.body + model.fittings
    for lamp in (Lamp.BRAKE, Lamp.REVERSE):
        places = body.vertices[body.paints[:, -1] == lamp]
        assert places[:, 1].mean() < blueprint.hubs[-1].y


def test_a_preset_with_no_style_gets_one_from_its_layout(built):
    dimensions = Dimensions.of(built[0])
    expected = "sedan" if dimensions.style == "rally" else dimensions.style
    assert style_of(replace(dimensions, style="")) == expected


def odd_preset(folder, axles, radius, track):
    lines = [
        "format = 1",
        "body.mass = 900",
        "[wheels]",
        f"wheel = {{ radius = {radius}, width = {0.6 * radius} }}",
    ]
    lines += ["[axles]"]
    lines += [f"a{n} = {{ y = {2.6 * radius * n}, track = {track} }}" for n in range(axles)]
    (folder / "odd.toml").write_text("\n".join(lines))
    return Dimensions.of(Blueprint.load(folder / "odd.toml"))


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("layout", [(4, 0.6, 2.4), (2, 0.05, 0.25), (2, 0.3, 0), (1, 0.3, 1.5)])
def test_any_style_stretches_to_any_layout(tmp_path, style, layout):
    dimensions = replace(odd_preset(tmp_path, *layout), style=style)
    model = build_model(dimensions)
    low, high = model.body.bounds()
    room = 0.25 * np.array(dimensions.bounds.size).max()
    assert np.isfinite(model.body.normals).all()
    assert (low > np.array(dimensions.bounds.low) - room).all()
    assert (high < np.array(dimensions.bounds.high) + room).all()
    assert len(model.wheels) == len(dimensions.tires)


def test_an_unknown_style_names_the_file_and_the_nearest():
    with pytest.raises(InputError, match=r"coupe\.toml: look\.style.*'coup'.*coupe"):
        parts_of(Blueprint.load("coupe", {"look.style": "coup"}))


def test_blueprints_that_look_the_same_share_their_meshes():
    sedan = Blueprint.load("sedan")
    assert parts_of(sedan.with_values({"body.mass": 2000})) is parts_of(sedan)
    assert parts_of(sedan.with_values({"look.color": [0, 0, 1]})) is not parts_of(sedan)
