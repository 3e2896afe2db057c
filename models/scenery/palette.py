"""The few colors that all scenery shares."""

from models.mesh import Paint
from physics.surfaces import load_surface

WHITE = Paint("#f1f1ec")
RED = Paint("#e2453c")
ORANGE = Paint("#ff7f24")
YELLOW = Paint("#ffc933")
TEAL = Paint("#19b3a6")
BLUE = Paint("#2f7fe0")
NAVY = Paint("#1d2f55")
BLACK = Paint("#23252b")
STEEL = Paint("#c3cad3")
WOOD = Paint("#dba861")
DARK_WOOD = Paint("#94602f")

GROUND_PAINTS = {
    "asphalt": Paint("#666a73", 0.1),
    "wet_asphalt": Paint("#475163", 0.85),
    "gravel": Paint("#a9a398"),
    "dirt": Paint("#b07f50"),
    "grass": Paint("#74b04a"),
    "sand": Paint("#e8cf92"),
    "mud": Paint("#62432c", 0.5),
    "snow": Paint("#ebf0f6"),
    "deep_snow": Paint("#f4f7fc"),
    "ice": Paint("#9bd3ea", 0.9),
    "concrete": Paint("#c2bfb6"),
}
"""By the name of the ground texture that each is drawn with."""


def surface_paint(surface: str) -> Paint:
    """A user's own surface is drawn in its `color`."""
    if surface in GROUND_PAINTS:
        return GROUND_PAINTS[surface]
    red, green, blue = load_surface(surface).color
    return Paint((red, green, blue))


def surface_texture(surface: str | None) -> str:
    return surface if surface is not None and surface in GROUND_PAINTS else "dirt"
