"""What a chassis touches, and the impacts that those touches add up to."""

from collections.abc import Collection, Iterator
from copy import copy
from dataclasses import dataclass
from operator import itemgetter
from typing import NamedTuple

from panda3d.bullet import BulletPersistentManifold, BulletWorld
from panda3d.core import LVector3d, PandaNode, TransformState

from physics.body.touches import IMPULSE, NORMAL, POINT, SPEED
from physics.bullet.assembly import Assembly
from physics.bullet.event_queue import EventQueue
from physics.bullet.mirror import Mirror
from physics.core.tolerances import RESTING_SPEED
from physics.core.vectors import Vec3, norm

MAX_IMPACT_TIME = 0.1
"""s. A longer one, such as a scrape along a rough wall, is reported in parts."""

MOTION = ("position", "velocity", "angular_velocity")


class Collision(NamedTuple):
    body: PandaNode  # the other one
    point: Vec3  # m, in the world
    normal: Vec3  # toward this chassis
    speed: float  # m/s of approach
    impulse: float  # N·s
    local_point: Vec3  # in the chassis's frame, as it stood at that instant
    local_normal: Vec3


@dataclass(slots=True)
class _Touch:
    point: Vec3
    normal: Vec3
    speed: float
    impulse: Vec3
    pose: TransformState  # of the chassis
    age: float = 0.0

    def add(self, other: "_Touch") -> None:
        self.impulse += other.impulse
        if other.speed > self.speed:
            self.point, self.normal, self.speed = other.point, other.normal, other.speed
            self.pose = other.pose

    def collision(self, body: PandaNode) -> Collision:
        inverse, speed = self.pose.get_inverse().get_mat(), max(self.speed, 0.0)
        local = Vec3(*inverse.xform_point(self.point)), Vec3(*inverse.xform_vec(self.normal))
        return Collision(body, self.point, self.normal, speed, norm(self.impulse), *local)


Pair = tuple[Assembly, PandaNode]


def _copied(impacts: dict[Pair, _Touch]) -> dict[Pair, _Touch]:
    return {pair: copy(impact) for pair, impact in impacts.items()}


class Collisions:
    def __init__(self, world: BulletWorld, mirror: Mirror, events: EventQueue) -> None:
        self.impacts: dict[Pair, _Touch] = {}  # those that are still going on
        self._world, self._mirror, self._events = world, mirror, events

    def save(self) -> dict[Pair, _Touch]:
        """For snapshots: an impact that spans one is reported again, and whole, in a replay."""
        return _copied(self.impacts)

    def restore(self, saved: dict[Pair, _Touch]) -> None:
        self.impacts = _copied(saved)

    def touching(self, assembly: Assembly) -> list[Collision]:
        return [touch.collision(body) for (_, body), touch in self._touches([assembly]).items()]

    def update(self, assemblies: Collection[Assembly], dt: float) -> None:
        """After a tick. An impact lasts for as long as the two bodies go on approaching."""
        touches = self._touches(dict.fromkeys([*assemblies, *(own for own, _ in self.impacts)]))
        for pair, impact in list(self.impacts.items()):
            impact.age += dt
            if touch := touches.pop(pair, None):
                impact.add(touch)
            if not touch or touch.speed < RESTING_SPEED or impact.age >= MAX_IMPACT_TIME:
                del self.impacts[pair]
                if pair[0].host and pair[0].on_collision:
                    self._events.post(pair[0].on_collision, impact.collision(pair[1]))
        self.impacts.update(item for item in touches.items() if item[1].speed >= RESTING_SPEED)

    def _touches(self, assemblies: Collection[Assembly]) -> dict[Pair, _Touch]:
        touches: dict[Pair, _Touch] = {}
        present: dict[PandaNode, Assembly] = {each.node: each for each in assemblies if each.host}
        for pair, touch in (*self._solved(present), *self._in_bullet(present)):
            if touches.setdefault(pair, touch) is not touch:
                touches[pair].add(touch)
        return touches

    def _solved(self, assemblies: dict[PandaNode, Assembly]) -> Iterator[tuple[Pair, _Touch]]:
        for assembly in assemblies.values():
            touches = assembly.chassis.touches
            for each in touches.items[: touches.count] if touches.count else ():
                if self._mirror.has_body(each.body):
                    numbers, pose = each.numbers.tolist(), assembly.path.get_net_transform()
                    point, normal, impulse = (
                        Vec3(*numbers[at : at + 3]) for at in (POINT, NORMAL, IMPULSE)
                    )
                    touch = _Touch(point, normal, numbers[SPEED], impulse, pose)
                    yield (assembly, self._mirror.node(each.body)), touch

    def _in_bullet(self, assemblies: dict[PandaNode, Assembly]) -> Iterator[tuple[Pair, _Touch]]:
        for manifold in self._world.get_manifolds():
            if not manifold.get_num_manifold_points():
                continue
            first, second = manifold.node0, manifold.node1
            if not (first in assemblies or second in assemblies):
                continue
            if found := self._of_manifold(manifold):
                point, normal, speed, impulse = found
                for own, other, side in ((first, second, 1.0), (second, first, -1.0)):
                    if assembly := assemblies.get(own):
                        pose = assembly.path.get_net_transform()
                        touch = _Touch(point, normal * side, speed, impulse * side, pose)
                        yield (assembly, other), touch

    def _of_manifold(
        self, manifold: BulletPersistentManifold
    ) -> tuple[Vec3, Vec3, float, Vec3] | None:
        """The point, normal and speed of its fastest approach, and the impulse on `node0`."""
        contacts = [each for each in manifold.manifold_points if each.applied_impulse > 0.0]
        if not contacts:
            return None
        first, second = self._motion(manifold.node0), self._motion(manifold.node1)
        velocity, spin = second[0] - first[0], second[1] - first[1]
        impulse, approaches = LVector3d(), []
        for contact in contacts:
            at, way = contact.position_world_on_b, contact.normal_world_on_b
            point, normal = LVector3d(at.x, at.y, at.z), LVector3d(way.x, way.y, way.z)
            impulse += normal * contact.applied_impulse
            approaches.append(((velocity + spin.cross(point)).dot(normal), point, normal))
        speed, point, normal = max(approaches, key=itemgetter(0))
        return _plain(point), _plain(normal), speed, _plain(impulse)

    def _motion(self, node: PandaNode) -> tuple[LVector3d, LVector3d]:
        """A body's velocity at the world's origin, and its spin, as when the tick began."""
        index = self._mirror.index_of(node)
        if index is None:
            return LVector3d(), LVector3d()
        bodies = self._mirror.ground.bodies
        position, velocity, spin = (LVector3d(*bodies[name][index].tolist()) for name in MOTION)
        return velocity - spin.cross(position), spin


def _plain(vector: LVector3d) -> Vec3:
    return Vec3(vector.x, vector.y, vector.z)
