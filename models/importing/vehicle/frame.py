"""Takes a model from its file's axes and units to a preset's: meters, Y forward, on the ground."""

import math

import numpy as np

from models.importing.geometry import transform
from models.importing.vehicle.wheel_layout import WheelLayout
from models.mesh import Floats
from physics.core.errors import InputError

AXES = {"+X": (1, 0, 0), "-X": (-1, 0, 0), "+Y": (0, 1, 0), "-Y": (0, -1, 0)}
AXES |= {"+Z": (0, 0, 1), "-Z": (0, 0, -1)}


def axis_name(direction: Floats) -> str:
    """The file's axis that lies nearest to a direction."""
    return max(AXES, key=lambda name: float(direction @ AXES[name]))


def named_forward(layout: WheelLayout, name: str) -> Floats:
    """The way that the wheels roll, toward an axis such as `-Z`, `x` or `+Y`."""
    key = str(name).strip().upper().replace("−", "-").replace("–", "-")
    axis = AXES.get(key) or AXES.get(f"+{key}")
    if axis is None:
        raise InputError(f"forward is {name!r}, but must be one of {', '.join(AXES)}")
    agreement = float(layout.longitudinal @ axis)
    if abs(agreement) < 0.5:
        letter = axis_name(layout.longitudinal)[1]
        raise InputError(
            f"forward is {name!r}, but its wheels roll along {letter}. "
            f"Did you mean '+{letter}' or '-{letter}'?"
        )
    return math.copysign(1, agreement) * layout.longitudinal


def preset_frame(layout: WheelLayout, forward: Floats, scale: float) -> Floats:
    """The matrix into a preset's frame, whose origin is on the ground amid the wheels."""
    axes = np.array([np.cross(forward, layout.up), forward, layout.up])
    hubs = layout.hubs @ axes.T
    middle = (hubs.min(axis=0) + hubs.max(axis=0)) / 2
    return transform(scale * axes, -scale * np.array([middle[0], middle[1], layout.ground]))
