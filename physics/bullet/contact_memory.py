"""Makes a Bullet world forget its past: a blow's friction, or all but its bodies' motion.

Bullet carries contact points and impulses from step to step, and solves contacts in the order in
which their bodies first came near. Panda3D can neither save nor set any of that, and a tumbling
crate turns the least difference into meters. So two runs agree only if both start without it.
"""

from collections.abc import Set

from panda3d.bullet import BulletRigidBodyNode, BulletSphereShape, BulletWorld
from panda3d.core import PandaNode

MOST_BODIES = 500  # Panda3D takes bodies out of a world in a time that grows with their square
STEP_CYCLE = 8192
"""In each step the broadphase reinserts the leaf of its tree that the bits of its count of steps
lead to. Counts that differ by a multiple of this act alike, down to a depth of 13."""


def forget_friction(world: BulletWorld, bodies: Set[PandaNode]) -> None:
    """Keeps the friction of a blow on these bodies from acting again in the next steps.

    Bullet starts each step from 85% of the last one's friction impulses, and corrects them only
    where a contact still pushes. After a blow it does not, and a tumbling car gains speed.
    """
    for manifold in world.get_manifolds():
        if manifold.node0 in bodies or manifold.node1 in bodies:
            for point in manifold.manifold_points:  # `get_manifold_point` leaks
                point.applied_impulse_lateral1 = point.applied_impulse_lateral2 = 0.0


def can_forget(world: BulletWorld) -> bool:
    """Forgetting takes a step with the rigid bodies away, which anything else would notice."""
    others = world.get_num_ghosts() + world.get_num_characters()
    others += world.get_num_soft_bodies() + world.get_num_vehicles()
    return not others and world.get_num_rigid_bodies() <= MOST_BODIES


def forget_contacts(world: BulletWorld, steps: int) -> None:
    """Takes every body out, lets the world take `steps` steps, and puts them back in order."""
    bodies = [(node, type(node.gravity)(node.gravity)) for node in world.get_rigid_bodies()]
    joints = [joint for joint in world.get_constraints() if joint.enabled]
    for joint in joints:
        joint.enabled = False
    for node, _ in reversed(bodies):
        world.remove(node)
    _step_one_pair(world, steps)
    for node, gravity in bodies:
        world.attach(node)
        if node.gravity != gravity:
            node.gravity = gravity
    for joint in joints:
        joint.enabled = True


def _step_one_pair(world: BulletWorld, steps: int) -> None:
    """The broadphase weeds a few of its pairs in each step, going on from where it left off.

    It keeps that place modulo the number of pairs, so a step with just one pair makes it zero.
    """
    pair = BulletRigidBodyNode("first"), BulletRigidBodyNode("second")
    for node in pair:
        node.add_shape(BulletSphereShape(1.0))
        world.attach(node)
    world.do_physics(steps, steps, 1.0)
    for node in pair:
        world.remove(node)
