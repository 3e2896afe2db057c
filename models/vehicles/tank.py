"""A battle tank: a sloped hull with skirts, and a wedge turret with its gun."""

from itertools import pairwise

import numpy as np

from models.mesh import Mesh, Paint, merge
from models.primitives import box, cylinder, extrusion, lathe, loft, tube
from models.vehicles import paints
from models.vehicles.bodywork import Stretch, round_lamp
from models.vehicles.cutting import Skin, View, circle, rectangle
from models.vehicles.dimensions import Box, Dimensions
from models.vehicles.model import Model, Pivoted
from models.vehicles.paints import CHASSIS, SHADOW, TRIM
from models.vehicles.wheels import WheelStyle, wheels_for
from physics.core.vectors import Vec3

HULL_FRACTION = 0.62  # of the height, where the collision shapes do not tell
EARTH = Paint("#6b563a", gloss=0.2)


def tank(dimensions: Dimensions) -> Model:
    paint = dimensions.matte_paint
    hull_box, turret_box = _hull_and_turret(dimensions)
    hull, turret = _hull(paint), _turret(paint)
    stretch = Stretch(Box.around(hull.vertices), hull_box)
    pivot = Vec3(turret_box.center.x, turret_box.center.y, turret_box.low.z)
    on_ring = Stretch(Box.around(turret.vertices), Box(*(corner - pivot for corner in turret_box)))
    wheels = WheelStyle(0.55, 8, 0.0, paint, has_lugs=True, is_heavy=True)
    return Model(
        stretch(hull),
        wheels_for(dimensions, wheels),
        stretch.point(0.9, 1.9, 1.92),
        turret=Pivoted(on_ring(turret + _gun(paint)), pivot),
    )


def _hull_and_turret(dimensions: Dimensions) -> tuple[Box, Box]:
    bounds = dimensions.bounds
    hull = min(dimensions.shapes, key=lambda shape: (shape.low.z, -shape.size.y))
    turret = max(dimensions.shapes, key=lambda shape: shape.high.z)
    if turret.low.z > hull.center.z:
        return hull, turret
    deck = bounds.low.z + HULL_FRACTION * bounds.size.z
    reach = bounds.size * 0.5
    turret = bounds.cut(0, -0.8 * reach.x, 0.8 * reach.x).cut(2, deck, bounds.high.z)
    turret = turret.cut(1, bounds.center.y - 0.5 * reach.y, bounds.center.y + 0.45 * reach.y)
    return bounds.cut(2, bounds.low.z, deck), turret


def _camouflaged(mesh: Mesh, paint: Paint, views: dict[View, float]) -> Skin:
    """Slanting bands of two tones, `views` giving how far they reach across each face."""
    skin, (low, high) = Skin(mesh), mesh.bounds()
    tones = (paints.shaded(paint, 0.62), EARTH)
    for place, y in enumerate(np.arange(low[1] + 0.5, high[1], 1.25)):
        lean = 0.45 if place % 3 else -0.35
        blotch = np.array([(-0.2, -1), (0.15, -1), (0.36, 0.1), (0.2, 1), (-0.12, 1), (-0.3, 0)])
        blotch[:, 0] += y + lean * blotch[:, 1]
        for view, reach in views.items():
            if view == "top":
                skin.patch(view, blotch[:, ::-1] * (reach, 1), tones[place % 2])
            else:
                skin.patch(view, blotch * (1, reach) + (0, high[2] - reach), tones[place % 2])
    return skin


def _hull(paint: Paint) -> Mesh:
    belly = [(2.6, 0.52), (3.7, 1.2), (3.7, 1.42), (-3.7, 1.42), (-3.7, 1.15), (-2.8, 0.52)]
    deck = [(3.75, 1.36), (3.75, 1.43), (2.4, 1.68), (-3.7, 1.72), (-3.72, 1.42), (3.3, 1.42)]
    upper = extrusion(deck, 0, 1.76, paint)
    edges = np.linspace(-3.0, 3.0, 7)
    for rear, front in pairwise(edges):
        low = 0.92 if rear > 0.5 else 1.06
        plate = rectangle(rear + 0.015, front - 0.015, low, 1.55)
        upper += extrusion(plate, 1.76, 1.8, paint)
    upper += extrusion([(3.0, 0.92), (3.72, 1.3), (3.72, 1.42), (3.0, 1.55)], 1.76, 1.8, paint)
    skin = _camouflaged(upper, paint, {"top": 1.8, "side": 0.5})
    for y in np.linspace(-3.5, -2.3, 7):
        skin.patch("top", rectangle(0.1, 1.05, y, y + 0.11), SHADOW, 2)
    skin.patch("rear", rectangle(0.1, 1.15, 1.48, 1.66), SHADOW)
    skin.patch("rear", rectangle(1.42, 1.68, 1.52, 1.64), paints.BRAKE_LAMP)
    skin.patch("rear", rectangle(1.26, 1.38, 1.52, 1.64), paints.REVERSE_LAMP)
    parts = [skin.mesh(), extrusion(belly, 0, 1.1, paints.shaded(paint, 0.85))]
    parts.append(round_lamp(0.85, 3.75, 1.31, 0.08))
    parts += [box((0.08, 0.16, 0.12), CHASSIS, (0.5, y, 1.26)) for y in (3.66, -3.67)]
    hatch = cylinder(0.3, 0.06, paints.shaded(paint, 0.85), sides=10).moved(0.55, 2.05, 1.68)
    return merge(parts).both_sides() + hatch


def _turret(paint: Paint) -> Mesh:
    """From the middle of its ring."""
    plan = np.array(
        [(0, 1.5), (0.34, 1.5), (0.36, 1.8), (1.42, 0.85), (1.42, -0.8), (1.15, -1.5), (0, -1.5)]
    )
    rings = [
        np.column_stack([plan * scale, np.full(len(plan), z)])
        for scale, z in (((0.88, 0.84), 0.07), ((1, 1), 0.28), ((0.86, 0.8), 0.64))
    ]
    skin = _camouflaged(loft(rings, paint), paint, {"top": 1.4, "side": 0.35})
    skin.patch("side", circle(-0.1, 0.45, 0.14, 3), paints.WHITE, 2)
    basket = [(1.05, -1.35, 0.52), (1.0, -1.78, 0.52), (0, -1.78, 0.52)]
    half = [
        skin.mesh(),
        tube(basket, 0.02, CHASSIS, 4),
        tube(basket, 0.02, CHASSIS, 4).moved(z=-0.22),
    ]
    half.append(box((0.8, 0.36, 0.3), EARTH, (0.5, -1.55, 0.42), 0.06))
    smoke = tube([(1.3, -0.9, 0.4), (1.39, -0.78, 0.58)], 0.04, CHASSIS, 6)
    half += [smoke.moved(-0.03 * place, -0.12 * place) for place in range(3)]
    dark = paints.shaded(paint, 0.85)
    return merge(
        [
            merge(half).both_sides(),
            cylinder(1.1, 0.1, CHASSIS).moved(z=0.05),
            cylinder(0.38, 0.16, dark, sides=10, end_radius=0.32).moved(0.55, -0.3, 0.72),
            cylinder(0.3, 0.06, dark, sides=10).moved(-0.55, -0.35, 0.67),
            box((0.36, 0.34, 0.16), dark, (-0.62, 0.55, 0.7), 0.02),
            box((0.28, 0.02, 0.09), paints.GLASS, (-0.62, 0.72, 0.71)),
        ]
    )


def _gun(paint: Paint) -> Mesh:
    """All that reaches out of the turret: the barrel, a machine gun and aerials."""
    bore = [(0.15, 1.5), (0.14, 2.3), (0.105, 2.35), (0.1, 3.2), (0.145, 3.3), (0.145, 3.8)]
    bore += [(0.095, 3.9), (0.085, 5.6), (0.105, 5.62), (0.105, 5.85), (0.065, 5.85)]
    muzzle = lathe([(0.065, 5.85), (0, 5.8)], SHADOW, "y", 10)
    barrel = lathe(bore, paint, "y", 10).smooth() + muzzle
    mantlet = box((0.62, 0.6, 0.44), paints.shaded(paint, 0.85), (0, 1.5, 0), 0.06)
    machine_gun = box((0.08, 0.4, 0.1), TRIM, (0.55, 0.0, 0.95))
    machine_gun += box((0.04, 0.04, 0.2), TRIM, (0.55, 0, 0.85))
    machine_gun += tube([(0.55, 0.2, 0.96), (0.55, 0.8, 0.98)], 0.02, TRIM, 5)
    aerial = tube([(0.9, -1.1, 0.6), (0.92, -1.25, 2.0)], [0.016, 0.008], TRIM, 4)
    return merge([(barrel + mantlet).moved(z=0.36), machine_gun, aerial.both_sides()])
