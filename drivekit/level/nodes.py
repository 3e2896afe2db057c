"""Rebuilds a glTF scene's named nodes as empty NodePaths, in Panda3D's axes and in meters."""

from collections.abc import Sequence

import numpy as np
from panda3d.core import Mat4, NodePath

from models.importing.gltf.hierarchy import Node
from models.importing.level.bodies import node_tags
from models.mesh import Floats

LEAST_VOLUME_SCALE = 1e-12  # a flatter transform has no inverse in 32-bit numbers


def build_nodes(nodes: Sequence[Node], frame: Floats, root: NodePath) -> dict[Node, NodePath]:
    """`nodes` has parents first. A node's +Y is its -Z in the file, as for a spawn node."""
    named = [node for node in nodes if node.source.name]
    if not named:
        return {}
    poses = frame @ np.array([node.matrix for node in named]) @ np.linalg.inv(frame)
    poses[np.abs(np.linalg.det(poses)) < LEAST_VOLUME_SCALE, :3, :3] = np.eye(3)
    inverses = dict(zip(named, np.linalg.inv(poses), strict=True))
    holder = root.attach_new_node("nodes")  # with no meshes under it, it is culled in one step
    paths: dict[Node, NodePath] = {}
    for node, pose in zip(named, poses, strict=True):
        parent = next((ancestor for ancestor in node.lineage() if ancestor in paths), None)
        paths[node] = path = (paths[parent] if parent else holder).attach_new_node(node.name)
        path.set_mat(Mat4(*(inverses[parent] @ pose if parent else pose).T.ravel()))
        for key, value in node_tags(node).items():
            path.set_tag(key, value)
    return paths
