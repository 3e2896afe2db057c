"""Stands a vehicle and its trailers at rest on the ground."""

from collections.abc import Iterable

from panda3d.bullet import BulletRigidBodyNode, BulletWorld
from panda3d.core import NodePath

from physics.core.vectors import Vec3, to_world
from physics.mirror import Sight
from physics.runtime.runtime import Runtime
from physics.vehicle import placement
from physics.vehicle.running_gear import RunningGear

BURIED = 0.05  # m of overlap
LIFT_STEP, LIFT_STEPS = 0.1, 50  # m, and so at most 5 m


def stand_train(runtime: Runtime, lead: RunningGear, position: Vec3, heading: float) -> None:
    """Puts the trailers in line behind the lead."""
    train = lead.train
    for gear in train:
        tractor, coupler = gear.towed_by, gear.machine.coupler.position
        feet = [Vec3(hub.x, hub.y, 0.0) for hub in gear.blueprint.hubs]
        if tractor:
            position = tractor.hitch_point - to_world(tractor.pose[1], coupler)
        sight = Sight(gear.team, gear.wheels[0].layer_mask, gear.ignored_bodies)
        origin, frame = placement.stand(runtime.mirror, sight, feet, position, heading)
        if tractor:
            origin, frame = placement.hang(origin, frame, feet, coupler, tractor.hitch_point)
        elif gear.machine.has_rider:
            frame = placement.frame_upright(frame)
        gear.move(origin, frame)
    _lift_clear(runtime.world, train)
    for gear in train:
        gear.bring_to_rest()


def overlapping(
    world: BulletWorld, gear: RunningGear, depth: float, moved: Iterable[BulletRigidBodyNode] = ()
) -> list[BulletRigidBodyNode]:
    """The solid bodies that a chassis is more than `depth` into.

    Bullet's search tree knows of a move only after the next tick, so `moved` are asked singly.
    """
    node = gear.node
    results = [world.contact_test_pair(node, o) for o in moved if world.filter_test(node, o)]
    found = dict.fromkeys(
        other
        for result in (world.contact_test(node, True), *results)
        for contact in result.get_contacts()
        if contact.manifold_point.distance < -depth
        for other in (contact.node0, contact.node1)
        if isinstance(other, BulletRigidBodyNode) and other.collision_response
    )
    found.pop(node, None)
    return list(found)


def _is_buried(world: BulletWorld, gear: RunningGear) -> bool:
    return any(other.mass == 0 for other in overlapping(world, gear, BURIED))


def _lift_clear(world: BulletWorld, train: list[RunningGear]) -> None:
    """Raises a train out of any fixed ground, such as a trench's walls. Bullet would throw
    them out, or through the floor. If there is no room above either, it stays where it was put."""
    starts = [gear.chassis.get_z(NodePath()) for gear in train]

    def is_clear_at(lift: float) -> bool:
        for gear, start in zip(train, starts, strict=True):
            gear.chassis.set_z(NodePath(), start + lift)
        return not any(_is_buried(world, gear) for gear in train)

    if any(_is_buried(world, gear) for gear in train):
        wheel_room = BURIED + train[0].blueprint.bounds[0].z  # the wheels hang below the body
        for step in range(1, LIFT_STEPS + 1):
            if is_clear_at(step * LIFT_STEP) and is_clear_at(step * LIFT_STEP + wheel_room):
                return
        is_clear_at(0.0)
