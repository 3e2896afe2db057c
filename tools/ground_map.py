"""Draws docs/proving-ground.jpg: the proving ground from above, with each area's start marked.

Run it as `python -m tools.ground_map`.
"""

from pathlib import Path
from typing import cast

import numpy as np
from matplotlib.figure import Figure
from panda3d.bullet import BulletWorld
from panda3d.core import LODNode

from drivekit import Stage, open_window
from game.level.proving_ground import FLAT_LAND, build_proving_ground

PICTURE = Path(__file__).parent.parent / "docs" / "proving-ground.jpg"
SIZE = (1000, 750)  # pixels, in the proportions of the land
ALTITUDE = 420.0  # m; from much higher, haze hides the colors
MARGIN = 24.0  # m at each side, for the labels
DOTS_PER_INCH = 100
LABEL = {"boxstyle": "round,pad=0.25", "facecolor": "white", "edgecolor": "none", "alpha": 0.9}


def main() -> None:
    base = open_window(SIZE, offscreen=True)
    stage = Stage(base, "medium")
    level = build_proving_ground(BulletWorld())
    level.show(base)
    for path in level.root.find_all_matches("**/+LODNode"):
        cast(LODNode, path.node()).force_switch(0)  # the nearest level, which has the paint
    left, near, right, far = FLAT_LAND
    middle = ((left + right) / 2, (near + far) / 2, 0)
    base.camera.set_pos_hpr((*middle[:2], ALTITUDE), (0, -90, 0))
    stage.lens.set_near_far(ALTITUDE / 2, 2 * ALTITUDE)
    stage.lens.set_fov(np.degrees(2 * np.arctan(((right - left) / 2 + MARGIN) / ALTITUDE)))
    stage.follow(middle)

    figure = Figure(tuple(np.divide(SIZE, DOTS_PER_INCH)), DOTS_PER_INCH)
    axes = figure.add_axes((0, 0, 1, 1))
    axes.imshow(stage.capture())
    axes.set_axis_off()
    starts = stage.pixels_of([area.position for area in level.areas], SIZE)
    for area, (x, y) in zip(level.areas, starts, strict=True):
        axes.plot(x, y, "o", color="#e2453c", markeredgecolor="white")
        axes.text(x, y + 11, area.name, ha="center", va="top", size=9.5, bbox=LABEL)
    figure.savefig(PICTURE, pil_kwargs={"quality": 82})


if __name__ == "__main__":
    main()
