"""The quality levels: what each spends on resolution, edges, shadows and textures."""

from dataclasses import dataclass

from physics.core.errors import InputError, check_kind, nearest


@dataclass(frozen=True)
class Quality:
    name: str
    most_pixels: int | None  # a larger window shows the scene stretched; the HUD stays sharp
    samples: int  # per pixel, against jagged edges
    shadow_size: int  # texels along a side of the shadow map that follows the vehicle
    shadow_span: float  # m along that side
    fine: bool  # scenery lit per pixel, with softer and finer shadows near the vehicle
    anisotropy: int  # texture samples along a slanted view
    detail_reach: float  # multiplies the distance at which small things are left out
    detailed_vehicles: int  # besides the player's; the rest of a crowd are LOD proxies


LOW = Quality(
    "low",
    most_pixels=640 * 360,
    samples=0,
    shadow_size=512,
    shadow_span=32.0,
    fine=False,
    anisotropy=1,
    detail_reach=1,
    detailed_vehicles=3,
)
MEDIUM = Quality(
    "medium",
    most_pixels=1920 * 1080,
    samples=4,
    shadow_size=2048,
    shadow_span=90.0,
    fine=True,
    anisotropy=1,
    detail_reach=3,
    detailed_vehicles=20,
)
HIGH = Quality(
    "high",
    most_pixels=None,
    samples=4,
    shadow_size=4096,
    shadow_span=130.0,
    fine=True,
    anisotropy=8,
    detail_reach=8,
    detailed_vehicles=60,
)
QUALITIES = {quality.name: quality for quality in (LOW, MEDIUM, HIGH)}


def find_quality(name: str) -> Quality:
    check_kind("quality", name, str)
    if name not in QUALITIES:
        raise InputError(f"There is no quality level '{name}'. {nearest(name, QUALITIES)}")
    return QUALITIES[name]
