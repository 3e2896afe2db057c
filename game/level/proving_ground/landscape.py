"""The country around the areas: foothills, mountains, trees and rocks. All of it is solid."""

from dataclasses import replace

import numpy as np

from game.level.proving_ground.grounds import GRASS
from game.level.proving_ground.site import Plot, Rectangle, Site
from models.mesh import Floats, Mesh, Paint, linear_color, unit
from models.primitives import sheet
from models.scenery.nature import broadleaf_plant, pine_plant, rock_plant

POINTS_PER_SIDE = 24
# Rings around the flat land: how far out each is, and its lowest and highest point, in m.
FOOTHILLS = ((0, 0, 0), (22, 0.5, 4), (50, 3, 16), (90, 6, 34), (150, 10, 52))
MOUNTAINS = (
    (260, 5, 55),
    (420, 10, 80),
    (560, 20, 130),
    (680, 20, 220),
    (800, 30, 330),
    (1000, 0, 90),
)
TREE_LINE, SNOW_LINE = 85.0, 165.0  # m

CLEARANCE = 5.0  # m between a tree and anything paved
TRACK_CLEARANCE = 34.0  # m from the circuit's center line, which leaves room to run off
FLAT_LAND_TRIES, FOOTHILL_TREES = 1500, 190


def build_landscape(site: Site) -> None:
    random = np.random.default_rng(11)
    rings = _rings(site.land, random)
    foothills = sheet(rings[: len(FOOTHILLS)], GRASS.paint)
    site.solids[GRASS].append(foothills)
    site.fixtures.append(
        _colored_by_height(sheet(rings[len(FOOTHILLS) - 1 :], GRASS.paint), random)
    )

    corners = foothills.corners()[random.integers(len(foothills.triangles), size=FOOTHILL_TREES)]
    on_hills = np.einsum("nc,ncx->nx", random.dirichlet([1, 1, 1], FOOTHILL_TREES), corners)
    places = np.vstack([_clearings(site, random), on_hills])
    probabilities = {
        pine_plant(Paint("#2f8552")): 0.5,
        broadleaf_plant(Paint("#5cab3f")): 0.27,
        broadleaf_plant(Paint("#b4c23f")): 0.1,
        broadleaf_plant(Paint("#f0a13a")): 0.05,
        rock_plant(): 0.08,
    }
    kinds = random.choice(len(probabilities), len(places), p=list(probabilities.values()))
    for kind, plant in enumerate(probabilities):
        Plot(site, 0, 0).plant(plant, places[kinds == kind], random)


def _rings(land: Rectangle, random: np.random.Generator) -> Floats:
    """(rings, points, 3) of closed loops that run clockwise, the first on the edge of the land."""
    corners = [land[:2], (land.left, land.far), land[2:], (land.right, land.near), land[:2]]
    edge = np.linspace(corners[:-1], corners[1:], POINTS_PER_SIDE, endpoint=False, axis=1)
    edge = edge.reshape(-1, 2)
    outward = unit(edge - edge.mean(axis=0))
    # Summits stand where the high rings all swell together, with passes between them.
    stations = np.arange(len(edge))
    summits = random.uniform(0.55, 1, len(edge) // 3) * (stations[: len(edge) // 3] % 2 * 0.7 + 0.3)
    ridge = np.interp(stations, stations[::3], summits, period=len(edge))
    rings = []
    for distance, lowest, highest in FOOTHILLS + MOUNTAINS:
        rough = random.uniform(0, 1, len(edge))
        swell = np.interp(stations, stations[::4], rough[::4], period=len(edge))
        swell = ridge if highest > TREE_LINE else swell
        heights = lowest + (highest - lowest) * (0.8 * swell + 0.2 * rough)
        reach = distance * random.uniform(0.92, 1.08, (len(edge), 1))
        rings.append(np.column_stack([edge + outward * reach, heights]))
    loops = np.array(rings)
    return np.concatenate([loops, loops[:, :1]], axis=1)


def _colored_by_height(mountains: Mesh, random: np.random.Generator) -> Mesh:
    heights = mountains.corners()[..., 2].mean(axis=1)
    zones = np.digitize(heights * random.uniform(0.85, 1.15, len(heights)), [TREE_LINE, SNOW_LINE])
    colors = np.array([linear_color(color) for color in ("#4c9450", "#78829c", "#f6f8fc")])
    paints = mountains.paints.copy()
    paints[mountains.triangles, :3] = colors[zones, None]
    return replace(mountains, paints=paints)


def _clearings(site: Site, random: np.random.Generator) -> Floats:
    """Places on the level grass, in loose groves, that are in nobody's way."""
    places = random.uniform(site.land[:2], site.land[2:], (FLAT_LAND_TRIES, 2))
    x, y = places.T
    free = np.sin(0.045 * x + 2) * np.sin(0.06 * y) + random.uniform(-1, 1, len(x)) > -0.1
    for patch in site.clearings:
        free &= (
            (x < patch.left - CLEARANCE)
            | (x > patch.right + CLEARANCE)
            | (y < patch.near - CLEARANCE)
            | (y > patch.far + CLEARANCE)
        )
    if site.level.circuit is not None:
        track = site.level.circuit.center_line[::4, :2]
        free &= np.linalg.norm(places[:, None] - track, axis=2).min(axis=1) > TRACK_CLEARANCE
    return np.column_stack([places[free], np.zeros(free.sum())])
