"""The few colors that all scenery shares."""

from models.mesh import Paint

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
