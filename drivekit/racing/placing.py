"""Stands vehicles on a circuit: on the grid, and back on the road after a mishap."""

from itertools import product

from drivekit.level.circuit import Circuit
from drivekit.parking import stands_free
from physics import Vehicle

LIFT = 2.0  # m above the center line, from which the ground is found even on a bank
ROWS, ROW_STEP = 8, 5.0  # places tried back along the road, and the m between them
LANES = (0.3, -0.3, 0.0)  # road widths to the right; the sides first, out of the traffic's way


def stand(vehicle: Vehicle, circuit: Circuit, distance: float, offset: float) -> None:
    position, heading = circuit.place(distance, offset)
    vehicle.reset((position.x, position.y, position.z + LIFT), heading)


def put_back(vehicle: Vehicle, circuit: Circuit, distance: float, side: float = 1.0) -> None:
    """At the first free place at or before `distance`, and on the right if `side` is 1."""
    for row, lane in product(range(ROWS), LANES):
        stand(vehicle, circuit, distance - row * ROW_STEP, side * lane * circuit.width)
        if stands_free(vehicle):
            break
    vehicle.controls.update(reverse=False, steer=0.0)
