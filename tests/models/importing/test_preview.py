"""The preview shows the model where the preset's wheels and hulls are."""

import numpy as np
import pytest
from PIL import Image, ImageColor
from scipy import ndimage

from models.importing.preset_file import import_vehicle
from models.importing.vehicle.preview import FORWARD_COLOR, HULL_COLOR, WHEEL_COLOR
from models.importing.vehicle.rasterizer import rasterize
from physics import InputError
from tests.models.importing.files import RADIUS, WHEELBASE, car, file_of
from tests.models.importing.vehicles import colored


def test_a_triangle_covers_its_area_and_the_nearer_one_wins():
    far = [(2.3, 1.1, 0), (190.5, 30.2, 0), (60.7, 97.6, 0)]
    near = [(50, 20, 1), (90, 20, 1), (50, 50, 1)]
    for corners in np.array([far, near]), np.array([near[::-1], far]):
        seen, weights = rasterize(corners, 200, 100)
        assert (seen >= 0).sum() == pytest.approx(8231, rel=0.005)  # by the shoelace formula
        pixel = 30 * 200 + 60
        assert weights[pixel] @ corners[seen[pixel]] == pytest.approx((60, 30, 1))


def test_the_marks_lie_on_the_model_and_the_arrow_is_ahead_of_its_nose(tmp_path):
    model = file_of(car(), {"body": colored(0.8, 0, 0)}).save(tmp_path / "a.glb")
    import_vehicle(model, None, preview=tmp_path / "a.png")
    assert {path.name for path in tmp_path.iterdir()} == {"a.glb", "a.png"}
    pixels = np.asarray(Image.open(tmp_path / "a.png").convert("RGB")).astype(int)[60:]  # no legend
    is_body = (pixels[..., 0] > 100) & (pixels[..., 1:].max(axis=2) < 60)
    side, top, *_ = (
        rows for (rows,) in ndimage.find_objects(ndimage.label(is_body.any(axis=1))[0])
    )

    def columns(color, rows):
        is_marked = np.abs(pixels[rows] - ImageColor.getrgb(color)).max(axis=2) < 30
        return np.flatnonzero(is_marked.any(axis=0))

    for view in (side, top):
        tail, *_, nose = np.flatnonzero(is_body[view].any(axis=0))
        meter = (nose - tail) / 4.3
        assert columns(HULL_COLOR, view)[[0, -1]] == pytest.approx((tail, nose), abs=6)
        wheels = np.ptp(columns(WHEEL_COLOR, view))
        assert wheels / meter == pytest.approx(WHEELBASE + 2 * RADIUS, rel=0.02)
        assert columns(FORWARD_COLOR, view).min() > nose


def test_a_preview_that_is_refused_leaves_no_preset(tmp_path):
    model, picture = file_of(car()).save(tmp_path / "a.glb"), tmp_path / "a.png"
    picture.write_text("mine")
    with pytest.raises(InputError, match="already exists"):
        import_vehicle(model, tmp_path / "a.toml", preview=picture)
    with pytest.raises(InputError, match=r"must end in \.png"):
        import_vehicle(model, tmp_path / "a.toml", replace=True, preview=model)
    assert picture.read_text() == "mine"
    assert not (tmp_path / "a.toml").exists()
