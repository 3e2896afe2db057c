"""Couples the substeps to Bullet's own step, which comes after them.

Bullet adds gravity, the gyroscopic term, joints, contacts and users' forces to a body after our
substeps. We predict them from the last tick, give that prediction to the substeps as an external
acceleration, and subtract it again before writing the velocity back. Without it, tires would give
way a little to those forces in every tick, and a parked car would creep.
"""

from physics.body.rigid import RigidBody, copy_motion
from physics.bullet.props import MAX_PROPS, Prop
from physics.core.fields import Flag, Integer, Number, Vector
from physics.core.kernel import kernel
from physics.core.records import PartList, Record
from physics.core.roles import INPUT, STATE, State
from physics.core.tolerances import BREAK_SPEED
from physics.core.vectors import ZERO, Vec3, cross, limited, norm
from physics.ground.layout import Body
from physics.solver.tables import Chassis, body_of

MAX_JERK = 100.0
"""m/s³ and rad/s³ of the prediction. It learns a lasting load quickly, but hardly an impact."""

DRIFT_SMOOTHING = 5.0
"""1/s. It is slow enough to stay clear of the tires' own ringing."""

IMPACT_SPEED = 0.1
"""m/s. A body that Bullet has changed by more in a tick, beyond the prediction, was struck."""

CAME_TO_REST, WOKE, BROKE_FREE, STRUCK = 1, 2, 4, 8
"""Bits of `Coupling.events`, which Python acts on after the solve."""


class Coupling(Record):
    """What the host keeps for each chassis, in a table whose rows match the chassis's."""

    body = Integer(INPUT)  # among the bodies of the ground
    events = Integer(INPUT)
    is_stepped_by_python = Flag(INPUT)

    has_history = Flag(STATE)  # whether the last tick gave Bullet a velocity
    must_wake = Flag(STATE).local()
    may_sleep = Flag(STATE).local()  # it has been at rest long enough for Bullet to decide
    rest_time = Number(STATE).local()
    acceleration = Vector(STATE)  # predicted, beyond gravity
    angular_acceleration = Vector(STATE)
    written_velocity = Vector(STATE)  # what Bullet was given at the end of the last tick
    written_angular_velocity = Vector(STATE)
    start_position = Vector(STATE)  # of the last tick
    start_velocity = Vector(STATE)
    drift = Vector(STATE)
    prop_count = Integer(STATE).local()
    props = PartList(Prop, MAX_PROPS, STATE).local()


@kernel
def read_body(coupling: State[Coupling], chassis: Chassis, body: Body, dt: float) -> bool:
    """Gives the solver a body's motion and its inputs. Returns whether the body was struck."""
    motion, inputs = body_of(chassis)
    surprise = norm(body.velocity - motion.velocity)
    if coupling.has_history and chassis.state.is_static_friction and surprise <= BREAK_SPEED:
        _measure_drift(coupling, body_of(chassis), body, chassis.inputs.substep_count, dt)
    else:
        coupling.drift = ZERO
    copy_motion(motion, body)
    if coupling.has_history:
        linear = (body.velocity - coupling.written_velocity) * (1.0 / dt) - inputs.gravity
        angular = (body.angular_velocity - coupling.written_angular_velocity) * (1.0 / dt)
        coupling.acceleration = _approach(coupling.acceleration, linear, dt)
        coupling.angular_acceleration = _approach(coupling.angular_acceleration, angular, dt)
    inputs.external_acceleration = coupling.acceleration
    inputs.external_angular_acceleration = coupling.angular_acceleration
    chassis.inputs.drift = coupling.drift
    coupling.start_position, coupling.start_velocity = body.position, body.velocity
    return coupling.has_history and surprise > IMPACT_SPEED


@kernel
def _approach(estimate: Vec3, observed: Vec3, dt: float) -> Vec3:
    return estimate + limited((observed - estimate) * 0.5, MAX_JERK * dt)


@kernel
def _measure_drift(
    coupling: State[Coupling], last: RigidBody, body: Body, substeps: int, dt: float
) -> None:
    """How much faster Bullet has moved a held body than the substeps did.

    Bullet moves a body by its final velocity, after the joints have acted. Tires that are not told
    of the difference let a parked car creep under a jointed load, or off a turntable.
    """
    motion = last.motion
    mean = (motion.position - coupling.start_position) * (1.0 / dt)
    mean -= (motion.velocity - coupling.start_velocity) * (0.5 / substeps)  # a turn's chord
    coupling.drift += cross(motion.angular_velocity, coupling.drift) * dt
    coupling.drift += (body.velocity - mean - coupling.drift) * min(DRIFT_SMOOTHING * dt, 1.0)


@kernel
def prepare_velocity(coupling: State[Coupling], body: RigidBody, dt: float) -> None:
    """Takes out what Bullet is about to add, so that it counts once."""
    motion, inputs = body
    linear = inputs.gravity + inputs.external_acceleration
    coupling.written_velocity = motion.velocity - linear * dt
    angular = inputs.external_angular_acceleration
    coupling.written_angular_velocity = motion.angular_velocity - angular * dt
    coupling.has_history = True
