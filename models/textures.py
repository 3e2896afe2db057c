"""Tiling ground textures, mixed from noise.

A texture holds shading, not color: the shader multiplies a vertex's color by twice its value, so
middle gray changes nothing. One repeat covers 6 m.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from panda3d.core import SamplerState, Texture

SIZE = 512  # pixels a side

Field = NDArray[Any]  # of 32-bit floats, which NumPy's annotations lose in arithmetic


@cache
def noise(waves: int) -> Field:
    """Seamless noise with a standard deviation of 1 and about `waves` blobs across the tile."""
    random = np.random.default_rng(waves)
    reach = min(2 * waves, SIZE // 2 - 1)
    rows, columns = np.ogrid[-reach : reach + 1, : reach + 1]
    radius = np.hypot(rows, columns) / waves
    spectrum = np.zeros((SIZE, SIZE // 2 + 1), dtype=np.complex64)
    phases = random.standard_normal((*radius.shape, 2), dtype=np.float32).view(np.complex64)[..., 0]
    spectrum[rows, columns] = radius * np.exp(-(radius**2)) * phases
    field = np.fft.irfft2(spectrum)
    return np.asarray(field / field.std(), dtype=np.float32)


def _over(field: Field, level: float, softness: float = 0.3) -> Field:
    """1 where the field is above `level`, 0 below, with a soft edge."""
    return np.clip((field - level) / softness + 0.5, 0, 1)


def _ridges(count: int, wobble: Field) -> Field:
    across = np.linspace(0, 2 * np.pi * count, SIZE, endpoint=False, dtype=np.float32)
    return np.sin(across[:, None] + wobble)


def _asphalt() -> Field:
    return 0.11 * noise(170) + 0.055 * noise(45) + 0.028 * noise(12) + 0.025 * noise(3)


def _wet_asphalt() -> Field:
    puddles = _over(noise(3) + 0.3 * noise(12), 0.3)
    return np.asarray(_asphalt() * (1 - puddles) + 0.45 * (puddles - 0.4))


def _concrete() -> Field:
    joints = np.zeros((SIZE, SIZE), np.float32)
    joints[:2], joints[:, :2] = 1, 1
    joints += np.roll(joints, SIZE // 2, axis=(0, 1))
    return 0.035 * noise(170) + 0.015 * noise(12) + 0.02 * noise(3) - 0.3 * joints


def _gravel() -> Field:
    stones = _over(noise(80), 0.7)
    shadows = np.roll(stones, 2, axis=(0, 1)) * (1 - stones)
    return np.asarray(
        0.35 * stones - 0.45 * shadows - 0.25 * _over(noise(45), 1.3) + 0.1 * noise(170)
    )


def _dirt() -> Field:
    pebbles = _over(noise(45), 2.0)
    return 0.06 * noise(170) + 0.05 * noise(12) + 0.05 * noise(3) + 0.4 * pebbles


def _grass() -> Field:
    tufts = _over(noise(45) + 0.5 * noise(12), 1.2, 0.8)
    return 0.1 * noise(170) + 0.03 * noise(12) + 0.045 * noise(3) - 0.2 * tufts + 0.03


def _sand() -> Field:
    return 0.05 * noise(170) + 0.075 * _ridges(16, 1.8 * noise(3)) + 0.02 * noise(12)


def _mud() -> Field:
    clods = noise(12) + 0.35 * noise(45)
    return 0.17 * np.tanh(clods) - 0.3 * _over(noise(3) + 0.2 * clods, 0.7) + 0.05


def _churned() -> Field:
    clods = _over(noise(80), 0.4, 0.8)
    return np.asarray(
        0.3 * (clods - np.roll(clods, 2, axis=(0, 1))) + 0.07 * noise(45) + 0.04 * noise(12)
    )


def _snow() -> Field:
    drifts = noise(12) - np.roll(noise(12), 6, axis=0)
    return np.asarray(0.025 * noise(170) + 0.05 * drifts + 0.02 * noise(3))


def _ice() -> Field:
    cracks = _over(-np.abs(noise(3) + 0.12 * noise(12)), -0.025, 0.04)
    return 0.5 * cracks + 0.07 * noise(3).T + 0.025 * noise(45)


# Each pattern, and how strongly it moves red, green and blue.
PATTERNS: dict[str, tuple[Callable[[], Field], tuple[float, float, float]]] = {
    "asphalt": (_asphalt, (1.0, 1.0, 1.0)),
    "wet_asphalt": (_wet_asphalt, (0.8, 1.0, 1.3)),
    "concrete": (_concrete, (1.0, 1.0, 1.0)),
    "gravel": (_gravel, (1.1, 1.0, 0.9)),
    "dirt": (_dirt, (0.9, 1.0, 1.2)),
    "grass": (_grass, (1.6, 1.0, 0.6)),
    "sand": (_sand, (0.9, 1.0, 1.2)),
    "mud": (_mud, (1.1, 1.0, 0.9)),
    "churned": (_churned, (1.0, 1.0, 1.0)),
    "snow": (_snow, (1.3, 1.0, 0.5)),
    "deep_snow": (_snow, (1.3, 1.0, 0.5)),
    "ice": (_ice, (1.8, 0.9, 0.4)),
}


@cache
def ground_texture(name: str) -> Texture:
    pattern, strengths = PATTERNS[name]
    field = pattern()
    planes = [np.clip(128 + 128 * strength * field, 0, 255) for strength in strengths]
    texture = mipmapped(name, np.stack([plane.astype(np.uint8) for plane in planes], axis=-1))
    texture.wrap_u = texture.wrap_v = SamplerState.WM_repeat
    return texture


def mipmapped(name: str, pixels: NDArray[np.uint8]) -> Texture:
    """A texture from (rows from the bottom, columns, RGB or RGBA) bytes."""
    height, width, channels = pixels.shape
    texture = Texture(name)
    layout = Texture.F_rgba8 if channels == 4 else Texture.F_rgb8
    texture.setup_2d_texture(width, height, Texture.T_unsigned_byte, layout)
    texture.set_ram_image_as(pixels.tobytes(), "RGBA"[:channels])
    texture.minfilter = SamplerState.FT_linear_mipmap_linear
    texture.magfilter = SamplerState.FT_linear
    return texture
