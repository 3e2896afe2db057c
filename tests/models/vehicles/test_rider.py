"""A rider fits any bike without changing shape."""

import math

import pytest

from models.vehicles.rider import FOREARM, SHIN, THIGH, UPPER_ARM, RidingPosition, seated
from physics.core.vectors import Vec3

CRUISER = RidingPosition(Vec3(0, -0.3, 0.7), Vec3(0.35, 0.25, 1.1), Vec3(0.2, 0.1, 0.3), 1.0)
RACER = RidingPosition(Vec3(0, -0.35, 0.85), Vec3(0.25, 0.45, 0.9), Vec3(0.2, -0.3, 0.4), 1.0)


@pytest.mark.parametrize("riding_position", [CRUISER, RACER])
def test_limbs_keep_their_lengths_with_knees_ahead_and_elbows_down(riding_position):
    hip, shoulder, elbow, hand, knee, ankle, _ = seated(riding_position)
    limbs = (shoulder, elbow), (elbow, hand), (hip, knee), (knee, ankle)
    from_the_side = [math.dist(start[1:], end[1:]) for start, end in limbs]
    assert from_the_side == pytest.approx([UPPER_ARM, FOREARM, THIGH, SHIN])
    assert knee.y > (hip.y + ankle.y) / 2
    assert elbow.z < (shoulder.z + hand.z) / 2


def test_low_distant_bars_make_the_rider_crouch():
    cruising, racing = (pose.shoulder.z - pose.hip.z for pose in map(seated, (CRUISER, RACER)))
    assert racing < cruising - 0.1
