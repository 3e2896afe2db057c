"""The tire of a `.tir` file, on a running wheel.

ISO's y points left and ours right, so its slip angle is ours and its side force the opposite. A
tire on the other side from the file's is its mirror image. A surface scales it as it does the
simple tire: forces by `grip`, slips by `stiffness`, and the shape factors' excess over 1 by
`falloff`.
"""

import math
from typing import Any

from physics.core.kernel import kernel, shared_kernel
from physics.core.roles import Model, State
from physics.core.tolerances import SAMPLE_FLOOR, SAMPLE_TOLERANCE, TINY
from physics.ground.surfaces import Surface
from physics.tire import formula
from physics.tire.pacejka import arctangent, peak_slip, shape_on
from physics.tire.records import (
    FrictionPreset,
    GripSummary,
    Sample,
    Samples,
    Scaling,
    Slip,
    Tire,
    TreadLine,
)
from physics.tire.simple import grip_on


@shared_kernel
def _curves(
    c: Any, load: float, gamma: float, pressure: float
) -> tuple[formula.Conditions, formula.Curve, formula.Curve]:
    at = formula.conditions(c, load, gamma, pressure)
    return at, formula.longitudinal_curve(c, at), formula.lateral_curve(c, at, at.sin_gamma)


@kernel
def _summarize_curve(grip: GripSummary, curve: formula.Curve, load: float, by: Scaling) -> float:
    """Returns the slip of peak grip, in units of the peak over the stiffness."""
    peak, shape = abs(curve.peak) + TINY, shape_on(curve.shape, by.falloff)
    per_slip = abs(curve.stiffness) / peak
    b = per_slip * by.stiffness / curve.shape
    grip.peak = by.grip * peak / load
    grip.peak_slip = peak_slip(b, shape, min(curve.curvature, 1.0))
    grip.stiffness = b * shape * grip.peak
    demand: float = grip.peak_slip * per_slip
    return demand


@kernel
def summarize(
    tire: State[Tire], friction: Model[FrictionPreset], c: Any, surface: Model[Surface]
) -> None:
    grip, by = tire.grip, tire.scaling
    by.grip, by.stiffness = grip_on(friction, surface) * grip.scale, surface.stiffness
    by.falloff, by.load = surface.falloff, -1.0
    at, x, y = _curves(c, friction.static_load, 0.0, friction.pressure)
    by.longitudinal_demand = _summarize_curve(grip.longitudinal, x, at.load, by)
    by.lateral_demand = _summarize_curve(grip.lateral, y, at.load, by)
    grip.lateral.peak_slip, grip.camber_slip = arctangent(grip.lateral.peak_slip), 0.0


@kernel
def _keep(sample: Sample, force: float, slope: float, limit: float) -> None:
    sample.slope, sample.limit = max(slope, 0.0), limit
    sample.offset = force - sample.slope * sample.slip


@shared_kernel
def _sample(
    tire: State[Tire], friction: Model[FrictionPreset], c: Any, samples: Samples, rolling: float
) -> None:
    """Evaluates the formula at the slips and lean in `samples`."""
    by, mirror, lean = tire.scaling, friction.mirror, samples.lean
    along, across = samples.longitudinal, samples.lateral
    gamma = mirror * lean * (1.0 + lean * lean * (1 / 6 + lean * lean * (3 / 40)))  # the arcsine
    at, x, y = _curves(c, by.load, gamma, friction.pressure)
    kappa, alpha = along.slip * by.stiffness, across.slip * by.stiffness * mirror * c.alpha_sign
    fx, fy = formula.forces(c, at, x, y, kappa, alpha, by.falloff)
    moment = formula.aligning_moment(c, at, x, y, fx, fy, kappa, alpha, by.falloff, rolling)

    # The formula's combined forces may lie outside the ellipse of its peaks, which then widens.
    x_peak, y_peak = abs(x.peak) + abs(x.offset) + TINY, abs(y.peak) + abs(y.offset) + TINY
    gain = by.grip / max(by.load, at.load)
    room = gain * math.sqrt(max((fx.total / x_peak) ** 2 + (fy.total / y_peak) ** 2, 1.0))
    per_slope = gain * by.stiffness
    _keep(along, gain * fx.total, per_slope * fx.slope, room * x_peak)
    _keep(across, -mirror * gain * fy.total, -c.alpha_sign * per_slope * fy.slope, room * y_peak)
    samples.torque = mirror * gain * moment
    tire.tread.longitudinal.peak_slip = (
        by.longitudinal_demand * abs(x.peak) / (abs(x.stiffness) + TINY)
    )
    peak_tangent = by.lateral_demand * abs(y.peak) / (abs(y.stiffness) + TINY)
    tire.tread.lateral.peak_slip = arctangent(peak_tangent)


@kernel
def _set_line(line: TreadLine, sample: Sample, slip: Slip, load: float) -> None:
    """The offset comes from rolling, and is gone at rest."""
    line.rate, line.limit = sample.slope * slip.per_speed * load, sample.limit * load
    line.offset = sample.offset * abs(slip.rolling) * load


@kernel
def read(
    tire: State[Tire],
    friction: Model[FrictionPreset],
    c: Any,
    slip: Slip,
    last: Samples,
    load: float,
    is_new_tick: bool,
) -> None:
    """The formula is evaluated once a tick, and again in any substep that leaves its sample."""
    tread, by = tire.tread, tire.scaling
    ratio = tire.longitudinal_sliding * slip.per_speed
    tangent = tire.lateral_sliding * slip.per_speed
    change = abs(ratio - last.longitudinal.slip) + abs(tangent - last.lateral.slip)
    change += abs(slip.lean - last.lean)
    has_moved = change > SAMPLE_TOLERANCE * (slip.sliding * slip.per_speed + SAMPLE_FLOOR)
    if is_new_tick or has_moved or abs(load - by.load) > SAMPLE_TOLERANCE * load:
        last.longitudinal.slip, last.lateral.slip = ratio, tangent
        by.load, last.lean = load, slip.lean
        _sample(tire, friction, c, last, math.copysign(1.0, slip.rolling))
    _set_line(tread.longitudinal, last.longitudinal, slip, load)
    _set_line(tread.lateral, last.lateral, slip, load)
    tread.trail, tread.torque = 0.0, last.torque * abs(slip.rolling) * load
