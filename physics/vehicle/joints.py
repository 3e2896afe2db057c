"""Moves the dynamic bodies that a game has joined to a vehicle along with it."""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from panda3d.bullet import BulletRigidBodyNode as Node
from panda3d.bullet import BulletWorld
from panda3d.core import NodePath, TransformState


def joined_bodies(
    world: BulletWorld, roots: Sequence[Node], excluded: Sequence[Node] = ()
) -> dict[Node, Node]:
    """Each dynamic body that a chain of joints links to a root, with the nearest such root."""
    neighbors = defaultdict(list)
    for joint in world.get_constraints():
        first, second = joint.rigid_body_a, joint.rigid_body_b
        if joint.enabled and first is not None and second is not None:
            neighbors[first].append(second)
            neighbors[second].append(first)
    root_of, queue = {root: root for root in roots}, deque(roots)
    while queue:
        node = queue.popleft()
        for other in neighbors[node]:
            if other not in root_of and other not in excluded and not is_fixed(other):
                root_of[other] = root_of[node]
                queue.append(other)
    return {node: root for node, root in root_of.items() if node not in roots}


def is_fixed(node: Node) -> bool:
    return node.mass == 0 or node.kinematic


@contextmanager
def carrying(root_of: dict[Node, Node]) -> Iterator[None]:
    """Each body keeps its pose relative to its root, wherever the block moves that root."""
    poses: list[tuple[NodePath[Any], NodePath[Any], TransformState]] = []
    for node, root in root_of.items():
        path, root_path = NodePath.any_path(node), NodePath.any_path(root)
        poses.append((path, root_path, path.get_transform(root_path)))
    yield
    for path, root_path, pose in sorted(poses, key=lambda entry: entry[0].get_num_nodes()):
        path.set_pos_quat(root_path, pose.get_pos(), pose.get_norm_quat())
        path.node().set_transform_dirty()  # a child of the root has moved without Bullet's notice
