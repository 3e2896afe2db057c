"""Gives an imported level a circuit, if its file marks one with empties."""

from collections.abc import Callable

from drivekit.level.circuit import Circuit
from drivekit.level.level import CIRCUIT_AREA, Area, Level

WIDTH = 12.0  # m, unless the first waypoint has the extra `width`
RUN_UP = 14.0  # m from the area to the start line


def add_circuit(level: Level, report: Callable[[str], None]) -> None:
    """A level whose waypoints make no circuit can still be driven, so that is only reported."""
    if not (waypoints := level.find_all("waypoint*")):
        return
    waypoints = [node for node in waypoints if not any(c in waypoints for c in node.children)]
    try:
        level.circuit = Circuit.through(waypoints, float(waypoints[0].get_tag("width") or WIDTH))
    except ValueError as error:
        report(f"The level's waypoints make no circuit: {error}")
        return
    (x, y, z), heading = level.circuit.place(-RUN_UP)
    level.areas.append(Area(CIRCUIT_AREA, (x, y, z), heading))
