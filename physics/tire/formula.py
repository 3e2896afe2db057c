"""The steady forces of Magic Formula 5.2, PAC2002, 6.1 and 6.2, without turn slip.

The equations are 4.E1 to 4.E78 of Pacejka, "Tire and Vehicle Dynamics", third edition. Where MFeval
departs from the book's aligning moment to match MF-Tyre, so does this. Signs are the file's own.

`c` is a tire's `COEFFICIENTS`. The other arguments are numbers in kernels, and arrays in Python.
"""

import math
from typing import Any, NamedTuple

from physics.core.kernel import kernel, shared_kernel
from physics.core.tolerances import MIN_FILE_LOAD, TINY
from physics.tire.elementary import atan, exp, maximum, minimum, sign, sin, sqrt
from physics.tire.pacejka import MAX_ANGLE

PRESSURE_CHANGES = (-0.6, 1.0)  # of the nominal pressure; no fit means anything further out
MAX_EXPONENT = 10.0  # in the slip stiffness; real tires stay under 2
MIN_WEIGHT = 0.1  # the divisor of a weighting function, which is near 1 for real tires
MAX_TRAIL_SLIP = 1.5  # rad, short of where the tangent has no bound


class Conditions(NamedTuple):
    load: Any  # N
    dfz: Any  # its excess over the nominal load, as a fraction of that
    dpi: Any  # the same for pressure
    gamma: Any  # rad
    sin_gamma: Any


class Curve(NamedTuple):
    """One direction under pure slip: `D sin(C atan(B x - E (B x - atan(B x)))) + offset`."""

    stiffness: Any  # B C D
    shape: Any  # C
    peak: Any  # D
    curvature: Any  # E is this - asymmetry · sign(x)
    asymmetry: Any
    shift: Any  # x is the slip + this
    offset: Any


class Force(NamedTuple):
    """One direction under combined slip."""

    total: Any
    slope: Any  # N per slip, from the curve's center to the present point
    weight: Any  # G
    induced: Any  # N of side force from the slip ratio alone


@kernel
def _cos(angle: Any) -> Any:
    return sin(angle + math.pi / 2)


@kernel
def _cos_atan(x: Any) -> Any:
    return 1.0 / sqrt(1.0 + x * x)


@kernel
def _bounded(x: Any, limit: float) -> Any:
    return minimum(maximum(x, -limit), limit)


@kernel
def _angle(x: Any, shape: Any, curvature: Any) -> Any:
    """`x` is B times the slip. No curvature counts as more than 1."""
    return shape * atan(x - minimum(curvature, 1.0) * (x - atan(x)))


@kernel
def conditions(c: Any, load: Any, gamma: Any, pressure: Any) -> Conditions:
    """Each is held within the range in which the fit can be trusted."""
    load = minimum(maximum(load, MIN_FILE_LOAD * c.nominal_load), c.max_load)
    dpi = maximum((pressure - c.NOMPRES) * c.per_pressure, PRESSURE_CHANGES[0])
    gamma, dfz = _bounded(gamma, c.max_camber), load / c.nominal_load - 1.0
    return Conditions(load, dfz, minimum(dpi, PRESSURE_CHANGES[1]), gamma, sin(gamma))


@kernel
def longitudinal_curve(c: Any, at: Conditions) -> Curve:
    load, dfz, dpi, gamma = at.load, at.dfz, at.dpi, at.gamma * c.LGAX
    stiffness = load * (c.PKX1 + c.PKX2 * dfz) * exp(_bounded(c.PKX3 * dfz, MAX_EXPONENT))
    friction = (c.PDX1 + c.PDX2 * dfz) * (1.0 + (c.PPX3 + c.PPX4 * dpi) * dpi)
    curvature = (c.PEX1 + (c.PEX2 + c.PEX3 * dfz) * dfz) * c.LEX
    return Curve(
        stiffness * (1.0 + (c.PPX1 + c.PPX2 * dpi) * dpi) * c.LKX,
        c.PCX1 * c.LCX,
        load * friction * (1.0 - c.PDX3 * gamma * gamma) * c.LMUX,
        curvature,
        curvature * c.PEX4,
        (c.PHX1 + c.PHX2 * dfz) * c.LHX,
        load * (c.PVX1 + c.PVX2 * dfz) * c.LVX * c.LMUX,
    )


@kernel
def lateral_curve(c: Any, at: Conditions, sin_gamma: Any) -> Curve:
    load, dfz, dpi, gamma = at.load, at.dfz, at.dpi, sin_gamma * c.LGAY
    squared = gamma * gamma
    top = (c.PKY2 + c.PKY5 * squared) * (1.0 + c.PPY2 * dpi)
    stiffness = c.PKY1 * c.nominal_load * sin(c.PKY4 * atan((1.0 + dfz) / _nonzero(top)))
    stiffness = stiffness * (1.0 + c.PPY1 * dpi) * (1.0 - c.PKY3 * abs(gamma)) * c.LKY
    friction = (c.PDY1 + c.PDY2 * dfz) * (1.0 + (c.PPY3 + c.PPY4 * dpi) * dpi)
    camber_offset = load * (c.PVY3 + c.PVY4 * dfz) * gamma * c.LKYC * c.LMUY
    if c.is_version_6:
        thrust = load * (c.PKY6 + c.PKY7 * dfz) * (1.0 + c.PPY5 * dpi) * gamma * c.LKYC
        camber_shift = (thrust - camber_offset) / _nonzero(stiffness)
    else:
        camber_shift = c.PHY3 * gamma * c.LKYC
    curvature = (c.PEY1 + c.PEY2 * dfz) * c.LEY
    return Curve(
        stiffness,
        c.PCY1 * c.LCY,
        load * friction * (1.0 - c.PDY3 * squared) * c.LMUY,
        curvature * (1.0 + c.PEY5 * squared),
        curvature * (c.PEY3 + c.PEY4 * gamma),
        (c.PHY1 + c.PHY2 * dfz) * c.LHY + camber_shift,
        load * (c.PVY1 + c.PVY2 * dfz) * c.LVY * c.LMUY + camber_offset,
    )


@kernel
def _nonzero(x: Any) -> Any:
    return x + TINY * sign(x)


@kernel
def _demand(curve: Curve, slip: Any) -> Any:
    """The force that this slip would give a linear tire, over the peak: C B x."""
    return abs(curve.stiffness * (slip + curve.shift)) / (abs(curve.peak) + TINY) + TINY


@kernel
def _pure_force(curve: Curve, slip: Any, demand: Any, falloff: float) -> Force:
    """The curve's slope is read at `demand`, which on a friction ellipse is both directions'."""
    x, shape = slip + curve.shift, curve.shape
    curvature = curve.curvature - curve.asymmetry * sign(x)
    angle = _angle(demand / shape, shape + max(shape - 1.0, 0.0) * (falloff - 1.0), curvature)
    slope = curve.stiffness * sin(minimum(angle, MAX_ANGLE)) / demand
    return Force(slope * x + curve.offset, slope, 1.0, 0.0)


@shared_kernel
def _weight(b: Any, shape: float, curvature: Any, slip: Any, shift: Any) -> Any:
    """G: what the other direction's `slip` leaves of a force."""
    unslipped = maximum(_cos(_angle(b * shift, shape, curvature)), MIN_WEIGHT)
    return _cos(_angle(b * (slip + shift), shape, curvature)) / unslipped


@kernel
def _weighted(pure: Force, weight: Any, induced: Any) -> Force:
    return Force(pure.total * weight + induced, pure.slope * weight, weight, induced)


@kernel
def forces(
    c: Any, at: Conditions, x: Curve, y: Curve, kappa: Any, alpha: Any, falloff: float
) -> tuple[Force, Force]:
    """Along and across. `alpha` is the tangent of the slip angle, and `falloff` a surface's."""
    x_demand, y_demand = _demand(x, kappa), _demand(y, alpha)
    if not c.has_combined_slip:
        x_demand = y_demand = sqrt(x_demand * x_demand + y_demand * y_demand)
    fx, fy = _pure_force(x, kappa, x_demand, falloff), _pure_force(y, alpha, y_demand, falloff)
    if not c.has_combined_slip:
        return fx, fy
    dfz, gamma = at.dfz, at.sin_gamma
    b = (c.RBX1 + c.RBX3 * gamma * gamma) * _cos_atan(c.RBX2 * kappa) * c.LXAL
    x_weight = _weight(b, c.RCX1, c.REX1 + c.REX2 * dfz, alpha, c.RHX1)
    b = (c.RBY1 + c.RBY4 * gamma * gamma) * _cos_atan(c.RBY2 * (alpha - c.RBY3)) * c.LYKA
    y_weight = _weight(b, c.RCY1, c.REY1 + c.REY2 * dfz, kappa, c.RHY1 + c.RHY2 * dfz)
    induced = y.peak * (c.RVY1 + c.RVY2 * dfz + c.RVY3 * gamma) * _cos_atan(c.RVY4 * alpha)
    induced = induced * sin(c.RVY5 * atan(c.RVY6 * kappa)) * c.LVYKA
    return _weighted(fx, x_weight, 0.0), _weighted(fy, y_weight, induced)


@kernel
def _equivalent(angle: Any, ratio: Any) -> Any:
    """The size of the slip angle that stands for both slips."""
    angle = _bounded(angle, MAX_TRAIL_SLIP)
    tangent = sin(angle) / _cos(angle)
    return atan(sqrt(tangent * tangent + ratio * ratio))


@kernel
def _trail(c: Any, at: Conditions, alpha: Any, ratio: Any) -> Any:
    dfz, gamma, sin_gamma = at.dfz, at.gamma * c.LGAZ, at.sin_gamma * c.LGAZ
    slip = alpha + c.QHZ1 + c.QHZ2 * dfz + (c.QHZ3 + c.QHZ4 * dfz) * sin_gamma
    b = (c.QBZ1 + (c.QBZ2 + c.QBZ3 * dfz) * dfz) * (1.0 + c.QBZ4 * gamma + c.QBZ5 * abs(gamma))
    b = b * c.LKY / c.LMUY
    peak = (c.QDZ1 + c.QDZ2 * dfz) * (1.0 - c.PPZ1 * at.dpi) * at.load / c.FNOMIN
    peak = peak * (1.0 + (c.QDZ3 + c.QDZ4 * gamma) * gamma) * c.UNLOADED_RADIUS * c.LTR
    skew = (c.QEZ4 + c.QEZ5 * sin_gamma) * (2 / math.pi) * atan(b * c.QCZ1 * slip)
    curvature = (c.QEZ1 + (c.QEZ2 + c.QEZ3 * dfz) * dfz) * (1.0 + skew)
    return peak * _cos(_angle(b * _equivalent(slip, ratio), c.QCZ1, curvature)) * _cos_atan(alpha)


@kernel
def _residual_torque(c: Any, at: Conditions, y: Curve, alpha: Any, ratio: Any) -> Any:
    dfz, gamma = at.dfz, at.sin_gamma * c.LGAZ
    per_camber = (c.QDZ8 + c.QDZ9 * dfz) * (1.0 + c.PPZ2 * at.dpi)
    per_camber = per_camber + (c.QDZ10 + c.QDZ11 * dfz) * abs(gamma)
    peak = (c.QDZ6 + c.QDZ7 * dfz) * c.LRES + per_camber * gamma * c.LKZC
    peak = peak * at.load * c.UNLOADED_RADIUS * c.LMUY * _cos(_bounded(alpha, math.pi / 2))
    b = c.QBZ9 * c.LKY / c.LMUY + c.QBZ10 * y.stiffness / _nonzero(y.peak)
    slip = alpha + y.shift + y.offset / _nonzero(y.stiffness)
    return peak * _cos_atan(b * _equivalent(slip, ratio))


@kernel
def aligning_moment(
    c: Any,
    at: Conditions,
    x: Curve,
    y: Curve,
    fx: Force,
    fy: Force,
    kappa: Any,
    alpha: Any,
    falloff: float,
    rolling: Any,
) -> Any:
    """`rolling` is 1 forward and -1 backward, where the trail lies ahead of the patch's center."""
    side_force = fy.total - fy.induced
    if c.is_version_6:  # the trail is that of the force without camber
        upright = lateral_curve(c, at, 0.0)
        demand = _demand(upright, alpha)
        if not c.has_combined_slip:
            demand = sqrt(demand * demand + _demand(x, kappa) ** 2)
        side_force = _pure_force(upright, alpha, demand, falloff).total * fy.weight
    ratio = kappa * x.stiffness / _nonzero(y.stiffness)
    arm = c.SSZ1 + c.SSZ2 * fy.total / c.FNOMIN + (c.SSZ3 + c.SSZ4 * at.dfz) * at.gamma
    moment = _residual_torque(c, at, y, alpha, ratio) - _trail(c, at, alpha, ratio) * side_force
    return moment * rolling + arm * c.UNLOADED_RADIUS * c.LS * fx.total
