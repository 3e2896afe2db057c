"""Bullet's bodies as users hand them over."""

from panda3d.core import NodePath


def node_of(body: object) -> object:
    """Users hold a body by its node or by its NodePath, which is empty after a failed `find`."""
    return body.node() if isinstance(body, NodePath) and not body.is_empty() else body
