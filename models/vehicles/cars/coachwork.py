"""What road cars are built from: a tub, a cabin, lamps in their housings, a wing and pipes."""

from numpy.typing import ArrayLike

from models.mesh import Mesh, Paint, merge
from models.primitives import cylinder, extrusion
from models.vehicles.bodywork import Stretch, with_arches
from models.vehicles.cutting import Skin, View
from models.vehicles.dimensions import Dimensions
from models.vehicles.model import Model
from models.vehicles.paints import (
    CHROME,
    GLASS,
    SHADOW,
    TRIM,
)
from models.vehicles.shell import End, Level, Line, shell
from models.vehicles.wheels import WheelStyle, wheels_for

FLAT_FLOOR = 1.3  # m ahead of and behind the middle; beyond it the floor rounds up to each end


def tub_skin(
    paint: Paint,
    half_width: float,
    rear: End,
    front: End,
    floor: tuple[float, float],
    lips: tuple[float, float],
    top: Line,
    levels: list[Level],
    crown: float = 0.05,
) -> Skin:
    """The body below the glass.

    `floor` is how far it reaches each way, and its height. `lips` are the heights to which it
    rises at the rear and the front.
    """
    reach, height = floor
    flat = [(y, height) for y in (-reach, -FLAT_FLOOR, FLAT_FLOOR, reach)]
    bottom = [(rear.y, lips[0]), *flat, (front.y, lips[1])]
    return Skin(shell(paint, half_width, rear, front, bottom, top, levels, crown))


def add_lamps(skin: Skin, view: View, housing: ArrayLike, *lenses: tuple[ArrayLike, Paint]) -> None:
    skin.patch(view, housing, SHADOW)
    for outline, paint in lenses:
        skin.patch(view, outline, paint, layer=2)


def cabin_skin(
    paint: Paint,
    rear: End,
    front: End,
    sills: tuple[float, float],
    roof: list[tuple[float, float]],
    rakes: tuple[float, float],
) -> Skin:
    """Roof, pillars and glass. `sills` are heights and `rakes` runs, at the rear and the front."""
    levels = [
        Level(height, side, rakes[1] * run, rakes[0] * run, band)
        for height, side, run, band in (
            (0.0, 0.0, 0.0, None),
            (0.13, 0.005, 0.1, TRIM),
            (0.17, 0.012, 0.135, GLASS),
            (0.55, 0.075, 0.52, GLASS),
            (0.88, 0.15, 0.92, None),
            (0.96, 0.185, 1.04, None),
            (1.0, 0.25, 1.18, None),
        )
    ]
    bottom = [(rear.y, sills[0]), (front.y, sills[1])]
    return Skin(shell(paint, 0.81, rear, front, bottom, roof, levels, crown=0.06, stations=6))


def wing(half_span: float, y: float, z: float, chord: float, lift: float, paint: Paint) -> Mesh:
    """With its trailing edge at (y, z), on posts `lift` high."""
    blade = [(y, z), (y + chord, z - 0.035), (y + 0.7 * chord, z - 0.06), (y, z - 0.015)]
    plate = [(y, z + 0.02), (y + chord, z), (y + chord, z - 0.09), (y + 0.03, z - 0.07)]
    post = [(y + 0.06, z - 0.03), (y + 0.2, z - 0.04), (y + 0.34, z - lift), (y + 0.16, z - lift)]
    return merge(
        [
            extrusion(blade, 0, half_span, paint),
            extrusion(plate, half_span, half_span + 0.015, paint),
            extrusion(post, 0.55 * half_span, 0.55 * half_span + 0.025, TRIM),
        ]
    )


def exhaust(x: float, y: float, z: float) -> Mesh:
    pipe = cylinder(0.042, 0.16, CHROME, "y", 8).smooth(50).moved(x, y + 0.085, z)
    return pipe + cylinder(0.032, 0.01, SHADOW, "y", 8).moved(x, y + 0.005, z)


def finished_car(
    dimensions: Dimensions,
    half: Mesh,
    fittings: Mesh,
    eye: tuple[float, float],
    wheels: WheelStyle,
    gap: float = 0.14,
    flare: float = 0.015,
) -> Model:
    """Stretches a right half, cuts its arches and mirrors it. `eye` is (y, z)."""
    bounds = dimensions.bounds
    stretch = Stretch.of_half(half, bounds, flare)
    half = with_arches(stretch(half), dimensions.right_tires, bounds, dimensions.paint, gap)
    return Model(
        half.both_sides(),
        wheels_for(dimensions, wheels),
        stretch.point(0, *eye),
        stretch(fittings).both_sides(),
    )
