"""`WheelControllerGroup`: the wheels of one rigid body, as users hold them."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from panda3d.bullet import BulletBodyNode, BulletRigidBodyNode
from panda3d.core import NodePath

from physics.chassis.body import add_force
from physics.chassis.parts import MAX_WHEELS
from physics.chassis.record import Chassis
from physics.controller import WheelController
from physics.core.errors import InputError, check_kind, checked_list
from physics.core.fields import FINITE, checked_vector
from physics.core.records import READING
from physics.core.vectors import ZERO, Frame, Vec3, to_world
from physics.events import EventSlot
from physics.ground.facets import IGNORED_CAPACITY
from physics.ground.probe import clear_probe
from physics.setup.chassis import USUAL_DT, fit_chassis
from physics.setup.wheels import find_pairs, set_static_loads, share_weight
from physics.wheel.record import WheelRecord

if TYPE_CHECKING:
    from physics.scene.twin import Twin
    from physics.simulation import Simulation
    from physics.vehicle import Vehicle

STAND_IN_MASS = 1500.0  # kg, for the defaults of a static chassis, such as a test rig


def node_of(body: object) -> object:
    """Users hold a body by its node or by its NodePath, which is empty after a failed `find`."""
    return body.node() if isinstance(body, NodePath) and not body.is_empty() else body


class _Fitting(NamedTuple):
    mass: float
    inertia: Vec3
    dt: float


class WheelControllerGroup(Chassis):
    """Wheels that carry one body. `chassis` is a NodePath of a `BulletRigidBodyNode`."""

    on_substep_complete = EventSlot("Called with the substep's length after each substep.")
    on_static_friction_broke = EventSlot("Called when the wheels stop holding the body at rest.")

    _simulation: Simulation | None = None
    _substep_callback: Callable[[float], object] | None = None
    _ignored: tuple[Any, ...] = ()
    _wheels: tuple[WheelController, ...] = ()
    _design_mass = 0.0  # what springs are derived for; 0 follows the body, until the first tick
    _fitted: _Fitting | None = None  # what the derived settings hold for
    _revision = 0
    _twin: Twin | None = None

    def __init__(self, chassis: NodePath[Any], **settings: Any) -> None:
        super().__init__(**settings)
        node = node_of(chassis) if isinstance(chassis, NodePath) else None
        if not isinstance(node, BulletRigidBodyNode):
            raise InputError(f"A chassis must be a NodePath of a BulletRigidBodyNode: {chassis!r}.")
        self._chassis, self._node = NodePath(chassis), node  # `remove_node` empties the original
        self._row.on_change = self.mark_changed

    def __repr__(self) -> str:
        return f"<WheelControllerGroup of {self._node.name}, {len(self._wheels)} wheels>"

    @property
    def chassis(self) -> NodePath[BulletRigidBodyNode]:
        return NodePath(self._chassis)  # a copy, for the user's `remove_node` to empty

    @property
    def node(self) -> BulletRigidBodyNode:
        return self._node

    @property
    def simulation(self) -> Simulation | None:
        return self._simulation

    @property
    def vehicle(self) -> Vehicle | None:
        """The vehicle that these are the wheels of, if a preset made them."""
        return None

    @property
    def wheels(self) -> tuple[WheelController, ...]:
        return self._wheels

    @property
    def speed(self) -> float:
        """The chassis's forward speed, in m/s."""
        forward = self._chassis.get_net_transform().get_mat().get_row3(1).normalized()
        return self._node.get_linear_velocity().dot(forward)

    @property
    def visual(self) -> NodePath[Any]:
        """The node to parent a body model under. `advance` moves it smoothly with the chassis."""
        return self.twin.node

    @property
    def twin(self) -> Twin:
        """What moves `visual`. It is made when first asked for."""
        if self._twin is None:
            from physics.scene.twin import Twin  # whose package is built on this module

            self._twin = Twin(self._chassis, keeps_scale=False)
            if self._simulation:
                self._simulation.visuals.add(self)
        return self._twin

    @property
    def arb_pairs(self) -> list[tuple[WheelController, WheelController]]:
        """The (left, right) wheels that an anti-roll bar joins, or would."""
        self.refresh()
        return [(self._wheels[a], self._wheels[b]) for a, b in find_pairs(self._wheels)]

    @property
    def substep_callback(self) -> Callable[[float], object] | None:
        """Called with the substep's length before each substep. It may read `state`, set the
        wheels' controls, and call `add_force` and `add_torque`. Such a group never sleeps."""
        return self._substep_callback

    @substep_callback.setter
    def substep_callback(self, callback: Callable[[float], object] | None) -> None:
        if callback is not None and not callable(callback):
            raise InputError(f"substep_callback must be a function or None, not {callback!r}.")
        self._substep_callback = callback
        self.mark_changed()

    @property
    def ignored_bodies(self) -> tuple[BulletRigidBodyNode, ...]:
        """Up to eight bodies that the wheels pass through. Use `layer_mask` for more."""
        return self._ignored

    @ignored_bodies.setter
    def ignored_bodies(self, bodies: Iterable[Any]) -> None:
        listed = (
            checked_list("ignored_bodies", bodies) if isinstance(bodies, Iterable) else [bodies]
        )
        nodes = tuple(map(node_of, listed))
        if len(nodes) > IGNORED_CAPACITY or not all(isinstance(n, BulletBodyNode) for n in nodes):
            raise InputError(f"ignored_bodies must be at most {IGNORED_CAPACITY} Bullet bodies.")
        self._ignored = nodes
        self.mark_changed()

    def register(self, wheel: WheelController) -> None:
        """Adds a wheel. Defaults and anti-roll pairs follow the new set of wheels."""
        check_kind("The argument of register", wheel, WheelController)
        self._between_ticks(partial(self._register, wheel))

    def deregister(self, wheel: WheelController) -> None:
        """Takes a wheel off. Its readings raise until it is registered again."""
        check_kind("The argument of deregister", wheel, WheelController)
        if wheel.group is not self:
            raise InputError("This wheel is not in this group.")
        self._between_ticks(partial(self._deregister, wheel))

    def _between_ticks(self, action: Callable[[], None]) -> None:
        """Wheels know their partners by place, so the set cannot change while they are solved."""
        self._simulation.between_ticks(action) if self._simulation else action()

    def _register(self, wheel: WheelController) -> None:
        if wheel.group is self:
            return
        if wheel.group is not None:
            raise InputError("This wheel is in another group. Deregister it there first.")
        if len(self._wheels) == MAX_WHEELS:
            raise InputError(f"A body can have at most {MAX_WHEELS} wheels.")
        self._set_wheels((*self._wheels, wheel))
        self.redesign()
        self._reseat()

    def _deregister(self, wheel: WheelController) -> None:
        self._set_wheels(tuple(other for other in self._wheels if other is not wheel))
        self.redesign()
        self._reseat()

    def _reseat(self) -> None:
        """Not left to the next tick: a frame may be drawn first, or a wheel join another group."""
        if self._simulation:
            self._simulation.runtime.roster.refit(self)

    def _set_wheels(self, wheels: tuple[WheelController, ...]) -> None:
        former, self._wheels = set(self._wheels), wheels
        for wheel in former.symmetric_difference(wheels):
            wheel.join(None if wheel in former else self)
        if not self._simulation:
            self.raw.wheel_count = len(wheels)

    def redesign(self) -> None:
        """Derives the defaults again, for the body's present mass."""
        self._design_mass = 0.0
        self.mark_changed()
        self.refresh()

    def reset_to_defaults(self) -> None:
        for wheel in self._wheels:
            wheel.reset_to_defaults()

    def wake(self) -> None:
        self.raw.must_wake = True

    def break_all_static_friction(self) -> None:
        """Lets go of the hold. Tires that can will take hold again where they then are."""
        was_held = self.is_static_friction
        for wheel in self._wheels:
            wheel.patch.longitudinal_stress = wheel.patch.lateral_stress = 0.0
            wheel.raw.is_static_friction = False
        self.raw.is_static_friction = False
        self.wake()
        if was_held:
            self.on_static_friction_broke()

    def add_force(self, force: Any, point: Any = None) -> None:
        """Adds a world force for the next substep, at a world point or the center of mass."""
        at = self.state.position if point is None else checked_vector("point", point, FINITE, "m")
        add_force(self.raw.state, checked_vector("force", force, FINITE, "N"), at)
        self.wake()

    def add_torque(self, torque: Any) -> None:
        """Adds a world torque for the next substep."""
        self.raw.state.torque += checked_vector("torque", torque, FINITE, "N·m")
        self.wake()

    def refresh(self) -> None:
        """Brings derived settings up to date now. The next tick would do so by itself."""
        fitting = self._fitting_for(self._simulation.dt if self._simulation else USUAL_DT)
        if fitting != self._fitted and not self.is_removed:
            self.raw.mass = fitting.mass or STAND_IN_MASS
            self._fit(fitting.inertia if fitting.mass else ZERO, fitting.dt)
            self._fitted, self._revision = fitting, self._revision + 1

    def _fitting_for(self, dt: float) -> _Fitting:
        return _Fitting(self._node.get_mass(), Vec3(*self._node.get_inertia()), dt)

    def _fit(self, inertia: Vec3, dt: float) -> None:
        design_mass = self._design_mass or self.mass
        if self._wheels:
            loads = share_weight([wheel.position[:2] for wheel in self._wheels], design_mass)
            set_static_loads(self._wheels, loads)
        fit_chassis(self, self._wheels, design_mass, inertia, dt)

    # The rest is called by the library, and is not for users.

    @property
    def wheel_records(self) -> tuple[WheelRecord, ...]:
        """Its rows in the table of wheels, in order."""
        return self._wheels

    @property
    def revision(self) -> int:
        """Rises each time that the derived settings are worked out."""
        return self._revision

    def enter(self, simulation: Simulation) -> None:
        simulation.runtime.add(self)
        for record in (self, *self._wheels):
            record.refuse()
        self.refresh()
        self._simulation = simulation
        self.forget_motion()
        for wheel in self._wheels:
            wheel.raw.is_grounded = False  # its contact names a body by a place that is long gone
            wheel.ask_for_gizmos()
        if self._twin:
            simulation.visuals.add(self)

    def leave(self) -> None:
        assert self._simulation
        self._simulation.runtime.remove(self)
        if self._twin:
            self._simulation.visuals.remove(self)
        self._simulation = None
        for record in (self, *self._wheels):
            record.refuse(READING)

    def mark_changed(self) -> None:
        self._fitted = None
        if self._simulation:
            self._simulation.runtime.roster.stale[self] = None

    def keep_design(self) -> None:
        """From now on a new mass is a load on the same springs."""
        self._design_mass = self._design_mass or self.mass

    def forget_ground(self) -> None:
        for wheel in self.wheel_records:
            clear_probe(wheel.probe)

    def forget_motion(self) -> None:
        """Starts afresh from where the body now is, as after a reset."""
        state, matrix = self.raw.state, self._chassis.get_net_transform().get_mat()
        state.position, state.velocity = (
            Vec3(*matrix.get_row3(3)),
            Vec3(*self._node.linear_velocity),
        )
        state.rotation = Frame(*(Vec3(*matrix.get_row3(axis).normalized()) for axis in range(3)))
        state.outside_acceleration, state.outside_angular_acceleration = self.gravity, ZERO
        state.force = state.torque = ZERO
        self.raw.update(is_asleep=False, is_still=False, has_history=False, still_time=0.0)
        for wheel in self._wheels:
            hub, up, right = (
                to_world(state.rotation, local)
                for local in (wheel.wheel_local_position, wheel.local_up, wheel.local_right)
            )
            wheel.raw.update(wheel_world_position=state.position + hub, up=up, wheel_right=right)
