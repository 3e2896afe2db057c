"""What a maneuver finds: figures, channels, and which of them are worth a plot."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

from physics.core.errors import InputError
from physics.lab.channels import Floats
from physics.lab.spreadsheet import csv_header, csv_rows

Value = float | bool | str | None


class ManeuverError(InputError):
    """This vehicle cannot do this maneuver on this surface. The message says why."""


class Figure(NamedTuple):
    """One thing measured. Its value is `None` where the vehicle never got there."""

    name: str
    value: Value
    unit: str
    label: str


class Trace(NamedTuple):
    """One channel over another."""

    label: str
    x: str
    y: str


class Chart(NamedTuple):
    """Traces that share their axes. The units are those of the first."""

    x_label: str
    y_label: str
    traces: Sequence[Trace]
    rows: slice = slice(None)
    marks: Floats | None = None  # (n, 2) cones


def over_time(label: str, *channels: str) -> Chart:
    """Each trace is named for what its channel does not share with the others."""
    words = [name.split(".") for name in channels]
    names = (" ".join(w for w in own if not all(w in each for each in words)) for own in words)
    return Chart("Time", label, [Trace(n, "time", y) for n, y in zip(names, channels, strict=True)])


@dataclass
class Findings:
    """What a maneuver's script hands back."""

    figures: list[Figure]
    charts: list[Chart] = field(default_factory=list)
    channels: dict[str, tuple[Floats, str]] = field(default_factory=dict)  # more, with their units
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class Result:
    """`figures` are in SI units and degrees. `channels` have one sample a tick."""

    maneuver: str
    vehicle: str
    surface: str | None  # None is untagged ground
    values: Mapping[str, Any]  # the preset's values that were overridden
    figures: dict[str, Any]
    channels: Mapping[str, Floats] = field(repr=False)
    units: dict[str, str] = field(repr=False)  # of figures and channels alike
    labels: dict[str, str] = field(repr=False)  # of figures
    charts: list[Chart] = field(repr=False)
    notes: list[str]
    simulated_time: float  # s, with all the attempts that a search for a limit took
    parameters: Mapping[str, Any] = field(default_factory=dict)  # those that were given

    @property
    def overrides(self) -> dict[str, Any]:
        """The parameters and the preset's values that were given."""
        return {**self.parameters, **self.values}

    def to_csv(self) -> str:
        """One row a tick, with units in the header."""
        return csv_header(self.channels, self.units) + csv_rows(self.channels.values())

    def detached(self, every_channel: bool = True) -> Self:
        """A copy of plain arrays, which can go to another process: all, or those of the charts."""
        charted = (name for chart in self.charts for t in chart.traces for name in (t.x, t.y))
        names = self.channels if every_channel else ("time", *charted)
        return replace(self, channels={name: self.channels[name] for name in names})
