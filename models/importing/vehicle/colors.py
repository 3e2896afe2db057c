"""Looks up the colors of a model's materials at points on its triangles."""

import numpy as np

from models.importing.gltf.textures import Images
from models.importing.vehicle.components import Samples, SceneMesh
from models.mesh import Floats


def sample_colors(mesh: SceneMesh, samples: Samples, images: Images) -> tuple[Floats, Floats]:
    """The linear base color and the emission at each sample."""
    colors, emissions = np.zeros((2, len(samples.triangles), 3))
    owners = mesh.part_of_triangle[samples.triangles]
    for index in np.unique(owners):
        part = mesh.parts[index]
        rows = slice(*np.searchsorted(owners, [index, index + 1]))
        geometry, material = part.geometry, part.material
        # The mesh's own corner order is used, because mirrored copies reverse the part's.
        first_point = np.searchsorted(mesh.part_of_point, index)
        corners = (mesh.triangles[samples.triangles[rows]] - first_point) % len(geometry.positions)
        colors[rows] = material.color[:3]
        emissions[rows] = 0 if material.emission_texture else material.emission
        if geometry.colors is not None:
            colors[rows] *= geometry.colors[corners[:, 0], :3]
        if geometry.texcoords is not None:
            places = np.einsum("ni,nij->nj", samples.weights[rows], geometry.texcoords[corners])
            colors[rows] *= images.colors_at(material.texture, places)[:, :3]
    return colors, emissions
