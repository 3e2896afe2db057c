"""Everything that one group of wheels stores: its private body, its ground and its sleep."""

from physics.chassis.parts import Air, Machine
from physics.core.fields import Array, Flag, Integer, Number, Rotation, Vector
from physics.core.records import READING, SETTING, Part, Record
from physics.ground.facets import Neighborhood

MAX_SUPPORTS = 12
MAX_BLOCKS = 24
SUBSTEP_RATES = (0.0, 10000.0)  # Hz

BECAME_STILL, STIRRED, BROKE_FREE, STRUCK = 1, 2, 4, 8
"""Bits of `Chassis.events`."""


class BodyState(Record):
    """A private copy of a rigid body, which the substeps move. Bullet gets its velocity."""

    position = Vector(READING, "m", "The center of mass.")
    rotation = Rotation()
    velocity = Vector(READING, "m/s", "In the world.")
    angular_velocity = Vector(READING, "rad/s", "In the world.")
    force = Vector()  # gathered for this substep
    torque = Vector()
    inverse_mass = Vector()  # along each world axis, since Bullet can lock any
    inverse_inertia = Vector()  # about each local axis
    angular_factor = Vector(default=(1, 1, 1))
    outside_acceleration = Vector()  # what Bullet will add: gravity, joints, contacts, forces
    outside_angular_acceleration = Vector()
    handed_velocity = Vector()  # what Bullet was given at the end of the last tick
    handed_angular_velocity = Vector()


class Support(Record):
    """A moving body that the group's wheels are near."""

    serial = Integer()
    body = Integer()
    contacts = Integer()
    impulse = Vector()
    angular_impulse = Vector()
    blow = Vector()
    angular_blow = Vector()
    mass = Number()  # of the real body; 0 if it is kinematic
    load_share = Number(default=1)  # of the wheels' load, that it got in the last tick
    state = Part(BodyState)


class Block(Record):
    """A contact that no spring can take: a wall, a sidewall, a strut at its end."""

    point = Vector()
    normal = Vector()
    least_speed = Number()  # m/s apart
    mass = Number()
    impulse = Number()
    wheel = Integer()
    support = Integer()


class Chassis(Record):
    """One group's row."""

    is_asleep = Flag(READING, "Whether the group is being skipped.")
    is_static_friction = Flag(READING, "Whether all grounded wheels hold the body at rest.")
    can_sleep = Flag(SETTING, "Whether it may be skipped while at rest.", True)
    leads_island = Flag()  # false for a towed group and for an empty row
    is_stepped_by_python = Flag()
    is_still = Flag()  # long enough that Bullet may put it to sleep
    must_wake = Flag()
    has_history = Flag()  # whether the last tick handed Bullet a velocity
    has_pairs = Flag()
    events = Integer()
    body = Integer()
    team = Integer()
    first_wheel = Integer()
    wheel_count = Integer(READING, "Registered wheels.")
    row_count = Integer()  # those, and the spans of tracks after them
    trailer = Integer(default=-1)
    substep_count = Integer(default=4)
    support_count = Integer()
    block_count = Integer()
    input_sum = Number()  # tells a sleeper that a control has changed
    still_time = Number()
    low = Vector()  # the box that the wheels can reach
    high = Vector()
    substep_rate = Number(SETTING, "Hz", "0 follows the simulation's.", 0, SUBSTEP_RATES)
    elapsed = Number(READING, "s", "Since the tick began.")
    mass = Number()
    contact_mass = Number()  # kg that each wheel may count on, in any direction
    strut_mass = Number()  # the same, along the struts
    max_stiffness = Number()  # N/m that the tick rate can carry
    gravity = Vector()
    start_position = Vector()
    start_velocity = Vector()
    drift = Vector()  # m/s by which Bullet's step outruns the substeps
    reach_center = Vector()  # a local box around the wheels
    reach_size = Vector()
    substep_force = Vector(READING, "N", "All that acted in the last substep, but for gravity.")
    substep_torque = Vector(READING, "N·m", "The same, about the center of mass.")
    state = Part(BodyState, "The body as the substeps see it.")
    air = Part(Air, "Drag and downforce.")
    neighborhood = Part(Neighborhood)
    machine = Part(Machine)
    supports = Array(Support, MAX_SUPPORTS)
    blocks = Array(Block, MAX_BLOCKS)
