"""The kinds of ground: how each grips and how it looks."""

from dataclasses import dataclass

from models.mesh import Paint
from models.scenery.palette import GROUND_PAINTS


@dataclass(frozen=True)
class Ground:
    surface: str  # the tag that wheels read
    texture: str
    paint: Paint


def _ground(surface: str) -> Ground:
    return Ground(surface, surface, GROUND_PAINTS[surface])


ASPHALT = _ground("asphalt")
WET_ASPHALT = _ground("wet_asphalt")
GRAVEL = _ground("gravel")
DIRT = _ground("dirt")
GRASS = _ground("grass")
SAND = _ground("sand")
MUD = _ground("mud")
SNOW = _ground("snow")
DEEP_SNOW = _ground("deep_snow")
ICE = _ground("ice")
CONCRETE = Ground("asphalt", "concrete", GROUND_PAINTS["concrete"])
ROCK = Ground("asphalt", "asphalt", Paint("#8f7f6e"))
SLICKROCK = Ground("asphalt", "asphalt", Paint("#c9835c"))

BY_SURFACE = {
    ground.surface: ground
    for ground in (ASPHALT, WET_ASPHALT, GRAVEL, DIRT, GRASS, SAND, MUD, SNOW, DEEP_SNOW, ICE)
}
