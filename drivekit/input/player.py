"""`Player`: drives one vehicle with keys, a gamepad or a racing wheel, and feeds the road back."""

from collections.abc import Callable
from functools import partial

from direct.showbase.ShowBase import ShowBase

from drivekit.input.controls import ControlMapper
from drivekit.input.force_feedback import ForceFeedback
from drivekit.input.inputs import Inputs
from drivekit.input.rumble import Rumble
from drivekit.parking import ground_point, park
from physics import InputError, Vehicle
from physics.control.commands import DriverControls
from physics.core.errors import check_kind
from physics.core.fields import checked_number

PAUSE = 1.5  # ticks of real time in which the simulation stands still, before the motors stop
LEAST_CRUISE, MOST_CRUISE = 1.0, DriverControls.cruise_speed.within[1]  # m/s


class Player:
    """Sets the controls before each tick. Call `update` once a frame.

    It makes and polls `Inputs` of its own, unless it is given some, which their owner then polls.
    """

    def __init__(self, base: ShowBase, vehicle: Vehicle, inputs: Inputs | None = None) -> None:
        check_kind("vehicle", vehicle, Vehicle)
        self._owns_inputs = inputs is None
        self.inputs = Inputs(base) if inputs is None else inputs
        check_kind("inputs", self.inputs, Inputs)
        self.steering_aid = True  # limits the steering to what the tires can use
        self.is_hitching = False  # a key then backs up at a walk, as it does with a trailer
        self.force_feedback = ForceFeedback(self.inputs.wheel)
        self.has_force = True  # a game turns it off under its menus
        self.pilot: Callable[[], object] | None = None
        """If set, it is called before each tick in place of `drive`."""
        self._vehicle, self._simulation = vehicle, vehicle.simulation
        self._mapper, self._rumble = ControlMapper(self.inputs), Rumble()
        self._rumble_strength, self._stood_still = 0.7, 0.0
        self._has_advanced, self._share = False, 0.0
        self._simulation.on_frame.add(self._on_frame)
        self._simulation.before_tick.add(self._before_tick)
        self._simulation.after_tick.add(self._after_tick)
        self._simulation.on_restore.keep(self._rumble.forget)
        self.inputs.on("shift_up", partial(self.shift, 1))
        self.inputs.on("shift_down", partial(self.shift, -1))
        self.inputs.on("automatic", self._toggle_automatic)
        self.inputs.on("reset", self.reset)

    @property
    def vehicle(self) -> Vehicle:
        """Setting it releases the pedals and the steering, and ends reverse and cruising."""
        return self._vehicle

    @vehicle.setter
    def vehicle(self, vehicle: Vehicle) -> None:
        check_kind("vehicle", vehicle, Vehicle)
        if vehicle.simulation is not self._simulation:
            raise InputError("A Player cannot change to a vehicle of another simulation.")
        self._vehicle = vehicle
        self._mapper.release()
        self._rumble.forget()
        self.force_feedback.release()
        vehicle.controls.update(reverse=False, cruise_speed=0)

    @property
    def rumble(self) -> float:
        """The strength of the pad's motors, from 0 to 1."""
        return self._rumble_strength

    @rumble.setter
    def rumble(self, strength: float) -> None:
        self._rumble_strength = checked_number("rumble", strength, (0, 1), "")

    @property
    def is_driving(self) -> bool:
        """Whether a pedal or the steering is in use."""
        return self._mapper.is_driving

    def update(self, dt: float) -> None:
        if self._owns_inputs:
            self.inputs.update()
        self._stood_still = 0.0 if self._has_advanced else self._stood_still + dt
        self._has_advanced = False
        is_live = self.inputs.has_focus and self._stood_still < PAUSE * self._simulation.dt
        is_held = self.inputs.wheel.is_connected and not self._vehicle.is_removed
        if is_live and is_held and self.has_force:
            self.force_feedback.update(self._vehicle, dt)
        else:
            self.force_feedback.release()
        strength = self.rumble * is_live
        self.inputs.gamepads.rumble(strength * self._rumble.heavy, strength * self._rumble.light)

    def drive(self) -> None:
        """Sets the controls from the inputs, for one tick."""
        self._mapper.drive(self._vehicle, self.steering_aid, self.is_hitching)

    def shift(self, step: int) -> None:
        """Shifts up or down, and leaves the gearbox in manual."""
        if not self._vehicle.is_removed:
            self._vehicle.gearbox.automatic = False
            self._vehicle.shift(step)

    def toggle_cruise(self) -> None:
        """Holds the present speed until the player brakes, or ends that."""
        controls, speed = self._vehicle.controls, self._vehicle.speed
        if not controls.cruise_speed and speed < LEAST_CRUISE:
            raise InputError("Cruise control holds the present speed. Drive forward first.")
        controls.cruise_speed = 0.0 if controls.cruise_speed else min(speed, MOST_CRUISE)

    def reset(self) -> None:
        """Stands the vehicle upright at the nearest free place."""
        if not self._vehicle.is_removed:
            park(self._vehicle, ground_point(self._vehicle), self._vehicle.heading)
            self.vehicle = self._vehicle

    def destroy(self) -> None:
        self.force_feedback.release()
        self._simulation.on_frame.remove(self._on_frame)
        self._simulation.before_tick.remove(self._before_tick)
        self._simulation.after_tick.remove(self._after_tick)
        self._simulation.on_restore.remove(self._rumble.forget)
        self._rumble.forget()
        if self._owns_inputs:
            self.inputs.destroy()

    def _toggle_automatic(self) -> None:
        self._vehicle.gearbox.automatic = not self._vehicle.gearbox.automatic

    def _on_frame(self, share: float) -> None:
        """In slow motion, most frames bring only a part of a tick."""
        self._has_advanced |= share != self._share
        self._share = share

    def _before_tick(self) -> None:
        if self._owns_inputs and not self._has_advanced:  # they were polled a frame ago
            self.inputs.wheel.refresh_steering()
        if not self._vehicle.is_removed:
            (self.pilot or self.drive)()

    def _after_tick(self) -> None:
        self._has_advanced = True
        if not self._vehicle.is_removed:
            self.force_feedback.feel(self._vehicle)
        if self.inputs.gamepads.is_connected and not self._vehicle.is_removed:
            self._rumble.feel(self._vehicle)
        else:
            self._rumble.forget()
