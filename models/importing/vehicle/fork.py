"""Finds what turns with a two-wheeler's front wheel: its fork, handlebar, lamp and mudguard."""

import math

import numpy as np

from models.importing.vehicle.design import RAKE
from models.importing.vehicle.segmentation import Segmentation
from models.mesh import Flags, Floats

# Lengths here are in radii of the front wheel.
_MUDGUARD = 1.8  # from the hub
_HEAD_DEPTH = 0.55  # behind the steering axis; a fairing or a frame reaches farther back
_SWEEP = 0.75  # a handlebar bends back by this much more of its reach to the side
_LEG = (0.5, 1.0)  # a fork's leg reaches from this near the hub to this far above it


def find_fork(segments: Segmentation, frame: Floats) -> Flags:
    """Which body triangles steer. None do if the fork's legs are connected to the frame."""
    wheels, linear = segments.layout.wheels, frame[:3, :3]
    nothing = np.zeros_like(segments.body)
    if len(wheels) != 2:
        return nothing
    front = max(wheels, key=lambda wheel: float(wheel.center @ linear[1]))
    offsets = (segments.mesh.points - front.center) @ linear.T
    x, y, z = offsets.T / (front.radius * np.linalg.norm(linear[0]))
    behind = -y * math.cos(math.radians(RAKE)) - z * math.sin(math.radians(RAKE))
    from_hub = np.hypot(y, z)
    owners = segments.components.of_point[segments.mesh.triangles[:, 0]]

    def on_a_component_with(points: Flags) -> Flags:
        return np.isin(owners, segments.components.of_point[points])

    of_frame = (behind > _HEAD_DEPTH + _SWEEP * np.abs(x)) & (from_hub > _MUDGUARD)
    steers = segments.body & ~on_a_component_with(of_frame)
    legs = steers & on_a_component_with(from_hub < _LEG[0]) & on_a_component_with(z > _LEG[1])
    return steers if legs.any() else nothing
