"""The proving ground: which area lies where, and the roads between them."""

from math import ceil

import numpy as np
from panda3d.bullet import BulletWorld

from drivekit.level.level import Level
from game.level.courses import ScoredLevel
from game.level.proving_ground import earthworks, handling, obstacles
from game.level.proving_ground.assembly import assemble
from game.level.proving_ground.circuit import build_circuit
from game.level.proving_ground.grounds import ASPHALT, GRASS, Ground
from game.level.proving_ground.landscape import build_landscape
from game.level.proving_ground.markings import LINE_WIDTH, LONGEST_PIECE, bars, dashes
from game.level.proving_ground.playground import build_playground
from game.level.proving_ground.site import Plot, Rectangle, Site
from game.level.proving_ground.stunts import build_stunts
from game.level.proving_ground.trail import build_trail
from game.level.proving_ground.yard import build_yard
from models.mesh import Mesh

FLAT_LAND = Rectangle(-320, -180, 320, 300)
EAST = -90.0  # the heading that faces +X

# Each area's builder, and the x, y and heading of its plot. The menu lists them in this order.
AREAS = (
    (build_yard, 0, 0, 0),
    (build_circuit, 0, 100, 0),
    (handling.build_skidpad, -70, -94, 0),
    (handling.build_slalom, 20, -64, EAST),
    (handling.build_drag_strip, -280, -160, EAST),
    (obstacles.build_obstacles, -72, 0, 0),
    (earthworks.build_slopes, 76, 0, 0),
    (earthworks.build_jumps, 20, -112, EAST),
    (earthworks.build_hills, -260, 0, 0),
    (earthworks.build_trench, 214, 0, 0),
    (handling.build_trailer_bay, 272, 0, 0),
    (handling.build_surfaces, -161, 0, 0),
    (build_playground, 152, 0, 0),
    (build_stunts, -280, -76, EAST),
    (build_trail, 270, 137, 0),
)

ROAD_WIDTH = 12.0
ROADS = (  # x, y and heading of the start, and length
    (-300, -30, EAST, 606),
    (-200, 94, EAST, 506),
    (-294, -150, 0, 114),
    (0, -150, 0, 114),
    (300, -150, 0, 114),
)


def build_proving_ground(world: BulletWorld) -> Level:
    """Build the level, with its bodies in `world`."""
    site = Site(ScoredLevel(world, "Proving ground"), FLAT_LAND)
    for x, y, heading, length in ROADS:
        road = Plot(site, x, y, heading)
        road.pave(Rectangle(-ROAD_WIDTH / 2, 0, ROAD_WIDTH / 2, length), ASPHALT)
        road.paint(dashes(0, 8, length - 8))
    for build, x, y, heading in AREAS:
        build(Plot(site, x, y, heading))
    flat_ground = site.flat_ground()
    Plot(site, 0, 0).paint(_outline(flat_ground))
    build_landscape(site)
    assemble(site, flat_ground)
    return site.level


def _outline(pieces: list[tuple[Rectangle, Ground]]) -> Mesh:
    """A line wherever asphalt meets grass."""
    asphalt, grass = (
        np.array([patch for patch, ground in pieces if ground is kind]) for kind in (ASPHALT, GRASS)
    )
    # Two rectangles that only touch overlap in a line.
    low = np.maximum(asphalt[:, None, :2], grass[:, :2]).reshape(-1, 2)
    size = np.minimum(asphalt[:, None, 2:], grass[:, 2:]).reshape(-1, 2) - low
    touching = (size.min(axis=1) == 0) & (size.max(axis=1) > 0)
    strokes = []
    for start, run in zip(low[touching], size[touching], strict=True):
        count = ceil(run.max() / LONGEST_PIECE)
        stride = run / count
        extent = np.where(stride > 0, stride, LINE_WIDTH)
        strokes += [(*start + (piece + 0.5) * stride, *extent) for piece in range(count)]
    return bars(*np.transpose(strokes))
