"""`Dial`: the sandbox's instruments, in the corner of any game's window."""

from direct.showbase.ShowBase import ShowBase

from drivekit.hud.instruments import draw_instruments
from drivekit.hud.pen import MARGIN
from drivekit.hud.screen import Screen
from drivekit.units import METERS_PER_SECOND
from physics import InputError, Vehicle
from physics.core.errors import check_kind, nearest


class Dial:
    """Shows speed, revs, gear, pedals and aids at the lower right. Call `update` once a frame."""

    def __init__(self, base: ShowBase, vehicle: Vehicle, unit: str = "km/h") -> None:
        check_kind("vehicle", vehicle, Vehicle)
        self.vehicle, self.unit, self.visible = vehicle, unit, True
        self._screen = Screen(base, takes_input=False)

    @property
    def unit(self) -> str:
        return self._unit

    @unit.setter
    def unit(self, unit: str) -> None:
        check_kind("unit", unit, str)
        if unit not in METERS_PER_SECOND:
            offer = nearest(unit, METERS_PER_SECOND)
            raise InputError(f"There is no speed unit named '{unit}'. {offer}")
        self._unit = unit

    def update(self, dt: float = 0.0) -> None:
        with self._screen.frame(dt) as pen:
            if self.visible and not self.vehicle.is_removed:
                draw_instruments(pen, pen.width - MARGIN, self.vehicle, self.unit)

    def destroy(self) -> None:
        self._screen.destroy()
