"""Patches and cuts take exactly their outlines."""

import numpy as np
import pytest

from models.mesh import Paint, area_vectors
from models.primitives import box
from models.vehicles.cutting import Skin, rectangle, without

GRAY, RED = Paint("#808080"), Paint("#ff0000")
CUBE = box((2, 2, 2), GRAY)


def area(mesh):
    return np.linalg.norm(area_vectors(mesh.corners()), axis=1).sum()


@pytest.mark.parametrize("view", ["side", "front", "rear", "top"])
@pytest.mark.parametrize("turn", [1, -1])
def test_a_patch_covers_its_outline_on_the_near_face_only(view, turn):
    skin = Skin(CUBE)
    skin.patch(view, [(-0.5, -0.5), (0.7, -0.5), (0, 0.5)][::turn], RED)
    assert area(skin.mesh()) - area(CUBE) == pytest.approx(1.2 * 1.0 / 2)


def test_a_cut_takes_only_what_is_outboard_of_its_wall():
    notched = without(CUBE, rectangle(-0.5, 0.5, -2, 0), beyond_x=0.6)
    assert area(CUBE) - area(notched) == pytest.approx(1 * 1 + 1 * 0.4)
