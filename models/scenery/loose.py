"""Things that a vehicle can knock over. Each has its center of mass at the origin."""

from models.mesh import Mesh, merge
from models.primitives import box, lathe
from models.scenery.palette import DARK_WOOD, ORANGE, WHITE, WOOD

CONE_CENTER_HEIGHT = 0.18  # m; most of a cone's weight is in its foot


def traffic_cone() -> list[Mesh]:
    """The foot and the cone, each of them convex."""
    bands = [
        ([(0.19, 0.05), (0.135, 0.32)], ORANGE),
        ([(0.135, 0.32), (0.096, 0.5)], WHITE),
        ([(0.096, 0.5), (0.04, 0.75), (0, 0.75)], ORANGE),
    ]
    cone = merge(lathe(profile, paint, sides=8) for profile, paint in bands).smooth(60)
    foot = box((0.48, 0.48, 0.05), ORANGE, (0, 0, 0.025))
    return [part.moved(z=-CONE_CENTER_HEIGHT) for part in (foot, cone)]


def crate(side: float) -> Mesh:
    """A cube of planks in a frame."""
    slat = 0.12 * side
    edge = (side - slat) / 2
    upright = box((slat, slat, side), DARK_WOOD)
    uprights = merge(upright.moved(x, y) for x in (-edge, edge) for y in (-edge, edge))
    brace = box((side - 0.2 * slat, slat, 1.2 * side), DARK_WOOD).turned(pitch=45)
    return merge(
        [
            box((side - 0.6 * slat,) * 3, WOOD),
            uprights,
            uprights.turned(pitch=90),
            uprights.turned(roll=90),
            brace,
            brace.turned(heading=90),
        ]
    )
