import math

import numpy as np
import pytest

from physics import InputError
from physics.lab import Line


def circle(radius, count=120):
    """Clockwise from the origin, heading +Y."""
    angles = np.linspace(0, math.tau, count, endpoint=False)
    return np.column_stack([radius * (1 - np.cos(angles)), radius * np.sin(angles)])


def test_a_circle_has_its_length_and_curvature_all_the_way_round():
    line = Line(circle(30), closed=True)
    assert line.length == pytest.approx(math.tau * 30, rel=1e-3)
    for distance in (0, 0.4, 100, line.length - 0.1, line.length + 7, -3):
        assert line.curvature(distance) == pytest.approx(1 / 30, rel=1e-3)


def test_a_point_inside_a_right_hand_bend_is_to_the_right():
    line, angle = Line(circle(30), closed=True), 1.0
    place = line.locate(30 - 29.5 * math.cos(angle), 29.5 * math.sin(angle), near=line.length + 30)
    assert place.offset == pytest.approx(0.5, abs=0.01)
    assert place.distance == pytest.approx(line.length + 30, abs=0.05)
    assert place.bearing == pytest.approx(angle, abs=0.002)


def test_an_open_line_runs_straight_on_past_its_ends():
    line = Line([(0, 0), (0, 0), (0, 1)])
    assert line.locate(2, 500, near=499) == pytest.approx((500, 2, 0))
    assert line.locate(-1, -20, near=-19) == pytest.approx((-20, -1, 0))


@pytest.mark.parametrize("points", [[(0, 0)], [(0, 0), (0, 0)], [1, 2], [(0, 0), (math.nan, 1)]])
def test_what_is_no_line_is_refused(points):
    with pytest.raises(InputError, match="line"):
        Line(points)
