"""`Assembly`: one Bullet body with its wheels, as the host holds it."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, Protocol

from panda3d.bullet import BulletRigidBodyNode
from panda3d.core import NodePath

from physics.body.hull.clearance import forget_clearance
from physics.bullet.coupling import Coupling
from physics.core.records import Record
from physics.core.roles import Role
from physics.core.vectors import ZERO, Frame, Vec3
from physics.core.views import blank_of, working_view
from physics.events import Event
from physics.ground.result import clear_cache
from physics.model.chassis import USUAL_DT, fit_chassis
from physics.model.state import follow_model, pose_wheel, start_rolling
from physics.model.wheels import set_static_loads, share_weight
from physics.solver.chassis import ChassisRecord
from physics.tracks.records import Span
from physics.wheel.record import WheelRecord

STAND_IN_MASS = 1500.0  # kg, for the defaults of a static chassis, such as a test rig


class Host(Protocol):
    """What an assembly needs from the runtime that it is in."""

    simulation: Any

    @property
    def dt(self) -> float: ...
    def mark_stale(self, assembly: Assembly) -> None: ...
    def refit(self, assembly: Assembly) -> None: ...
    def between_ticks(self, action: Callable[[], object]) -> None: ...


class Fitting(NamedTuple):
    """What the derived settings depend on, besides other settings."""

    mass: float
    inertia: Vec3
    dt: float


def forget_ground(chassis: Any, wheels: Iterable[Any], spans: Iterable[Any]) -> None:
    """Empties the contact caches of records, or of all the rows of tables at once."""
    forget_clearance(chassis.clearance)
    for wheel in wheels:
        clear_cache(wheel.contact_cache)
    for span in spans:
        span.triangles.generation = span.triangles.retry_ticks = 0


class Assembly:
    """Its records are raw. `group` is the facade that users hold."""

    group: Any = None
    host: Host | None = None
    wheels: tuple[WheelRecord, ...] = ()
    spans: tuple[Span, ...] = ()
    ignored: tuple[BulletRigidBodyNode, ...] = ()
    substep_callback: Callable[[float], object] | None = None
    after_substep: Event | None = None
    on_collision: Event | None = None
    on_leave: Callable[[], None] | None = None
    design_mass = 0.0  # what springs are derived for; 0 follows the body, until the first tick
    fitting: Fitting | None = None  # what the derived settings hold for
    placements = 0  # how often it was reset, or given a saved state
    revision = 0  # rises each time that they are worked out

    def __init__(self, path: NodePath[Any], chassis: ChassisRecord) -> None:
        self.path: NodePath[BulletRigidBodyNode] = NodePath(path)  # `remove_node` empties theirs
        self.node: BulletRigidBodyNode = path.node()
        self.chassis, self.coupling = chassis, working_view(blank_of(Coupling))
        self._mark_changed = chassis._storage.on_change = self.mark_changed

    @property
    def records(self) -> tuple[Record, ...]:
        return (self.chassis, self.coupling, *self.wheels, *self.spans)

    @property
    def wheel_rows(self) -> slice:
        """Its wheels' place in their table."""
        return slice(self.chassis.first_wheel, self.chassis.first_wheel + self.chassis.wheel_count)

    @property
    def is_removed(self) -> bool:
        return bool(self.chassis._storage.refused)

    @property
    def has_callback(self) -> bool:
        return bool(self.substep_callback or (self.after_substep and self.after_substep.listeners))

    @property
    def is_listened_to(self) -> bool:
        return bool(self.on_collision and self.on_collision.listeners)

    @property
    def has_new_commands(self) -> bool:
        return any(each._storage.is_touched for each in (self.chassis, *self.wheels))

    def clear_new_commands(self) -> None:
        for record in (self.chassis, *self.wheels):
            record._storage.is_touched = False

    def refuse(self, *roles: Role) -> None:
        """From now on, public fields of these roles raise `RemovedError`."""
        for record in (self.chassis, *self.wheels):
            record._storage.refused = roles

    def set_wheels(self, wheels: tuple[WheelRecord, ...]) -> None:
        for wheel in self.wheels:
            wheel._storage.on_change = None
        for wheel in wheels:
            wheel._storage.on_change = self._mark_changed
        self.wheels = wheels
        if not self.host:
            self.chassis.wheel_count = len(wheels)

    def enter(self) -> None:
        """Called by the runtime, once this is in its tables."""
        self.refresh()
        self.forget_motion()
        for wheel in self.wheels:  # they name bodies by indices that are long gone
            wheel.is_grounded = False

    def leave(self) -> None:
        """Called by the runtime, just before it takes this out of its tables."""

    def mark_changed(self) -> None:
        self.fitting = None
        if self.host:
            self.host.mark_stale(self)

    def redesign(self) -> None:
        """Derives the defaults again, for the body's present mass."""
        self.design_mass = 0.0
        self.mark_changed()
        self.refresh()

    def rebuilt(self) -> None:
        """Takes in new wheels now: a frame may be drawn before the next tick."""
        self.redesign()
        if self.host:
            self.host.refit(self)

    def keep_design(self) -> None:
        """From now on a new mass is a load on the same springs."""
        self.design_mass = self.design_mass or self.chassis.mass

    def refresh(self) -> None:
        """Brings the derived settings up to date."""
        fitting = self.fitting_for(self.host.dt if self.host else USUAL_DT)
        if fitting != self.fitting and not self.is_removed:
            self.chassis.mass = fitting.mass or STAND_IN_MASS
            inertia = fitting.inertia if fitting.mass else ZERO
            fit_chassis(self.chassis, self.wheels, self._share_weight(), inertia, fitting.dt)
            self.follow_model()
            self.fitting, self.revision = fitting, self.revision + 1
            if self.host:
                self.host.mark_stale(self)

    def fitting_for(self, dt: float) -> Fitting:
        return Fitting(self.node.get_mass(), Vec3(*self.node.get_inertia()), dt)

    def _share_weight(self) -> float:
        """Sets the wheels' static loads, and returns the mass that they are for."""
        mass = self.design_mass or self.chassis.mass
        if self.wheels:
            set_static_loads(self.wheels, share_weight([w.position[:2] for w in self.wheels], mass))
        return mass

    def follow_model(self) -> None:
        follow_model(self.chassis.machine, self.wheels, self.spans)

    def wake(self) -> None:
        self.coupling.must_wake = True

    def forget_ground(self) -> None:
        forget_ground(self.chassis, self.wheels, self.spans)

    def forget_sleep(self) -> None:
        self.chassis.is_asleep = self.coupling.may_sleep = self.coupling.has_history = False
        self.coupling.rest_time = 0.0

    def restart(self, velocity: Vec3, speed: float) -> None:
        """Starts afresh after the body was put somewhere else. The wheels roll at `speed`."""
        self.refresh()
        start_rolling(self.chassis.machine, self.wheels, speed)
        self.node.set_linear_velocity(velocity)
        self.node.set_angular_velocity(ZERO)
        self.node.clear_forces()
        self.forget_motion()
        self.forget_ground()
        self.wake()

    def forget_motion(self) -> None:
        """Starts afresh from where the body now is."""
        motion, matrix = self.chassis.state, self.path.get_net_transform().get_mat()
        motion.position = Vec3(*matrix.get_row3(3))
        motion.rotation = Frame(*(Vec3(*matrix.get_row3(axis).normalized()) for axis in range(3)))
        motion.velocity = Vec3(*self.node.linear_velocity)
        motion.angular_velocity = Vec3(*self.node.angular_velocity)
        motion.force = motion.torque = ZERO
        self.coupling.acceleration = self.coupling.angular_acceleration = ZERO
        self.forget_sleep()
        self.pose_wheels()

    def pose_wheels(self) -> None:
        """Sets the readings of where the wheels are, for use before the next tick."""
        for wheel in self.wheels:
            pose_wheel(wheel, wheel, wheel, self.chassis.state)
