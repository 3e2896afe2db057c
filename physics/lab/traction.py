"""`Traction`: the driver's limit on throttle, from the driven tires' grip and wheelspin."""

import math

from physics.controller import record_of
from physics.core.tolerances import TINY
from physics.lab.handling import Handling
from physics.vehicle import Vehicle
from physics.vehicle.vehicle import machine_of

GRIP_FRACTION = 0.96  # of the grip. Behind a slipping clutch a wheel lets go too fast to catch
CLUTCH_SLIP_RPM = 50.0  # rpm across the clutch
MIN_WHEELSPIN = 0.3  # m/s of wheelspin that is always allowed
MAX_SLIP = 0.4  # on ground where grip has no peak
SPIN_GAIN, SPIN_INTEGRAL_GAIN = 0.3, 1.5  # fractions of the grip per m/s and per m
MAX_INTEGRAL = 0.6  # of the grip; the extra only spins up the engine
MAX_BACKOFF = 0.5  # of the grip, that the integral term may leave unused
WHEELIE_SPIN = 1.0  # m/s; a lifted front wheel is taken for this much wheelspin
FRONT_LOAD_PER_STEER, FRONT_LOAD = 4.0, 0.5  # of a bike's static one, kept to steer with; the most
MIN_GRIP_LEFT = 0.15  # of the squared grip, kept for drive in the hardest turn


def clamp(value: float, low: float, high: float = math.inf) -> float:
    """The kernels' `clamp` calls `min` and `max`, which takes Python three times as long."""
    value = low if value < low else value
    return high if value > high else value


class Traction:
    """Feeds forward the force that the tires' loads allow, with a PI controller on wheelspin.

    Cornering takes its part by the friction circle: left = √(1 - (lateral acceleration / limit)²).
    """

    def __init__(self, vehicle: Vehicle) -> None:
        self._vehicle, self._machine = vehicle, machine_of(vehicle)
        self._clutch, self._integral = self._machine.clutch, 0.0

    def fit(self, handling: Handling) -> None:
        """Takes in the settings, and the grip of the present ground."""
        wheels = list(map(record_of, self._vehicle.wheels))
        self._handling, self._front = handling, wheels[0]
        driven = wheels[:2] if handling.has_tracks else [w for w in wheels if w.is_driven]
        self._tires = [(w.tire, w.tire.tread.longitudinal, w.drive_share or 1e-9) for w in driven]
        self._turned = [(wheel, wheel.wheel.radius) for wheel in wheels if wheel.is_driven]
        self._best_slip = min(handling.peak_slip, MAX_SLIP)
        self._belt_grip = (
            sum(wheel.static_load for wheel in wheels) * wheels[0].tire.grip.longitudinal.peak
        )
        height = max(self._vehicle.blueprint.body.center_of_mass.z, TINY)
        self._wheelie_force = wheels[0].static_load * handling.wheelbase / height

    def estimate(self) -> None:
        """Takes in the rolling resistance, which changes with load and speed."""
        self._rolling = sum(w.effective_rolling_resistance_torque / r for w, r in self._turned)

    def force(self, speed: float, yaw_rate: float, uprightness: float, dt: float) -> float:
        """The most drive to ask of the engine, in N at the treads."""
        handling, tires = self._handling, self._tires
        if not tires:
            return math.inf
        total, weakest, spin = 0.0, math.inf, 0.0
        for tire, tread, split in tires:
            limit = tread.limit
            total, spin = total + limit, spin + tire.longitudinal_sliding
            weakest = limit / split if limit / split < weakest else weakest
        if handling.has_tracks:
            grip = self._belt_grip * uprightness
        else:  # open differentials give no wheel more than the first to spin can take
            grip = total if self._machine.has_locks else weakest
        cornering = speed * yaw_rate / handling.cornering_limit
        left = math.sqrt(clamp(1 - cornering * cornering, MIN_GRIP_LEFT))
        spin_error = clamp(self._best_slip * left * speed, MIN_WHEELSPIN) - spin / len(tires)
        if handling.has_rider and not self._front.is_grounded:  # a wheelie
            spin_error = -WHEELIE_SPIN
        if abs(self._clutch.slip_rpm) > CLUTCH_SLIP_RPM:
            self._integral, spin_error = 0.0, min(spin_error, 0.0)
        self._integral = clamp(
            self._integral + SPIN_INTEGRAL_GAIN * spin_error * dt, -MAX_BACKOFF, MAX_INTEGRAL
        )
        fraction = GRIP_FRACTION + self._integral + SPIN_GAIN * spin_error
        force = grip * left * fraction
        if handling.has_rider:  # it leans by steering, which takes a loaded front tire
            kept = min(FRONT_LOAD_PER_STEER * abs(self._vehicle.controls.steer), FRONT_LOAD)
            force = min(force, (1 - kept) * self._wheelie_force)
        return clamp(force + self._rolling, 0.0)
