"""The materials that vehicles share."""

from dataclasses import replace

from models.lamps import Lamp
from models.mesh import Paint

GLASS = Paint("#27394b", gloss=1.0, metal=0.55)
TRIM = Paint("#26282c", gloss=0.3)
SHADOW = Paint("#101113")  # gaps, grilles and the insides of arches
RUBBER = Paint("#2b2c2f", gloss=0.15)
GROOVE = Paint("#151618")
CHASSIS = Paint("#34373c", gloss=0.25)
STEEL = Paint("#7d8288", gloss=0.5, metal=0.5)
ALLOY = Paint("#d5d9de", gloss=0.7, metal=0.4)
CHROME = Paint("#e8ecf0", gloss=0.95, metal=0.8)
WHITE = Paint("#f1f1ee", gloss=0.7)
RED = Paint("#cf2318", gloss=0.6)
YELLOW = Paint("#f7c318", gloss=0.6)
GOLD = Paint("#d9a938", gloss=0.75, metal=0.5)
TIMBER = Paint("#bd9360")

HEAD_LAMP = Paint("#e9f1fa", gloss=0.9, glow=0.5, lamp=Lamp.HEAD)
BRAKE_LAMP = Paint("#8a0f0b", gloss=0.7, glow=1.0, lamp=Lamp.BRAKE)
REVERSE_LAMP = Paint("#c4c6c8", gloss=0.7, glow=1.0, lamp=Lamp.REVERSE)
AMBER_LAMP = Paint("#f59a16", gloss=0.7, glow=0.1)


def shaded(paint: Paint, factor: float) -> Paint:
    """A lighter or darker tone of a paint whose color is three numbers."""
    red, green, blue = (min(float(part) * factor, 1.0) for part in paint.color)
    return replace(paint, color=(red, green, blue))


def seam_paint(paint: Paint) -> Paint:
    """For the gaps around doors and hoods."""
    return shaded(paint, 0.4)
