"""Saves meshes that were built in code as a GLB file, as a modeler's export would."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from models.importing.gltf.writer import Writer
from models.importing.level.terrain import Y_UP_TO_Z_UP
from models.mesh import Mesh
from physics.core.errors import InputError, check_table
from physics.core.fields import FINITE, checked_vector
from physics.core.files import with_home, write_atomically

TO_GLTF = Y_UP_TO_Z_UP[:3, :3]  # for row vectors
GLOSS_COLUMN = 4  # of `Paint.row`


def save_glb(
    path: str | Path, nodes: Mapping[str, Mesh | ArrayLike], replace: bool = False
) -> None:
    """A node for each name: a mesh, whose material gets the same name, or an empty at a point."""
    check_table("nodes", nodes)
    file = Writer()
    for name, node in nodes.items():
        if isinstance(node, Mesh):
            file.add("nodes", name=name, mesh=_add_mesh(file, name, node))
        else:
            point = np.array(checked_vector(name, node, FINITE, "m"))
            file.add("nodes", name=name, translation=(point @ TO_GLTF).tolist())
    file.document["scene"] = file.add("scenes", nodes=list(range(len(nodes))))
    write_atomically(with_home(path), file.glb(), replace)


def _add_mesh(file: Writer, name: str, mesh: Mesh) -> int:
    if not len(mesh.triangles):
        raise InputError(f"The mesh '{name}' has no triangles.")
    points = (mesh.vertices @ TO_GLTF).astype(np.float32)
    low, high = points.min(axis=0).tolist(), points.max(axis=0).tolist()
    attributes = {
        "POSITION": file.accessor(points, min=low, max=high),
        "NORMAL": file.accessor((mesh.normals @ TO_GLTF).astype(np.float32)),
    }
    finish = {"metallicFactor": 0, "roughnessFactor": 1 - mesh.paints[:, GLOSS_COLUMN].mean()}
    colors = mesh.paints[:, :3].clip(0, 1)
    if (colors == colors[0]).all():  # a lamp takes its color from its material
        finish["baseColorFactor"] = [*colors[0].tolist(), 1]
    else:
        attributes["COLOR_0"] = file.accessor(colors.astype(np.float32))
    primitive = {
        "attributes": attributes,
        "indices": file.accessor(mesh.triangles.astype(np.uint32).ravel()),
        "material": file.add("materials", name=name, pbrMetallicRoughness=finish),
    }
    return file.add("meshes", primitives=[primitive])
