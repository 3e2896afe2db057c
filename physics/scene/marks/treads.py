"""The patterns that tires and tracks press into the ground, side by side in one texture."""

from functools import cache

import numpy as np
from panda3d.core import Texture

from physics.scene.canvas import texture_of
from physics.visuals.arrays import Floats, ramp

RUBBER, RUT, CLEATS = PATTERNS = range(3)
COLUMNS = 4  # a power of two, which old drivers need
PITCH = 0.9  # tread widths of travel to one repeat of a pattern
TEXELS = 64  # along each side of a pattern


def _rubber(across: Floats, along: Floats) -> Floats:
    """The ribs of the tread, smeared lengthwise."""
    return np.tile(0.85 - 0.15 * np.cos(4 * np.pi * across), along.shape)


def _rut(across: Floats, along: Floats) -> Floats:
    """Chevrons between two shaded walls."""
    lugs = ramp(np.sin(2 * np.pi * (2 * along + 0.6 * np.abs(across))), -0.3, 0.3)
    return np.maximum(0.5 + 0.35 * lugs, ramp(np.abs(across), 0.45, 0.75))


def _cleats(across: Floats, along: Floats) -> Floats:
    """Two rows of pads, with the gap of the guide horns between them."""
    pads = ramp(np.sin(4 * np.pi * along), -0.35, 0.05) * ramp(np.abs(across), 0.06, 0.16)
    return 0.22 + 0.78 * pads


@cache
def tread_texture() -> Texture:
    """White, with each pattern as its opacity."""
    centers = (np.arange(TEXELS) + 0.5) / TEXELS
    across, along = 2 * centers[None, :] - 1, centers[:, None]
    edges = ramp(np.abs(across), 1.0, 0.84)
    patterns = [pattern(across, along) * edges for pattern in (_rubber, _rut, _cleats)]
    pixels = np.ones((TEXELS, COLUMNS * TEXELS, 4))
    pixels[..., 3] = np.hstack([*patterns, patterns[RUBBER]])
    return texture_of("treads", pixels)
