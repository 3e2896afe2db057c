"""Rumble levels: the light motor for sliding tires, and the heavy one for impacts."""

import math

from panda3d.core import Vec3

from physics import Vehicle
from physics.core.vectors import clamp

FULL_SCRUB = 6.0  # m/s of sliding that runs the light motor flat out
WHEEL_IMPACTS = (2.5, 7.0)  # times a wheel's static load: the least that is felt, and the most
BODY_IMPACTS = (25.0, 120.0)  # m/s², the same; no tire can reach the lesser
FADING = 9.0  # 1/s


class Rumble:
    """Call `feel` after each tick, and read `heavy` and `light`, each from 0 to 1."""

    def __init__(self) -> None:
        self.forget()

    def forget(self) -> None:
        """For a reset or another vehicle, whose change of speed is not an impact."""
        self.heavy = self.light = 0.0
        self._velocity: Vec3 | None = None

    def feel(self, vehicle: Vehicle) -> None:
        dt, velocity = vehicle.simulation.dt, vehicle.body.node().linear_velocity
        change = 0.0 if self._velocity is None else (velocity - self._velocity).length()
        self._velocity = velocity
        touching = [wheel for wheel in vehicle.wheels if wheel.is_grounded]
        load = max((w.impact_force / (w.static_load or math.inf) for w in touching), default=0.0)
        impact = max(_fraction(change / dt, BODY_IMPACTS), _fraction(load, WHEEL_IMPACTS))
        self.heavy = max(impact, self.heavy * math.exp(-FADING * dt))
        scrub = max((wheel.tire_scrub * wheel.sliding_speed for wheel in touching), default=0.0)
        self.light = _fraction(scrub, (0.0, FULL_SCRUB))


def _fraction(value: float, span: tuple[float, float]) -> float:
    return clamp((value - span[0]) / (span[1] - span[0]), 0.0, 1.0)
