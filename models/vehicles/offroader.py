"""An upright 4x4 with square arches, a roof rack and a spare wheel."""

from models.mesh import Mesh, merge
from models.primitives import box, cylinder, tube
from models.vehicles import paints
from models.vehicles.bodywork import SQUARE_ARCH, Stretch, round_lamp, with_arches
from models.vehicles.cutting import Skin, rectangle
from models.vehicles.dimensions import Dimensions
from models.vehicles.model import Model
from models.vehicles.paints import CHASSIS, GLASS, SHADOW, TRIM, WHITE
from models.vehicles.shell import End, Level, shell
from models.vehicles.wheels import WheelStyle, wheel, wheels_for

WHEELS = WheelStyle(0.54, 6, 0.34, WHITE, has_lugs=True)
SPARE_RADIUS, SPARE_WIDTH = 0.38, 0.24  # m


def offroader(dimensions: Dimensions) -> Model:
    bounds = dimensions.bounds
    half = merge([_tub(dimensions), _cabin(dimensions), _bumpers(), _roof_rack()])
    spare = wheel(SPARE_RADIUS, SPARE_WIDTH, WHEELS).rotating.turned(-90).moved(0, -2.09, 1.1)
    stretch = Stretch.of_half(half + spare, bounds, inset=0.07)
    half = with_arches(stretch(half), dimensions.right_tires, bounds, TRIM, 0.25, 0.2, SQUARE_ARCH)
    mirror = box((0.14, 0.06, 0.2), TRIM, (1.0, 0.55, 1.42), 0.02)
    mirror += tube([(0.84, 0.6, 1.28), (1.0, 0.56, 1.34)], 0.015, TRIM, 5)
    snorkel = tube([(0.87, 0.95, 1.08), (0.88, 0.76, 1.2), (0.83, 0.52, 1.84)], 0.04, TRIM, 6)
    snorkel = snorkel.smooth(70) + box((0.11, 0.17, 0.1), TRIM, (0.83, 0.55, 1.86), 0.02)
    return Model(
        half.both_sides() + stretch(spare),
        wheels_for(dimensions, WHEELS),
        stretch.point(0, 0.75, 1.56),
        stretch(mirror.both_sides() + snorkel),
    )


def _tub(dimensions: Dimensions) -> Mesh:
    seam = paints.seam_paint(dimensions.paint)
    tub = Skin(
        shell(
            dimensions.paint,
            0.89,
            End(-1.96, corner=0.1),
            End(1.92, corner=0.12, bow=0.04, taper=0.05),
            bottom=[(-1.96, 0.66), (-1.5, 0.56), (1.5, 0.56), (1.92, 0.66)],
            top=[(-1.96, 1.27), (0.7, 1.27), (1.6, 1.24), (1.92, 1.19)],
            levels=[
                Level(0.0, 0.03, paint=TRIM),
                Level(0.1),
                Level(0.76),
                Level(0.8, 0.02, 0.0, 0.005),
                Level(0.94, 0.03, 0.015, 0.01),
                Level(1.0, 0.07, 0.07, 0.04),
            ],
            crown=0.025,
            stations=8,
        )
    )
    tub.patch("front", rectangle(0, 0.76, 0.84, 1.12), TRIM)
    for x in (0.025, 0.135, 0.245, 0.355):
        tub.patch("front", rectangle(x, x + 0.06, 0.87, 1.09), paints.STEEL, 2)
    tub.patch("front", rectangle(0.56, 0.74, 0.76, 0.81), paints.AMBER_LAMP)
    tub.patch("rear", rectangle(0.64, 0.82, 0.8, 1.17), SHADOW)
    tub.patch("rear", rectangle(0.66, 0.8, 0.93, 1.15), paints.BRAKE_LAMP, 2)
    tub.patch("rear", rectangle(0.66, 0.8, 0.82, 0.91), paints.REVERSE_LAMP, 2)
    tub.seam("side", [(0.62, 1.24), (0.62, 0.66), (-0.36, 0.66), (-0.36, 1.24)], seam)
    tub.seam("top", [(0.66, 0.75), (0.6, 1.84)], seam)
    tub.patch("side", rectangle(-0.3, -0.13, 1.02, 1.06), TRIM, 2)
    return tub.mesh() + round_lamp(0.6, 1.95, 0.98, 0.1, paints.CHROME)


def _cabin(dimensions: Dimensions) -> Mesh:
    cabin = Skin(
        shell(
            dimensions.paint,
            0.84,
            End(-1.94, corner=0.13),
            End(0.76, corner=0.07, bow=0.05),
            bottom=[(-1.94, 1.22), (0.76, 1.22)],
            top=[(-1.94, 1.86), (0.76, 1.86)],
            levels=[
                Level(0.0),
                Level(0.14, 0.005, 0.035, 0.005, GLASS),
                Level(0.78, 0.06, 0.24, 0.04),
                Level(0.85, 0.065, 0.26, 0.045, WHITE),
                Level(0.86, 0.05, 0.23, 0.03, WHITE),
                Level(0.96, 0.07, 0.27, 0.05, WHITE),
                Level(1.0, 0.14, 0.36, 0.12, WHITE),
            ],
            crown=0.02,
            stations=3,
        )
    )
    for y in (-0.4, -1.16):
        cabin.patch("side", rectangle(y - 0.06, y + 0.06, 1.28, 1.72), dimensions.paint)
    return cabin.mesh()


def _bumpers() -> Mesh:
    bull_bar = [(0, 2.02, 1.14), (0.36, 2.02, 1.14), (0.44, 2.02, 1.06), (0.44, 2.0, 0.72)]
    step = [(0.7, 0.72, 0.56), (0.9, 0.62, 0.52), (0.9, -0.62, 0.52), (0.7, -0.72, 0.56)]
    return merge(
        [
            box((0.92, 0.2, 0.14), TRIM, (0.42, 1.95, 0.7), 0.03),
            box((0.92, 0.16, 0.12), TRIM, (0.42, -1.98, 0.68), 0.03),
            tube(bull_bar, 0.028, TRIM, 6).smooth(70),
            tube(step, 0.035, CHASSIS, 6).smooth(70),
            box((0.12, 3.1, 0.14), CHASSIS, (0.36, 0, 0.51)),
            cylinder(0.06, 0.2, paints.STEEL, "x", 8).smooth(50).moved(0.1, 1.97, 0.81),
        ]
    )


def _roof_rack() -> Mesh:
    rail = [(0, 0.1, 1.96), (0.6, 0.1, 1.96), (0.68, 0.02, 1.96), (0.68, -1.67, 1.96)]
    rail += [(0.6, -1.75, 1.96), (0, -1.75, 1.96)]
    parts = [tube(rail, 0.02, TRIM, 5)]
    for y in (-0.1, -0.6, -1.1, -1.6):
        parts.append(box((0.68, 0.05, 0.025), TRIM, (0.34, y, 1.89)))
        parts.append(box((0.03, 0.05, 0.14), TRIM, (0.68, y, 1.89)))
    parts += [round_lamp(x, 0.24, 1.915, 0.052) for x in (0.14, 0.42)]
    return merge(parts)
