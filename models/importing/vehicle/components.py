"""Splits a model into its connected components, however its nodes and meshes divide it."""

from collections.abc import Iterator, Set
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from models.importing.geometry import Geometry, join
from models.importing.gltf.scene import Part
from models.importing.labels import label_components
from models.importing.naming import hint_words
from models.mesh import Flags, Floats, Integers, area_vectors

_GRID_BITS = 20  # per axis, so that a vertex's cell fits one integer; a cell is 4 µm on a car
_BATCH = 50_000  # triangles per batch, to bound the memory of their corner array


@dataclass(frozen=True, eq=False)
class Samples:
    """Points on a mesh, as sorted triangle indices, barycentric weights and positions."""

    triangles: Integers
    weights: Floats
    points: Floats


class SceneMesh:
    """All the triangles of a model in the scene's frame, ordered by part."""

    def __init__(self, parts: list[Part]) -> None:
        self.parts = parts
        shapes = [
            Geometry(part.geometry.positions, part.geometry.triangles).moved(part.matrices)
            for part in parts
        ]
        whole = join(shapes)
        self.points, self.triangles = whole.positions, whole.triangles
        numbers = np.arange(len(parts), dtype=np.int32)
        self.part_of_point = np.repeat(numbers, [len(shape.positions) for shape in shapes])
        self.part_of_triangle = self.part_of_point[self.triangles[:, 0]]
        self.node_of_part = np.unique([id(part.node) for part in parts], return_inverse=True)[1]
        del shapes
        batches = np.array_split(self.triangles, len(self.triangles) // _BATCH + 1)
        self.areas: Floats = np.concatenate(
            [np.linalg.norm(area_vectors(self.points[batch]), axis=1) for batch in batches]
        )

    def sample(self, chosen: Flags, count: int) -> Samples:
        """Samples the chosen triangles uniformly by area, with a fixed seed. Empty for no area."""
        random = np.random.default_rng(0)
        running = np.cumsum(self.areas * chosen)
        count = count if running[-1] > 0 else 0
        triangles = np.searchsorted(running, np.sort(random.random(count)) * running[-1])
        weights = random.dirichlet(np.ones(3), count)
        corners = self.points[self.triangles[triangles]]
        return Samples(triangles, weights, np.einsum("ni,nij->nj", weights, corners))

    @cached_property
    def hints(self) -> list[frozenset[str]]:
        """For each part, the words in its names and extras."""
        return [hint_words(part) for part in self.parts]

    def hinted(self, any_of: Set[str]) -> Flags:
        """Which parts have one of these words among their hints."""
        return np.array([not own.isdisjoint(any_of) for own in self.hints])

    def vertices(self, triangles: Flags | Integers) -> Floats:
        """The points that some triangles use, each once."""
        is_used = np.zeros(len(self.points), bool)
        is_used[self.triangles[triangles]] = True
        return self.points[is_used]

    def weldings(self) -> Iterator["Components"]:
        """The components with coincident vertices welded per node, then per part, then globally.

        The first suits most files. The second separates a tire from a body that it touches, and the
        third joins a tire that an exporter split between two nodes.
        """
        coincident, tried = self._coincident_vertices(), set()
        parts = np.arange(len(self.parts))
        for owner_of_part in (self.node_of_part, parts, 0 * parts):
            welds = coincident[np.equal(*owner_of_part[self.part_of_point[coincident.T]])]
            if len(welds) not in tried:
                tried.add(len(welds))
                yield Components(self, welds)

    def _coincident_vertices(self) -> Integers:
        """Index pairs of the vertices that fall in the same cell of a fine grid."""
        cell = max(float(np.ptp(self.points, axis=0).max()), 1e-30) / (2**_GRID_BITS - 1)
        keys = np.zeros(len(self.points), np.int64)
        for x in self.points.T:
            keys <<= _GRID_BITS
            keys += np.rint((x - x.min()) / cell).astype(np.int64)
        order = np.argsort(keys, kind="stable").astype(np.int32)
        return np.compress(np.diff(keys[order]) == 0, np.column_stack([order[:-1], order[1:]]), 0)


class Components:
    """The connected components of a mesh. Each array has one row per component."""

    def __init__(self, mesh: SceneMesh, welds: Integers) -> None:
        self.mesh = mesh
        self.welds = welds  # pairs of vertices that count as one
        links = mesh.triangles[:, :2], mesh.triangles[:, 1:], welds
        of_point = label_components(len(mesh.points), np.concatenate(links))
        self.count = int(of_point.max()) + 1
        self.of_point = of_point
        self.of_triangle = of_point[mesh.triangles[:, 0]]
        self._points, self._point_starts = _group(of_point, self.count)
        self._triangles, self._triangle_starts = _group(self.of_triangle, self.count)
        starts = self._point_starts[:-1]
        self.lows, self.highs = self.bounds(mesh.points)
        self.sizes: Floats = np.linalg.norm(self.highs - self.lows, axis=1)
        self.parts = mesh.part_of_point[self._points[starts]]
        self.nodes = mesh.node_of_part[self.parts]
        self.areas: Floats = np.bincount(self.of_triangle, mesh.areas, self.count).astype(float)

    def bounds(self, points: Floats) -> tuple[Floats, Floats]:
        """Each component's AABB, given the mesh's points in any frame."""
        starts = self._point_starts[:-1]
        lows, highs = (
            np.column_stack([extreme.reduceat(x[self._points], starts) for x in points.T])
            for extreme in (np.minimum, np.maximum)
        )
        return lows, highs

    def points(self, component: int) -> Floats:
        start, end = self._point_starts[component : component + 2]
        return self.mesh.points[self._points[start:end]]

    def triangles(self, component: int) -> Integers:
        """The indices of a component's triangles."""
        start, end = self._triangle_starts[component : component + 2]
        return self._triangles[start:end]

    def corners(self, component: int) -> Floats:
        return self.mesh.points[self.mesh.triangles[self.triangles(component)]]

    @cached_property
    def centroids(self) -> Floats:
        """The area-weighted centroids."""
        middles = (x[self.mesh.triangles].mean(axis=1) for x in self.mesh.points.T)
        moments = [np.bincount(self.of_triangle, self.mesh.areas * x) for x in middles]
        has_area = self.areas[:, None] > 0
        centers: Floats = (self.lows + self.highs) / 2
        return np.divide(np.column_stack(moments), self.areas[:, None], out=centers, where=has_area)


def _group(labels: Integers, count: int) -> tuple[Integers, Integers]:
    order = np.argsort(labels, kind="stable").astype(np.int32)
    return order, np.concatenate([[0], np.cumsum(np.bincount(labels, minlength=count))])
