"""What the solver keeps for a wheel between substeps: its contacts, patch, grip and shaft."""

from physics.core.fields import Flag, Integer, Number, Vector
from physics.core.records import READING, Part, Record
from physics.wheel.parts import Pacejka


class Contact(Record):
    """A place where the ground carries the tire."""

    point = Vector(READING, "m", "In the world.")
    normal = Vector(READING, "", "Out of the ground.", (0, 0, 1))
    share = Number(READING, "", "Of the wheel's load, before the normals are blended.")
    body = Integer()
    support = Integer(default=-1)  # the body's place among the group's supports, if it moves


class Patch(Record):
    """The contact patch. With two contacts it lies between them, along their summed force."""

    point = Vector()
    normal = Vector(default=(0, 0, 1))
    forward = Vector(default=(0, 1, 0))
    side = Vector(default=(1, 0, 0))
    velocity = Vector()  # of the strut's foot over the ground
    cosine = Number(default=1)  # between the normal and the strut
    radius = Number(default=1)  # from the axle
    mobility = Number()  # 1/kg, of loose ground
    loose_load = Number()  # N, that the same loose ground bore in the last substep
    most_load = Number()  # N, that it can bear
    loose_share = Number()
    loose_body = Integer()
    lift_ratio = Number()  # friction along the strut, per load
    is_edge = Flag()
    longitudinal_stress = Number()  # N, held by the carcass as a spring
    lateral_stress = Number()
    longitudinal_sliding = Number()  # m/s, of the ground under the tread
    lateral_sliding = Number()
    sliding = Number()
    slip = Number()  # combined
    reference_speed = Number(default=1)  # m/s, that turns sliding into the slip that is reported
    carcass_rate = Number()  # N·s/m
    force_at_rest = Number()  # N; the longitudinal force is this + force_per_spin * spin
    force_per_spin = Number()
    lateral_slip_speed = Number()  # m/s, with camber thrust


class Grip(Record):
    """The tire's friction combined with the surface under it and its own damage."""

    surface = Integer(default=-1)
    damage = Number()
    longitudinal = Part(Pacejka)
    lateral = Part(Pacejka)
    longitudinal_peak = Number(default=0.17)
    lateral_peak = Number(default=0.17)
    rolling_resistance = Number()  # N per N of load
    camber_slip = Number()  # slip angle that gives the same force, per lean
    longitudinal_slope = Number()  # coefficient per slip
    lateral_slope = Number()
    read_at = Number()  # the (b s)² that they were read at
    load = Number()  # N, after load sensitivity


class Shaft(Record):
    """The wheel's spin as one unknown of the implicit solve. Impulses are in N·m·s."""

    speed = Number()
    free_speed = Number()  # with only the tire and the motor acting
    mobility = Number()  # 1 / (inertia + the tire's stiffness over one substep)
    drag_limit = Number()
    drag_impulse = Number()
    assist_target = Number()
    assist_low = Number()
    assist_high = Number()
    assist_impulse = Number()
    drive_share = Number()
    is_braking = Flag()  # whether the assist is ABS
