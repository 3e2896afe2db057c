"""A tire's derived settings: those of a real tire in a preset, and none on a bare wheel.

A `.tir` file supplies all that it knows, on either.
"""

from physics.core.records import derive
from physics.core.tolerances import RIGID_CARCASS
from physics.solver.machine import Machine
from physics.tire.magic_formula import MagicFormula
from physics.tire.records import LENGTHS, Carcass, FrictionPreset
from physics.tire.simple import slip_stiffnesses
from physics.wheel.parts import Wheel
from physics.wheel.record import WheelRecord

CAMBER_STIFFNESS = 0.8  # per radian
STIFFNESS_SATURATION = 0.3  # 1 / PKY2² of a Magic Formula fit: 0.2 to 0.5 for cars and trucks
CAMBER_SENSITIVITY = 2.5  # per rad², as PDY3 of such a fit
PNEUMATIC_TRAIL = 0.1  # of the radius, as QDZ1
LONGITUDINAL_RELAXATION, LATERAL_RELAXATION = 0.6, 1.3  # of the radius
CROWNED_RELAXATION = 0.5  # of the radius: a motorcycle's tire answers sooner
MIN_SLIP_STIFFNESS = 1.0  # per load; a tire with no grip still has a carcass


def file_of(wheel: WheelRecord) -> MagicFormula | None:
    return FrictionPreset.file.held(wheel.friction)


def derive_size(wheel: WheelRecord) -> None:
    file = file_of(wheel)
    has_width = file and file.width >= Wheel.width.within[0]
    derive(
        wheel.wheel,
        radius=file.radius if file else Wheel.radius.default,
        width=file.width if file and has_width else Wheel.width.default,
    )
    derive(wheel.friction, pressure=file.pressure if file else 0.0)


def file_settings(wheel: WheelRecord) -> dict[str, float]:
    """The wheel's own settings that its file gives."""
    if not (file := file_of(wheel)):
        return {}
    c = file.coefficients
    given = {
        "tire_stiffness": file.vertical_stiffness(wheel.friction.pressure),
        "tire_damping": c.VERTICAL_DAMPING,
        "rolling_resistance_torque": abs(c.QSY1 * c.LMY) * wheel.static_load * wheel.wheel.radius,
    }
    return {n: min(value, wheel.fields[n].within[1]) for n, value in given.items() if value > 0}


def fit_tire(wheel: WheelRecord, machine: Machine) -> None:
    """Needs the wheel's static load, load rating and side. Only a preset has axles."""
    friction, file, load = wheel.friction, file_of(wheel), wheel.static_load
    is_pneumatic = bool(file) or (machine.axle_count > 0 and not machine.tracks.is_fitted)
    is_crowned = wheel.wheel.crown_radius > 0
    leans = wheel.camber or wheel.caster or wheel.use_camber_curve or is_crowned
    along, across = _relaxation_lengths(wheel) if is_pneumatic else (0.0, 0.0)
    derive(
        friction,
        camber_stiffness=CAMBER_STIFFNESS if leans else 0.0,
        stiffness_saturation=STIFFNESS_SATURATION * is_pneumatic,
        camber_sensitivity=CAMBER_SENSITIVITY * (is_pneumatic and not is_crowned),
        pneumatic_trail=0.0 if machine.tracks.is_fitted else PNEUMATIC_TRAIL,
        longitudinal_relaxation_length=along,
        lateral_relaxation_length=across,
    )
    friction.static_load, friction.per_nominal_load = load, 2 / wheel.load_rating
    friction.trail = friction.pneumatic_trail * wheel.wheel.radius
    friction.turns_body = is_pneumatic or not friction.is_derived("pneumatic_trail")
    if file:
        is_opposite = wheel.strut.mount.x * (1 if file.side == "right" else -1) < 0
        friction.mirror = -1.0 if is_opposite else 1.0
        along, across = (each / load for each in file.slip_stiffnesses(load, friction.pressure))
    else:
        friction.mirror, (along, across) = 1.0, slip_stiffnesses(friction, load)
    _fit_carcass(
        friction.longitudinal_carcass, friction.longitudinal_relaxation_length, along, load
    )
    _fit_carcass(friction.lateral_carcass, friction.lateral_relaxation_length, across, load)


def _relaxation_lengths(wheel: WheelRecord) -> tuple[float, float]:
    file, size = file_of(wheel), wheel.wheel
    load, pressure = wheel.static_load, wheel.friction.pressure
    along, across = file.relaxation_lengths(load, pressure) if file else (0.0, 0.0)
    usual = CROWNED_RELAXATION if size.crown_radius else LATERAL_RELAXATION
    along, across = along or LONGITUDINAL_RELAXATION * size.radius, across or usual * size.radius
    return min(along, LENGTHS[1]), min(across, LENGTHS[1])


def _fit_carcass(carcass: Carcass, length: float, slip_stiffness: float, load: float) -> None:
    """The spring that gives this relaxation length at the static load."""
    force = max(slip_stiffness, MIN_SLIP_STIFFNESS) * load
    is_rigid = force >= RIGID_CARCASS * length
    carcass.stiffness = RIGID_CARCASS if is_rigid else force / length
    carcass.per_length = 0.0 if is_rigid else 1 / length
