"""Rebuilds a glTF scene's named nodes as empty NodePaths, in Panda3D's axes and in meters."""

from collections.abc import Sequence

import numpy as np
from panda3d.core import Mat4, NodePath, TransformState, Vec3, decompose_matrix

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
        path.set_transform(_transform(inverses[parent] @ pose if parent else pose))
        for key, value in node_tags(node).items():
            path.set_tag(key, value)
    return paths


def _transform(matrix: Floats) -> TransformState:
    """By its components: matrices collide in Panda3D's cache, which takes 11 s for 20,000."""
    scale, shear, hpr, position = Vec3(), Vec3(), Vec3(), Vec3()
    decompose_matrix(Mat4(*matrix.T.ravel().tolist()), scale, shear, hpr, position)
    return TransformState.make_pos_hpr_scale_shear(position, hpr, scale, shear)
