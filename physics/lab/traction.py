"""`Traction`: the driver's limit on throttle, from the driven tires' grip and wheelspin."""

import math

from physics.controller import record_of
from physics.core.vectors import clamp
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
MIN_GRIP_LEFT = 0.15  # of the squared grip, kept for drive in the hardest turn


class Traction:
    """Feeds forward the force that the tires' loads allow, with a PI controller on wheelspin.

    Cornering takes its part by the friction circle: left = √(1 - (lateral acceleration / limit)²).
    """

    def __init__(self, vehicle: Vehicle) -> None:
        self._vehicle, self._machine = vehicle, machine_of(vehicle)
        self._integral = 0.0

    def estimate(self, handling: Handling) -> None:
        wheels = list(map(record_of, self._vehicle.wheels))
        self._handling, self._front = handling, wheels[0]
        driven = wheels[:2] if handling.has_tracks else [w for w in wheels if w.is_driven]
        self._tires = [(w.tire, w.tire.tread.longitudinal, w.drive_share or 1e-9) for w in driven]
        turned = (wheel for wheel in wheels if wheel.is_driven)
        self._rolling = sum(w.effective_rolling_resistance_torque / w.wheel.radius for w in turned)
        self._belt_grip = (
            sum(wheel.static_load for wheel in wheels) * wheels[0].tire.grip.longitudinal.peak
        )

    def force(self, speed: float, yaw_rate: float, uprightness: float, dt: float) -> float:
        """The most drive to ask of the engine, in N at the treads."""
        handling, machine = self._handling, self._machine
        if not self._tires:
            return math.inf
        if handling.has_tracks:
            grip = self._belt_grip * uprightness
        elif machine.has_locks:
            grip = sum([tread.limit for _, tread, _ in self._tires])
        else:  # open differentials give no wheel more than the first to spin can take
            grip = min([tread.limit / split for _, tread, split in self._tires])
        cornering = speed * yaw_rate / handling.cornering_limit
        left = math.sqrt(max(1 - cornering * cornering, MIN_GRIP_LEFT))
        spin = sum([tire.longitudinal_sliding for tire, _, _ in self._tires]) / len(self._tires)
        spin_error = max(min(handling.peak_slip, MAX_SLIP) * left * speed, MIN_WHEELSPIN) - spin
        if handling.has_rider and not self._front.is_grounded:  # a wheelie
            spin_error = -WHEELIE_SPIN
        if abs(machine.clutch.slip_rpm) > CLUTCH_SLIP_RPM:
            self._integral, spin_error = 0.0, min(spin_error, 0.0)
        self._integral = clamp(
            self._integral + SPIN_INTEGRAL_GAIN * spin_error * dt, -MAX_BACKOFF, MAX_INTEGRAL
        )
        fraction = GRIP_FRACTION + self._integral + SPIN_GAIN * spin_error
        return max(grip * left * fraction + self._rolling, 0.0)
