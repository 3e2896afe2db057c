"""`Panels`: shows dents and broken lamps on one copy of a built-in or imported body."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from panda3d.core import Geom, GeomNode, NodePath, RenderState

from models.lamps import broken_state, is_lamp
from models.mesh import FINISH_COLUMN, Floats, Integers, geom_arrays, indexed_geom, vertex_data
from models.vehicles.crumpling import Dent, divided, may_be_dented, nearest_on, pushed_in

COLOR, GLOSS, GLOW = slice(6, 9), 10, 12  # columns; only a `Mesh` has the last two
SCUFFING = 0.5  # of the color and the gloss that a facet can lose
SCUFFED_AT = 1.0  # grains of displacement
LAMP_REACH = 3.5  # grains behind a dent to which a lamp that it touches breaks
SHARD_SHARE, SHARD, HOLE = 0.3, 0.45, 0.02  # of a broken lens's facets; factors on its color


class _Panel(NamedTuple):
    node: GeomNode
    place: int  # among the node's Geoms
    geom: Geom  # undamaged, and shared with every twin
    state: RenderState
    rows: Floats
    triangles: Integers


class Panels:
    """The Geoms under `roots` are never changed. A dent swaps them for others in these nodes.

    `grain` is the size of a crumpled facet, in m.
    """

    def __init__(self, roots: Iterable[NodePath], grain: float) -> None:
        self.dents: Sequence[Dent] = ()
        paths = (path for root in roots for path in (root, *root.find_all_matches("**/+GeomNode")))
        nodes = dict.fromkeys(n for path in paths if isinstance(n := path.node(), GeomNode))
        self._counts, self._grain = {node: node.get_num_geoms() for node in nodes}, grain
        self._panels = [
            _Panel(node, place, geom, node.get_geom_state(place), *geom_arrays(geom))
            for node in nodes
            for place, geom in enumerate(node.get_geoms())
        ]

    def nearest(self, point: Floats) -> Floats:
        """The point of the undamaged surface that is nearest to this one."""
        found = []
        for panel in filter(lambda panel: len(panel.triangles), self._panels):
            positions = panel.rows[:, :3]
            bound = np.linalg.norm(positions[panel.triangles[:, 0]] - point, axis=1).min()
            corners = positions[panel.triangles]
            gaps = np.maximum(corners.min(axis=1) - point, point - corners.max(axis=1)).max(axis=1)
            found.append(nearest_on(corners[gaps <= bound + self._grain].astype(float), point))
        return min(found, key=lambda each: float(np.linalg.norm(each - point)), default=point)

    def show(self, dents: Sequence[Dent]) -> None:
        if dents == self.dents:
            return
        self.dents = dents
        for node, count in self._counts.items():
            while node.get_num_geoms() > count:
                node.remove_geom(count)
        for panel in self._panels:
            self._dent(panel)

    def _dent(self, panel: _Panel) -> None:
        """What is dented becomes a Geom of its own, in which nothing glows."""
        dents, grain, data = self.dents, self._grain, panel.geom.get_vertex_data()
        panel.node.set_geom(panel.place, panel.geom.make_copy())
        glows = is_lamp(panel.state)
        reach = LAMP_REACH * grain if glows else grain
        near = np.flatnonzero(may_be_dented(panel.rows[:, :3][panel.triangles], dents, reach))
        if not len(near):
            return
        pieces, sources = divided(panel.rows[panel.triangles[near]].astype(float), dents, grain)
        pieces, shifts = pushed_in(pieces, dents, grain)
        is_dented = np.zeros(len(panel.triangles), bool)
        is_dented[near[sources[shifts.any(axis=1)]]] = True
        is_dented[near] |= glows and is_dented.any()
        kept = is_dented[near[sources]]
        if not kept.any():
            return
        pieces = pieces[kept]
        has_finish = data.has_column(FINISH_COLUMN)
        _scuff(pieces, shifts[kept] / (SCUFFED_AT * grain), has_finish)
        _break_lenses(pieces, glows, has_finish)
        dented = vertex_data("dents", data.get_format(), pieces)
        panel.node.set_geom(panel.place, indexed_geom(data, panel.triangles[~is_dented]))
        soup = np.arange(3 * len(pieces)).reshape(-1, 3)
        panel.node.add_geom(indexed_geom(dented, soup), broken_state(panel.state))


def _chances(pieces: Floats) -> Floats:
    """From 0 to 1 for each triangle, by its place."""
    return np.asarray(np.sin(pieces[..., :3].sum(axis=1) @ (12.9, 78.2, 37.7)) * 437.5 % 1)


def _scuff(pieces: Floats, wear: Floats, has_finish: bool) -> None:
    left = 1 - SCUFFING * wear.clip(0, 1) * (0.4 + 0.6 * _chances(pieces)[:, None])
    pieces[..., COLOR] *= left[..., None]
    if has_finish:
        pieces[..., GLOSS] *= left


def _break_lenses(pieces: Floats, is_wired: bool, has_finish: bool) -> None:
    is_lens = pieces[:, 0, GLOW] > 0 if has_finish else np.full(len(pieces), is_wired)
    shades = np.where(_chances(pieces[is_lens]) < SHARD_SHARE, SHARD, HOLE)
    pieces[is_lens, :, COLOR] *= shades[:, None, None]
    if has_finish:
        pieces[is_lens, :, GLOSS] = pieces[is_lens, :, GLOW] = 0.0
