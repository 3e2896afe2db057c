"""Walks a document's nodes: checks their size and shape, then places each in the scene."""

from collections.abc import Iterator
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter

import numpy as np

from models.importing.gltf import schema
from models.importing.gltf.accessors import Accessors
from models.importing.gltf.primitives import triangle_count
from models.importing.limits import MAX_DEPTH, MAX_PARTS, MAX_TRIANGLES, check_limit
from models.mesh import Floats, unit
from physics.core.errors import InputError


@dataclass(frozen=True, eq=False)
class Node:
    """An instance of a glTF node. `matrix` is its global transform."""

    index: int
    source: schema.Node
    parent: "Node | None"
    matrix: Floats
    is_visible: bool

    @property
    def name(self) -> str:
        """Its name in the file, or `node 7` for an unnamed one."""
        return self.source.name or f"node {self.index}"

    def lineage(self) -> Iterator["Node"]:
        """Itself, then each ancestor."""
        node: Node | None = self
        while node is not None:
            yield node
            node = node.parent


def place_nodes(document: schema.Document, accessors: Accessors) -> list[Node]:
    """The nodes of the default scene, each after its parent."""
    roots = _roots(document)
    _check_size(document, roots, accessors)
    sources = document.nodes
    local = compose(
        np.array([node.translation for node in sources]).reshape(-1, 3),
        np.array([node.rotation for node in sources]).reshape(-1, 4),
        np.array([node.scale for node in sources]).reshape(-1, 3),
    )
    placed = []
    stack: list[tuple[int, Node | None]] = [(root, None) for root in reversed(roots)]
    while stack:
        index, parent = stack.pop()
        source = sources[index]
        visibility = source.extensions.visibility if source.extensions else None
        is_visible = visibility is None or visibility.visible
        matrix = local[index] if source.matrix is None else np.reshape(source.matrix, (4, 4)).T
        if parent is not None:
            matrix, is_visible = parent.matrix @ matrix, is_visible and parent.is_visible
        node = Node(index, source, parent, matrix, is_visible)
        placed.append(node)
        stack.extend((child, node) for child in reversed(source.children))
    return placed


def instance_matrices(node: Node, accessors: Accessors) -> Floats:
    """The global transform of each instance of a node's mesh (see EXT_mesh_gpu_instancing)."""
    attributes = _instance_attributes(node.source)
    if not attributes:
        return node.matrix[None]
    count = _instance_count(node.source, accessors)

    def column(name: str, default: tuple[float, ...]) -> Floats:
        if name not in attributes:
            return np.tile(default, (count, 1))
        return accessors.floats(attributes[name], len(default))

    columns = (
        column("TRANSLATION", (0.0, 0.0, 0.0)),
        column("ROTATION", (0.0, 0.0, 0.0, 1.0)),
        column("SCALE", (1.0, 1.0, 1.0)),
    )
    if any(len(values) != count for values in columns):
        raise InputError(f"the instance lists of {node.name!r} differ in length")
    return node.matrix @ compose(*columns)


def compose(translations: Floats, rotations: Floats, scales: Floats) -> Floats:
    """Matrices from rows of translations, quaternions (x, y, z, w) and scales."""
    quaternions = unit(rotations)
    vectors, scalars = quaternions[:, None, :3], quaternions[:, None, 3:]
    twice = 2 * np.cross(vectors, np.eye(3))
    rotated_axes = np.eye(3) + scalars * twice + np.cross(vectors, twice)
    matrices = np.tile(np.eye(4), (len(translations), 1, 1))
    matrices[:, :3, :3] = rotated_axes.mT * scales[:, None, :]
    matrices[:, :3, 3] = translations
    return matrices


def _roots(document: schema.Document) -> tuple[int, ...]:
    if document.scenes:
        return schema.pick(document.scenes, document.scene, "scene").nodes
    children = {child for node in document.nodes for child in node.children}
    return tuple(index for index in range(len(document.nodes)) if index not in children)


def _check_size(document: schema.Document, roots: tuple[int, ...], accessors: Accessors) -> None:
    """Checks the limits. Each subtree is summed once, however many parents refer to it."""
    nodes = document.nodes
    check_limit(len(nodes), MAX_PARTS, "nodes")
    for index in (*roots, *(child for node in nodes for child in node.children)):
        schema.pick(nodes, index, "node")
    graph = {index: node.children for index, node in enumerate(nodes)}
    try:
        children_first = list(TopologicalSorter(graph).static_order())
    except CycleError as error:
        member = error.args[1][0]
        name = nodes[member].name or f"node {member}"
        raise InputError(f"its nodes form a cycle: {name!r} is inside itself") from None
    mesh_sizes = [
        (sum(triangle_count(p, accessors) for p in mesh.primitives), len(mesh.primitives))
        for mesh in document.meshes
    ]
    triangles, parts, depths = [0] * len(nodes), [1] * len(nodes), [1] * len(nodes)
    for index in children_first:
        node = nodes[index]
        if node.mesh is not None:
            own_triangles, primitives = schema.pick(mesh_sizes, node.mesh, "mesh")
            triangles[index] = own_triangles * _instance_count(node, accessors)
            parts[index] = max(primitives, 1)
        for child in node.children:
            triangles[index] += triangles[child]
            parts[index] += parts[child]
            depths[index] = max(depths[index], depths[child] + 1)
        check_limit(depths[index], MAX_DEPTH, "or more levels of nested nodes")
    check_limit(sum(triangles[root] for root in roots), MAX_TRIANGLES, "triangles")
    check_limit(sum(parts[root] for root in roots), MAX_PARTS, "placed nodes and meshes")


def _instance_attributes(node: schema.Node) -> dict[str, int]:
    instancing = node.extensions.instancing if node.extensions else None
    return instancing.attributes if instancing else {}


def _instance_count(node: schema.Node, accessors: Accessors) -> int:
    lists = _instance_attributes(node).values()
    return max((accessors.describe(index).count for index in lists), default=1)
