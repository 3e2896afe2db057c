"""`Traction`: a driver's feel for how much throttle the driven tires will take."""

import math

from physics.controller import record_of
from physics.core.vectors import clamp
from physics.lab.handling import Handling
from physics.vehicle import Vehicle
from physics.vehicle.vehicle import machine_of

LAUNCH_SHARE = 0.96  # of the grip. Behind a slipping clutch a wheel lets go too fast to catch
SLIPPING = 50.0  # rpm across the clutch
LEAST_SPIN = 0.3  # m/s of wheelspin that is always allowed
MAX_SLIP = 0.4  # on ground where grip has no peak
SPIN_GAIN, SPIN_MEMORY = 0.3, 1.5  # share of the grip per m/s of spare wheelspin, and per m
MAX_DARING = 0.6  # share of the grip beyond it, which spins up the engine and never reaches a tire
MAX_CAUTION = 0.5  # share of the grip that it learns to leave unused, at most
WHEELIE_SPIN = 1.0  # m/s; a lifted front wheel is taken for this much wheelspin
LEAST_LEFT = 0.15  # of the squared grip, however hard it corners


class Traction:
    """Starts from the force that the tires' loads allow, and corrects that by their wheelspin."""

    def __init__(self, vehicle: Vehicle) -> None:
        self._vehicle, self._machine = vehicle, machine_of(vehicle)
        self._daring = 0.0

    def review(self, handling: Handling) -> None:
        wheels = list(map(record_of, self._vehicle.wheels))
        self._handling, self._front = handling, wheels[0]
        driven = wheels[:2] if handling.has_tracks else [w for w in wheels if w.is_driven]
        self._tires = [(w.tire, w.tire.grip.longitudinal.d, w.drive_share or 1e-9) for w in driven]
        turned = (wheel for wheel in wheels if wheel.is_driven)
        self._rolling = sum(w.effective_rolling_resistance_torque / w.wheel.radius for w in turned)
        self._belt_grip = (
            sum(wheel.static_load for wheel in wheels) * wheels[0].tire.grip.longitudinal.d
        )

    def force(self, speed: float, yaw_rate: float, uprightness: float, dt: float) -> float:
        """The most drive to ask of the engine, in N at the treads."""
        handling, machine = self._handling, self._machine
        if not self._tires:
            return math.inf
        if handling.has_tracks:
            grip = self._belt_grip * uprightness
        elif machine.has_locks:
            grip = sum([tire.effective_load * peak for tire, peak, _ in self._tires])
        else:  # open differentials give no wheel more than the first to spin can take
            grip = min([tire.effective_load * peak / share for tire, peak, share in self._tires])
        cornering = speed * yaw_rate / handling.cornering_limit
        left = math.sqrt(max(1 - cornering * cornering, LEAST_LEFT))
        spin = sum([tire.longitudinal_sliding for tire, _, _ in self._tires]) / len(self._tires)
        spare = max(min(handling.peak_slip, MAX_SLIP) * left * speed, LEAST_SPIN) - spin
        if handling.has_rider and not self._front.is_grounded:  # a wheelie
            spare = -WHEELIE_SPIN
        if abs(machine.clutch.slip_rpm) > SLIPPING:
            self._daring, spare = 0.0, min(spare, 0.0)
        self._daring = clamp(self._daring + SPIN_MEMORY * spare * dt, -MAX_CAUTION, MAX_DARING)
        share = LAUNCH_SHARE + self._daring + SPIN_GAIN * spare
        return max(grip * left * share + self._rolling, 0.0)
