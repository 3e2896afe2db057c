"""Makes the game's car and track as glTF files. Exports from Blender can take their place."""

from pathlib import Path

import numpy as np

from drivekit import Circuit
from models.exporting import save_glb
from models.mesh import Paint, merge
from models.primitives import box, cylinder, extrusion, sheet
from models.scenery.nature import pine, scatter

ROAD_WIDTH = 13
WAYPOINTS = [(0, 0), (0, 70), (-25, 125), (-85, 130), (-115, 85), (-100, 35), (-125, -10)]
WAYPOINTS += [(-165, -50), (-150, -110), (-90, -125), (-30, -115), (-2, -65)]
WHITE, DARK = Paint("#f1f1ec"), Paint("#23252b")


def make_car(path: Path) -> None:
    paint, glass = Paint("#ff7f24", gloss=0.7), Paint("#1d2f55", gloss=0.9)
    side = [(2.0, 0.28), (2.1, 0.6), (0.9, 0.85), (-2.05, 0.92), (-2.1, 0.55), (-1.7, 0.28)]
    cabin = [(0.9, 0.84), (0.15, 1.28), (-0.95, 1.28), (-1.7, 0.9)]
    roof = box((1.44, 1.15, 0.04), paint, (0, -0.4, 1.29))
    wheel = cylinder(0.33, 0.26, DARK, "x", 20) + cylinder(0.2, 0.28, WHITE, "x", 6)
    parts = {
        "Body": extrusion(side, -0.85, 0.85, paint) + roof,
        "Windows": extrusion(cabin, -0.7, 0.7, glass),
        "Brake light": box((0.5, 0.1, 0.12), Paint("#ff2010"), (0.5, -2.05, 0.78)).both_sides(),
        "Wheels": merge(wheel.moved(0.86, y, 0.33) for y in (1.3, -1.3)).both_sides(),
    }
    save_glb(path, parts)


def make_track(path: Path) -> None:
    waypoints = [(x, y, 0) for x, y in WAYPOINTS]
    circuit, edge = Circuit.through(waypoints, ROAD_WIDTH), ROAD_WIDTH / 2
    distances = np.linspace(0, circuit.length, 300)

    def strip(left, right, paint):
        rows = [[circuit.place(d, offset)[0] for offset in (left, right)] for d in distances]
        return sheet(rows, paint)

    curbs = strip(-edge - 1, -edge, WHITE) + strip(edge, edge + 1, WHITE)
    is_red = np.arange(len(curbs.triangles)) % 4 < 2
    random = np.random.default_rng(1)
    places = random.uniform((-260, -220, 0), (100, 220, 0), (260, 3))
    is_clear = np.linalg.norm(places[:, None] - circuit.center_line, axis=2).min(axis=1) > 24
    posts = box((0.6, 0.6, 7), WHITE, (edge + 4, 0, 3.5)).both_sides()
    nodes = {
        "Asphalt": strip(-edge, edge, Paint("#585b63")),
        "Curbs": curbs.painted(Paint("#e2453c"), is_red),
        "Grass": box((3000, 3000, 1), Paint("#69a84a"), (0, 0, -0.53)),
        "Trees": scatter(pine(Paint("#2f7d46")), places[is_clear], random),
        "Finish": posts + box((ROAD_WIDTH + 9, 0.8, 1.4), Paint("#e2453c"), (0, 0, 7)),
    }
    save_glb(path, nodes | {f"Waypoint {n}": point for n, point in enumerate(waypoints)})
