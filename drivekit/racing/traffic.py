"""The vehicles around an opponent, in the circuit's terms: along the road and across it."""

import math
from typing import NamedTuple

import numpy as np

from drivekit.level.circuit import Circuit
from drivekit.parking import footprint
from drivekit.racing.pace import Pace
from physics import Vehicle
from physics.lab.steering import TIGHTEST_LANE

BEHIND, AHEAD = 80.0, 240.0  # m of road that are watched
VERGE = 4.0  # m beside the road from which a vehicle may come back onto it
HEADROOM = 4.0  # m; a vehicle further above or below is on another road


class Box(NamedTuple):
    """What a vehicle covers. Distances are along the center line, and offsets to its right."""

    rear: float
    front: float
    left: float
    right: float
    nose: tuple[float, float]  # the offsets of its left and right front corners
    speed: float  # m/s along the road
    drift: float  # m/s to the right
    scale: float  # m of its own lane for each of the center line

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2


def box_of(vehicles: list[Vehicle], circuit: Circuit, near: float) -> Box:
    """Around a vehicle or a whole train, whose first part is close to the distance `near`."""
    line, body = circuit.line, vehicles[0].body
    x, y, _ = body.get_pos()
    center = line.locate(x, y, near)
    corners = [corner for part in vehicles for corner in footprint(part)]
    distances, offsets, _ = zip(
        *(line.locate(corner.x, corner.y, center.distance) for corner in corners), strict=True
    )
    east, north, _ = body.node().linear_velocity
    sine, cosine = math.sin(center.bearing), math.cos(center.bearing)
    return Box(
        min(distances),
        max(distances),
        min(offsets),
        max(offsets),
        (offsets[1], offsets[3]),
        east * sine + north * cosine,
        east * cosine - north * sine,
        max(1 - line.curvature(center.distance) * center.offset, TIGHTEST_LANE),
    )


def traffic_around(vehicle: Vehicle, circuit: Circuit, pace: Pace, distance: float) -> list[Box]:
    """Every other vehicle and trailer on this stretch of the road, whoever drives it."""
    train, reach = vehicle.train, min(1.0, circuit.length / (BEHIND + AHEAD))
    others = [g.vehicle for g in vehicle.simulation.groups if g.vehicle and g.vehicle not in train]
    if not others:
        return []
    stations = pace.stations(distance - BEHIND * reach, (BEHIND + AHEAD) * reach)
    positions = np.array([tuple(other.body.get_pos()) for other in others])
    gaps = positions[:, None] - pace.points[stations % len(pace.points)]
    nearest = (gaps * gaps).sum(axis=2).argmin(axis=1)
    closest = gaps[np.arange(len(others)), nearest].tolist()
    return [
        box_of([other], circuit, station * pace.step)
        for other, station, (x, y, z) in zip(
            others, stations[nearest].tolist(), closest, strict=True
        )
        if math.hypot(x, y) < circuit.width / 2 + VERGE and abs(z) < HEADROOM
    ]
