"""Rumble levels: the light motor for sliding tires, and the heavy one for impacts."""

import math

from drivekit.crashes import Crashes
from physics import Vehicle
from physics.core.vectors import clamp

FULL_SCRUB = 6.0  # m/s of sliding that runs the light motor flat out
WHEEL_IMPACTS = (2.5, 7.0)  # times a wheel's static load: the least that is felt, and the most
BODY_IMPACTS = (0.2, 2.0)  # m/s by which a collision changes the vehicle's velocity
FADING = 9.0  # 1/s


class Rumble:
    """Call `feel` after each tick, and read `heavy` and `light`, each from 0 to 1."""

    def __init__(self) -> None:
        self._crashes = Crashes()
        self.forget()

    def forget(self) -> None:
        """Stills the motors, and lets go of the vehicle until the next `feel`."""
        self.heavy = self.light = 0.0
        self._crashes.follow([])
        self._crashes.take()

    def feel(self, vehicle: Vehicle) -> None:
        self._crashes.follow([vehicle])
        delta_v = max((crash.delta_v for crash in self._crashes.take()), default=0.0)
        touching = [wheel for wheel in vehicle.wheels if wheel.is_grounded]
        load = max((w.impact_force / (w.static_load or math.inf) for w in touching), default=0.0)
        impact = max(_fraction(delta_v, BODY_IMPACTS), _fraction(load, WHEEL_IMPACTS))
        self.heavy = max(impact, self.heavy * math.exp(-FADING * vehicle.simulation.dt))
        scrub = max((wheel.tire_scrub * wheel.sliding_speed for wheel in touching), default=0.0)
        self.light = _fraction(scrub, (0.0, FULL_SCRUB))


def _fraction(value: float, span: tuple[float, float]) -> float:
    return clamp((value - span[0]) / (span[1] - span[0]), 0.0, 1.0)
