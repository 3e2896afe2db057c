"""The sky and its clouds, which stay around the camera wherever it goes."""

from dataclasses import replace
from functools import cache

import numpy as np
from panda3d.core import CompassEffect, NodePath

from drivekit.render.looks import Layer, cast_no_shadow, draw_after_solids
from drivekit.render.programs import program
from drivekit.render.shadows import TOWARD_SUN
from models.mesh import Mesh, Paint, merge
from models.primitives import box, sphere

CLOUD_COUNT = 22
CLOUD_GROUPS = 11  # each is culled as one
CLOUD_DISTANCE = 2400.0  # m, behind the farthest mountains
CLOUD_SHADE = np.array([0.80, 0.87, 0.97])  # as the screen shows it


def build_sky(scene: NodePath, camera: NodePath) -> NodePath:
    sky = camera.attach_new_node("sky")
    sky.set_effect(CompassEffect.make(scene))
    cast_no_shadow(sky)
    dome = box((100, 100, 100), Paint("#ffffff")).inside_out().attach_to(sky, "dome")
    dome.set_state(program("sky"))
    draw_after_solids(dome, Layer.SKY)
    dome.set_depth_write(False)
    clouds, mesh = sky.attach_new_node("clouds"), _clouds()
    clouds.set_state(program("unlit", "PLAIN"))
    draw_after_solids(clouds, Layer.SCENERY)
    for part in np.array_split(np.arange(len(mesh.triangles)), CLOUD_GROUPS):
        mesh.only(part).attach_to(clouds)
    return sky


@cache
def _clouds() -> Mesh:
    """Rows of flat-bottomed puffs, with their shading in their vertex colors."""
    random = np.random.default_rng(4)
    ball = sphere(1.0, Paint("#ffffff"), sides=7).smooth(90)
    puff = replace(ball, vertices=np.maximum(ball.vertices, (-1, -1, -0.15)))
    clouds = []
    for index in range(CLOUD_COUNT):
        size = random.uniform(35, 80)
        radii = size * np.array([0.5, 0.85, 1.1, 0.7]) * random.uniform(0.8, 1.2, 4)
        cloud = merge(
            puff.scaled(1.5 * radius, radius, 0.75 * radius).moved(x=1.15 * size * place)
            for place, radius in enumerate(radii)
        )
        heading = 360 * (index + random.uniform(0, 0.8)) / CLOUD_COUNT
        clouds.append(cloud.moved(y=CLOUD_DISTANCE).turned(heading, random.uniform(5, 19)))
    mesh = merge(clouds)
    lit = np.clip(
        0.55 + 0.45 * mesh.normals[:, 2] + 0.3 * mesh.normals @ np.array(TOWARD_SUN), 0, 1
    )
    paints = mesh.paints.copy()
    paints[:, :3] = CLOUD_SHADE + lit[:, None] * (1 - CLOUD_SHADE)
    return replace(mesh, paints=paints)
