"""A vehicle's Bullet body: its collision shapes, mass and inertia."""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from panda3d.bullet import BulletConvexHullShape, BulletRigidBodyNode, BulletShape
from panda3d.core import LPoint3f

from physics.blueprint import Blueprint
from physics.blueprint.parts import Hull, read_hull

MARGIN = 0.02  # m that Bullet adds round a hull, at most
LEG_DEPTH = 0.3  # m, front to back
SPRUNG_DEPTH = 0.4  # of its radius: a tire that starts no deeper in a bump only works its spring


Piece = tuple[list[LPoint3f], float]  # a hull's points around the center of mass, and its margin


def _piece(hull: Hull, blueprint: Blueprint) -> Piece:
    points = [LPoint3f(*point) for point in (hull - blueprint.body.center_of_mass).tolist()]
    return points, min(MARGIN, 0.05 * float(np.ptp(hull, axis=0).min()))


def _shape(points: list[LPoint3f], margin: float) -> BulletShape:
    """Each vehicle has its own, since Bullet keeps a body's scale in its shapes."""
    shape = BulletConvexHullShape()
    shape.margin = margin
    for point in points:
        shape.add_point(point)
    return shape


@lru_cache(maxsize=64)
def _pieces(blueprint: Blueprint, has_legs: bool) -> tuple[Piece, ...]:
    hulls, coupler = list(blueprint.hulls), blueprint.machine.coupler
    if has_legs:
        height = coupler.position.z
        center, size = (
            [0, coupler.legs_y, height / 2 + MARGIN],
            [coupler.legs_width, LEG_DEPTH, height],
        )
        hulls.append(read_hull({"center": center, "size": size}))
    return tuple(_piece(hull, blueprint) for hull in hulls)


@lru_cache(maxsize=64)
def envelope(blueprint: Blueprint) -> tuple[NDArray[np.float32], ...]:
    """The room that the hulls and the wheels take, as points in the preset's frame."""
    sizes = [wheel.wheel for wheel in blueprint.wheels]
    wheels = list(zip(blueprint.hubs, sizes, strict=True))
    if blueprint.machine.tracks.is_fitted:
        ends = blueprint.machine.tracks.idler, blueprint.machine.tracks.sprocket
        wheels += [(end._replace(x=x), sizes[0]) for end in ends for x in (-end.x, end.x)]
    pieces = list(blueprint.hulls)
    for hub, size in wheels:
        height = 2 * size.radius * (1 - SPRUNG_DEPTH)
        length = math.sqrt(4 * size.radius**2 - height**2)  # the corners are on the tread
        pieces.append(read_hull({"center": list(hub), "size": [size.width, length, height]}))
    return tuple(np.array(piece, np.float32).ravel() for piece in pieces)


@lru_cache(maxsize=64)
def reach_of(blueprint: Blueprint) -> float:
    """How far its hulls, wheels, hitch and coupler are from the preset's origin, at most."""
    ends = blueprint.machine.hitch.position, blueprint.machine.coupler.position
    points = np.concatenate([*envelope(blueprint), *ends]).reshape(-1, 3)
    return float(np.linalg.norm(points, axis=1).max())


def fit_body(node: BulletRigidBodyNode, blueprint: Blueprint, has_legs: bool = False) -> None:
    """Gives `node` the blueprint's shapes and mass, in place of any that it had."""
    for shape in reversed(list(node.shapes)):
        node.remove_shape(shape)
    for piece in _pieces(blueprint, has_legs):
        node.add_shape(_shape(*piece))
    node.mass = blueprint.body.mass
    node.set_inertia(blueprint.body.inertia)  # last, since mass and shapes overwrite it
    node.friction = blueprint.body.friction
