"""Reads a painted image as a grid of surfaces."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor

from models.importing.filters import dilated, eroded, filled
from models.importing.gltf.container import reading
from models.importing.level.heightmap import LARGEST_GRID, open_image
from models.mesh import Flags
from physics.core.errors import InputError

DEFAULT_COLORS: dict[str, str | None] = {
    color: surface
    for surface, colors in {
        "asphalt": ("#000000", "#404040"),
        "wet_asphalt": ("#0000ff",),
        "gravel": ("#808080", "#b0b0b0"),
        "dirt": ("#ff8000", "#b07f50"),
        "mud": ("#804000", "#62432c"),
        "grass": ("#00ff00", "#008000", "#50b04a"),
        "sand": ("#ffff00", "#e8cf92"),
        "snow": ("#ffffff",),
        "deep_snow": ("#ff00ff",),
        "ice": ("#00ffff", "#9bd3ea"),
    }.items()
    for color in colors
}
"""A plain color for each surface, and the shades that a painter is likely to pick for it."""

TOLERANCE = 64.0  # the distance in RGB, of 255 a channel, within which a color is one of the key's
NOISE = 6  # of 255; JPEG and rounding move a channel by this much
LEAST_KNOWN = 0.25  # the share of the pixels; in a photograph, fewer have a surface's color
OPAQUE = 128  # of 255

Pixels = NDArray[np.int16]


def read_surface_image(
    path: Path, colors: Mapping[str, str | None]
) -> tuple[NDArray[np.uint8], list[str | None]]:
    """Each pixel's index into the list, in rows from the bottom. A clear pixel's surface is None.

    A pixel that blends two colors, as on an antialiased edge, takes the surface of the nearest
    pixel that does not. So black beside white leaves no seam of gray's surface.
    """
    key = np.array([_rgb(color) for color in colors])
    surfaces = list(dict.fromkeys([None, *colors.values()]))
    with reading(path):
        pixels = _pixels(open_image(path, "a surface map is an image"))
        rgb, is_clear = pixels[..., :3], pixels[..., 3] < OPAQUE
        distances, nearest = _nearest_colors(rgb, key)
        spread = dilated(rgb, 3) - eroded(rgb, 3)
        is_flat = spread.max(axis=2) <= NOISE
        is_exact = (distances <= NOISE) & ~_is_blend(rgb)
        is_known = is_clear | is_exact | (is_flat & (distances <= TOLERANCE))
        is_stray = eroded(is_flat & ~is_known, 3)
        if is_stray.any() or is_known.mean() < LEAST_KNOWN:
            row, column = np.argwhere(is_stray if is_stray.any() else ~is_known)[0]
            color, surface = list(colors.items())[nearest[row, column]]
            raise InputError(
                f"it must be painted in areas of the surfaces' colors, but the pixel at "
                f"x {column}, y {row} is #{bytes(rgb[row, column].tolist()).hex()}. "
                f"The nearest is {color}, for {surface or 'the level itself'}"
            )
    indices = np.array([surfaces.index(surface) for surface in colors.values()], np.uint8)
    cells = np.where(is_clear, np.uint8(0), indices[nearest])
    return filled(cells, is_known)[::-1], surfaces


def _rgb(color: str) -> tuple[int, ...]:
    try:
        return ImageColor.getrgb(color)[:3]
    except ValueError:
        raise InputError(f"{color!r} is not a color. Write one as '#804000' or 'red'.") from None


def _pixels(image: Image.Image) -> Pixels:
    """RGBA of 8 bits, on a grid that is no larger than a heightmap's."""
    if image.mode in ("F", "I"):
        raise InputError("it holds 32-bit numbers, and a surface map has colors")
    if image.mode.startswith("I;16"):
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    image.thumbnail((LARGEST_GRID, LARGEST_GRID), Image.Resampling.NEAREST, reducing_gap=None)
    return np.asarray(image.convert("RGBA"), np.int16)


def _nearest_colors(
    rgb: Pixels, key: NDArray[np.int64]
) -> tuple[NDArray[np.float32], NDArray[np.int16]]:
    """Each pixel's distance to the nearest color of the key, and that color's index."""
    packed = rgb @ np.array([1 << 16, 1 << 8, 1], np.int32)
    distinct = np.unique(packed)
    shades = distinct[:, None] >> [16, 8, 0] & 0xFF
    distances, nearest = np.full(len(shades), np.inf), np.zeros(len(shades), int)
    for index, color in enumerate(key):
        own = np.linalg.norm(shades - color, axis=1)
        distances, nearest = np.minimum(own, distances), np.where(own < distances, index, nearest)
    places = np.searchsorted(distinct, packed)
    return np.asarray(distances, np.float32)[places], np.asarray(nearest, np.int16)[places]


def _is_blend(rgb: Pixels) -> Flags:
    """Whether a pixel's color is between those on its two sides, and is neither of them."""
    padded = np.pad(rgb, ((1, 1), (1, 1), (0, 0)), mode="edge")
    is_blend = np.zeros(rgb.shape[:2], bool)
    for one, other in (
        (padded[:-2, 1:-1], padded[2:, 1:-1]),
        (padded[1:-1, :-2], padded[1:-1, 2:]),
    ):
        rise, rest = (np.abs(step).sum(axis=2) for step in (rgb - one, other - rgb))
        is_between = rise + rest <= np.abs(other - one).sum(axis=2) + NOISE
        is_blend |= is_between & (np.minimum(rise, rest) > 3 * NOISE)
    return is_blend
