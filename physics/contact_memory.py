"""Makes a Bullet world forget its past, so that its next steps follow from its bodies alone.

Bullet carries contact points and impulses from step to step, and solves contacts in the order in
which their bodies first came near. Panda3D can neither save nor set any of that, and a tumbling
crate turns the least difference into meters. So two runs agree only if both start without it.
"""

from panda3d.bullet import BulletRigidBodyNode, BulletSphereShape, BulletWorld

MOST_BODIES = 500  # Panda3D takes bodies out of a world in a time that grows with their square


def can_forget(world: BulletWorld) -> bool:
    """Forgetting takes a step with the rigid bodies away, which anything else would notice."""
    others = world.get_num_ghosts() + world.get_num_characters()
    others += world.get_num_soft_bodies() + world.get_num_vehicles()
    return not others and world.get_num_rigid_bodies() <= MOST_BODIES


def forget_contacts(world: BulletWorld) -> None:
    """Takes every body out and puts it back, in the same order."""
    bodies = [(node, type(node.gravity)(node.gravity)) for node in world.get_rigid_bodies()]
    joints = [joint for joint in world.get_constraints() if joint.enabled]
    for joint in joints:
        joint.enabled = False
    for node, _ in reversed(bodies):
        world.remove(node)
    _reset_pair_cursor(world)
    for node, gravity in bodies:
        world.attach(node)
        if node.gravity != gravity:
            node.gravity = gravity
    for joint in joints:
        joint.enabled = True


def _reset_pair_cursor(world: BulletWorld) -> None:
    """The broadphase weeds a few of its pairs in each step, going on from where it left off.

    It keeps that place modulo the number of pairs, so a step with just one pair makes it zero.
    """
    pair = BulletRigidBodyNode("first"), BulletRigidBodyNode("second")
    for node in pair:
        node.add_shape(BulletSphereShape(1.0))
        world.attach(node)
    world.do_physics(1.0, 0)
    for node in pair:
        world.remove(node)
