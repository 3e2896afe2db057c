"""A tire's derived settings: those of a real tire in a preset, and none on a bare wheel."""

from physics.core.records import derive
from physics.core.tolerances import RIGID_CARCASS
from physics.solver.machine import Machine
from physics.tire.records import Carcass
from physics.tire.simple import slip_stiffnesses
from physics.wheel.record import WheelRecord

CAMBER_STIFFNESS = 0.8  # per radian
STIFFNESS_SATURATION = 0.3  # 1 / PKY2² of a Magic Formula fit: 0.2 to 0.5 for cars and trucks
CAMBER_SENSITIVITY = 2.5  # per rad², as PDY3 of such a fit
PNEUMATIC_TRAIL = 0.1  # of the radius, as QDZ1
LONGITUDINAL_RELAXATION, LATERAL_RELAXATION = 0.6, 1.3  # of the radius
CROWNED_RELAXATION = 0.5  # of the radius: a motorcycle's tire answers sooner
MIN_SLIP_STIFFNESS = 1.0  # per load; a tire with no grip still has a carcass


def fit_tire(wheel: WheelRecord, machine: Machine) -> None:
    """Needs the wheel's static load and load rating. Only a preset has axles."""
    friction, radius, load = wheel.friction, wheel.wheel.radius, wheel.static_load
    is_pneumatic = machine.axle_count > 0 and not machine.tracks.is_fitted
    is_crowned = wheel.wheel.crown_radius > 0
    leans = wheel.camber or wheel.caster or wheel.use_camber_curve or is_crowned
    lateral_relaxation = CROWNED_RELAXATION if is_crowned else LATERAL_RELAXATION
    derive(
        friction,
        camber_stiffness=CAMBER_STIFFNESS if leans else 0.0,
        stiffness_saturation=STIFFNESS_SATURATION * is_pneumatic,
        camber_sensitivity=CAMBER_SENSITIVITY * (is_pneumatic and not is_crowned),
        pneumatic_trail=0.0 if machine.tracks.is_fitted else PNEUMATIC_TRAIL,
        longitudinal_relaxation_length=LONGITUDINAL_RELAXATION * radius * is_pneumatic,
        lateral_relaxation_length=lateral_relaxation * radius * is_pneumatic,
    )
    friction.static_load, friction.per_nominal_load = load, 2 / wheel.load_rating
    friction.trail = friction.pneumatic_trail * radius
    friction.turns_body = is_pneumatic or not friction.is_derived("pneumatic_trail")
    along, across = slip_stiffnesses(friction, load)
    _fit_carcass(
        friction.longitudinal_carcass, friction.longitudinal_relaxation_length, along, load
    )
    _fit_carcass(friction.lateral_carcass, friction.lateral_relaxation_length, across, load)


def _fit_carcass(carcass: Carcass, length: float, slip_stiffness: float, load: float) -> None:
    """The spring that gives this relaxation length at the static load."""
    force = max(slip_stiffness, MIN_SLIP_STIFFNESS) * load
    is_rigid = force >= RIGID_CARCASS * length
    carcass.stiffness = RIGID_CARCASS if is_rigid else force / length
    carcass.per_length = 0.0 if is_rigid else 1 / length
