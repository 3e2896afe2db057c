"""Maps the player's inputs to a vehicle's controls, once a tick."""

from typing import NamedTuple

from drivekit.input.inputs import Inputs
from drivekit.input.steering import usable_steer
from physics import Vehicle
from physics.core.vectors import clamp

AT_REST = 0.5  # m/s
REVERSE_DELAY = 0.3  # s of brake at rest before it backs up, so that a stop stays a stop
BACKING_SPEEDS = 4.0, 6.0  # m/s over which a key's throttle fades out in reverse
TOWING_SPEEDS = 0.9, 1.6  # the same with a trailer: a walk, which leaves time to catch a jackknife
OVERSPEED = 1.0  # m/s past those, as down a hill, at which the brake is full on
ROLLING = 2.5  # m/s; a vehicle that is handed over faster than this is not held
TOUCHED = 0.02  # of a pedal's travel
PRESSED = 0.1  # of a pedal's travel
STICK_LINEARITY = 0.45  # the rest of a stick's response is cubic, for fine control near center


class Ramp(NamedTuple):
    """How fast a key moves a control, in full travels per second."""

    press: float
    release: float

    def moved(self, value: float, target: float, dt: float) -> float:
        is_returning = value * (target - value) < 0
        most = (self.release if is_returning else self.press) * dt
        return value + clamp(target - value, -most, most)


THROTTLE, BRAKE, STEERING = Ramp(4, 8), Ramp(5, 10), Ramp(2.8, 5.5)
BACKING = Ramp(0.25, 8)  # slow enough to stop at a trailer, yet it reaches full power for a slope


class ControlMapper:
    """Keys ramp, sticks and triggers act at once, and the brake backs up from rest.

    After a `release`, the brake holds a standing vehicle until the first input.
    """

    def __init__(self, inputs: Inputs) -> None:
        self._inputs = inputs
        self.release()

    def release(self) -> None:
        self._throttle = self._brake = self._backing = self._steer = 0.0
        self._braked_at_rest = 0.0  # s
        self._gate = 0  # of an H shifter
        self._is_holding = True

    @property
    def is_driving(self) -> bool:
        """Whether a pedal or the steering is in use."""
        actions = ("throttle", "brake", "steer_left", "steer_right")
        pedals = map(self._inputs.wheel.amount, ("throttle", "brake"))
        return any(map(self._inputs.is_held, actions)) or max(pedals) > PRESSED

    def drive(self, vehicle: Vehicle, has_steering_aid: bool, is_hitching: bool) -> None:
        inputs, controls, dt = self._inputs, vehicle.controls, vehicle.simulation.dt
        self._throttle = THROTTLE.moved(self._throttle, inputs.key("throttle"), dt)
        self._brake = BRAKE.moved(self._brake, inputs.key("brake"), dt)
        forward = max(self._throttle, self._pedal("throttle"))
        backward = max(self._brake, self._pedal("brake"))
        self._choose_direction(vehicle, forward, backward)
        self._backing = BACKING.moved(self._backing, inputs.key("brake") * controls.reverse, dt)
        if controls.reverse:
            throttle, brake = self._back_gently(vehicle, is_hitching)
            trigger = self._pedal("brake")
            forward, backward = max(throttle, trigger), max(forward, brake * (trigger < TOUCHED))
        controls.throttle, controls.brake = forward, backward
        controls.handbrake = max(inputs.amount("handbrake"), inputs.wheel.amount("handbrake"))
        if max(controls.brake, controls.handbrake) > PRESSED:
            controls.cruise_speed = 0.0
        controls.turret = inputs.axis("turret_left", "turret_right")
        controls.steer = self._steering(vehicle, has_steering_aid)
        if inputs.wheel.travels:
            self._work_gears(vehicle)
        if self._is_holding:
            self._hold(vehicle)

    def _hold(self, vehicle: Vehicle) -> None:
        controls = vehicle.controls
        is_touched = max(controls.throttle, controls.brake, controls.handbrake) > TOUCHED
        is_driven = is_touched or abs(controls.steer) > PRESSED or controls.cruise_speed > 0
        self._is_holding = not is_driven and abs(vehicle.speed) < ROLLING
        if self._is_holding:
            controls.brake = 1.0

    def _pedal(self, name: str) -> float:
        return max(self._inputs.analog(name), self._inputs.wheel.amount(name))

    def _work_gears(self, vehicle: Vehicle) -> None:
        """An H shifter counts when it moves, so that paddles and the automatic still work."""
        wheel = self._inputs.wheel
        vehicle.controls.clutch = wheel.amount("clutch")
        if wheel.gate != self._gate:
            self._gate, vehicle.gearbox.automatic = wheel.gate, False
            vehicle.controls.gear = wheel.gate if wheel.gate <= len(vehicle.gearbox.ratios) else 0

    def _back_gently(self, vehicle: Vehicle, is_hitching: bool) -> tuple[float, float]:
        """The throttle and the brake with which a held key keeps a low speed in reverse."""
        slow, fast = TOWING_SPEEDS if vehicle.trailer or is_hitching else BACKING_SPEEDS
        spare = fast + vehicle.speed
        brake = clamp(-spare / OVERSPEED, 0.0, 1.0) * self._inputs.key("brake")
        return self._backing * clamp(spare / (fast - slow), 0.0, 1.0), brake

    def _steering(self, vehicle: Vehicle, has_aid: bool) -> float:
        inputs = self._inputs
        keys = inputs.key("steer_right") - inputs.key("steer_left")
        self._steer = STEERING.moved(self._steer, keys, vehicle.simulation.dt)
        stick = inputs.analog("steer_right") - inputs.analog("steer_left")
        stick *= STICK_LINEARITY + (1 - STICK_LINEARITY) * stick * stick
        steer = clamp(self._steer + stick, -1.0, 1.0)
        if steer and has_aid:
            steer *= usable_steer(vehicle, steer)
        return clamp(steer + inputs.wheel.steer_for(vehicle), -1.0, 1.0)

    def _choose_direction(self, vehicle: Vehicle, forward: float, backward: float) -> None:
        """Braking at rest selects reverse. With a manual gearbox, the player shifts into it."""
        controls, speed = vehicle.controls, vehicle.speed
        is_stopped = backward > PRESSED >= forward and speed < AT_REST
        self._braked_at_rest = self._braked_at_rest + vehicle.simulation.dt if is_stopped else 0.0
        if not vehicle.gearbox.automatic or (forward > PRESSED >= backward and speed > -AT_REST):
            controls.reverse = False
        elif self._braked_at_rest > REVERSE_DELAY:
            controls.reverse = True
