"""Who sets the controls of the player's vehicle at each tick, and what comes back to the hands."""

from collections.abc import Callable

from drivekit.input.inputs import Inputs
from drivekit.input.player import Player
from drivekit.input.rumble import Rumble
from drivekit.level.level import Circuit
from game.app.clock import Clock
from game.app.garage import Garage
from game.app.part import Part
from game.settings import Preferences
from physics import InputError
from physics.lab.autopilot import Autopilot

Pilot = Callable[[], object]
NO_CIRCUIT = "The autopilot follows a circuit, and this level has none."


class Driving(Part):
    """The player drives, unless the autopilot is on or a `script` has the controls."""

    def __init__(
        self,
        garage: Garage,
        inputs: Inputs,
        clock: Clock,
        preferences: Preferences,
        circuit: Circuit | None,
    ) -> None:
        self.script: Pilot | None = None
        self._garage, self._inputs, self._clock = garage, inputs, clock
        self._preferences, self._circuit = preferences, circuit
        self._player, self._rumble = Player(inputs), Rumble()
        self._autopilot: Pilot | None = None
        self._simulation = garage.player.simulation
        self._simulation.before_tick.add(self._drive)
        self._simulation.after_tick.add(self._feel)
        garage.on_change.add(self._start_afresh)

    @property
    def has_autopilot(self) -> bool:
        return self._autopilot is not None

    def set_autopilot(self, is_on: bool) -> None:
        self._autopilot = None
        if is_on:
            if self._circuit is None:
                raise InputError(NO_CIRCUIT)
            self._autopilot = Autopilot(self._garage.player, self._circuit.center_line).step

    def update(self, dt: float) -> None:
        is_felt = self._clock.rate > 0 and self._inputs.has_focus
        strength = self._preferences.rumble * is_felt
        self._inputs.gamepads.rumble(strength * self._rumble.heavy, strength * self._rumble.light)

    def destroy(self) -> None:
        self._simulation.before_tick.remove(self._drive)
        self._simulation.after_tick.remove(self._feel)

    def _drive(self) -> None:
        if self._autopilot and self._player.is_driving:
            self._autopilot = None
        if pilot := self.script or self._autopilot:
            pilot()
        else:
            self._player.steering_aid = self._preferences.steering_aid
            self._player.drive(self._garage.player)

    def _feel(self) -> None:
        if self._inputs.gamepads.is_connected:
            self._rumble.feel(self._garage.player)
        else:
            self._rumble.forget()

    def _start_afresh(self) -> None:
        self._player.let_go()
        self._rumble.forget()
        self._garage.player.controls.reverse = False
        self.set_autopilot(self.has_autopilot)
