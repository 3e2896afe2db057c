"""What a tire stores: its settings, its grip on the present surface, its slip and its patch."""

from physics.core.fields import Flag, Integer, Number, Vector
from physics.core.records import Part, Record, Struct
from physics.core.roles import DERIVED, SCRATCH, SETTING, STATE
from physics.core.tolerances import RIGID_CARCASS
from physics.tire.library import TireFile
from physics.tire.pacejka import Pacejka

NO_SURFACE = -1
LENGTHS = (0, 10)  # m
ROAD_TREAD = 0.3


class Carcass(Record):
    """The spring between rim and tread, in one direction."""

    stiffness = Number(DERIVED, default=RIGID_CARCASS)  # N/m
    per_length = Number(DERIVED)  # 1/m: one over the relaxation length, or 0 without one


class TireSize(Record):
    """What soil needs to know of a tire. Lengths are in m."""

    radius = Number(DERIVED, default=0.33)
    width = Number(DERIVED, default=0.22)
    deflection = Number(DERIVED)  # under the static load
    belt_pitch = Number(DERIVED)  # the length of track that one road wheel bears on; 0 for a tire
    belt_length = Number(DERIVED)  # that all of a side's do


class FrictionPreset(Record):
    """A tire's grip on dry asphalt and untagged ground. Other surfaces scale it."""

    file = TireFile("A .tir file, which takes the place of the curves and their factors.")
    file_row: int
    pressure = Number(SETTING, "Pa", "Of a file's tire, from version 6.", 0, (0, 1e7), derived=True)
    longitudinal = Part(Pacejka, "Grip over slip ratio.")
    lateral = Part(Pacejka, "Grip over slip angle.")
    tread = Number(SETTING, "", "From 0, a slick, to 1, deep lugs for soil.", ROAD_TREAD, (0, 1))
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
    stiffness_saturation = Number(
        SETTING, "", "How far cornering stiffness falls behind the load.", 0, (0, 2), derived=True
    )
    camber_sensitivity = Number(
        SETTING, "1/rad²", "How fast side grip falls away from best_lean.", 0, (0, 20), derived=True
    )
    best_lean = Number(SETTING, "°", "Into the turn, for the most side grip.", 2, (0, 10))
    pneumatic_trail = Number(
        SETTING,
        "",
        "Lever of the aligning torque, as a share of the radius.",
        0.1,
        (0, 0.5),
        derived=True,
    )
    longitudinal_relaxation_length = Number(
        SETTING, "m", "Rolled while drive or braking builds to 63%.", 0, LENGTHS, derived=True
    )
    lateral_relaxation_length = Number(
        SETTING, "m", "Rolled while side force builds to 63%.", 0, LENGTHS, derived=True
    )
    low_speed_damping = Number(
        SETTING, "s", "The carcass's damping over its stiffness, at rest.", 0.04, (0.005, 0.5)
    )

    static_load = Number(DERIVED, default=1)  # N
    per_nominal_load = Number(DERIVED, default=1)  # 1/N: two over the load rating
    trail = Number(DERIVED)  # m, with no slip
    mirror = Number(DERIVED, default=1)  # -1 on the other side from the file's
    turns_body = Flag(DERIVED)  # whether the aligning torque acts, or is only a reading
    size = Part(TireSize)
    longitudinal_carcass = Part(Carcass)
    lateral_carcass = Part(Carcass)


class GripSummary(Struct):
    """One direction of any tire, at its static load. Slip is a ratio, or an angle in radians."""

    peak = Number(default=1)  # force per load
    peak_slip = Number(default=0.17)
    stiffness = Number(default=20)  # force per load and slip, at small slip


class Grip(Struct):
    """What other code may know of a tire on the surface under it."""

    surface = Integer(default=NO_SURFACE).local()  # the rest is saved, for the aids to read
    is_soil = Flag().local()
    scale = Number()  # the fraction of grip that damage has left
    longitudinal = Part(GripSummary)
    lateral = Part(GripSummary)
    rolling_resistance = Number()  # N per N of load
    camber_slip = Number()  # the slip angle that stands for camber thrust, per rad of lean


class Slip(Struct):
    """How the tread moves over the ground."""

    sliding = Number()  # m/s, both directions together
    combined = Number()  # √(κ² + α²)
    per_speed = Number()  # s/m; turns sliding into slip
    rolling = Number()  # from -1, backward, to 1, forward. It fades to 0 at rest
    lean = Number()  # the sine, positive with the top to the right


class TreadLine(Struct):
    """One direction of the tread's force, as `rate · sliding speed + offset`."""

    rate = Number()  # N·s/m. It has no bound as a tire comes to rest
    offset = Number()  # N
    limit = Number()  # N: this direction's half axis of the friction ellipse
    peak_slip = Number(default=0.17)


class Tread(Struct):
    """What a tire model finds at the present slip and load."""

    longitudinal = Part(TreadLine)
    lateral = Part(TreadLine)
    trail = Number()  # m behind the patch's center, at which the lateral force acts
    torque = Number()  # N·m about the normal, besides that


class GripCurve(Struct):
    """A `Pacejka` curve, scaled by a surface and by damage."""

    b = Number(default=12)
    c = Number(default=1.65)
    d = Number(default=1)
    e = Number(default=0.7)
    peak_slip = Number(default=0.17)
    slope = Number()  # coefficient per slip, from the origin to the present point
    read_at = Number()  # the value of (b s)² there


class Curves(Struct):
    """The state that only the simple tire has."""

    longitudinal = Part(GripCurve)
    lateral = Part(GripCurve)
    stiffening = Number(default=1)  # the load's factor on cornering stiffness
    side_grip = Number(default=1)  # the lean's factor on the lateral peak
    stretch = Number(default=1)  # of the lateral curve's slip, which gives both of those
    per_peak_slip = Number()  # one over the lateral one


class Sample(Struct):
    """One direction of a file's formula where it was last evaluated. Forces are per load."""

    slip = Number()
    slope = Number()
    offset = Number()
    limit = Number()


class Samples(Struct):
    """A file's formula where it was last evaluated, which is at least once a tick."""

    longitudinal = Part(Sample)
    lateral = Part(Sample)
    lean = Number()
    torque = Number()  # per load


class Scaling(Struct):
    """The state that only a tire from a file has."""

    grip = Number(default=1)  # the surface's factors, this one with damage
    stiffness = Number(default=1)
    falloff = Number(default=1)
    longitudinal_demand = Number()  # the slip of peak grip, in units of the peak over the stiffness
    lateral_demand = Number()
    load = Number()  # N, of the samples; negative while there are none


class Shear(Struct):
    """The state that only a tire on soil has."""

    cohesive_share = Number()  # of its grip under the static load
    per_slip = Number()  # the contact's length over the soil's shear modulus


class CarcassStep(Struct):
    """One direction of the carcass over a substep, in N·s/m."""

    rate = Number()  # of spring and damper together
    spring_rate = Number()


class Patch(Struct):
    """The contact patch. With two contacts it lies between them, along their summed force."""

    point = Vector()
    normal = Vector(default=(0, 0, 1))
    forward = Vector(default=(0, 1, 0))
    side = Vector(default=(1, 0, 0))
    velocity = Vector()  # of the chassis there, relative to the ground
    cosine = Number(default=1)  # between the normal and the strut
    radius = Number(default=1)  # from the axle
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
    reference_speed = Number(STATE, default=1, within=(0.01, 1e6))  # reported slip = sliding / this
    aligning_torque = Number(STATE)  # N·m about the contact normal, so positive to the left
    grip = Part(Grip, role=STATE)
    tread = Part(Tread, role=STATE).local()
    curves = Part(Curves, role=STATE).local()
    scaling = Part(Scaling, role=STATE).local()
    shear = Part(Shear, role=STATE).local()

    samples = Part(Samples, role=SCRATCH)
    slip = Part(Slip, role=SCRATCH)
    lateral_slip_speed = Number(SCRATCH)  # with camber thrust
    longitudinal_carcass = Part(CarcassStep, role=SCRATCH)
    lateral_carcass = Part(CarcassStep, role=SCRATCH)
    force_at_rest = Number(SCRATCH)  # the longitudinal force is this + force_per_spin * spin
    force_per_spin = Number(SCRATCH)
