"""A whole vehicle, built from a blueprint."""

from physics.vehicle.state import VehicleState
from physics.vehicle.vehicle import Vehicle

__all__ = ["Vehicle", "VehicleState"]
