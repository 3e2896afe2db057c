"""How a maneuver states the range of a parameter."""

from typing import Annotated, NamedTuple


class Within(NamedTuple):
    """As in `radius: Annotated[float, Within(5, 500, "m")] = 40`."""

    low: float
    high: float
    unit: str = ""


Speed = Annotated[float, Within(2, 150, "m/s")]
