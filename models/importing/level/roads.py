"""Scores how much the ground under a ray looks like a road, by its names and its color."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray
from panda3d.bullet import BulletClosestHitRayResult
from panda3d.core import PandaNode

from models.importing.geometry import Geometry
from models.importing.gltf.materials import Material
from models.importing.gltf.scene import Part
from models.importing.gltf.textures import Images, TextureMap, pixel_colors
from models.importing.level.heightmap import Heightmap
from models.importing.naming import node_words, words
from models.mesh import DISPLAY_GAMMA, Floats, Integers
from physics.ground.soil import is_soil
from physics.surfaces import load_surface

_ROAD = frozenset(
    {"road", "roads", "roadway", "street", "streets", "asphalt", "tarmac", "highway", "runway"}
)
_TRACK = frozenset({"track", "racetrack", "raceway", "circuit"})  # may also name a whole level
_ROADSIDE = frozenset(
    {"side", "sidewalk", "off", "runoff", "verge", "shoulder", "curb", "kerb", "roof", "grass"}
    | {"barrier", "fence", "wall", "rail", "railway", "train", "sign", "light", "lamp"}
)
_PAVED = (None, "asphalt", "wet_asphalt")

# A score is the sum of one term for names and one for color. Ordinary ground has 0.
_NAMED_ROAD, _NAMED_TRACK, _NAMED_BY_ANCESTOR, _NAMED_OTHER = 1.5, 0.5, 0.25, -0.5
_ASPHALT_GRAY, _GRASS_GREEN = 0.8, -0.5
_SOIL, _SOIL_CLEARANCE = -3.0, 2.0  # and the m along each axis within which soil counts
_COLOR_MAP_SIDE = 1024  # pixels; larger textures are averaged down, which also removes grain


@dataclass(frozen=True, eq=False)
class Ground:
    """A placed mesh that collides. An invisible one has no `material`."""

    geometry: Geometry
    material: Material | None = None
    name_score: float = 0.0


def score_names(part: Part, surface: str | None) -> float:
    """The material's name decides if it can, then the node's or the mesh's, then an ancestor's."""
    own = words(part.node.source.name) | words(part.mesh.name)
    for named in (words(part.material.name), own):
        if named & _ROADSIDE:
            return _NAMED_OTHER
        if named & _ROAD:
            return _NAMED_ROAD
        if named & _TRACK:
            return _NAMED_TRACK
        if surface not in _PAVED and not own & _ROAD:
            return _NAMED_OTHER
    if surface:
        return _NAMED_TRACK
    return _NAMED_BY_ANCESTOR if node_words(part) & (_ROAD | _TRACK) else 0.0


def score_colors(linear: Floats) -> Floats:
    """Scores (n, 3) colors: dark gray is asphalt, and green is grass."""
    red, green, blue = shown = np.clip(linear.T, 0, 1) ** (1 / DISPLAY_GAMMA)
    value = np.maximum(shown.max(axis=0), 0.1)  # near black, hue is noise
    is_gray = np.interp(np.ptp(shown, axis=0) / value, (0.25, 0.4), (1, 0))
    is_dark = np.interp(value, (0.45, 0.8), (1, 0))
    is_green = np.interp((green - np.maximum(red, blue)) / value, (0.02, 0.1), (0, 1))
    return np.asarray(_ASPHALT_GRAY * is_gray * is_dark * (1 - is_green) + _GRASS_GREEN * is_green)


class RoadMap:
    """Traces ray hits on a level's collision tiles back to the meshes that they were cut from."""

    def __init__(self, images: Images | None = None) -> None:
        self._images = images
        self._tiles: dict[PandaNode, tuple[Sequence[Ground], Integers, Integers]] = {}
        self._pixels = cache(self._reduced)

    def add_tile(self, body: PandaNode, grounds: Sequence[Ground], triangles: Integers) -> None:
        """`triangles` are the body's, as indices into those of all `grounds` in order."""
        starts = np.cumsum([0] + [len(ground.geometry.triangles) for ground in grounds])
        self._tiles[body] = grounds, starts, triangles

    def scores(self, hits: Sequence[BulletClosestHitRayResult]) -> Floats:
        """A score for each hit, which is 0 on a body that is not one of the tiles."""
        rows_by_body = defaultdict(list)
        for row, hit in enumerate(hits):
            rows_by_body[hit.node].append(row)
        scores = np.zeros(len(hits))
        for body in rows_by_body.keys() & self._tiles.keys():
            grounds, starts, members = self._tiles[body]
            rows = np.array(rows_by_body[body])
            triangles = members[[hits[row].triangle_index for row in rows]]
            points = np.array([(*hits[row].hit_pos,) for row in rows])
            owners = np.searchsorted(starts, triangles, side="right") - 1
            for owner in np.unique(owners):
                own = owners == owner
                local = triangles[own] - starts[owner]
                scores[rows[own]] = self._score(grounds[owner], local, points[own])
        return scores

    def _score(self, ground: Ground, triangles: Integers, points: Floats) -> Floats | float:
        mesh, material = ground.geometry, ground.material
        if material is None:
            return ground.name_score
        corners = mesh.triangles[triangles]
        weights = _barycentric(mesh.positions[corners], points)[:, None]
        colors = np.tile(material.color[:3], (len(points), 1))
        if mesh.colors is not None:
            colors *= (weights @ mesh.colors[corners])[:, 0, :3]
        if mesh.texcoords is not None and (pixels := self._pixels(material.texture)) is not None:
            colors *= pixel_colors(pixels, (weights @ mesh.texcoords[corners])[:, 0])[:, :3]
        return ground.name_score + score_colors(colors)

    def _reduced(self, texture: TextureMap | None) -> NDArray[np.uint8] | None:
        if self._images is None or (image := self._images.get(texture)) is None:
            return None
        factor = -(-max(image.size) // _COLOR_MAP_SIDE)
        return np.asarray(image.convert("RGB").reduce(factor))


class PaintedRoads(RoadMap):
    """The same for a heightmap with a map of surfaces. A car could stick in soil."""

    def __init__(
        self, heightmap: Heightmap, cells: NDArray[np.uint8], surfaces: Sequence[str | None]
    ) -> None:
        super().__init__()
        self._heightmap, self._cells = heightmap, cells
        self._scores = np.array([_score_surface(surface) for surface in surfaces])

    def scores(self, hits: Sequence[BulletClosestHitRayResult]) -> Floats:
        points = np.reshape([(*hit.hit_pos,) for hit in hits], (-1, 3))
        here, *around = (
            self._scores[
                self._heightmap.look_up(self._cells, points + _SOIL_CLEARANCE * np.array(way))
            ]
            for way in ((0, 0, 0), (1, 1, 0), (1, -1, 0), (-1, 1, 0), (-1, -1, 0))
        )
        return np.asarray(here + np.minimum(np.min(around, axis=0), 0))


def _score_surface(surface: str | None) -> float:
    if surface is None or surface in _PAVED:
        return _NAMED_ROAD
    return _SOIL if is_soil(load_surface(surface).soil) else 0.0


def _barycentric(corners: Floats, points: Floats) -> Floats:
    """The weights of (n, 3, 3) corners for a point in each triangle, by the opposite areas."""
    spokes = corners - points[:, None]
    areas = np.linalg.norm(np.cross(spokes[:, [1, 2, 0]], spokes[:, [2, 0, 1]]), axis=2) + 1e-30
    return np.asarray(areas / areas.sum(axis=1, keepdims=True))
