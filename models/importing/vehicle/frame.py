"""Takes a model from its file's axes and units to a preset's: meters, Y forward, on the ground."""

import math

import numpy as np

from models.importing.geometry import transform
from models.importing.vehicle.wheel_layout import WheelLayout
from models.mesh import Floats
from physics.core.errors import InputError

AXES = {"+X": (1, 0, 0), "-X": (-1, 0, 0), "+Y": (0, 1, 0), "-Y": (0, -1, 0)}
AXES |= {"+Z": (0, 0, 1), "-Z": (0, 0, -1)}

# Lengths in meters: the shortest there is, a typical one, and the longest.
_TWO_WHEELERS = (1.2, 2.1, 3.2)  # a minibike, a motorcycle, a chopper
_CARS = (1.7, 4.3, 15.0)  # on up to four wheels: a kart, a hatchback, a coach
_TRUCKS = (2.5, 8.0, 30.0)  # an amphibious buggy, a truck, a road train
_UNITS = {"centimeters": 0.01, "millimeters": 0.001, "hundreds of meters": 100.0}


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


def choose_scale(length: float, wheel_count: int, is_two_wheeler: bool) -> tuple[float, str]:
    """Meters per unit for a model `length` units long, and a sentence on why."""
    lengths = _TWO_WHEELERS if is_two_wheeler else _CARS if wheel_count <= 4 else _TRUCKS
    shortest, typical, longest = lengths
    if shortest <= length <= longest:
        return 1.0, f"It is {length:.2f} m long, so its size is kept."
    for unit, scale in _UNITS.items():
        if max(shortest, 0.55 * typical) <= length * scale <= longest:
            why = f"It is {length:.4g} units long, which reads as {unit}"
            return scale, f"{why}, so it is scaled to {length * scale:.2f} m."
    kind = "two-wheeler" if is_two_wheeler else "such vehicle"
    why = f"No {kind} is {length:.3g} m long"
    return typical / length, f"{why}, so it is scaled to a typical {typical:g} m."
