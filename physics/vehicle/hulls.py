"""A vehicle's Bullet body: its collision shapes, mass and inertia."""

from functools import lru_cache

import numpy as np
from panda3d.bullet import BulletConvexHullShape, BulletRigidBodyNode, BulletShape

from physics.blueprint import Blueprint
from physics.blueprint.parts import Hull, read_hull

MARGIN = 0.02  # m that Bullet adds round a hull, at most
LEG_DEPTH = 0.3  # m, front to back


def _shape(hull: Hull, blueprint: Blueprint) -> BulletShape:
    shape = BulletConvexHullShape()
    shape.margin = min(MARGIN, 0.05 * float(np.ptp(hull, axis=0).min()))
    for point in (hull - blueprint.body.center_of_mass).tolist():
        shape.add_point(tuple(point))
    return shape


@lru_cache(maxsize=64)
def _shapes(blueprint: Blueprint, has_legs: bool) -> tuple[BulletShape, ...]:
    """Vehicles of one blueprint share their shapes."""
    hulls, coupler = list(blueprint.hulls), blueprint.machine.coupler
    if has_legs:
        height = coupler.position.z
        center, size = (
            [0, coupler.legs_y, height / 2 + MARGIN],
            [coupler.legs_width, LEG_DEPTH, height],
        )
        hulls.append(read_hull({"center": center, "size": size}))
    return tuple(_shape(hull, blueprint) for hull in hulls)


def fit_body(node: BulletRigidBodyNode, blueprint: Blueprint, has_legs: bool = False) -> None:
    """Gives `node` the blueprint's shapes and mass, in place of any that it had."""
    for shape in reversed(list(node.shapes)):
        node.remove_shape(shape)
    for shape in _shapes(blueprint, has_legs):
        node.add_shape(shape)
    node.mass = blueprint.body.mass
    node.set_inertia(blueprint.body.inertia)  # last, since mass and shapes overwrite it
    node.friction = blueprint.body.friction
