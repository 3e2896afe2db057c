"""What a body with wheels stores: its public fields, and those that only the solver uses."""

import numpy as np

from physics.body.air import Air
from physics.body.constraints import ContactConstraints
from physics.body.ground_bodies import GroundBodies
from physics.body.hull.clearance import Clearance
from physics.body.hull.contacts import HullSearch
from physics.body.hull.manifold import RestingContacts
from physics.body.props import Props
from physics.body.rigid import BodyInputs, Motion
from physics.body.touches import Touches
from physics.core.fields import Array, Flag, Integer, Number, Vector
from physics.core.records import Part, Record
from physics.core.roles import DERIVED, INPUT, READING, SCRATCH, SETTING, STATE
from physics.ground.triangles import IGNORED_CAPACITY, CastFilter
from physics.solver.machine import Machine

NO_TRAILER = NO_HULL = -1


class ChassisFields(Record):
    can_sleep = Flag(SETTING, "Whether it may be skipped while at rest.", True)
    substep_rate = Number(SETTING, "Hz", "0 follows the simulation's.", 0, (0, 10000))
    air = Part(Air, "Drag and downforce.")
    state = Part(Motion, "The body as the substeps see it.")
    is_asleep = Flag(STATE, "Whether the group is being skipped.").local()
    is_static_friction = Flag(STATE, "Whether all grounded wheels hold the body at rest.")
    wheel_count = Integer(INPUT, "Registered wheels.")
    elapsed = Number(READING, "s", "Since the tick began.")
    substep_force = Vector(READING, "N", "All that acted in the last substep, but for gravity.")
    substep_torque = Vector(READING, "N·m", "The same, about the center of mass.")


class ChassisRecord(ChassisFields):
    mass = Number(DERIVED)
    contact_mass = Number(DERIVED)  # kg that each wheel may count on, in any direction
    strut_mass = Number(DERIVED)  # the same, along the struts
    max_stiffness = Number(DERIVED)  # N/m that the tick rate can carry
    reach_center = Vector(DERIVED)  # a box around the wheels, in the chassis frame
    reach_half_size = Vector(DERIVED)
    has_pairs = Flag(DERIVED)  # of wheels that are coupled
    has_swivels = Flag(DERIVED)

    first_wheel = Integer(INPUT)  # rows in the tables of wheels, spans and chassis
    first_span = Integer(INPUT)
    span_count = Integer(INPUT)
    trailer = Integer(INPUT, default=NO_TRAILER)
    train_index = Integer(INPUT)  # 0 for an island's lead, 1 for its trailer, and so on
    substep_count = Integer(INPUT, default=4)
    body = Part(BodyInputs, role=INPUT)
    hull_body = Integer(INPUT, default=NO_HULL)  # the body of the ground whose hull it has
    collision_group = Integer(INPUT)  # the wheels see no body of this group; 0 for an unused row
    is_alone = Flag(INPUT)  # the host knows that the wheels can reach nothing that moves
    ignored_count = Integer(INPUT)
    ignored = Array(np.int64, IGNORED_CAPACITY, INPUT)  # the serials of other bodies not to see

    is_tangled = Flag(STATE).local()  # the host's; see `Body`
    clearance = Part(Clearance, role=STATE).local()
    resting = Part(RestingContacts, role=STATE).local()
    is_in_soil = Flag(READING)  # whether any wheel was, in this tick
    has_broken_free = Flag(READING)  # whether the hold ended in this tick

    cast_filter = Part(CastFilter, role=SCRATCH)
    ground_bodies = Part(GroundBodies, role=SCRATCH)
    constraints = Part(ContactConstraints, role=SCRATCH)
    hull_search = Part(HullSearch, role=SCRATCH)
    props = Part(Props, role=SCRATCH)
    machine = Part(Machine, "A vehicle's parts.")
    touches = Part(Touches, role=READING)  # last, since few of its items are ever used
