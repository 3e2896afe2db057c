"""Tells from the contacts of Bullet's last step whether a prop is crushed, or sunk in the ground.

There are two signs. Contacts that ask for the impossible push against each other harder in each of
Bullet's iterations, until their impulses far exceed the twice its momentum that would bounce a body
back. And they grow deeper than the speed of the two bodies explains.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, NamedTuple

from panda3d.bullet import BulletRigidBodyNode as Node
from panda3d.bullet import BulletWorld
from panda3d.core import LVector3f

from physics.bullet.manifolds import Manifolds
from physics.bullet.mirror import Mirror
from physics.bullet.mirror.exchange import BODY_VECTORS, SPIN, VELOCITY

ERROR_REDUCTION = 0.2
"""Of a contact's depth, that Bullet removes in a step. It does so with a velocity, which stays.

So a depth is measured here by that velocity, its kick. At 100 Hz, 1 m/s stands for 5 cm.
"""

MAX_KICK = 2.0
"""m/s that the ground may give a prop in a step, beyond what its own speed explains."""

CRUSHING_KICK = 0.8
"""m/s. What a kinematic body has pressed this deep is not yielding."""

SLIGHT_KICK = 0.4
"""m/s. Shallower contacts that oppose each other only hold a prop, as a tight slot does."""

APPROACHING = 0.1
"""m/s. The contacts of a steady push close more slowly."""

LEVERAGE = 3.0
"""Of its mass, that a gate may resist with when it is pushed near its hinge."""

IN_LINE = 0.5
"""The cosine above which a contact takes part in a push."""


class Contact(NamedTuple):
    other: Node
    is_ground: bool  # the other body is static or kinematic
    normal: LVector3f  # toward the prop
    impulse: float  # N·s
    kick: float  # m/s, for its depth
    excess_kick: float  # m/s, beyond what is left of an impact
    other_velocity: LVector3f  # m/s at the contact, before the step
    speed: float  # m/s of one body past the other, likewise
    is_impact: bool  # they were approaching


def is_ground(node: Any) -> bool:
    return bool(node.is_static() or node.is_kinematic())


def _total(contacts: Iterable[Contact]) -> LVector3f:
    return sum((each.normal * each.impulse for each in contacts), LVector3f())


def _resists(contact: Contact, way: LVector3f) -> bool:
    return contact.normal.dot(way) < -IN_LINE


def _is_excessive(impulse: float, mass: float, speeds: Iterable[float]) -> bool:
    return impulse > mass * (MAX_KICK + 2 * max(speeds, default=0))


class Squeezes:
    """The contacts of one step, which it reads as they are needed."""

    def __init__(self, world: BulletWorld, mirror: Mirror, manifolds: Manifolds, dt: float) -> None:
        self._world, self._mirror, self.manifolds, self._dt = world, mirror, manifolds, dt
        self._contacts: dict[Node, list[Contact]] = {}
        self._motions: dict[Node, list[LVector3f]] = {}

    def depth_of(self, kick: float) -> float:
        return kick * self._dt / ERROR_REDUCTION

    def suspects(self) -> list[Node]:
        """The props that are worth a closer look. A thin one is crushed at no depth at all."""
        least = -math.inf if self._mirror.kinematic_bodies else self.depth_of(SLIGHT_KICK)
        strains = self.manifolds.inspect(least)
        if strains is None:
            return []
        numbers, depths, pushes, is_on_ground, is_on_kinematic = strains
        kicks = depths / self.depth_of(1.0)
        is_sunk = (kicks > MAX_KICK) | ((kicks > SLIGHT_KICK) & (pushes > MAX_KICK))
        is_pushed = pushes > (0 if kicks.max(initial=0) > CRUSHING_KICK else MAX_KICK)
        numbers = numbers[(is_on_ground & is_sunk) | (is_on_kinematic & is_pushed)]
        manifolds = self.manifolds.numbered(numbers)
        nodes: Any = (node for each in manifolds for node in (each.node0, each.node1))
        return list(filter(self.is_prop, dict.fromkeys(nodes)))

    def contacts(self, node: Node) -> list[Contact]:
        if node not in self._contacts:
            manifolds = self.manifolds.of_body(node)
            self._contacts[node] = [each for one in manifolds for each in self._read(one, node)]
        return self._contacts[node]

    def _read(self, manifold: Any, node: Node) -> Iterator[Contact]:
        other, side = (manifold.node1, 1) if manifold.node0 == node else (manifold.node0, -1)
        is_solid = self._mirror.index_of(other) is not None and other.collision_response
        for point in manifold.manifold_points if is_solid else ():
            at, normal = point.position_world_on_b, point.normal_world_on_b * side
            other_velocity = self.velocity_at(other, at)
            velocity = self.velocity_at(node, at) - other_velocity
            parting, kick = velocity.dot(normal), -point.distance / self.depth_of(1.0)
            yield Contact(
                other,
                is_ground(other),
                normal,
                point.applied_impulse,
                kick,
                kick - max(parting, -parting * ERROR_REDUCTION),
                other_velocity,
                velocity.length(),
                parting < -APPROACHING,
            )

    def is_prop(self, node: Node) -> bool:
        index = self._mirror.index_of(node)
        is_chassis = index is not None and self._mirror.ground.bodies["collision_group"][index]
        return not (index is None or is_chassis or is_ground(node))

    def velocity_at(self, node: Node, point: Any) -> LVector3f:
        position, velocity, spin = self._motion(node)
        return velocity + spin.cross(point - position)

    def _motion(self, node: Node) -> list[LVector3f]:
        """The position, velocity and spin as Bullet's step began, which is after our substeps."""
        if node not in self._motions:
            index, exchange = self._mirror.index_of(node), self._mirror.exchange
            body = self._mirror.ground.bodies[index]
            rates: Any = body["velocity"], body["angular_velocity"]
            if exchange.links[index]["is_driven"]:
                rates = exchange.vectors.reshape(-1, BODY_VECTORS, 3)[index, [VELOCITY, SPIN]]
            self._motions[node] = [LVector3f(*each.tolist()) for each in (body["position"], *rates)]
        return self._motions[node]

    @cached_property
    def _joined(self) -> dict[Node, list[Any]]:
        """The other ends of each body's joints. None is the world."""
        joined = defaultdict(list)
        for joint in self._world.get_constraints():
            if joint.enabled:
                joined[joint.rigid_body_a].append(joint.rigid_body_b)
                joined[joint.rigid_body_b].append(joint.rigid_body_a)
        return joined

    def is_anchored(self, prop: Node) -> bool:
        """Whether a joint to the ground, or a locked axis, says where it belongs."""
        is_joined = any(end is None or is_ground(end) for end in self._joined[prop])
        return is_joined or 0 in tuple(prop.linear_factor)

    def island(self, prop: Node, way: LVector3f | None = None) -> list[Node]:
        """The prop and the dynamic bodies that it pushes, also through others, or only one way."""
        members = [prop]
        for node in members:
            pushed = [
                each.other
                for each in self.contacts(node)
                if each.impulse > 0 and (way is None or _resists(each, way))
            ]
            for other in (*pushed, *self._joined[node]):
                is_known = self._mirror.index_of(other) is not None
                if is_known and not is_ground(other) and other not in members:
                    members.append(other)
        return members

    def crusher(self, prop: Node) -> Node | None:
        """The kinematic body that drives the prop against the ground, a joint or a vehicle."""
        works: dict[Node, float] = defaultdict(float)
        for each in self.contacts(prop):
            if each.is_ground:
                works[each.other] += each.other_velocity.dot(each.normal) * each.impulse
        pusher = max(works, key=works.__getitem__, default=None)
        is_pushed = pusher is not None and works[pusher] > 0
        return pusher if is_pushed and self._is_blocked(prop, pusher) else None

    def _is_blocked(self, prop: Node, pusher: Node | None) -> bool:
        pushing = [each for each in self.contacts(prop) if each.other == pusher]
        push, way = _total(pushing).length(), _total(pushing).normalized()
        row = self.island(prop, way)
        mass, is_anchored = sum(node.mass for node in row), any(map(self.is_anchored, row))
        contacts = [each for node in row for each in self.contacts(node)]
        ahead = [each for each in contacts if each.other != pusher and _resists(each, way)]
        by_ground = -_total(each for each in ahead if each.is_ground).dot(way)
        is_hard = _is_excessive(min(by_ground, push), mass, (each.speed for each in contacts))
        if is_hard or (any(each.is_ground for each in ahead) and self.is_sunk(prop)):
            return True
        is_impact = any(each.is_impact for each in pushing)  # near a hinge, that is as hard
        speeds = (each.other_velocity.length() for each in pushing)
        if is_anchored and not is_impact and _is_excessive(push, LEVERAGE * mass, speeds):
            return True
        # Bullet takes a chassis for free even where our solver holds it, so only depth can tell.
        by_others = -_total(each for each in ahead if not self.is_prop(each.other)).dot(way)
        in_line = (each for each in contacts if abs(each.normal.dot(way)) > IN_LINE)
        is_deep = any(each.excess_kick > CRUSHING_KICK for each in in_line)
        return is_deep and (is_anchored or by_others > IN_LINE * push)

    def is_sunk(self, prop: Node) -> bool:
        """Whether the ground throws it out faster than it came, or a mesh pushes it both ways."""
        contacts = [each for each in self.contacts(prop) if each.is_ground]
        kick = max((each.kick for each in contacts), default=0)
        if kick <= SLIGHT_KICK or self.is_anchored(prop):
            return False
        velocity = self._motion(prop)[1]
        speeds = [max(each.speed, (velocity - each.other_velocity).length()) for each in contacts]
        opposed = sum(each.impulse for each in contacts) - _total(contacts).length()
        return kick > MAX_KICK + max(speeds) or _is_excessive(opposed, prop.mass, speeds)
