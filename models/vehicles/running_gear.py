"""Parts that follow from a vehicle's machinery, whatever its style: axles, hitches and legs."""

import numpy as np

from models.mesh import Mesh, merge
from models.primitives import box, cylinder, extrusion, sphere, tube
from models.vehicles import paints
from models.vehicles.dimensions import Coupling, Dimensions, Tire


def axle_beam(tire: Tire, is_driven: bool) -> Mesh:
    """Centered between its hubs, with dampers that reach up into the body."""
    radius, half = tire.radius, abs(tire.hub.x)
    parts = [cylinder(0.13 * radius, 2 * half, paints.CHASSIS, "x", 8).smooth(50)]
    x = max(half - tire.width / 2 - 0.3 * radius, 0.3 * half)
    damper = tube([(x, 0, 0), (0.92 * x, 0, radius)], 0.08 * radius, paints.YELLOW, 6).smooth(70)
    parts.append(damper.both_sides())
    if is_driven:
        parts.append(sphere(0.33 * radius, paints.CHASSIS, 10).smooth(50))
    return merge(parts)


def hitch(coupling: Coupling, dimensions: Dimensions) -> Mesh:
    x, y, z = coupling.position
    size = dimensions.tires[-1].radius
    if coupling.kind == "ball":
        root = max(dimensions.bounds.low.y + 0.8 * size, y + 0.5 * size)
        neck = [
            (x, root, z),
            (x, y + 0.2 * size, z - 0.25 * size),
            (x, y, z - 0.2 * size),
            (x, y, z),
        ]
        ball = sphere(0.09 * size, paints.CHROME, 8).moved(x, y, z)
        return (tube(neck, 0.06 * size, paints.TRIM, 6) + ball).smooth(70)
    horseshoe = [(0, 0.9), (0.6, 0.75), (0.9, 0.2), (0.85, -0.5), (0.5, -1.1), (0.1, -0.1), (0, 0)]
    plate = extrusion(np.array(horseshoe) * size, -0.1 * size, 0, paints.STEEL, "z")
    stand = box(np.array([0.3, 0.8, 0.3]) * size, paints.CHASSIS, (0.6 * size, 0, -0.25 * size))
    return (plate + stand).both_sides().moved(x, y, z)


def legs(coupling: Coupling, dimensions: Dimensions) -> Mesh:
    """Let down to the ground, from an origin at the coupler's height."""
    (y, width), height = dimensions.legs, coupling.position.z
    thickness = 0.1 * height
    leg = box((thickness, thickness, 1.1 * height), paints.STEEL, (0, y, -0.45 * height))
    foot = box(
        (2.2 * thickness, 2.4 * thickness, 0.04 * height), paints.CHASSIS, (0, y, -0.98 * height)
    )
    if width < 6 * thickness:
        return leg + foot
    return (leg + foot).moved(width / 2 - thickness).both_sides()
