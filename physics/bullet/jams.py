"""Frees the props that Bullet has jammed, before they thrash and throw what touches them.

The step that showed a jam is taken back, for the prop and for all that it sped up. Bullet then
skips the pairs that jammed, until they have come apart. A crushed prop lets the kinematic body pass
through it. One that is sunk in the ground is carried out by the shortest way, or held if it has
none. Bullet offers no hook between finding its contacts and solving them, where this could be
prevented.
"""

from collections.abc import Container
from typing import Any, NamedTuple

from panda3d.bullet import BulletRigidBodyNode as Node
from panda3d.bullet import BulletWorld
from panda3d.core import LMatrix3f, LPoint3f, LQuaternionf, LVector3f, NodePath

from physics.bullet.manifolds import Manifolds, contact_test, dispatcher_of
from physics.bullet.mirror import Mirror
from physics.bullet.mirror.mirror import QueryFilter
from physics.bullet.skipped_pairs import SkippedPairs
from physics.bullet.squeezes import CRUSHING_KICK, SLIGHT_KICK, Contact, Squeezes
from physics.bullet.tangles import MIN_PLACEMENT
from physics.core.vectors import Vec3

CARRY_SPEED = 1.0
"""m/s. A vehicle that is carried along hops by 5 cm when the prop stops."""

RISE = 0.1
"""The least slope of a way out through a wall, since the floor may be of the same mesh."""

NUDGE = 0.5  # m/s and rad/s that a body may keep, of what a jam has given it
SAME_WAY = 0.95  # the cosine above which only one of two ways out is tried
SEARCH_GROWTH = 1.5  # of the distance, from one try to the next
MAX_FALL = 1000.0  # m within which a prop needs ground below it, to be let out downward

_WORLD: Any = NodePath()


class Jam(NamedTuple):
    passing: tuple[Node, ...] = ()  # the bodies that pass through the prop
    ground: tuple[Node, ...] = ()  # those that it is carried out of
    way_out: LVector3f = LVector3f.zero()  # zero if there is none
    position: LPoint3f = LPoint3f.zero()  # where it was carried to


def _holds(body: Node, ground: Container[Node]) -> bool:
    """Whether a sunk prop has to get clear of a body. Other kinematic ones pass through it."""
    return body in ground or (body.is_static() and not body.is_kinematic())


class Jams:
    def __init__(self, world: BulletWorld, mirror: Mirror) -> None:
        self._world, self._mirror = world, mirror
        self._dispatcher, self._pairs = dispatcher_of(world), SkippedPairs(world)
        self._jams: dict[Node, Jam] = {}
        self._has_awake_props = mirror.has_awake_props

    def save(self) -> dict[Node, Jam]:
        return dict(self._jams)

    def restore(self, saved: dict[Node, Jam]) -> None:
        for prop in {**self._jams, **saved}:
            self._set(prop, saved.get(prop, Jam()))
        self._jams = dict(saved)  # in their order
        self._pairs.clear_stale_contacts()

    def crushed_by(self, body: object) -> tuple[Node, ...]:
        return tuple(prop for prop, jam in self._jams.items() if body in jam.passing)

    def update(self, dt: float) -> None:
        """After Bullet's step."""
        is_awake = self._has_awake_props()
        if not (is_awake or self._jams):
            return
        manifolds = Manifolds(self._world, self._dispatcher)
        squeezes = Squeezes(self._world, self._mirror, manifolds, dt)
        for prop in squeezes.suspects() if is_awake else ():
            self._diagnose(prop, squeezes)
        for prop, jam in list(self._jams.items()):
            if not squeezes.is_prop(prop):
                self._set(prop, Jam())
            elif not (prop.active or any(each.active for each in jam.passing)):
                continue
            elif self._is_carried(prop, jam):
                self._carry(prop, jam, squeezes, dt)
            else:
                self._end_passes(prop, jam)
        self._pairs.clear_stale_contacts()

    def _is_present(self, node: Node) -> bool:
        return self._mirror.index_of(node) is not None

    def _set(self, prop: Node, jam: Jam) -> None:
        self._pairs.skip(prop, dict.fromkeys(jam.passing + jam.ground))
        if jam.passing or jam.ground:
            self._jams[prop] = jam
        else:
            self._jams.pop(prop, None)

    def _diagnose(self, prop: Node, squeezes: Squeezes) -> None:
        jam = self._jams.get(prop, Jam())
        if crusher := squeezes.crusher(prop):
            self._take_back(prop, squeezes)
            self._set(prop, jam._replace(passing=(*jam.passing, crusher)))
        elif squeezes.is_sunk(prop):
            self._take_back(prop, squeezes)
            if not jam.ground:
                contacts = squeezes.contacts(prop)
                deep = [each for each in contacts if each.is_ground and each.kick > SLIGHT_KICK]
                depth = squeezes.depth_of(max(each.kick for each in deep))
                way_out, ground = self._way_out(prop, deep, depth), (each.other for each in deep)
                self._set(prop, Jam(jam.passing, tuple(ground), way_out, self._position(prop)))

    def _take_back(self, prop: Node, squeezes: Squeezes) -> None:
        """Puts the prop as it was when the tick began, and any body that it has sped up."""
        for node in squeezes.island(prop):
            body = self._row(node)
            velocity, spin = LVector3f(*body["velocity"]), LVector3f(*body["angular_velocity"])
            gain = node.linear_velocity.length() - velocity.length()
            spin_gain = node.angular_velocity.length() - spin.length()
            if node == prop or max(gain, spin_gain) > NUDGE:
                self._place(node, LVector3f.zero())
                node.linear_velocity, node.angular_velocity = velocity, spin
                for manifold in squeezes.manifolds.of_body(node):
                    manifold.clear_manifold()

    def _row(self, node: Node) -> Any:
        return self._mirror.ground.bodies[self._mirror.index_of(node)]

    def _position(self, node: Node) -> LPoint3f:
        """When the tick began."""
        return LPoint3f(*self._row(node)["position"])

    def _place(self, node: Node, shift: LVector3f) -> LPoint3f:
        """Puts a body this far from where it was when the tick began."""
        body, rotation = self._row(node), LQuaternionf()
        rotation.set_from_matrix(LMatrix3f(*body["rotation"].flat))
        position = self._position(node) + shift
        NodePath.any_path(node).set_pos_quat(_WORLD, position, rotation)
        return position

    def _end_passes(self, prop: Node, jam: Jam) -> None:
        touched = self._touched(prop)
        self._set(prop, Jam(tuple(each for each in jam.passing if each in touched)))

    def _is_carried(self, prop: Node, jam: Jam) -> bool:
        """Not if the user has moved it, or taken the ground away."""
        is_in_place = (self._position(prop) - jam.position).length() < MIN_PLACEMENT
        return bool(jam.ground) and is_in_place and all(map(self._is_present, jam.ground))

    def _carry(self, prop: Node, jam: Jam, squeezes: Squeezes, dt: float) -> None:
        """Moves a sunk prop on along its way out, and with the ground."""
        drifts = (squeezes.velocity_at(each, jam.position) for each in jam.ground)
        drift = min(drifts, key=LVector3f.length)
        velocity = drift + jam.way_out * CARRY_SPEED
        position = self._place(prop, velocity * dt)
        # Bullet expects the prop to yield, and so lets what is heavier sink in.
        sinking = (each.other for each in squeezes.contacts(prop) if each.kick > CRUSHING_KICK)
        passing, touched = (*jam.passing, *sinking), self._touched(prop)
        ground = [each for each in touched if _holds(each, jam.ground) and each not in jam.passing]
        if not jam.way_out.length() and not set(jam.ground).issubset(ground):
            ground = []  # something that wedged it has gone
        passing = tuple(each for each in touched if each in passing and each not in ground)
        prop.linear_velocity, prop.angular_velocity = velocity if ground else drift, LVector3f()
        self._set(prop, Jam(passing, tuple(ground), jam.way_out, position))

    def _touched(self, prop: Node) -> list[Node]:
        with self._pairs.suspended(prop):
            nodes = contact_test(self._world, self._dispatcher, prop)
        solid = (node for node in nodes if self._is_present(node) and node.collision_response)
        return [node for node in solid if self._pairs.would_collide(prop, node)]

    def _way_out(self, prop: Node, contacts: list[Contact], depth: float) -> LVector3f:
        """The direction in which it is soonest free, of up, the contacts' normals and its axes."""
        up = -prop.gravity.normalized() if prop.gravity.length() else LVector3f.up()
        lines = [each.normal for each in contacts]
        lines += (LVector3f(*axis) for axis in self._row(prop)["rotation"])
        ways, ground = [up], [each.other for each in contacts]
        for line in (*lines, *(-each for each in lines)):
            way = line + up * RISE if abs(line.dot(up)) < RISE else LVector3f(line)
            if way.normalize() and all(way.dot(other) < SAME_WAY for other in ways):
                ways.append(way)
        distance, reach = depth / SEARCH_GROWTH**3, depth + 2 * prop.shape_bounds.radius
        while distance < reach:
            distance *= SEARCH_GROWTH
            for way in ways:
                position = self._place(prop, way * distance)
                is_free = not any(_holds(each, ground) for each in self._touched(prop))
                if is_free and (way.dot(up) > 0 or self._has_ground(prop, position, -up)):
                    return way
        return LVector3f.zero()

    def _has_ground(self, prop: Node, start: LPoint3f, down: LVector3f) -> bool:
        query = QueryFilter(ignored=[prop])
        return self._mirror.ray(Vec3(*start), Vec3(*down), MAX_FALL, query) is not None
