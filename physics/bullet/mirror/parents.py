"""Makes static bodies follow their parents in the scene graph.

Panda3D tells Bullet when a body's own transform changes, but not when an ancestor's does.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from panda3d.bullet import BulletWorld
from panda3d.core import NodePath, TransformState

from physics.bullet.mirror.proxy import BodyProxy


@dataclass
class _Siblings:
    transform: TransformState | None  # the parent's, in world space; None if its children disagree
    children: dict[BodyProxy, None] = field(default_factory=dict)


class Parents:
    """Polls each parent once, however many static bodies it has."""

    def __init__(self, dirty: list[BodyProxy]) -> None:
        self.by_path: dict[NodePath[Any], _Siblings] = {}
        self._parent_of: dict[BodyProxy, NodePath[Any]] = {}
        self._dirty = dirty

    def add(self, body: BodyProxy) -> None:
        if body.path.has_parent():
            parent = self._parent_of[body] = body.path.get_parent()
            transform = parent.get_net_transform()
            siblings = self.by_path.setdefault(parent, _Siblings(transform))
            siblings.children[body] = None
            if siblings.transform != transform:
                siblings.transform = None

    def drop(self, body: BodyProxy) -> None:
        if (parent := self._parent_of.pop(body, None)) is not None:
            children = self.by_path[parent].children
            del children[body]
            if not children:
                del self.by_path[parent]

    def poll(self) -> None:
        for parent, siblings in self.by_path.items():
            transform = parent.get_net_transform()
            if transform != siblings.transform:
                siblings.transform = transform
                self._dirty += siblings.children


def follow_parent(world: BulletWorld, body: BodyProxy) -> None:
    """Gives Bullet's copy of a static body the pose and the scale that its node has now."""
    node, path = body.node, NodePath.any_path(body.node)
    former, body.followed_transform = body.followed_transform, path.get_net_transform()
    is_static = not node.is_kinematic() and (node.is_static() or node.get_mass() == 0.0)
    if not (is_static and path.has_parent()) or former == body.followed_transform:
        return
    was_active = node.is_active()
    node.set_transform_dirty()
    # That activates the body for good, and Bullet tests an active body against all it overlaps.
    # So deactivate it again, unless the world updates only the AABBs of active bodies.
    if not was_active and world.force_update_all_aabbs:
        node.force_active(False)
