"""The derived settings of a rider."""

from collections.abc import Sequence

from physics.control.rider import Rider
from physics.core.records import derive
from physics.model.wheels import rest_length, resting_deflection
from physics.wheel.record import WheelRecord

MIN_HEIGHT = 0.15  # of the wheel's radius; the balance divides by the height
STRENGTH = 0.55  # of the torque that would lift the bike off its side


def fit_rider(rider: Rider, wheelbase: float, wheels: Sequence[WheelRecord]) -> None:
    rear = wheels[-1]
    height = rear.wheel.radius + rest_length(rear) - resting_deflection(rear) - rear.strut.mount.z
    rider.height, rider.wheelbase = max(height, MIN_HEIGHT * rear.wheel.radius), wheelbase
    derive(rider, max_torque=STRENGTH * sum(wheel.static_load for wheel in wheels) * rider.height)
