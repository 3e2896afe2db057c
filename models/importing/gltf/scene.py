"""Reads a glTF file into a flat list of parts: meshes with a material and a place."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from models.importing.geometry import Geometry
from models.importing.gltf import schema
from models.importing.gltf.accessors import Accessors
from models.importing.gltf.container import Container, reading
from models.importing.gltf.hierarchy import Node, instance_matrices, place_nodes
from models.importing.gltf.materials import Material, read_material
from models.importing.gltf.primitives import has_weights, read_primitive, triangle_count
from models.importing.gltf.textures import Images
from models.mesh import Floats
from physics.core.errors import InputError

_MAX_COORDINATE = 1e12  # file units; beyond it, areas and their squares overflow


@dataclass(frozen=True, eq=False)
class Part:
    """One primitive of one node, with a matrix for each copy. Instances share their `geometry`."""

    node: Node
    geometry: Geometry
    matrices: Floats
    material: Material
    mesh: schema.Mesh

    def placed(self) -> Geometry:
        """The mesh in the scene's frame."""
        return self.geometry.moved(self.matrices)


@dataclass(frozen=True, eq=False)
class Scene:
    """A file's default scene, in glTF's own axes (Y up) and the file's units."""

    nodes: list[Node]
    parts: list[Part]
    images: Images


def read_scene(path: Path, progress: Callable[[float], None] = lambda fraction: None) -> Scene:
    """Reads a .gltf or .glb file. `progress` is given the fraction of nodes that are done."""
    # Damaged numbers overflow on the way in; the results are checked instead.
    with reading(path), np.errstate(all="ignore"):
        container = Container(path)
        reader = _PartReader(container)
        parts: list[Part] = []
        for done, node in enumerate(reader.nodes):
            progress(done / len(reader.nodes))
            parts.extend(reader.parts_of(node))
        if not parts:
            raise InputError("its scene has no triangles")
        return Scene(reader.nodes, parts, Images(container, {part.material for part in parts}))


class _Primitive(NamedTuple):
    geometry: Geometry
    material: Material
    extent: float  # the largest magnitude of any coordinate
    is_skinned: bool


class _PartReader:
    def __init__(self, container: Container) -> None:
        self._document = document = container.document
        self._accessors = Accessors(container)
        placed = place_nodes(document, self._accessors)
        self.nodes = [node for node in placed if node.is_visible]
        # All nodes, since a hidden joint still deforms its skin.
        self._matrices = {node.index: node.matrix for node in placed}
        self._materials = [read_material(source, document) for source in document.materials]
        self._default_material = Material()
        self._meshes: dict[object, list[_Primitive]] = {}

    def parts_of(self, node: Node) -> Iterator[Part]:
        source = node.source
        if not np.abs(node.matrix).max() < _MAX_COORDINATE:
            raise InputError(f"the transform of {node.name!r} is out of range")
        if source.mesh is None:
            return
        mesh = self._document.meshes[source.mesh]
        key = (source.mesh, source.skin, source.weights)
        if key not in self._meshes:
            self._meshes[key] = list(self._read(mesh, source))
        if not self._meshes[key]:  # then the triangle limit has not bounded its instances
            return
        instances = instance_matrices(node, self._accessors)
        for geometry, material, extent, is_skinned in self._meshes[key]:
            matrices = np.eye(4)[None] if is_skinned else instances  # the joints alone place a skin
            scale = np.abs(matrices[:, :3, :3]).max(initial=0)
            if not scale * extent + np.abs(matrices[:, :3, 3]).max(initial=0) < _MAX_COORDINATE:
                raise InputError(f"the vertices of {node.name!r} are out of range")
            if scale > 0:  # a scale of zero is how animators hide things
                yield Part(node, geometry, matrices, material, mesh)

    def _read(self, mesh: schema.Mesh, node: schema.Node) -> Iterator[_Primitive]:
        skin = None if node.skin is None else self._joint_matrices(node.skin)
        for primitive in mesh.primitives:
            if not triangle_count(primitive, self._accessors):
                continue
            material = self._default_material
            if primitive.material is not None:
                material = schema.pick(self._materials, primitive.material, "material")
            weights, joints = node.weights or mesh.weights, skin if has_weights(primitive) else None
            geometry = read_primitive(primitive, self._accessors, material, weights, joints)
            if len(geometry.triangles):
                extent = float(np.abs(geometry.positions).max())
                yield _Primitive(geometry, material, extent, joints is not None)

    def _joint_matrices(self, index: int) -> Floats:
        skin = schema.pick(self._document.skins, index, "skin")
        posed = np.array([self._matrices.get(joint, np.eye(4)) for joint in skin.joints])
        if skin.inverse_bind_matrices is None:
            return posed
        inverse_binds = self._accessors.floats(skin.inverse_bind_matrices, 16)[: len(posed)]
        if len(inverse_binds) < len(posed):
            raise InputError(f"skin {index} has fewer bind matrices than joints")
        matrices: Floats = posed @ inverse_binds.reshape(-1, 4, 4).mT
        return matrices
