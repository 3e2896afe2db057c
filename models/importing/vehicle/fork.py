"""Finds what turns with a two-wheeler's front wheel: its fork, handlebar and mudguard."""

import math

import numpy as np

from models.importing.geometry import Flags
from models.importing.vehicle.design import RAKE
from models.importing.vehicle.wheel_finder import Anatomy
from models.mesh import Floats

# Lengths here are in radii of the front wheel.
_MUDGUARD = 1.35  # from the hub
_FORK_DEPTH = 0.55  # either side of the steering axis; a fairing or a frame reaches farther
_SWEEP = 0.75  # a handlebar bends back by this much of its reach to the side


def find_fork(anatomy: Anatomy, frame: Floats) -> Flags:
    """Which of the body's triangles steer. A piece does so as a whole, so that nothing tears."""
    wheels, linear = anatomy.stance.wheels, frame[:3, :3]
    if len(wheels) != 2:
        return np.zeros_like(anatomy.body)
    front = max(wheels, key=lambda wheel: float(wheel.center @ linear[1]))
    offsets = (anatomy.surface.points - front.center) @ linear.T
    x, y, z = offsets.T / (front.radius * np.linalg.norm(linear[0]))
    ahead = y * math.cos(math.radians(RAKE)) + z * math.sin(math.radians(RAKE))
    on_axis = (ahead < _FORK_DEPTH) & (ahead > -_FORK_DEPTH - _SWEEP * np.abs(x))
    strays = ~(on_axis | (np.hypot(y, z) < _MUDGUARD))
    is_fixed = np.bincount(anatomy.piece_of_point, strays) > 0
    piece_of_triangle = anatomy.piece_of_point[anatomy.surface.triangles[:, 0]]
    return np.asarray(anatomy.body & ~is_fixed[piece_of_triangle])
