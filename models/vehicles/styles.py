"""Finds the builder for a preset's `look.style`, or picks one from its layout."""

from collections.abc import Callable

from models.vehicles.cars.coupe import coupe
from models.vehicles.cars.rally import rally
from models.vehicles.cars.sedan import sedan
from models.vehicles.dimensions import Dimensions
from models.vehicles.kart import kart
from models.vehicles.model import Model
from models.vehicles.motorcycle import motorcycle
from models.vehicles.offroader import offroader
from models.vehicles.tank import tank
from models.vehicles.trailers import box_trailer, dolly, utility_trailer
from models.vehicles.trucks import semi, truck
from physics.core.errors import InputError, nearest

STYLES: dict[str, Callable[[Dimensions], Model]] = {
    builder.__name__: builder
    for builder in (
        sedan,
        coupe,
        rally,
        kart,
        offroader,
        truck,
        semi,
        box_trailer,
        utility_trailer,
        dolly,
        tank,
        motorcycle,
    )
}

# Heights over the width, which tell cars apart at any scale.
LOW_ROOF, HIGH_ROOF = 0.72, 0.95


def style_of(dimensions: Dimensions) -> str:
    if not dimensions.style:
        return _fitting_style(dimensions)
    if dimensions.style.casefold() not in STYLES:
        offer = nearest(dimensions.style, STYLES)
        raise InputError(f"look.style: there is no style '{dimensions.style}'. {offer}")
    return dimensions.style.casefold()


def build_model(dimensions: Dimensions) -> Model:
    return STYLES[style_of(dimensions)](dimensions)


def _fitting_style(dimensions: Dimensions) -> str:
    roof = dimensions.bounds.high.z / dimensions.bounds.size.x
    if dimensions.belt_ends:
        return "tank"
    has_fifth_wheel = dimensions.hitch and dimensions.hitch.kind == "fifth_wheel"
    if dimensions.coupler and has_fifth_wheel and roof <= HIGH_ROOF:
        return "dolly"
    if dimensions.coupler:
        return "box_trailer" if roof > HIGH_ROOF else "utility_trailer"
    if dimensions.has_rider or not any(tire.hub.x for tire in dimensions.tires):
        return "motorcycle"
    if has_fifth_wheel:
        return "semi"
    if len(dimensions.right_tires) > 2:
        return "truck"
    if dimensions.beams or roof > HIGH_ROOF:
        return "offroader"
    return "coupe" if roof < LOW_ROOF else "sedan"
