"""The picture of a test lab's site. Its bodies are the lab's own, and already in the world."""

import math
from pathlib import Path

import numpy as np
from panda3d.bullet import BulletWorld
from panda3d.core import NodePath, Point3

from drivekit.level.level import Area, Level
from drivekit.render.looks import Look, cast_no_shadow, draw_as_decal, draw_as_ground, set_look
from game.level.proving_ground import markings
from game.level.proving_ground.grounds import ASPHALT, BY_SURFACE, CONCRETE, Ground
from game.level.proving_ground.site import PAINT_LIFT
from models.mesh import Floats, Mesh, merge
from models.primitives import box, flat_corners, grid_corners
from models.scenery.loose import CONE_CENTER_HEIGHT, traffic_cone
from physics.lab.course import CONE_HEIGHT
from physics.lab.site import CURB_TOP, ROAD_HALF_WIDTH, SPLIT_SIZE, Site

TILE, TILES = 80.0, 20  # m, and how many reach out each way. The dashes repeat with each tile
LANE = 6.0  # m to either side of the start, at which dashed lines show the speed
EMBANKMENT = 0.2  # m from an uneven road's lowest point down to the plain
POST_SPACING = 50.0  # m between the cones that show the speed on such a road


class LabSite:
    """`level` shows the site. Its endless ground is one sheet, which `follow` keeps underfoot."""

    def __init__(self, site: Site, surface: str | None, world: BulletWorld) -> None:
        self.level = Level(world, "test lab", [Area("Start", (0, 0, 0))], fall_height=-math.inf)
        self._slope = self.level.root.attach_new_node("slope")
        self._slope.set_p(site.slope)
        self._sheet = self._slope.attach_new_node("sheet")
        ground = BY_SURFACE.get(surface or "", ASPHALT)
        edges = TILE * np.arange(-TILES, TILES + 1, dtype=np.float64)
        sheet = Mesh.from_triangles(flat_corners(edges, edges), ground.paint)
        cast_no_shadow(_lay(sheet, self._sheet, ground))
        if len(site.profile):
            self._sheet.set_z(site.profile[:, 1].min() - EMBANKMENT)
            self._lay_road(site.road, ground)
        elif len(site.painted_line):
            _paint(_dots(site.painted_line), self._slope)
        else:
            lanes = (markings.dashes(x, -5 * TILE, 5 * TILE) for x in (-LANE, LANE))
            _paint(merge(lanes), self._sheet)
        if site.split_surface:
            left = BY_SURFACE.get(Path(site.split_surface).stem, CONCRETE)
            ys = site.split_y + np.linspace(0, SPLIT_SIZE[1], 40)
            patch = Mesh.from_triangles(flat_corners(np.array([-SPLIT_SIZE[0], 0]), ys), left.paint)
            draw_as_decal(_lay(patch.moved(z=PAINT_LIFT), self._slope, left))
        if site.curb_height:
            center = 0, site.curb_y + CURB_TOP[1] / 2, site.curb_height / 2
            _lay(box((*CURB_TOP, site.curb_height), CONCRETE.paint, center), self._slope, CONCRETE)
        if len(site.cones):
            cone = merge(traffic_cone()).moved(z=CONE_CENTER_HEIGHT)
            cone = cone.scaled(CONE_HEIGHT / cone.bounds()[1][2])
            cones = merge(cone.moved(x, y) for x, y in site.cones)
            set_look(cones.attach_to(self._slope, "cones"), Look.MATTE)

    def _lay_road(self, road: Floats, ground: Ground) -> None:
        grid = np.stack(
            [np.insert(road, 0, x, axis=1) for x in (-ROAD_HALF_WIDTH, ROAD_HALF_WIDTH)]
        )
        _lay(
            Mesh.from_triangles(grid_corners(grid), ground.paint).both_sides(), self._slope, ground
        )
        ys = np.arange(0, road[-1, 0], POST_SPACING)
        cone = merge(traffic_cone()).moved(z=CONE_CENTER_HEIGHT)
        places = zip(ys.tolist(), np.interp(ys, *road.T).tolist(), strict=True)
        posts = merge(cone.moved(x, y, z) for y, z in places for x in (1 - LANE, LANE - 1))
        set_look(posts.attach_to(self._slope, "posts"), Look.MATTE)

    def follow(self, position: Point3) -> None:
        x, y, _ = self._slope.get_relative_point(self.level.root, position)
        self._sheet.set_pos(TILE * round(x / TILE), TILE * round(y / TILE), self._sheet.get_z())


def _dots(points: Floats) -> Mesh:
    return markings.bars(points[:, 0], points[:, 1], 0.3, 0.3)


def _lay(mesh: Mesh, parent: NodePath, ground: Ground) -> NodePath:
    return draw_as_ground(mesh.attach_to(parent, ground.texture), ground.texture)


def _paint(mesh: Mesh, parent: NodePath) -> None:
    draw_as_decal(_lay(mesh.moved(z=PAINT_LIFT), parent, ASPHALT))
