"""A hull on soil. Its contacts yield under more than Bekker's pressure, and never spring back."""

from typing import Any

from physics.body.constraints import ContactConstraints
from physics.core.kernel import shared_kernel
from physics.core.tolerances import TINY
from physics.ground.layout import Body, Ground
from physics.ground.soil import internal_friction, is_soil, pressure_at
from physics.ground.surface_map import surface_at

CORNERS = 4  # fewer contacts than this bear on only a part of the underside
MAX_DEPTH = 0.5  # of the hull's least half size; it is pushed out on the side of its center
MAX_COHESION = 0.5  # per pressure, for a contact that has hardly sunk


@shared_kernel
def soften_contacts(
    constraints: ContactConstraints,
    first: int,
    hull: Body,
    ground: Ground,
    surfaces: Any,
    step: float,
) -> None:
    """The hull's contacts, from `first` on, share its underside. They drag by the soil's shear."""
    half = hull.hull_half
    area = 4.0 * half.x * half.y / max(constraints.count - first, CORNERS)
    for slot in range(first, constraints.count):
        contact = constraints.items[slot]
        soil = surfaces[surface_at(ground, contact.body, contact.point, 0.0)].soil
        if not is_soil(soil):
            continue
        firm = min(soil.depth, MAX_DEPTH * min(half.x, half.y, half.z))
        depth = max(-contact.separation, 0.0)
        pressure = pressure_at(soil, 2.0 * half.x + TINY, min(depth, firm))
        cohesion = min(soil.cohesion / (pressure + TINY), MAX_COHESION)
        contact.friction, contact.restitution = internal_friction(soil) + cohesion, 0.0
        contact.separation += min(depth, firm)
        if depth < firm:
            contact.max_impulse = pressure * area * step
