"""`MagicFormula`: the tire in a `.tir` file."""

from __future__ import annotations

import math
from functools import lru_cache
from os import PathLike
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from physics.core import files
from physics.core.errors import InputError, check_kind
from physics.core.fields import FINITE, checked_number, numbers_in
from physics.core.tolerances import TINY
from physics.tire import formula
from physics.tire.tir_file import TirFile, read_tir

SENSIBLE = {
    "FNOMIN": (0.01, 1e8),
    "UNLOADED_RADIUS": (0.01, 5),
    "WIDTH": (0, 5),
    "LFZO": (0.01, 100),
    "LMUX": (0.001, 100),
    "LMUY": (0.001, 100),
    "NOMPRES": (0, 1e7),
    "INFLPRES": (0, 1e7),
    "VERTICAL_STIFFNESS": (0, 1e10),
    "VERTICAL_DAMPING": (0, 1e8),
}
"""In SI. A value outside these is a typing mistake or a wrong unit."""
SHAPES, GRIPS, STIFFNESSES = (0.5, 3), (0.001, 10), (0.01, 1000)  # at the nominal load
MAX_FORCE = 20.0  # times the load, anywhere in its range
MIN_LOAD_RANGE = 2.0  # times the nominal load, however narrow the stated range
MIN_GRIP = 0.25  # of the nominal grip; the load range ends where the fit leaves less
CAMBER_RANGES = (0.15, 1.0)  # rad: the narrowest and the widest that is followed


class SteadyForces(NamedTuple):
    """In ISO-W axes: x forward, y left and z up."""

    fx: Any  # N
    fy: Any  # N
    mz: Any  # N·m


class MagicFormula:
    """A tire measured as Magic Formula 5.2, PAC2002, 6.1 or 6.2. It never changes."""

    @classmethod
    def load(cls, path: str | PathLike[str]) -> MagicFormula:
        """Reads a `.tir` file, or raises `InputError`."""
        check_kind("The path of a tire file", path, str, PathLike)
        path = files.with_home(Path(path)).absolute()
        return _parsed(files.read_bytes(path), path)

    def __init__(self, file: TirFile, path: Path) -> None:
        if not (isinstance(file, TirFile) and isinstance(path, Path)):
            raise InputError("A MagicFormula comes from a file. Use MagicFormula.load(path).")
        self.path = path
        self.side = "right" if file.is_right else "left"
        self.coefficients = c = _completed(file)
        self.radius: float = c.UNLOADED_RADIUS  # m
        self.width: float = c.WIDTH  # m, or 0 if the file has none
        self.nominal_load: float = c.nominal_load  # N
        self.pressure: float = c.INFLPRES or c.NOMPRES  # Pa, or 0 if the file has none
        c.alpha_sign = -math.copysign(1.0, self._check_curves())
        self._check_extremes()
        self._identity = path, self.side, *vars(c).values()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, MagicFormula) and self._identity == other._identity

    def __hash__(self) -> int:
        return hash(self._identity)

    def __repr__(self) -> str:
        return f"<MagicFormula from {self.path.name}>"

    def evaluate(
        self,
        fz: ArrayLike,
        kappa: ArrayLike = 0.0,
        alpha: ArrayLike = 0.0,
        gamma: ArrayLike = 0.0,
        pressure: ArrayLike | None = None,
        vx: ArrayLike | None = None,
    ) -> SteadyForces:
        """The steady forces, with the file's own signs, in SI units and radians.

        Each argument is a number or an array. `pressure` is the file's unless given. Only the sign
        of the forward speed `vx` matters.
        """
        fz, kappa, alpha, gamma, pressure, vx = _broadcast(
            fz=fz,
            kappa=kappa,
            alpha=alpha,
            gamma=gamma,
            pressure=self.pressure if pressure is None else pressure,
            vx=1.0 if vx is None else vx,
        )
        c, rolling = self.coefficients, np.where(vx < 0, -1.0, 1.0)
        at, slope = formula.conditions(c, fz, gamma, pressure), np.tan(alpha) * rolling
        x, y = formula.longitudinal_curve(c, at), formula.lateral_curve(c, at, at.sin_gamma)
        fx, fy = formula.forces(c, at, x, y, kappa, slope, 1.0)
        mz = formula.aligning_moment(c, at, x, y, fx, fy, kappa, slope, 1.0, rolling)
        found = (np.where(fz > 0, each, 0.0) for each in (fx.total, fy.total, mz))
        return SteadyForces(*(each if each.ndim else float(each) for each in found))

    def slip_stiffnesses(self, fz: float, pressure: float | None = None) -> tuple[float, float]:
        """N per slip ratio, and N per radian of slip angle. Both are positive."""
        _, x, y = self._upright(fz, pressure)
        return abs(float(x.stiffness)), abs(float(y.stiffness))

    def relaxation_lengths(self, fz: float, pressure: float | None = None) -> tuple[float, float]:
        """Longitudinal and lateral, in m. Either is 0 if the file does not give it."""
        c, (at, x, y) = self.coefficients, self._upright(fz, pressure)
        dfz, dpi = at.dfz, at.dpi
        along = (c.PTX1 + c.PTX2 * dfz) * math.exp(min(-c.PTX3 * dfz, formula.MAX_EXPONENT))
        along *= at.load / c.FNOMIN * c.UNLOADED_RADIUS * c.LSGKP
        across = c.PTY1 * math.sin(2 * math.atan2(1 + dfz, c.PTY2))
        across *= c.UNLOADED_RADIUS * c.LFZO * c.LSGAL
        if c.is_version_6:  # they follow from the carcass's stiffness
            rate = c.LONGITUDINAL_STIFFNESS * (1 + (c.PCFX1 + c.PCFX2 * dfz) * dfz)
            rate *= 1 + c.PCFX3 * dpi
            along = x.stiffness / rate if rate > TINY else along
            rate = c.LATERAL_STIFFNESS * (1 + (c.PCFY1 + c.PCFY2 * dfz) * dfz) * (1 + c.PCFY3 * dpi)
            across = y.stiffness / rate if rate > TINY else across
        return abs(float(along)), abs(float(across))

    def vertical_stiffness(self, pressure: float | None = None) -> float:
        """In N/m, or 0 if the file does not give it."""
        c, dpi = self.coefficients, self._upright(self.nominal_load, pressure)[0].dpi
        return max(float(c.VERTICAL_STIFFNESS * (1 + c.PFZ1 * dpi)), 0.0)

    def _upright(
        self, fz: float, pressure: float | None
    ) -> tuple[formula.Conditions, formula.Curve, formula.Curve]:
        c, pressure = self.coefficients, self.pressure if pressure is None else pressure
        fz = checked_number("fz", fz, FINITE, "N")
        at = formula.conditions(c, fz, 0.0, checked_number("pressure", pressure, FINITE, "Pa"))
        return at, formula.longitudinal_curve(c, at), formula.lateral_curve(c, at, 0.0)

    def _check_curves(self) -> float:
        """Returns the cornering stiffness, with its sign."""
        at, x, y = self._upright(self.nominal_load, self.coefficients.NOMPRES)
        for curve, axis, stiffness in ((x, "X", x.stiffness), (y, "Y", abs(y.stiffness))):
            for name, value, within in (
                (f"the shape factor PC{axis}1 · LC{axis}", curve.shape, SHAPES),
                (f"the peak grip PD{axis}1 · LMU{axis}", abs(curve.peak) / at.load, GRIPS),
                (f"the slip stiffness per load, from PK{axis}1,", stiffness / at.load, STIFFNESSES),
            ):
                checked_number(name, float(value), within, "")
        return float(y.stiffness)

    def _check_extremes(self) -> None:
        """A stray exponent in any coefficient shows somewhere in the tire's range."""
        c, slips = self.coefficients, np.array([-1.0, -0.1, 0.0, 0.03, 0.3])
        loads, cambers = (0.2 * c.nominal_load, c.max_load), (-c.max_camber, c.max_camber)
        pressures = c.NOMPRES * (1 + np.array(formula.PRESSURE_CHANGES))
        fz, *others = np.meshgrid(loads, slips, slips, cambers, pressures)
        levers = (1.0, 1.0, self.radius / 4)
        found = zip(SteadyForces._fields, self.evaluate(fz, *others), levers, strict=True)
        for name, values, lever in found:
            if not np.all(np.abs(values) <= MAX_FORCE * lever * fz):
                reason = f"{np.abs(values).max():.3g}, which no tire could give"
                raise InputError(
                    f"its {name.capitalize()} reaches {reason}. Check its coefficients."
                )


@lru_cache(maxsize=32)
def _parsed(data: bytes, path: Path) -> MagicFormula:
    try:
        return MagicFormula(read_tir(data), path)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _completed(file: TirFile) -> SimpleNamespace:
    """The file's values, with what `COEFFICIENTS` adds to them."""
    for name, within in SENSIBLE.items():
        checked_number(f"{name}, in SI units,", file.values[name], within, "")
    c = SimpleNamespace(**file.values, is_version_6=file.version == 6)
    c.nominal_load = c.FNOMIN * c.LFZO
    c.per_pressure = 1 / c.NOMPRES if c.is_version_6 and c.NOMPRES >= 1 else 0.0
    c.has_combined_slip = all((c.RBX1, c.RCX1, c.RBY1, c.RCY1))
    c.max_camber = float(np.clip(max(abs(c.CAMMIN), abs(c.CAMMAX)), *CAMBER_RANGES))
    c.max_load = max(c.FZMAX, MIN_LOAD_RANGE * c.nominal_load)
    for grip, change in ((c.PDX1, c.PDX2), (c.PDY1, c.PDY2)):
        if grip * change < 0:
            c.max_load = min(c.max_load, c.nominal_load * (1 - (1 - MIN_GRIP) * grip / change))
    return c


def _broadcast(**values: Any) -> list[Any]:
    arrays = []
    for name, value in values.items():
        array = numbers_in(value)
        if array is None or not np.all(np.abs(array) <= FINITE[1]):
            raise InputError(f"{name} must be a finite number, or an array of them.")
        arrays.append(array.astype(float))
    try:
        return list(np.broadcast_arrays(*arrays))
    except ValueError:
        shapes = ", ".join(f"{n} {a.shape}" for n, a in zip(values, arrays, strict=True) if a.ndim)
        raise InputError(f"The arrays' shapes do not fit together: {shapes}.") from None
