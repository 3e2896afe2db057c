"""`WheelControllerGroup`: the wheels of one rigid body, as users hold them."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cached_property, partial
from typing import Any, Self

from panda3d.bullet import BulletBodyNode, BulletRigidBodyNode
from panda3d.core import NodePath

from physics.body.rigid import add_force
from physics.bullet.assembly import Assembly
from physics.bullet.collisions import Collision
from physics.bullet.nodes import node_of
from physics.controller import WheelController, record_of
from physics.core.errors import InputError, check_kind, checked_list
from physics.core.fields import FINITE, checked_vector
from physics.core.views import raw, view_of
from physics.events import EventSlot
from physics.ground.triangles import IGNORED_CAPACITY
from physics.model.wheels import find_pairs
from physics.powertrain.records import MAX_WHEELS
from physics.solver.chassis import ChassisFields, ChassisRecord
from physics.visuals.containers import BodyVisual


class WheelControllerGroup(ChassisFields, stored_as=ChassisRecord):
    """Wheels that carry one body. `chassis` is a NodePath of a `BulletRigidBodyNode`."""

    on_substep_complete = EventSlot("Called with the substep's length after each substep.")
    on_static_friction_broke = EventSlot("Called when the wheels stop holding the body at rest.")
    on_collision = EventSlot("Called with a `Collision` when an impact of the body has ended.")

    _wheels: tuple[WheelController, ...] = ()
    _vehicle: Any = None

    def __init__(self, chassis: NodePath[Any], **settings: Any) -> None:
        super().__init__(**settings)
        if not (
            isinstance(chassis, NodePath) and isinstance(node_of(chassis), BulletRigidBodyNode)
        ):
            raise InputError(f"A chassis must be a NodePath of a BulletRigidBodyNode: {chassis!r}.")
        record: Any = raw(self)
        self._hold(Assembly(chassis, record))

    @classmethod
    def _of_vehicle(cls, vehicle: Any, assembly: Assembly) -> Self:
        group = view_of(cls, assembly.chassis._storage, assembly.chassis._starts, is_raw=False)
        group._vehicle = vehicle
        group._hold(assembly)
        group._follow_wheels()
        return group

    def _hold(self, assembly: Assembly) -> None:
        self._assembly, assembly.group, assembly.on_leave = assembly, self, self._left

    def __repr__(self) -> str:
        return f"<WheelControllerGroup of {self.node.name}, {len(self._wheels)} wheels>"

    @property
    def chassis(self) -> NodePath[BulletRigidBodyNode]:
        return NodePath(self._assembly.path)  # a copy, for the user's `remove_node` to empty

    @property
    def node(self) -> BulletRigidBodyNode:
        return self._assembly.node

    @property
    def simulation(self) -> Any:
        """The `Simulation` that it is in, or None."""
        return self._assembly.host and self._assembly.host.simulation

    @property
    def vehicle(self) -> Any:
        """The `Vehicle` that these are the wheels of, or None if no preset made them."""
        return self._vehicle

    @property
    def wheels(self) -> tuple[WheelController, ...]:
        return self._wheels

    @property
    def speed(self) -> float:
        """The chassis's forward speed, in m/s."""
        forward = self._assembly.path.get_net_transform().get_mat().get_row3(1).normalized()
        return self._assembly.node.get_linear_velocity().dot(forward)

    @property
    def contacts(self) -> list[Collision]:
        """What the body pressed on in its last tick: one entry for each other body."""
        simulation = self.simulation
        return simulation.runtime.collisions.touching(self._assembly) if simulation else []

    @property
    def visual(self) -> NodePath[Any]:
        """The node to parent a body model under. `advance` moves it smoothly with the chassis."""
        return self._body_visual.interpolated.node

    @cached_property
    def _body_visual(self) -> BodyVisual:
        body = BodyVisual(self._assembly.path)
        if self.simulation:
            self.simulation.visuals.add(self, body)
        return body

    @property
    def arb_pairs(self) -> list[tuple[WheelController, WheelController]]:
        """The (left, right) wheels that an anti-roll bar joins, or would."""
        self.refresh()
        return [(self._wheels[a], self._wheels[b]) for a, b in find_pairs(self._assembly.wheels)]

    @property
    def substep_callback(self) -> Callable[[float], object] | None:
        """Called with the substep's length before each substep. It may read `state`, set the
        wheels' controls, and call `add_force` and `add_torque`. Such a group never sleeps."""
        return self._assembly.substep_callback

    @substep_callback.setter
    def substep_callback(self, callback: Callable[[float], object] | None) -> None:
        if callback is not None and not callable(callback):
            raise InputError(f"substep_callback must be a function or None, not {callback!r}.")
        self._assembly.substep_callback = callback
        self._assembly.mark_changed()

    def _listeners_changed(self) -> None:
        self._assembly.after_substep = self.on_substep_complete
        self._assembly.on_collision = self.on_collision
        self._assembly.mark_changed()

    @property
    def ignored_bodies(self) -> tuple[BulletRigidBodyNode, ...]:
        """Up to eight bodies that the wheels pass through. Use `layer_mask` for more."""
        return self._assembly.ignored

    @ignored_bodies.setter
    def ignored_bodies(self, bodies: Iterable[Any]) -> None:
        listed = (
            checked_list("ignored_bodies", bodies) if isinstance(bodies, Iterable) else [bodies]
        )
        nodes: tuple[Any, ...] = tuple(map(node_of, listed))
        if len(nodes) > IGNORED_CAPACITY or not all(isinstance(n, BulletBodyNode) for n in nodes):
            raise InputError(f"ignored_bodies must be at most {IGNORED_CAPACITY} Bullet bodies.")
        self._assembly.ignored = nodes
        self._assembly.mark_changed()

    def register(self, wheel: WheelController) -> None:
        """Adds a wheel. Defaults and anti-roll pairs follow the new set of wheels."""
        check_kind("The argument of register", wheel, WheelController)
        self._between_ticks(partial(self._register, wheel))

    def deregister(self, wheel: WheelController) -> None:
        """Takes a wheel off. Its readings raise until it is registered again."""
        check_kind("The argument of deregister", wheel, WheelController)
        if wheel.group is not self:
            raise InputError("This wheel is not in this group.")
        self._between_ticks(
            lambda: self._change_wheels([w for w in self._wheels if w is not wheel])
        )

    def _between_ticks(self, action: Callable[[], None]) -> None:
        """Wheels know their partners by index, so the set cannot change while they are solved."""
        self._assembly.host.between_ticks(action) if self._assembly.host else action()

    def _register(self, wheel: WheelController) -> None:
        if wheel.group is self:
            return
        if wheel.group is not None:
            raise InputError("This wheel is in another group. Deregister it there first.")
        if len(self._wheels) == MAX_WHEELS:
            raise InputError(f"A body can have at most {MAX_WHEELS} wheels.")
        self._change_wheels([*self._wheels, wheel])

    def _change_wheels(self, wheels: list[WheelController]) -> None:
        if self._vehicle:
            raise InputError(
                "A vehicle's wheels come from its preset, and cannot be changed singly."
            )
        self._assembly.set_wheels(tuple(map(record_of, wheels)))
        self._assembly.rebuilt()
        self._take_wheels(tuple(wheels))

    def _follow_wheels(self) -> None:
        """Makes facades for a vehicle's wheels, if its assembly has new ones."""
        records = self._assembly.wheels
        if records != tuple(map(record_of, self._wheels)):
            wheels = [
                view_of(WheelController, each._storage, each._starts, False) for each in records
            ]
            for wheel, record in zip(wheels, records, strict=True):
                wheel.__dict__["_raw"] = record
            self._take_wheels(tuple(wheels))

    def _take_wheels(self, wheels: tuple[WheelController, ...]) -> None:
        former, self._wheels = self._wheels, wheels
        for wheel in former:
            if wheel not in wheels:
                wheel._join(None)
        for wheel in wheels:
            if wheel not in former:
                wheel._join(self._assembly)

    def redesign(self) -> None:
        """Derives the defaults again, for the body's present mass."""
        self._assembly.redesign()

    def refresh(self) -> None:
        """Brings derived settings up to date now. The next tick would do so by itself."""
        self._assembly.refresh()

    def reset_to_defaults(self) -> None:
        for wheel in self._wheels:
            wheel.reset_to_defaults()

    def wake(self) -> None:
        self._assembly.wake()

    def break_all_static_friction(self) -> None:
        """Lets go of the hold. Tires that can will take hold again where they then are."""
        was_held = self.is_static_friction
        for wheel in self._assembly.wheels:
            wheel.tire.longitudinal_spring_force = wheel.tire.lateral_spring_force = 0.0
            wheel.is_static_friction = False
        self._assembly.chassis.is_static_friction = False
        self.wake()
        if was_held:
            self.on_static_friction_broke()

    def add_force(self, force: Any, point: Any = None) -> None:
        """Adds a world force for the next substep, at a world point or the center of mass."""
        at = self.state.position if point is None else checked_vector("point", point, FINITE, "m")
        add_force(self._assembly.chassis.state, checked_vector("force", force, FINITE, "N"), at)
        self.wake()

    def add_torque(self, torque: Any) -> None:
        """Adds a world torque for the next substep."""
        self._assembly.chassis.state.torque += checked_vector("torque", torque, FINITE, "N·m")
        self.wake()

    def _entered(self) -> None:
        for wheel in self._wheels:
            wheel._ask_for_gizmos()
        if "_body_visual" in self.__dict__:
            self.simulation.visuals.add(self, self._body_visual)

    def _left(self) -> None:
        if "_body_visual" in self.__dict__:
            self.simulation.visuals.remove(self)


def assembly_of(group: WheelControllerGroup) -> Assembly:
    """What the host holds of a group, for the library's own use."""
    return group._assembly


def body_visual_of(group: WheelControllerGroup) -> BodyVisual:
    return group._body_visual
