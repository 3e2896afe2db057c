"""The derived settings of a pair of tracks."""

import math
from collections.abc import Sequence

from physics.core.records import derive
from physics.core.units import GRAVITY
from physics.tracks.records import SIDES, Tracks
from physics.wheel.record import WheelRecord

STEERING_FORCE = 0.6  # in vehicle weights
BELT_MASS = 0.035  # each belt's, as a fraction of the vehicle's
BELT_STIFFNESS = 25.0  # times a road wheel's spring
PIVOT_ACCELERATION = 0.18  # g; centripetal, at a belt, in a pivot at full steer


def fit_tracks(
    tracks: Tracks, gauge: float, wheels: Sequence[WheelRecord], full_grip: float
) -> None:
    """`full_grip` is all wheels' torque for 1 g. The wheels carry the belts' inertia."""
    derive(
        tracks,
        belt_stiffness=BELT_STIFFNESS * wheels[0].spring.rate,
        steering_torque=STEERING_FORCE * full_grip,
        belt_mass=BELT_MASS * sum(wheel.static_load for wheel in wheels) / GRAVITY,
        pivot_speed=math.sqrt(PIVOT_ACCELERATION * GRAVITY * gauge / 2),
    )
    places = [wheel.strut.mount.y for wheel in wheels]
    pitch = (max(places) - min(places)) / max(len(wheels) // SIDES - 1, 1)
    for wheel in wheels:
        size = wheel.friction.size
        size.belt_pitch, size.belt_length = pitch, pitch * len(wheels) / SIDES
        wheel.inertia += tracks.belt_mass * wheel.wheel.radius**2 * SIDES / len(wheels)
        wheel.is_driven = True


def span_count(tracks: Tracks, wheel_count: int) -> int:
    return wheel_count + SIDES if tracks.is_fitted else 0
