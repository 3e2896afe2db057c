"""Who sets the controls of the player's vehicle at each tick."""

from collections.abc import Callable

from drivekit.input.player import Player
from drivekit.level.circuit import Circuit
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

    runs_in_replay = True

    def __init__(
        self,
        garage: Garage,
        player: Player,
        clock: Clock,
        preferences: Preferences,
        circuit: Circuit | None,
    ) -> None:
        self.script: Pilot | None = None
        self.player = player
        self.is_covered = False  # by a menu or the sheet of controls
        self._garage, self._clock = garage, clock
        self._preferences, self._circuit = preferences, circuit
        self._autopilot: Pilot | None = None
        player.pilot = self._drive
        garage.on_change.add(self._start_afresh)
        garage.player.simulation.on_restore.add(self._keep_autopilot_to_circuit)

    @property
    def has_autopilot(self) -> bool:
        return self._autopilot is not None

    def set_autopilot(self, is_on: bool) -> None:
        self._autopilot = None
        if is_on:
            if self._circuit is None:
                raise InputError(NO_CIRCUIT)
            self._garage.player.controls.cruise_speed = 0.0
            self._autopilot = Autopilot(self._garage.player, self._circuit.center_line).step

    def update(self, dt: float) -> None:
        self.player.rumble = self._preferences.rumble * (self._clock.rate > 0)
        is_piloted = self.script or self._autopilot
        self.player.has_force = self._clock.rate > 0 and not (is_piloted or self.is_covered)
        self.player.update(dt)

    def destroy(self) -> None:
        self._garage.player.simulation.on_restore.remove(self._keep_autopilot_to_circuit)
        self.player.destroy()

    def _drive(self) -> None:
        if self._autopilot and self.player.is_driving:
            self._autopilot = None
        self.player.steering_aid = self._preferences.steering_aid
        (self.script or self._autopilot or self.player.drive)()

    def _start_afresh(self) -> None:
        self.player.vehicle = self._garage.player
        self._keep_autopilot_to_circuit()
        self.set_autopilot(self.has_autopilot)

    def _keep_autopilot_to_circuit(self) -> None:
        """It avoids no obstacles, so it does not drive back from somewhere else."""
        if self._circuit and not self._circuit.is_near(self._garage.player.body.get_pos()):
            self._autopilot = None
