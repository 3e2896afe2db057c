"""The simple tire: two `Pacejka` curves, and a few settings for load, lean and trail.

Both curves are read at the combined slip, so the two directions share one budget of grip. With `n`
the load over half the load rating, and `γ` the lean toward the side force:

    both curves      × (1 + k) / (1 + k n)              k is load_sensitivity
    the lateral b    × (1 + q) / (1 + q n²)             q is stiffness_saturation
    the lateral peak ÷ (1 + a γ (γ - 2 best_lean))      a is camber_sensitivity
    trail            = pneumatic_trail · radius · (1 - slip / peak slip), down to 0

The second is the Magic Formula's `sin(2 atan(√q n))`, held at its top beyond `n = 1 / √q`.
"""

import math

from physics.core.kernel import kernel, shared_kernel
from physics.core.roles import Model, State
from physics.core.tolerances import SLOPE_TOLERANCE
from physics.ground.surfaces import Surface
from physics.tire.pacejka import Pacejka, magic_formula, peak_slip, shape_on
from physics.tire.records import ROAD_TREAD, FrictionPreset, GripCurve, GripSummary, Slip, Tire

MAX_CAMBER_SLIP = 0.5  # rad of slip angle per rad of lean, however soft the surface


@kernel
def grip_on(friction: Model[FrictionPreset], surface: Model[Surface]) -> float:
    """A surface's factor on the peak grip of any tire with this tread."""
    return surface.grip * (1.0 + surface.tread_gain * (friction.tread - ROAD_TREAD))


@kernel
def _load_factor(friction: Model[FrictionPreset], load: float) -> float:
    k = friction.load_sensitivity
    return (1.0 + k) / (1.0 + k * load * friction.per_nominal_load)


@kernel
def _stiffening(friction: Model[FrictionPreset], load: float) -> float:
    """The factor on the lateral `b`."""
    q, n = friction.stiffness_saturation, load * friction.per_nominal_load
    squared = q * n * n
    return (1.0 + q) / (1.0 + squared if squared < 1.0 else 2.0 * math.sqrt(squared))


@kernel
def slip_stiffnesses(friction: Model[FrictionPreset], load: float) -> tuple[float, float]:
    """Force per load and slip on dry asphalt: along, and across."""
    along, across, factor = friction.longitudinal, friction.lateral, _load_factor(friction, load)
    cornering = factor * across.b * across.c * across.d * _stiffening(friction, load)
    return factor * along.b * along.c * along.d, cornering


@shared_kernel
def _scale_curve(curve: GripCurve, own: Model[Pacejka], surface: Surface, scale: float) -> None:
    curve.b, curve.c = own.b * surface.stiffness, shape_on(own.c, surface.falloff)
    curve.d, curve.e = own.d * scale, own.e
    curve.peak_slip, curve.read_at = peak_slip(curve.b, curve.c, curve.e), -1.0


@kernel
def _summarize_curve(grip: GripSummary, curve: GripCurve, factor: float, stiffening: float) -> None:
    grip.peak, grip.peak_slip = curve.d * factor, curve.peak_slip / stiffening
    grip.stiffness = curve.b * curve.c * grip.peak * stiffening


@kernel
def summarize(tire: State[Tire], friction: Model[FrictionPreset], surface: Model[Surface]) -> None:
    """Scales the curves by the surface and by damage."""
    grip, curves, load = tire.grip, tire.curves, friction.static_load
    scale = grip_on(friction, surface) * grip.scale
    _scale_curve(curves.longitudinal, friction.longitudinal, surface, scale)
    _scale_curve(curves.lateral, friction.lateral, surface, scale)
    factor, stiffening = _load_factor(friction, load), _stiffening(friction, load)
    _summarize_curve(grip.longitudinal, curves.longitudinal, factor, 1.0)
    _summarize_curve(grip.lateral, curves.lateral, factor, stiffening)
    cornering_stiffness = friction.lateral.b * friction.lateral.c * stiffening
    grip.camber_slip = min(friction.camber_stiffness / cornering_stiffness, MAX_CAMBER_SLIP)
    curves.stiffening, curves.stretch, curves.side_grip = stiffening, stiffening, 1.0
    tread, curves.per_peak_slip = tire.tread, 1.0 / grip.lateral.peak_slip
    tread.longitudinal.peak_slip = grip.longitudinal.peak_slip
    tread.lateral.peak_slip = grip.lateral.peak_slip
    tread.longitudinal.offset = tread.lateral.offset = tread.torque = 0.0


@kernel
def _slope(curve: GripCurve, slip: float) -> float:
    """From the origin to the curve at `slip`.

    It changes by about `Δ(b s)² / (1 + (b s)²)` of itself, so a steady tire need not read it again.
    """
    squared = (curve.b * slip) ** 2
    if abs(squared - curve.read_at) > SLOPE_TOLERANCE * (1.0 + squared):
        curve.read_at, curve.slope = squared, magic_formula(curve, slip) / slip
    return curve.slope


@kernel
def _follow_conditions(
    tire: State[Tire], friction: Model[FrictionPreset], slip: Slip, load: float
) -> None:
    """Saturation, and the loss to lean."""
    tread, curves = tire.tread, tire.curves
    lean = slip.lean if tire.lateral_sliding > 0.0 else -slip.lean
    best = math.radians(friction.best_lean)
    loss = 1.0 + friction.camber_sensitivity * lean * (lean - 2.0 * best)
    curves.stiffening, curves.side_grip = _stiffening(friction, load), 1.0 / loss
    curves.stretch = curves.stiffening * loss
    tread.lateral.peak_slip = curves.lateral.peak_slip / curves.stretch
    curves.per_peak_slip = 1.0 / tread.lateral.peak_slip


@kernel
def read(
    tire: State[Tire],
    friction: Model[FrictionPreset],
    slip: Slip,
    load: float,
    is_new_tick: bool,
) -> None:
    """The curves follow slip and load in each substep, and their small corrections once a tick."""
    if is_new_tick:
        _follow_conditions(tire, friction, slip, load)
    tread, curves, carried = tire.tread, tire.curves, load * _load_factor(friction, load)
    per_sliding = carried * slip.combined / slip.sliding
    tread.longitudinal.rate = per_sliding * _slope(curves.longitudinal, slip.combined)
    slope = _slope(curves.lateral, slip.combined * curves.stretch)
    tread.lateral.rate = per_sliding * curves.stiffening * slope
    tread.longitudinal.limit = carried * curves.longitudinal.d
    tread.lateral.limit = carried * curves.lateral.d * curves.side_grip
    adhesion = max(1.0 - slip.combined * curves.per_peak_slip, 0.0)
    tread.trail = friction.trail * adhesion * slip.rolling
