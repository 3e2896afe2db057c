"""Makes a Bullet world forget its past: a blow's friction, or all but its bodies' motion.

Bullet carries contact points and impulses from step to step, and solves contacts in the order in
which their bodies first came near. Panda3D can neither save nor set any of that, and a tumbling
crate turns the least difference into meters. So two runs agree only if both start without it.
"""

from collections.abc import Sequence, Set
from dataclasses import dataclass

from panda3d.bullet import BulletRigidBodyNode, BulletWorld
from panda3d.core import PandaNode

from physics.bullet.broadphase import Broadphase, broadphase_of

MOST_BODIES = 1000  # Panda3D takes bodies out of a world in a time that grows with their square


@dataclass(slots=True, eq=False, repr=False)
class FreshStart:
    """A tick after which a run forgot its contacts. A replay has to forget them there too.

    Links run forward only, so the list reaches back no further than the oldest snapshot.
    """

    tick: int = 0
    next: "FreshStart | None" = None

    def followed_by(self, tick: int) -> "FreshStart":
        """The start at `tick`. If the last run made none there, its later ones are dropped."""
        if tick == self.tick:
            return self
        if self.next is None or self.next.tick != tick:
            self.next = FreshStart(tick)
        return self.next


def forget_friction(world: BulletWorld, bodies: Set[PandaNode]) -> None:
    """Keeps the friction of a blow on these bodies from acting again in the next steps.

    Bullet starts each step from 85% of the last one's friction impulses, and corrects them only
    where a contact still pushes. After a blow it does not, and a tumbling car gains speed.
    """
    for manifold in world.get_manifolds():
        if manifold.node0 in bodies or manifold.node1 in bodies:
            for point in manifold.manifold_points:  # `get_manifold_point` leaks
                point.applied_impulse_lateral1 = point.applied_impulse_lateral2 = 0.0


def members_of(world: BulletWorld) -> list[PandaNode]:
    return [*world.get_rigid_bodies(), *world.get_ghosts(), *world.get_characters()]


def _resettable_broadphase(world: BulletWorld) -> Broadphase | None:
    found = None if world.get_num_soft_bodies() else broadphase_of(world)
    return found if found and found.leaf_count <= MOST_BODIES else None


def forget_contacts(world: BulletWorld, order: Sequence[PandaNode]) -> None:
    """Empties the world and fills it again, with those in `order` first, if it can.

    The rigid bodies find each other in the next step. Ghosts and characters find what they overlap
    at once, since users read that between ticks.
    """
    broadphase = _resettable_broadphase(world)
    if broadphase is None:
        return
    members = present = members_of(world)
    if order:
        members = list(dict.fromkeys([*filter(set(present).__contains__, order), *present]))
    bodies = [node for node in members if isinstance(node, BulletRigidBodyNode)]
    gravities = list(map(BulletRigidBodyNode.get_gravity, bodies))
    for node in reversed(present):
        world.remove(node)
    broadphase.reset()
    with broadphase.deferring_pairs():
        for body, gravity in zip(bodies, gravities, strict=True):
            world.attach(body)
            if body.get_gravity() != gravity:
                body.set_gravity(gravity)
    for node in members:
        if not isinstance(node, BulletRigidBodyNode):
            world.attach(node)


def can_replay_exactly(world: BulletWorld) -> bool:
    """A snapshot holds neither a `BulletVehicle`'s wheels nor the speed of a falling character."""
    are_standing = all(each.is_on_ground() for each in world.get_characters())  # type: ignore[attr-defined]
    return are_standing and not world.get_num_vehicles() and bool(_resettable_broadphase(world))
