"""What a driver keeps from one tick to the next, as one row that its kernels take."""

from typing import Any, TypeAlias

import numpy as np

from physics.lab.handling import HANDLING

SEEN = ("x", "y", "bearing", "course", "yaw_rate", "speed", "uprightness")

DRIVER_STATE = np.dtype(
    [
        *((name, float) for name in SEEN),
        ("tick", float),  # s
        ("dt", float),  # s since it looked before
        ("longest_hold", float),  # s for which the controls that it last set will do
        ("trim", float),  # 1/m, the integral term of the steering
        ("resistance", float),  # m/s² of drag and slope
        ("last_demand", float),  # m/s² that the pedals last asked for, if `has_demand`
        ("has_demand", bool),
        ("spin_integral", float),  # of the grip
        ("rolling_resistance", float),  # N, of the driven wheels
        ("handling", HANDLING),
    ],
    align=True,
)

DriverState: TypeAlias = Any
"""A row of `DRIVER_STATE`."""
