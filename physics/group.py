"""`WheelControllerGroup`: the wheels of one rigid body, as users hold them."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

from panda3d.bullet import BulletBodyNode, BulletRigidBodyNode
from panda3d.core import NodePath

from physics.chassis.body import add_force
from physics.chassis.parts import MAX_WHEELS
from physics.chassis.record import Chassis
from physics.controller import WheelController
from physics.core.fields import Vector
from physics.core.vectors import ZERO, Vec3
from physics.events import EventSlot
from physics.setup import wheels as wheel_setup
from physics.setup.chassis import fit_chassis
from physics.wheel.record import WheelRecord
from presets.errors import InputError, check_kind

if TYPE_CHECKING:
    from physics.scene.twin import Twin
    from physics.simulation import Simulation
    from physics.vehicle import Vehicle

MAX_IGNORED = 8
STAND_IN_MASS = 1500.0  # kg, for the defaults of a static chassis, such as a test rig

_world_vector = Vector(within=(-1e12, 1e12))
_world_vector.name = "A force, torque or point"


class WheelControllerGroup(Chassis):
    """Wheels that carry one body. `chassis` is a NodePath of a `BulletRigidBodyNode`."""

    on_substep_complete = EventSlot("Called with the substep's length after each substep.")
    on_static_friction_broke = EventSlot("Called when the wheels stop holding the body at rest.")

    _simulation: Simulation | None = None
    _substep_callback: Callable[[float], object] | None = None
    _ignored: tuple[Any, ...] = ()
    _design_mass = 0.0  # what springs are derived for; 0 follows the body, until the first tick
    _fitted_inertia = ZERO
    _is_stale = True
    _twin: Twin | None = None
    _revision = 0  # counts refreshes
    _vehicle: Vehicle | None = None

    def __init__(self, chassis: NodePath[Any], **settings: Any) -> None:
        super().__init__(**settings)
        self._adopt(chassis)

    def _adopt(self, chassis: NodePath[Any]) -> None:
        node = chassis.node() if isinstance(chassis, NodePath) and not chassis.is_empty() else None
        if not isinstance(node, BulletRigidBodyNode):
            raise InputError(f"A chassis must be a NodePath of a BulletRigidBodyNode: {chassis!r}.")
        self._chassis, self._node = chassis, node
        self._wheels: tuple[WheelController, ...] = ()
        self._spans: tuple[WheelRecord, ...] = ()
        self._row.on_change = self._changed

    @property
    def chassis(self) -> NodePath[BulletRigidBodyNode]:
        return self._chassis

    @property
    def simulation(self) -> Simulation | None:
        return self._simulation

    @property
    def vehicle(self) -> Vehicle | None:
        """The vehicle that these are the wheels of, if a preset made them."""
        return self._vehicle

    @property
    def wheels(self) -> tuple[WheelController, ...]:
        return self._wheels

    @property
    def visual(self) -> NodePath[Any]:
        """The node to parent a body model under. `advance` moves it smoothly with the chassis."""
        return self._drawn().node

    def _drawn(self) -> Twin:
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
        return [(self._wheels[a], self._wheels[b]) for a, b in wheel_setup.find_pairs(self._wheels)]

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
        self._changed()

    @property
    def ignored_bodies(self) -> tuple[BulletRigidBodyNode, ...]:
        """Up to eight bodies that the wheels pass through. Use `layer_mask` for more."""
        return self._ignored

    @ignored_bodies.setter
    def ignored_bodies(self, bodies: Iterable[Any]) -> None:
        nodes = tuple(body.node() if isinstance(body, NodePath) else body for body in bodies)
        if len(nodes) > MAX_IGNORED or not all(isinstance(n, BulletBodyNode) for n in nodes):
            raise InputError(f"ignored_bodies must be at most {MAX_IGNORED} Bullet bodies.")
        self._ignored = nodes
        self._changed()

    def register(self, wheel: WheelController) -> None:
        """Adds a wheel. Defaults and anti-roll pairs follow the new set of wheels."""
        check_kind("The argument of register", wheel, WheelController)
        if wheel.group is self:
            return
        if wheel.group is not None:
            raise InputError("This wheel is in another group. Deregister it there first.")
        if len(self._wheels) == MAX_WHEELS:
            raise InputError(f"A body can have at most {MAX_WHEELS} wheels.")
        self._set_wheels((*self._wheels, wheel))
        wheel._join(self)
        self.redesign()

    def deregister(self, wheel: WheelController) -> None:
        """Takes a wheel off. Its readings raise until it is registered again."""
        if wheel.group is not self:
            raise InputError("This wheel is not in this group.")
        self._set_wheels(tuple(other for other in self._wheels if other is not wheel))
        wheel._join(None)
        self.redesign()
        if self._simulation:  # free its row now, as it may join another group before the next tick
            self._simulation.between_ticks(self._simulation._take_in_changes)

    def _set_wheels(self, wheels: tuple[WheelController, ...]) -> None:
        if self.machine.is_fitted:
            raise InputError(
                "A vehicle's wheels come from its preset, and cannot be changed singly."
            )
        self._wheels = wheels
        if not self._simulation:
            self.report(wheel_count=len(wheels))

    def redesign(self) -> None:
        """Derives the defaults again, for the body's present mass."""
        if not self.machine.is_fitted:
            self._design_mass = 0.0
        self._changed()
        self.refresh()

    def reset_to_defaults(self) -> None:
        for wheel in self._wheels:
            wheel.reset_to_defaults()

    def wake(self) -> None:
        self.must_wake = True

    def break_all_static_friction(self) -> None:
        """Lets go of the hold. Tires that can will take hold again where they then are."""
        was_held = self.is_static_friction
        for wheel in self._wheels:
            wheel.patch.longitudinal_stress = wheel.patch.lateral_stress = 0.0
            wheel.report(is_static_friction=False)
        self.report(is_static_friction=False)
        self.wake()
        if was_held:
            self.on_static_friction_broke()

    def add_force(self, force: Any, point: Any = None) -> None:
        """Adds a world force for the next substep, at a world point or the center of mass."""
        at = self.state.position if point is None else _world_vector.checked(point)
        add_force(self.state, _world_vector.checked(force), at)
        self.wake()

    def add_torque(self, torque: Any) -> None:
        """Adds a world torque for the next substep."""
        self.state.torque += _world_vector.checked(torque)
        self.wake()

    def _changed(self) -> None:
        self._is_stale = True
        if self._simulation:
            self._simulation._stale[self] = None

    def refresh(self) -> None:
        """Brings derived settings up to date now. The next tick would do so by itself."""
        mass, inertia = self._node.get_mass(), Vec3(*self._node.get_inertia())
        if self._row.refused or (
            not self._is_stale and math.isclose(mass, self.mass, rel_tol=1e-6)
        ):
            return
        self.mass = mass or STAND_IN_MASS
        design_mass = self._design_mass or self.mass
        if self._wheels and not self.machine.is_fitted:
            places = [wheel.position[:2] for wheel in self._wheels]
            wheel_setup.set_static_loads(
                self._wheels, wheel_setup.share_weight(places, design_mass)
            )
        dt = self._simulation.dt if self._simulation else 0.01
        fit_chassis(self, self._wheels, design_mass, inertia if mass else ZERO, dt)
        self._shape_spans()
        self._is_stale, self._fitted_inertia = False, inertia
        self._revision += 1

    def _shape_spans(self) -> None:
        """A track's spans grip as its road wheels do, and have no brake or inertia of their own."""
        for place, span in enumerate(self._spans):
            span.become(self._wheels[place % 2])
            span.inertia, span.reaction_inertia = 1e-3 * span.inertia, 0.0
            span.brake_torque = span.handbrake_torque = span.rolling_resistance_torque = 0.0
