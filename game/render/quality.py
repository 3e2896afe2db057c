"""The quality levels: what each spends on resolution, edges, shadows and textures."""

from dataclasses import dataclass

from presets.errors import InputError, nearest


@dataclass(frozen=True)
class Quality:
    name: str
    most_pixels: int | None  # a larger window shows the scene stretched; the HUD stays sharp
    samples: int  # per pixel, against jagged edges
    shadow_size: int  # texels along a side of the shadow map that follows the vehicle
    shadow_span: float  # m along that side
    fine: bool  # soft, sharp scenery shadows nearby, and a second scale of ground texture
    anisotropy: int  # texture samples along a slanted view


QUALITIES = {
    quality.name: quality
    for quality in (
        Quality("low", 960 * 540, 0, 768, 48.0, fine=False, anisotropy=1),
        Quality("medium", 1920 * 1080, 4, 2048, 90.0, fine=True, anisotropy=1),
        Quality("high", None, 4, 4096, 130.0, fine=True, anisotropy=8),
    )
}


def find_quality(name: str) -> Quality:
    if name not in QUALITIES:
        raise InputError(f"There is no quality level '{name}'. {nearest(name, QUALITIES)}")
    return QUALITIES[name]
