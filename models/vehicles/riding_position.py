"""Finds a two-wheeler's seat, grips and foot pegs, where its rider is placed."""

import numpy as np

from models.mesh import Floats
from models.vehicles.rider import WHEELBASE, RidingPosition
from physics.core.vectors import Vec3

# Lengths here are in wheelbases, and places along it are from the middle.
_SEAT_PLACES = np.arange(-0.32, -0.1, 0.04)
_SEAT_PATCH = 0.05  # to each side of a place, and ahead of and behind it
_BARS = (0.12, 0.55)  # the widest part ahead of and above this place is the handlebar
_GRIP_ENDS = 0.85  # of that width
_HEAD_ROOM = 0.22  # anything higher than this above the grips is a modeled rider
_LEG_ROOM = 0.42  # from the seat down to the pegs
_PEG_LEAD = 0.1  # ahead of the seat
_MIN_PEG_HEIGHT = 0.2
_MIN_PEG_OFFSET = 0.09  # from the center line to a peg


def find_riding_position(points: Floats, wheelbase: float) -> RidingPosition | None:
    """From points spread over a body in a preset's frame. None if it has a rider, or no seat."""
    x, y, z = (points / wheelbase).T
    x = np.abs(x)
    patches = [(x < _SEAT_PATCH) & (np.abs(y - place) < _SEAT_PATCH) for place in _SEAT_PLACES]
    tops = [
        (z[patch].max(), place)
        for patch, place in zip(patches, _SEAT_PLACES, strict=True)
        if patch.any()
    ]
    high = (y > _BARS[0]) & (z > _BARS[1])
    if not tops or not high.any():
        return None
    seat_z, seat_y = np.median(tops, axis=0)
    ends = high & (x >= _GRIP_ENDS * x[high].max())
    ends &= y <= np.median(y[ends])  # mirrors are ahead of the grips
    grip = np.median([x[ends], y[ends], z[ends]], axis=1)
    if z[(y < grip[1]) & (y > seat_y) & (x < _SEAT_PATCH)].max(initial=0) > grip[2] + _HEAD_ROOM:
        return None
    peg_y, peg_z = seat_y + _PEG_LEAD, max(seat_z - _LEG_ROOM, _MIN_PEG_HEIGHT)
    beside = (np.abs(y - peg_y) < _PEG_LEAD) & (z > peg_z) & (z < seat_z)
    peg_x = max(np.percentile(x[beside], 95) if beside.any() else 0, _MIN_PEG_OFFSET)
    places = wheelbase * np.array([(0, seat_y, seat_z), grip, (peg_x, peg_y, peg_z)])
    seat, hand, peg = (Vec3(*place) for place in places.tolist())
    return RidingPosition(seat, hand, peg, wheelbase / WHEELBASE)
