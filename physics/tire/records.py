"""What a tire stores: its friction settings, its grip on the present surface, and its patch."""

from physics.core.fields import Flag, Integer, Number, Vector
from physics.core.records import Part, Record, Struct
from physics.core.roles import SCRATCH, SETTING, STATE
from physics.tire.pacejka import Pacejka

NO_SURFACE = -1


class FrictionPreset(Record):
    """A tire's grip on dry asphalt and untagged ground. Other surfaces scale it."""

    longitudinal = Part(Pacejka, "Grip over slip ratio.")
    lateral = Part(Pacejka, "Grip over slip angle.")
    load_sensitivity = Number(
        SETTING, "", "How fast the coefficient falls as load rises.", 0.1, (0, 1)
    )
    camber_stiffness = Number(
        SETTING,
        "1/rad",
        "Side force per load and lean. Zero on a wheel with no camber, caster or crown.",
        0,
        (0, 3),
        derived=True,
    )
    pneumatic_trail = Number(
        SETTING, "", "Lever of the aligning moment, as a share of the radius.", 0.1, (0, 0.5)
    )


class GripCurve(Struct):
    """A `Pacejka` curve, scaled by a surface and by damage."""

    b = Number(default=12)
    c = Number(default=1.65)
    d = Number(default=1)
    e = Number(default=0.7)
    peak_slip = Number(default=0.17)
    slope = Number()  # coefficient per slip, from the origin to the present point


class Grip(Struct):
    """The tire's friction on the surface under it."""

    surface = Integer(default=NO_SURFACE)
    scale = Number()  # the fraction of grip that damage has left
    longitudinal = Part(GripCurve)
    lateral = Part(GripCurve)
    slopes_read_at = Number()  # a value of (b s)²
    rolling_resistance = Number()  # N per N of load
    camber_slip = Number()  # the slip angle that gives the same force as camber, per rad of lean


class Patch(Struct):
    """The contact patch. With two contacts it lies between them, along their summed force."""

    point = Vector()
    normal = Vector(default=(0, 0, 1))
    forward = Vector(default=(0, 1, 0))
    side = Vector(default=(1, 0, 0))
    velocity = Vector()  # of the chassis there, relative to the ground
    cosine = Number(default=1)  # between the normal and the strut
    radius = Number(default=1)  # from the axle
    ground_inverse_mass = Number()  # 1/kg; 0 unless the ground is a dynamic body
    is_edge = Flag()


class Tire(Record):
    """Speeds are in m/s and forces in N, along the patch's forward and side."""

    longitudinal_speed = Number(STATE)  # of the patch over the ground
    lateral_speed = Number(STATE)
    longitudinal_force = Number(STATE)
    lateral_force = Number(STATE)
    longitudinal_spring_force = Number(STATE)  # held by the carcass's deflection
    lateral_spring_force = Number(STATE)
    longitudinal_sliding = Number(STATE)  # of the ground under the tread
    lateral_sliding = Number(STATE)
    reference_speed = Number(
        STATE, default=1, within=(0.01, 1e6)
    )  # turns sliding into the slip that is reported
    effective_load = Number(STATE)  # after load sensitivity
    grip = Part(Grip, role=STATE).local()

    sliding = Number(SCRATCH)  # both directions together
    combined_slip = Number(SCRATCH)
    lateral_slip_speed = Number(SCRATCH)  # with camber thrust
    carcass_rate = Number(SCRATCH)  # N·s/m
    force_at_rest = Number(SCRATCH)  # the longitudinal force is this + force_per_spin * spin
    force_per_spin = Number(SCRATCH)
