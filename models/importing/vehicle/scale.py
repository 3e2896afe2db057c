"""Chooses how many meters a file's unit is, from the kind of vehicle that it holds."""

from typing import NamedTuple

from models.importing.vehicle.measurements import Measurements


class Scale(NamedTuple):
    factor: float
    reason: str
    doubt: str = ""


class _Kind(NamedTuple):
    """Lengths in meters, without a gun."""

    name: str
    shortest: float
    typical: float
    longest: float


_TWO_WHEELER = _Kind("two-wheeler", 1.2, 2.1, 3.2)  # a minibike, a motorcycle, a chopper
_KART = _Kind("kart", 1.2, 1.9, 4.5)  # a child's kart, a racing one, a dune buggy
_CAR = _Kind("such vehicle", 1.7, 4.3, 15.0)  # on up to four wheels: a quad, a hatchback, a coach
_TRUCK = _Kind("such vehicle", 2.5, 8.0, 30.0)  # an amphibious buggy, a truck, a road train
_TRACKED = _Kind("tracked vehicle", 2.0, 6.5, 15.0)  # a small digger, a tank, a missile carrier
_LONGEST_KART = 2.8  # m; anything longer with a kart's proportions may be a buggy
_WIDEST_CAR = 2.3  # m; a stubby cartoon would be wider than this at the typical length
_UNITS = {"centimeters": 0.01, "millimeters": 0.001, "hundreds of meters": 100.0}


def choose_scale(measured: Measurements) -> Scale:
    """From measurements in the file's units."""
    kind, length, overall = _kind(measured), measured.length, measured.overall_length
    if kind.shortest <= length <= kind.longest:
        is_large = kind is _KART and length > _LONGEST_KART
        doubt = "it is large for a kart" if is_large else ""
        return Scale(1.0, f"It is {overall:.2f} m long, so its size is kept.", doubt)
    for unit, factor in _UNITS.items():
        if max(kind.shortest, 0.55 * kind.typical) <= length * factor <= kind.longest:
            why = f"It is {overall:.4g} units long, which reads as {unit}"
            return Scale(factor, f"{why}, so it is scaled to {overall * factor:.2f} m.")
    factor = kind.typical / length
    if kind is _CAR:
        factor = min(factor, _WIDEST_CAR / measured.width)
    why = f"No {kind.name} is {overall:.3g} m long"
    reason = f"{why}, so it is scaled to a typical {overall * factor:.2g} m."
    return Scale(factor, reason, "its size is a guess")


def _kind(measured: Measurements) -> _Kind:
    if measured.is_single_track:
        return _TWO_WHEELER
    if measured.belt is not None:
        return _TRACKED
    if measured.is_kart:
        return _KART
    return _CAR if measured.wheel_count <= 4 else _TRUCK
