"""Road cars: a sedan, a coupe and a rally hatchback, each drawn in meters and then stretched."""

from models.mesh import Mesh, Paint, merge
from models.primitives import box, cylinder, extrusion
from models.vehicles.bodywork import Stretch, door_mirror, round_lamp, with_arches
from models.vehicles.cutting import Skin, circle, rectangle
from models.vehicles.dimensions import Dimensions
from models.vehicles.model import Model
from models.vehicles.paints import (
    AMBER_LAMP,
    BRAKE_LAMP,
    CHROME,
    GLASS,
    GOLD,
    HEAD_LAMP,
    RED,
    REVERSE_LAMP,
    SHADOW,
    TRIM,
    WHITE,
    YELLOW,
    shaded,
)
from models.vehicles.shell import End, Level, shell
from models.vehicles.wheels import WheelStyle, wheels_for


def sedan(dimensions: Dimensions) -> Model:
    paint, seam = dimensions.paint, shaded(dimensions.paint, 0.4)
    tub = Skin(
        shell(
            paint,
            0.89,
            End(-2.30, corner=0.26, bow=0.10, taper=0.07),
            End(2.25, corner=0.30, bow=0.17, taper=0.06),
            bottom=[(-2.3, 0.39), (-1.72, 0.2), (-1.3, 0.2), (1.3, 0.2), (1.72, 0.2), (2.25, 0.33)],
            top=[(-2.3, 1.0), (-1.7, 1.05), (0.9, 0.99), (1.7, 0.9), (2.1, 0.8), (2.25, 0.72)],
            levels=[
                Level(0.0, 0.05, 0.04, 0.07, TRIM),
                Level(0.09, 0.02, 0.0, 0.02),
                Level(0.26, 0.025, 0.01, 0.0),
                Level(0.48, 0.005, 0.0, 0.0),
                Level(0.56, 0.0, 0.005, 0.035),
                Level(0.78, 0.0, 0.025, 0.04),
                Level(0.93, 0.035, 0.07, 0.045),
                Level(1.0, 0.09, 0.16, 0.09),
            ],
            crown=0.05,
        )
    )
    tub.patch("front", [(0, 0.56), (0.32, 0.56), (0.39, 0.7), (0, 0.7)], SHADOW)
    for z in (0.59, 0.63, 0.67):
        tub.seam("front", [(0, z), (z / 2 + 0.03, z)], CHROME, layer=2)
    tub.patch("front", [(0.41, 0.62), (0.76, 0.64), (0.82, 0.76), (0.44, 0.72)], SHADOW)
    tub.patch("front", [(0.45, 0.64), (0.7, 0.655), (0.73, 0.73), (0.47, 0.705)], HEAD_LAMP, 2)
    tub.patch("front", [(0.715, 0.66), (0.755, 0.66), (0.8, 0.745), (0.745, 0.735)], AMBER_LAMP, 2)
    tub.patch("front", [(0, 0.38), (0.5, 0.38), (0.42, 0.49), (0, 0.49)], SHADOW)
    tub.patch("front", [(0.58, 0.38), (0.76, 0.36), (0.76, 0.48), (0.56, 0.46)], SHADOW)
    tub.patch("front", rectangle(0, 0.22, 0.43, 0.52), WHITE, 3)
    tub.patch("rear", [(0.3, 0.8), (0.78, 0.75), (0.85, 0.92), (0.27, 0.92)], SHADOW)
    tub.patch("rear", [(0.46, 0.8), (0.77, 0.77), (0.83, 0.905), (0.44, 0.905)], BRAKE_LAMP, 2)
    tub.patch("rear", [(0.32, 0.815), (0.445, 0.8), (0.425, 0.905), (0.3, 0.905)], REVERSE_LAMP, 2)
    tub.patch("rear", rectangle(0, 0.24, 0.74, 0.85), WHITE)
    tub.seam("rear", [(0, 0.9), (0.27, 0.9)], CHROME, 0.025)
    tub.patch("rear", [(0, 0.36), (0.66, 0.36), (0.58, 0.5), (0, 0.5)], TRIM)
    tub.seam("top", [(0.7, 0.95), (0.45, 2.08), (0, 2.12)], seam)
    tub.seam("top", [(0.64, -1.7), (0.58, -2.2)], seam)
    tub.seam("side", [(0.78, 0.95), (0.84, 0.7), (0.8, 0.28)], seam)
    tub.seam("side", [(-0.3, 0.98), (-0.24, 0.28)], seam)
    tub.seam("side", [(-1.25, 1.0), (-1.15, 0.76)], seam)
    for y in (-0.18, -1.08):
        tub.patch("side", rectangle(y, y + 0.17, 0.83, 0.86), CHROME, 2)

    cabin = _cabin(
        paint,
        End(-1.88, corner=0.3, bow=0.14, taper=0.06),
        End(1.16, corner=0.08, bow=0.22, taper=0.03),
        sills=(0.97, 0.9),
        roof=[(-1.2, 1.37), (-0.6, 1.46), (0.0, 1.46), (0.4, 1.4)],
        rakes=(0.78, 0.84),
    )
    cabin.seam("side", [(-0.3, 1.0), (-0.35, 1.37)], TRIM, 0.1)
    cabin.seam("side", [(-1.04, 1.03), (-0.88, 1.33)], TRIM, 0.035)
    cabin.patch("rear", rectangle(0, 0.17, 1.25, 1.275), BRAKE_LAMP)
    body = tub.mesh() + cabin.mesh() + _exhaust(0.48, -2.27, 0.43)
    wheels = WheelStyle(0.7, 10, 0.15)
    return _car(dimensions, body, door_mirror(0.8, 0.66, 0.99, paint), (0.72, 1.26), wheels)


def coupe(dimensions: Dimensions) -> Model:
    paint, seam = dimensions.paint, shaded(dimensions.paint, 0.4)
    tub = Skin(
        shell(
            paint,
            0.92,
            End(-2.18, corner=0.28, bow=0.12, taper=0.06),
            End(2.18, corner=0.34, bow=0.24, taper=0.07),
            bottom=[
                (-2.18, 0.35),
                (-1.68, 0.16),
                (-1.3, 0.16),
                (1.3, 0.16),
                (1.68, 0.16),
                (2.18, 0.26),
            ],
            top=[(-2.18, 0.92), (-1.4, 0.97), (0, 0.87), (1.3, 0.87), (1.9, 0.72), (2.18, 0.56)],
            levels=[
                Level(0.0, 0.01, 0.0, 0.1, TRIM),
                Level(0.08, 0.02, 0.02, 0.05),
                Level(0.28, 0.045, 0.02, 0.0),
                Level(0.5, 0.015, 0.0, 0.0),
                Level(0.62, 0.0, 0.0, 0.04),
                Level(0.8, 0.0, 0.025, 0.05),
                Level(0.94, 0.045, 0.08, 0.03),
                Level(1.0, 0.12, 0.18, 0.05),
            ],
            crown=0.04,
        )
    )
    tub.patch("front", [(0, 0.3), (0.46, 0.3), (0.38, 0.47), (0, 0.48)], SHADOW)
    tub.patch("front", [(0.54, 0.29), (0.8, 0.26), (0.79, 0.48), (0.5, 0.42)], SHADOW)
    tub.patch("front", [(0.4, 0.54), (0.74, 0.56), (0.8, 0.7), (0.52, 0.645)], SHADOW)
    tub.patch("front", [(0.46, 0.56), (0.72, 0.58), (0.765, 0.675), (0.54, 0.63)], HEAD_LAMP, 2)
    tub.patch("top", [(0.34, 1.15), (0.5, 1.1), (0.46, 1.5), (0.36, 1.55)], SHADOW)
    tub.patch("rear", [(0, 0.72), (0.8, 0.7), (0.84, 0.86), (0, 0.86)], SHADOW)
    for x in (0.5, 0.69):
        tub.patch("rear", circle(x, 0.785, 0.068), BRAKE_LAMP, 2)
    tub.patch("rear", rectangle(0.2, 0.38, 0.765, 0.805), REVERSE_LAMP, 2)
    tub.patch("rear", [(0, 0.3), (0.76, 0.3), (0.64, 0.5), (0, 0.5)], TRIM)
    tub.patch("rear", rectangle(0, 0.22, 0.53, 0.63), WHITE)
    tub.seam("side", [(0.55, 0.83), (0.66, 0.6), (0.62, 0.24)], seam)
    tub.seam("side", [(-0.7, 0.88), (-0.66, 0.5), (-0.42, 0.24)], seam)
    tub.patch("side", rectangle(-0.58, -0.42, 0.73, 0.755), TRIM, 2)
    tub.patch("side", [(0.72, 0.42), (0.8, 0.45), (0.84, 0.66), (0.74, 0.64)], SHADOW)

    cabin = _cabin(
        paint,
        End(-1.95, corner=0.36, bow=0.14, taper=0.16),
        End(0.86, corner=0.07, bow=0.26, taper=0.02),
        sills=(0.89, 0.79),
        roof=[(-1.2, 1.16), (-0.6, 1.28), (-0.1, 1.28), (0.3, 1.2)],
        rakes=(1.15, 0.78),
    )
    cabin.seam("side", [(-0.66, 0.92), (-0.56, 1.17)], TRIM, 0.05)
    cabin.patch("rear", rectangle(0, 0.17, 1.095, 1.11), BRAKE_LAMP)
    for skin, start, end in ((tub, 0.85, 2.12), (cabin, -0.84, 0.09), (tub, -2.1, -1.88)):
        skin.patch("top", rectangle(0.04, 0.22, start, end), TRIM)
    wing = _wing(0.78, -2.12, 1.02, 0.26, 0.12, TRIM)
    pipes = _exhaust(0.36, -2.15, 0.41) + _exhaust(0.47, -2.14, 0.41)
    body = merge([tub.mesh(), cabin.mesh(), wing, pipes])
    wheels = WheelStyle(0.76, 5, 0.26, caliper=RED)
    return _car(dimensions, body, door_mirror(0.8, 0.36, 0.88, TRIM), (0.6, 1.12), wheels)


def rally(dimensions: Dimensions) -> Model:
    paint, seam = dimensions.paint, shaded(dimensions.paint, 0.4)
    tub = Skin(
        shell(
            paint,
            0.89,
            End(-1.95, corner=0.24, bow=0.08, taper=0.04),
            End(2.0, corner=0.3, bow=0.16, taper=0.05),
            bottom=[
                (-1.95, 0.47),
                (-1.58, 0.27),
                (-1.3, 0.27),
                (1.3, 0.27),
                (1.58, 0.27),
                (2.0, 0.4),
            ],
            top=[(-1.95, 1.06), (-1.3, 1.08), (0.9, 1.02), (1.5, 0.96), (1.85, 0.87), (2.0, 0.79)],
            levels=[
                Level(0.0, 0.0, 0.0, 0.04, TRIM),
                Level(0.11, 0.01, 0.02, 0.01),
                Level(0.3, 0.02, 0.01, 0.0),
                Level(0.5, 0.0, 0.0, 0.0),
                Level(0.58, 0.0, 0.005, 0.035),
                Level(0.8, 0.005, 0.03, 0.04),
                Level(0.94, 0.04, 0.08, 0.055),
                Level(1.0, 0.08, 0.16, 0.08),
            ],
            crown=0.05,
        )
    )
    tub.patch("front", [(0, 0.45), (0.52, 0.45), (0.42, 0.74), (0, 0.74)], SHADOW)
    tub.patch("front", [(0.6, 0.44), (0.78, 0.43), (0.78, 0.58), (0.58, 0.56)], SHADOW)
    tub.patch("front", [(0.46, 0.68), (0.78, 0.7), (0.82, 0.84), (0.48, 0.78)], SHADOW)
    tub.patch("front", [(0.5, 0.7), (0.76, 0.72), (0.79, 0.815), (0.51, 0.765)], HEAD_LAMP, 2)
    tub.patch("top", [(0, 1.15), (0.3, 1.15), (0.24, 1.45), (0, 1.45)], SHADOW, 2)
    tub.patch("top", [(0.42, 1.0), (0.62, 0.95), (0.5, 1.8), (0.38, 1.84)], YELLOW)
    tub.patch("rear", [(0.46, 0.84), (0.8, 0.8), (0.84, 1.0), (0.52, 1.0)], SHADOW)
    tub.patch("rear", [(0.5, 0.89), (0.8, 0.87), (0.82, 0.985), (0.54, 0.985)], BRAKE_LAMP, 2)
    tub.patch("rear", [(0.49, 0.85), (0.78, 0.82), (0.79, 0.86), (0.5, 0.88)], REVERSE_LAMP, 2)
    tub.patch("rear", rectangle(0, 0.24, 0.82, 0.93), YELLOW)
    tub.patch("rear", [(0, 0.42), (0.7, 0.42), (0.6, 0.62), (0, 0.62)], TRIM)
    tub.patch("side", [(-0.85, 0.36), (-0.45, 0.36), (-1.2, 1.02), (-1.72, 1.02)], YELLOW)
    tub.patch("side", [(-0.38, 0.36), (-0.24, 0.36), (-0.96, 1.02), (-1.12, 1.02)], WHITE)
    tub.patch("side", rectangle(-0.12, 0.5, 0.52, 0.9), WHITE)
    for z, radius in ((0.785, 0.08), (0.645, 0.095)):  # an 8 reads the same on both doors
        tub.patch("side", circle(0.19, z, radius), TRIM, 2)
        tub.patch("side", circle(0.19, z, radius - 0.045, 8), WHITE, 3)
    tub.seam("side", [(0.72, 0.98), (0.76, 0.7), (0.72, 0.36)], seam)

    cabin = _cabin(
        paint,
        End(-1.88, corner=0.34, bow=0.08, taper=0.05),
        End(1.1, corner=0.08, bow=0.22, taper=0.03),
        sills=(1.0, 0.93),
        roof=[(-1.6, 1.42), (-0.8, 1.5), (-0.1, 1.51), (0.4, 1.45)],
        rakes=(0.36, 0.8),
    )
    cabin.seam("side", [(-0.42, 1.03), (-0.47, 1.42)], TRIM, 0.1)
    cabin.patch("top", rectangle(0, 0.5, -1.3, 0.1), WHITE)
    scoop = extrusion([(-0.3, 1.48), (0.08, 1.47), (0.06, 1.525)], 0, 0.15, TRIM)
    lamps = [round_lamp(x, 2.02 - 0.1 * x, 0.7, 0.075) for x in (0.1, 0.29)]
    wing = _wing(0.7, -1.94, 1.54, 0.34, 0.2, paint)
    body = merge([tub.mesh(), cabin.mesh(), scoop, wing, _exhaust(0.3, -1.94, 0.53), *lamps])
    flaps = [box((0.24, 0.015, 0.26), RED, (0.78, y, 0.27)) for y in (0.84, -1.72)]
    fittings = merge([door_mirror(0.8, 0.6, 1.02, WHITE), *flaps])
    wheels = WheelStyle(0.66, 8, 0.22, GOLD, RED)
    return _car(dimensions, body, fittings, (0.7, 1.28), wheels, gap=0.22, flare=0.045)


def _cabin(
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


def _wing(half_span: float, y: float, z: float, chord: float, lift: float, paint: Paint) -> Mesh:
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


def _exhaust(x: float, y: float, z: float) -> Mesh:
    pipe = cylinder(0.042, 0.16, CHROME, "y", 8).smooth(50).moved(x, y + 0.085, z)
    return pipe + cylinder(0.032, 0.01, SHADOW, "y", 8).moved(x, y + 0.005, z)


def _car(
    dimensions: Dimensions,
    half: Mesh,
    fittings: Mesh,
    eye: tuple[float, float],
    wheels: WheelStyle,
    gap: float = 0.14,
    flare: float = 0.015,
) -> Model:
    bounds = dimensions.bounds
    stretch = Stretch.of_half(half, bounds, flare)
    half = with_arches(stretch(half), dimensions.right_tires, bounds, dimensions.paint, gap)
    return Model(
        half.both_sides(),
        wheels_for(dimensions, wheels),
        stretch.point(0, *eye),
        stretch(fittings).both_sides(),
    )
