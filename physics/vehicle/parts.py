"""`VehicleParts`: the powertrain, the aids and the other parts, as a `Vehicle` shows them."""

from physics.body.hitch import Coupler, Hitch
from physics.control.arcade import Arcade
from physics.control.commands import Brakes, DriverControls, Steering, Turret
from physics.control.cruise import Cruise
from physics.control.rider import Rider
from physics.control.stability import Stability
from physics.core.strict import Strict
from physics.powertrain.records import Clutch, Differential, Engine, Gearbox
from physics.solver.machine import Machine
from physics.tracks.records import Tracks


class VehicleParts(Strict):
    def __init__(self, machine: Machine) -> None:
        self._machine, self._controls = machine, machine.controls

    @property
    def controls(self) -> DriverControls:
        return self._controls

    @property
    def engine(self) -> Engine:
        return self._machine.engine

    @property
    def clutch(self) -> Clutch:
        return self._machine.clutch

    @property
    def gearbox(self) -> Gearbox:
        return self._machine.gearbox

    @property
    def brakes(self) -> Brakes:
        return self._machine.brakes

    @property
    def steering(self) -> Steering:
        return self._machine.steering

    @property
    def esc(self) -> Stability:
        return self._machine.esc

    @property
    def cruise(self) -> Cruise:
        return self._machine.cruise

    @property
    def arcade(self) -> Arcade:
        return self._machine.arcade

    @property
    def turret(self) -> Turret:
        return self._machine.turret

    @property
    def tracks(self) -> Tracks:
        return self._machine.tracks

    @property
    def rider(self) -> Rider:
        return self._machine.rider

    @property
    def hitch(self) -> Hitch:
        return self._machine.hitch

    @property
    def coupler(self) -> Coupler:
        return self._machine.coupler

    @property
    def center_differential(self) -> Differential:
        return self._machine.center_differential
