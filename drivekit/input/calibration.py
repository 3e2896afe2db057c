"""Which control of a racing wheel does what, and finding that out by watching the player."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from drivekit.input.joysticks import Source
from physics.core.errors import InputError, nearest
from physics.core.fields import checked_number

GATES = {**{f"gear_{gear}": gear for gear in range(1, 8)}, "gear_reverse": -1}
STEPS = {
    "steer": "Turn the wheel right to its stop, and back to the center.",
    "throttle": "Press the throttle to the floor, and let it go.",
    "brake": "Press the brake as hard as you would to stop, and let it go.",
    "clutch": "Press the clutch to the floor, and let it go.",
    "handbrake": "Pull the handbrake, or press a button for it, and let it go.",
    "shift_up": "Pull the paddle that shifts up, and let it go.",
    "shift_down": "Pull the paddle that shifts down, and let it go.",
    **{
        name: f"Put the shifter into {name.removeprefix('gear_')}, and back into neutral."
        for name in GATES
    },
}
CONTROL = re.compile(r"(axis|button) (0|[1-9]\d*)|hat (0|[1-9]\d*) (up|right|down|left)")
LEAST_TRAVEL = 0.4  # of an axis's half range; less is a nudge, or noise
RETURNED = 0.1  # of the travel, within which a control is back at rest


class Travel(NamedTuple):
    """One control, from rest to full. Either may be the greater, and two may share an axis."""

    device: str
    control: str
    rest: float
    full: float

    @property
    def source(self) -> Source:
        return Source(self.device, self.control)

    def fraction(self, value: float) -> float:
        return (value - self.rest) / (self.full - self.rest)


def checked_travel(name: str, table: Any) -> Travel:
    """From a `Travel`, or the table that a file has for one."""
    if name not in STEPS:
        raise InputError(f"A wheel has no control named '{name}'. {nearest(str(name), STEPS)}")
    table = table._asdict() if isinstance(table, Travel) else table
    if not isinstance(table, Mapping) or set(table) != set(Travel._fields):
        raise InputError(f"{name} must be a table of device, control, rest and full.")
    device, control = table["device"], table["control"]
    if not isinstance(device, str):
        raise InputError(f"{name}.device must be a name in quotes, not {device!r}.")
    if not (isinstance(control, str) and CONTROL.fullmatch(control)):
        forms = '"axis 0", "button 4" or "hat 0 up"'
        raise InputError(f"{name}.control must be like {forms}, not {control!r}.")
    rest, full = (checked_number(f"{name}.{k}", table[k], (-1, 1), "") for k in ("rest", "full"))
    if rest == full:
        raise InputError(f"{name}.rest and {name}.full must differ.")
    return Travel(device, control, rest, full)


class Calibration:
    """Show `prompt`, and call `watch` each frame, until `step` is `None`. Then take `travels`.

    Start it with every control at rest.
    """

    def __init__(self) -> None:
        self.travels: dict[str, Travel] = {}
        self._left = list(STEPS)
        self._rests: dict[Source, float] = {}
        self._farthest: Travel | None = None

    @property
    def step(self) -> str | None:
        return self._left[0] if self._left else None

    @property
    def prompt(self) -> str:
        return STEPS[self.step] if self.step else "Done."

    def skip(self) -> None:
        """With no first gear there is no H shifter, so that skips all gears."""
        skipped = GATES if self.step == "gear_1" else (self.step,)
        self._left, self._farthest = [step for step in self._left if step not in skipped], None

    def watch(self, readings: Mapping[Source, float]) -> None:
        """Takes the control that has moved farthest, once it is back at rest."""
        if not self.step:
            return
        for source, value in readings.items():
            moved = Travel(*source, self._rests.setdefault(source, value), value)
            if _length(moved) > _length(self._farthest) and self._is_free(moved):
                self._farthest = moved
        best = self._farthest
        if best and best.source not in readings:
            self._farthest = None
        elif best and best.fraction(readings[best.source]) < RETURNED:
            self.travels[self._left.pop(0)], self._farthest = self._rounded(best), None

    def _is_free(self, moved: Travel) -> bool:
        """Combined pedals use the two halves of one axis. The steering uses both itself."""
        return not any(
            taken.source == moved.source and (name == "steer" or taken.fraction(moved.full) > 0)
            for name, taken in self.travels.items()
        )

    def _rounded(self, travel: Travel) -> Travel:
        """A wheel's driver puts its center at 0, which is truer than the player's eye."""
        is_centered = self.step == "steer" and abs(travel.rest) < LEAST_TRAVEL
        rest = 0.0 if is_centered else round(travel.rest, 3)
        return travel._replace(rest=rest, full=round(travel.full, 3))


def _length(travel: Travel | None) -> float:
    return abs(travel.full - travel.rest) if travel else LEAST_TRAVEL
