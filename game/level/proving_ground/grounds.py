"""The kinds of ground: how each grips and how it looks."""

from dataclasses import dataclass

from models.mesh import Paint


@dataclass(frozen=True)
class Ground:
    surface: str  # the tag that wheels read
    texture: str
    paint: Paint


def _ground(surface: str, color: str, gloss: float = 0.0) -> Ground:
    return Ground(surface, surface, Paint(color, gloss))


ASPHALT = _ground("asphalt", "#666a73", 0.1)
WET_ASPHALT = _ground("wet_asphalt", "#475163", 0.85)
GRAVEL = _ground("gravel", "#a9a398")
DIRT = _ground("dirt", "#b07f50")
GRASS = _ground("grass", "#74b04a")
SAND = _ground("sand", "#e8cf92")
MUD = _ground("mud", "#62432c", 0.5)
SNOW = _ground("snow", "#ebf0f6")
ICE = _ground("ice", "#9bd3ea", 0.9)
CONCRETE = Ground("asphalt", "concrete", Paint("#c2bfb6"))

BY_SURFACE = {
    ground.surface: ground
    for ground in (ASPHALT, WET_ASPHALT, GRAVEL, DIRT, GRASS, SAND, MUD, SNOW, ICE)
}
