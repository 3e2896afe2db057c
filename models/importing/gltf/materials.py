"""A glTF material reduced to what is drawn: a color, a texture, a finish and transparency."""

import io
import math
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from PIL import Image, UnidentifiedImageError

from models.importing.gltf import schema
from models.importing.gltf.container import Container
from models.importing.limits import MAX_PIXELS, check_limit
from models.mesh import DISPLAY_GAMMA, Floats, Lamp
from physics.core.errors import InputError

# Only these decoders run. Pillow has others that start outside programs.
IMAGE_FORMATS = ("PNG", "JPEG", "WEBP", "BMP", "TIFF", "GIF", "TGA")

_TEXTURE_PIXELS = 2**28  # all of a model's textures share this, which is 1 GiB of RGBA
_LARGEST_TEXTURE = 4096  # pixels a side; every OpenGL 3.2 card in use takes it
_GLASS_OPACITY = 0.3  # what is drawn of a material that transmits all light


@dataclass(frozen=True)
class TextureMap:
    """An image and how it lies on a mesh."""

    image: int
    sampler: schema.Sampler
    texcoord_set: int
    transform: schema.TextureTransform

    def map_texcoords(self, texcoords: Floats) -> Floats:
        """Applies KHR_texture_transform: scale, then rotate, then offset."""
        cosine, sine = math.cos(self.transform.rotation), math.sin(self.transform.rotation)
        turned = (texcoords * self.transform.scale) @ [[cosine, -sine], [sine, cosine]]
        mapped: Floats = turned + self.transform.offset
        return mapped


@dataclass(frozen=True, eq=False)
class Material:
    """Colors are linear, and each texture multiplies the factors that it goes with."""

    name: str = ""
    extras: Any = None
    color: schema.Quadruple = (0.8, 0.8, 0.8, 1.0)
    metallic: float = 0.0
    roughness: float = 0.8
    emission: schema.Triple = (0.0, 0.0, 0.0)
    texture: TextureMap | None = None
    finish_texture: TextureMap | None = None
    emission_texture: TextureMap | None = None
    alpha_mode: str = "OPAQUE"
    alpha_cutoff: float = 0.5
    double_sided: bool = False
    lamp: Lamp = Lamp.ALWAYS  # the switch of its emission

    @property
    def mapping(self) -> TextureMap | None:
        """The texture whose coordinates a mesh is given. The others are drawn with the same."""
        return self.texture or self.emission_texture or self.finish_texture

    @property
    def is_invisible(self) -> bool:
        return self.alpha_mode != "OPAQUE" and self.color[3] <= 0


def read_material(source: schema.Material, document: schema.Document) -> Material:
    finish = source.pbr_metallic_roughness or schema.MetallicRoughness()
    extensions = source.extensions or schema.MaterialExtensions()
    if (glossy := extensions.glossy) is not None and finish.base_color_texture is None:
        finish = schema.MetallicRoughness.model_construct(
            base_color_factor=glossy.diffuse_factor,
            base_color_texture=glossy.diffuse_texture,
            metallic_factor=0.0,
            roughness_factor=1.0 - glossy.glossiness_factor,
        )
    color, alpha_mode = finish.base_color_factor, source.alpha_mode
    if extensions.transmission and (passed := extensions.transmission.transmission_factor) > 0:
        color, alpha_mode = (*color[:3], max(1.0 - passed, _GLASS_OPACITY)), "BLEND"
    return Material(
        name=source.name or "",
        extras=source.extras,
        color=(*color[:3], 1.0) if alpha_mode == "OPAQUE" else color,
        metallic=finish.metallic_factor,
        roughness=finish.roughness_factor,
        emission=source.emissive_factor,
        texture=_texture_map(finish.base_color_texture, document),
        finish_texture=_texture_map(finish.metallic_roughness_texture, document),
        emission_texture=_texture_map(source.emissive_texture, document),
        alpha_mode=alpha_mode,
        alpha_cutoff=source.alpha_cutoff,
        double_sided=source.double_sided,
    )


def _texture_map(use: schema.TextureUse | None, document: schema.Document) -> TextureMap | None:
    if use is None:
        return None
    texture = schema.pick(document.textures, use.index, "texture")
    image = ((texture.extensions and texture.extensions.webp) or texture).source
    if image is None:
        return None
    schema.pick(document.images, image, "image")
    sampler = schema.Sampler()
    if texture.sampler is not None:
        sampler = schema.pick(document.samplers, texture.sampler, "sampler")
    transform = (use.extensions and use.extensions.transform) or schema.TextureTransform()
    texcoord_set = use.tex_coord if transform.tex_coord is None else transform.tex_coord
    return TextureMap(image, sampler, texcoord_set, transform)


def decode_image(data: bytes | memoryview, pixel_limit: int, what: str) -> Image.Image:
    """Decodes an image, unless its header says that it is over the limit."""
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            image = Image.open(io.BytesIO(data), formats=IMAGE_FORMATS)
            check_limit(image.width * image.height, pixel_limit, f"pixels in {what}")
            image.load()
    except InputError:
        raise
    except UnidentifiedImageError:
        raise InputError(f"{what} is not a PNG, JPEG, WebP, TIFF or BMP image") from None
    except Image.DecompressionBombError:
        raise InputError(f"{what} has more than the limit of {pixel_limit:,} pixels") from None
    except (OSError, ValueError, SyntaxError) as error:
        raise InputError(f"{what} is truncated or damaged ({error})") from None
    return image


class Images:
    """A file's images, decoded when first asked for. A model is usable without one."""

    def __init__(self, container: Container) -> None:
        self._container = container
        self._decoded: dict[int, Image.Image | None] = {}
        share = math.isqrt(_TEXTURE_PIXELS // max(len(container.document.images), 1))
        self._largest_side = min(share, _LARGEST_TEXTURE)
        self.problems: list[str] = []
        """One sentence for each image that was asked for and could not be read."""

    def get(self, texture: TextureMap | None) -> Image.Image | None:
        """The texture's image as RGBA."""
        if texture is None:
            return None
        if texture.image not in self._decoded:
            self._decoded[texture.image] = self._decode(texture.image)
        return self._decoded[texture.image]

    def colors_at(self, texture: TextureMap | None, texcoords: Floats) -> Floats:
        """The linear RGBA at each of (n, 2) places on a texture, or white where there is none."""
        if (image := self.get(texture)) is None:
            return np.ones((len(texcoords), 4))
        x, y = np.rint(texcoords % 1 * (np.array(image.size) - 1)).astype(int).T
        colors: Floats = np.asarray(image)[y, x] / 255
        colors[:, :3] **= DISPLAY_GAMMA
        return colors

    def check(self, materials: Iterable[Material]) -> list[str]:
        """Decodes the materials' images, and returns the problems."""
        for material in materials:
            for texture in (material.texture, material.finish_texture, material.emission_texture):
                self.get(texture)
        return self.problems

    def _decode(self, index: int) -> Image.Image | None:
        source = self._container.document.images[index]
        is_file = source.uri is not None and not source.uri.startswith("data:")
        what = f"its image {source.uri if is_file else index!r}"
        try:
            image = decode_image(self._container.image(source), MAX_PIXELS, what)
        except (InputError, OSError) as error:
            self.problems.append(f"A texture is left out: {error}.")
            return None
        if image.mode == "I;16":  # converting would clip it to white
            image = image.point(lambda value: value / 257)
        image = image.convert("RGBA")
        image.thumbnail((self._largest_side, self._largest_side))
        return image
