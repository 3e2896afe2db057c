"""`Panels`: shows dents and broken lamps on one copy of a built-in or imported body."""

import time
from collections.abc import Generator, Iterable, Iterator
from typing import NamedTuple

import numpy as np
from panda3d.core import Geom, GeomNode, NodePath, RenderState

from models.lamps import broken_state, is_lamp
from models.mesh import FINISH_COLUMN, Floats, Integers, geom_arrays, indexed_geom, vertex_data
from models.vehicles.crumpling import Dent, batches, divided, may_be_dented, nearest_on, pushed_in

COLOR, GLOSS, GLOW = slice(6, 9), 10, 12  # columns; only a `Mesh` has the last two
SCUFFING = 0.5  # of the color and the gloss that a facet can lose
SCUFFED_AT = 1.0  # grains of displacement
LAMP_REACH = 3.5  # grains behind a dent to which a lamp that it touches breaks
SHARD_SHARE, SHARD, HOLE = 0.3, 0.45, 0.02  # of a broken lens's facets; factors on its color
KEPT_SHAPES = 4  # so that a replay or a rewind need not build them again


class _Panel(NamedTuple):
    node: GeomNode
    place: int  # among the node's Geoms
    geom: Geom  # undamaged, and shared with every twin
    state: RenderState
    rows: Floats
    triangles: Integers


class _Dented(NamedTuple):
    """A panel in two Geoms. Nothing glows in the damaged one."""

    panel: _Panel
    whole: Geom
    damaged: Geom


class Panels:
    """The Geoms under `roots` are never changed. A dent swaps them for others in these nodes.

    `grain` is the size of a crumpled facet, in m.
    """

    def __init__(self, roots: Iterable[NodePath], grain: float) -> None:
        self._shown: tuple[Dent, ...] = ()
        self._wanted: tuple[Dent, ...] = ()
        self._shapes: dict[tuple[Dent, ...], list[_Dented]] = {}
        self._job: Iterator[None] | None = None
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
            corners = panel.rows[:, :3][panel.triangles]
            a, b, c = (corners - point.astype(np.float32)).swapaxes(0, 1)
            low, high = np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)
            gaps = np.maximum(low, -high).clip(0)
            is_near = np.vecdot(gaps, gaps) <= np.vecdot(a, a).min()
            found.append(nearest_on(corners[is_near].astype(float), point))
        return min(found, key=lambda each: float(np.linalg.norm(each - point)), default=point)

    def show(self, dents: tuple[Dent, ...]) -> None:
        """Dents that it has not shown lately wait for `build`."""
        self._wanted = dents
        if not dents or dents in self._shapes:
            self._job = None
            self._swap_in(dents)

    def build(self, deadline: float) -> None:
        """Works until `time.perf_counter` passes the deadline. The old shape shows meanwhile.

        A shape is finished before the next is begun, so a long scrape shows as it goes on.
        """
        while self._shown != self._wanted and time.perf_counter() < deadline:
            self._job = self._job or self._building(self._wanted)
            next(self._job, None)

    def _building(self, dents: tuple[Dent, ...]) -> Iterator[None]:
        shape = []
        for panel in self._panels:
            if dented := (yield from _denting(panel, dents, self._grain)):
                shape.append(dented)
        self._job = None
        self._shapes = dict([*self._shapes.items(), (dents, shape)][-KEPT_SHAPES:])
        self._swap_in(dents)

    def _swap_in(self, dents: tuple[Dent, ...]) -> None:
        if dents == self._shown:
            return
        self._shown = dents
        for node, count in self._counts.items():
            while node.get_num_geoms() > count:
                node.remove_geom(count)
        for panel in self._panels:
            panel.node.set_geom(panel.place, panel.geom.make_copy())
        for panel, whole, damaged in self._shapes.get(dents, ()):
            panel.node.set_geom(panel.place, whole)
            panel.node.add_geom(damaged, broken_state(panel.state))


def _denting(
    panel: _Panel, dents: tuple[Dent, ...], grain: float
) -> Generator[None, None, _Dented | None]:
    """Yields after each batch of triangles."""
    data, glows = panel.geom.get_vertex_data(), is_lamp(panel.state)
    reach, is_near = LAMP_REACH * grain if glows else grain, np.zeros(len(panel.triangles), bool)
    for batch in batches(len(is_near)):
        is_near[batch] = may_be_dented(panel.rows[:, :3][panel.triangles[batch]], dents, reach)
        yield
    near = np.flatnonzero(is_near)
    if not len(near):
        return None
    pieces, sources = yield from divided(panel.rows[panel.triangles[near]], dents, grain)
    is_dented, has_finish = np.zeros_like(is_near), data.has_column(FINISH_COLUMN)
    for batch in batches(len(pieces)):
        pieces[batch], shifts = pushed_in(pieces[batch].astype(float), dents, grain)
        is_dented[near[sources[batch][shifts.any(axis=1)]]] = True
        _scuff(pieces[batch], shifts / (SCUFFED_AT * grain), has_finish)
        _break_lenses(pieces[batch], glows, has_finish)
        yield
    if not is_dented.any():
        return None
    is_dented[near] |= glows
    pieces = pieces[is_dented[near[sources]]]
    soup = np.arange(3 * len(pieces)).reshape(-1, 3)
    damaged = indexed_geom(vertex_data("dents", data.get_format(), pieces), soup)
    return _Dented(panel, indexed_geom(data, panel.triangles[~is_dented]), damaged)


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
