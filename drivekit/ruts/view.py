"""`RutView`: the ruts of a whole simulation, drawn as grooves in the ground."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache

import numpy as np
from direct.showbase.ShowBase import ShowBase
from panda3d.core import Geom, GeomVertexArrayFormat, GeomVertexFormat, NodePath

from drivekit.level.level import Level
from drivekit.render.looks import Look, cast_no_shadow, draw_as_ground, set_look
from drivekit.render.stage import add_to_scene, quality_of, stage_of
from drivekit.render.window import is_srgb
from drivekit.ruts.cutout import draw_after_lids, draw_as_before, draw_as_lids
from drivekit.ruts.relief import Relief, shape_relief
from drivekit.ruts.tiles import Key, Patch, Tiles
from models.mesh import DISPLAY_GAMMA, Floats, Integers, Paint, geom_node, mesh_format
from models.scenery.palette import GROUND_PAINTS
from physics.core.errors import InputError, check_kind, check_table
from physics.core.fields import checked_vector
from physics.core.library import find
from physics.simulation import Simulation

DETAIL_RANGES = np.array([10.0, 22.0, 45.0])
"""m from the camera, at the lowest quality, out to which every cell, every second one and every
third one is a vertex. No rut is drawn beyond the last."""

FARTHEST = 200.0  # m at any quality; there, a rut is narrower than a pixel
PATCHES_PER_FRAME = 1  # of those that are out of date, redrawn in each frame
QUEUE_SHARE = 0.34  # of them, redrawn as well
GLOSS = 0.5  # of the untouched ground's
HIDDEN = len(DETAIL_RANGES) + 1  # the stride of a patch that is out of range


class RutView:
    """`ground` is the level or the node that shows the ground, and holds no vehicle.

    `colors` has sRGB colors by the names of surfaces, to match ground that is drawn your own way.
    """

    def __init__(
        self,
        base: ShowBase,
        simulation: Simulation,
        ground: Level | NodePath,
        colors: Mapping[str, Sequence[float]] | None = None,
    ) -> None:
        check_kind("base", base, ShowBase)
        check_kind("simulation", simulation, Simulation)
        self._base, self._simulation, self._tiles = base, simulation, Tiles(simulation)
        self._colors = _checked_colors({} if colors is None else colors)
        self._has_kit_colors = isinstance(ground, Level)
        self._grounds: list[NodePath] = []
        self._opened = 0  # how many of those are drawn after the lids
        self._strides: dict[Key, int] = {}  # of each patch that may have ruts; 0 if out of date
        self._nodes: dict[Key, list[NodePath]] = {}
        self._variant = self._needed_variant()
        self.add_ground(ground)
        self.root: NodePath = NodePath("ruts")
        self._lids = self.root.attach_new_node("lids")
        cast_no_shadow(self.root)
        draw_as_lids(self._lids)
        add_to_scene(base, self.root)
        simulation.ruts.views.add(self)

    def add_ground(self, ground: Level | NodePath) -> None:
        """Lets ruts show in more ground, such as a tile that has just been loaded."""
        check_kind("ground", ground, Level, NodePath)
        node = ground.root if isinstance(ground, Level) else ground
        if node.is_empty() or node == self._base.render:
            raise InputError("ground must be the node of the ground alone, with no vehicles in it.")
        self._grounds.append(node)

    def update(self, dt: float = 0.0) -> None:
        """Call it once a frame, after the simulation has advanced and the camera is posed."""
        self._strides.update(dict.fromkeys(self._tiles.read(), 0))
        if not self._strides:
            return
        while self._opened < len(self._grounds):
            draw_after_lids(self._grounds[self._opened])
            self._opened += 1
        base = self._base
        if self._needed_variant() != self._variant:
            self._variant, self._strides = self._needed_variant(), dict.fromkeys(self._strides, 0)
        keys, size = list(self._strides), self._tiles.patch_size
        offsets = (np.array(keys) + 0.5) * size - tuple(base.cam.get_pos(base.render).xy)
        distances = np.hypot(*offsets.T)
        ranges = np.minimum(DETAIL_RANGES * quality_of(base).detail_reach, FARTHEST)
        strides = np.searchsorted(ranges, distances) + 1
        due = np.flatnonzero(strides != list(self._strides.values())).tolist()
        budget = PATCHES_PER_FRAME + int(QUEUE_SHARE * len(due))
        for index in due if not len(self._simulation.ruts) else due[:budget]:
            self._redraw(keys[index], int(strides[index]))

    def destroy(self) -> None:
        if self.root.is_empty():
            return
        self.root.remove_node()
        self._simulation.ruts.views.discard(self)
        for ground in self._grounds[: self._opened]:
            if not ground.is_empty():
                draw_as_before(ground)

    def _needed_variant(self) -> tuple[bool, bool]:
        """Whether there is a stage, and whether the ground is drawn in linear colors."""
        base, has_stage = self._base, stage_of(self._base) is not None
        return has_stage, has_stage or self._has_kit_colors or bool(base.win and is_srgb(base.win))

    def _redraw(self, key: Key, stride: int) -> None:
        for node in self._nodes.pop(key, ()):
            node.remove_node()
        del self._strides[key]  # it goes to the back of the queue
        if not (patches := self._tiles.patches(key)):
            return
        self._strides[key], cell_size = stride, self._simulation.ruts.cell_size
        if stride == HIDDEN:
            return
        nodes = self._nodes[key] = []
        for patch in patches:
            relief = shape_relief(patch.depths, patch.heights, patch.first_cell, cell_size, stride)
            if relief:
                nodes += self._draw_groove(relief, patch), self._draw_lid(relief)

    def _draw_groove(self, relief: Relief, patch: Patch) -> NodePath:
        surfaces: Integers = patch.surfaces.ravel()[relief.cells]
        present, places = np.unique(surfaces, return_inverse=True)
        paints = np.array([self._paint(row) for row in present])[places]
        paints[:, :3] *= relief.shades[:, None]
        has_stage, is_linear = self._variant
        if not is_linear:
            paints[:, :3] **= 1 / DISPLAY_GAMMA
        rows = np.column_stack([relief.points, relief.normals, paints, relief.depths])
        node = self.root.attach_new_node(geom_node("rut", _groove_format(), rows, relief.triangles))
        set_look(draw_as_ground(node, "churned") if has_stage else node, Look.RUT)
        return node

    def _draw_lid(self, relief: Relief) -> NodePath:
        layout = GeomVertexFormat.get_v3()
        return self._lids.attach_new_node(
            geom_node("lid", layout, relief.lid_points, relief.lid_triangles)
        )

    def _paint(self, row: int) -> Floats:
        surfaces = self._simulation.runtime.surfaces
        name, (red, green, blue) = surfaces.names[row] or "", surfaces.records[row].color
        paint = GROUND_PAINTS.get(name, Paint((red, green, blue)))
        return replace(
            paint, color=self._colors.get(name, paint.color), gloss=GLOSS * paint.gloss
        ).row()


def _checked_colors(colors: Mapping[str, Sequence[float]]) -> dict[str, tuple[float, float, float]]:
    check_table("colors", colors)
    return {
        find(name, "surfaces").stem: checked_vector(f"The color of {name}", color, (0, 1), "")
        for name, color in colors.items()
    }


@cache
def _groove_format() -> GeomVertexFormat:
    """That of a `Mesh`, and each vertex's depth."""
    columns = GeomVertexArrayFormat(mesh_format().get_array(0))
    columns.add_column("depth", 1, Geom.NT_float32, Geom.C_other)
    return GeomVertexFormat.register_format(GeomVertexFormat(columns))
