"""Converts the material extensions to metallic-roughness with alpha, which is what is drawn.

Each conversion works on texels. A material with no texture is converted as one texel.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from models.importing.gltf.schema import Triple
from models.importing.gltf.textures import Texels
from models.mesh import DISPLAY_GAMMA

DIELECTRIC_F0 = 0.04  # glTF's reflectance of a nonmetal at normal incidence
GLASS_OPACITY = 0.3  # the alpha that stands in for full transmission

_WHITE = np.ones((4, 1, 1), np.float32)
_LUMA = (0.299, 0.587, 0.114)


@dataclass(frozen=True)
class SpecularGlossinessBake:
    """`KHR_materials_pbrSpecularGlossiness`, as a base color and a metallic-roughness image.

    The two models must agree on the diffuse color and on the reflectance F0. With base color `b`,
    metalness `m` and the dielectric reflectance `r`:

        diffuse * (1 - max(specular)) = b * (1 - r) * (1 - m)
        specular = r * (1 - m) + b * m

    Eliminating `b` from their luminances leaves a quadratic in `m`, and the sum of the equations
    then gives `b`. Khronos's example converter for the extension solves the same quadratic.
    """

    inputs: tuple[int | None, int | None]  # diffuse, specular-glossiness
    diffuse: Triple
    specular: Triple
    glossiness: float

    def compute(self, texels: Sequence[Texels | None]) -> tuple[Texels, Texels]:
        diffuse_map, specular_map = (_WHITE if each is None else each for each in texels)
        diffuse = _linear(diffuse_map, self.diffuse)
        specular = _linear(specular_map, self.specular)
        if self.inputs[1] is not None and texels[1] is None:  # or it would all turn to chrome
            specular = np.minimum(specular, DIELECTRIC_F0)
        r = DIELECTRIC_F0
        scattered = diffuse * (1 - specular.max(axis=0)) / (1 - r)  # b * (1 - m)
        reflectance = np.maximum(_luminance(specular), r)
        half = (_luminance(scattered) + reflectance - 2 * r) / 2
        metallic = np.clip((np.sqrt(half**2 + r * (reflectance - r)) - half) / r, 0, 1)
        base = np.clip(scattered + np.maximum(specular - r * (1 - metallic), 0), 0, 1)
        roughness = 1 - specular_map[3] * _unit_range(self.glossiness)
        encoded = base ** (1 / DISPLAY_GAMMA)
        return _rgba(*encoded, diffuse_map[3]), _rgba(1, roughness, metallic, 1)


@dataclass(frozen=True)
class TransmissionBake:
    """`KHR_materials_transmission`, as the alpha of the base color image.

    Only the nonmetal part of a surface transmits, so the transmitted fraction is
    `transmission * (1 - metallic)`. It multiplies whatever coverage the alpha mode gives.
    """

    inputs: tuple[int | None, int | None, int | None]  # base color, transmission, metallic
    transmission: float
    metallic: float
    alpha: float
    alpha_mode: str
    alpha_cutoff: float

    def compute(self, texels: Sequence[Texels | None]) -> tuple[Texels]:
        base_map, transmission_map, metallic_map = (_WHITE if t is None else t for t in texels)
        transmitted = transmission_map[0] * _unit_range(self.transmission)
        if self.inputs[1] is not None and texels[1] is None:  # or it would all turn to glass
            transmitted = 0 * transmitted
        transmitted = transmitted * (1 - metallic_map[2] * _unit_range(self.metallic))
        coverage = base_map[3] * _unit_range(self.alpha)
        if self.alpha_mode != "BLEND":
            coverage = (coverage >= self.alpha_cutoff) | (self.alpha_mode == "OPAQUE")
        return (_rgba(*base_map[:3], coverage * np.maximum(1 - transmitted, GLASS_OPACITY)),)


def _unit_range(factor: float) -> float:
    return min(max(factor, 0.0), 1.0)


def _linear(texels: Texels, factors: Sequence[float]) -> Texels:
    """The linear RGB of sRGB texels, times a factor for each channel."""
    scales = np.clip(factors, 0, 1).astype(np.float32)[:, None, None]
    return np.asarray(texels[:3] ** DISPLAY_GAMMA * scales)


def _luminance(rgb: Texels) -> Texels:
    return np.asarray(_LUMA[0] * rgb[0] + _LUMA[1] * rgb[1] + _LUMA[2] * rgb[2])


def _rgba(*channels: Texels | float) -> Texels:
    return np.stack(np.broadcast_arrays(*channels), dtype=np.float32)
