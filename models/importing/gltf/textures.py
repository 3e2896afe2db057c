"""Texture maps, and the images behind them: decoded from the file, or baked from several."""

import io
import math
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray
from PIL import Image, UnidentifiedImageError

from models.importing.gltf import schema
from models.importing.gltf.container import Container
from models.importing.limits import MAX_PIXELS, check_limit
from models.mesh import DISPLAY_GAMMA, Flags, Floats
from physics.core.errors import InputError

# Only these decoders run. Pillow has others that start outside programs.
IMAGE_FORMATS = ("PNG", "JPEG", "WEBP", "BMP", "TIFF", "GIF", "TGA")

_TEXTURE_PIXELS = 2**28  # the budget for all of a model's textures, which is 1 GiB of RGBA
_LARGEST_TEXTURE = 4096  # pixels a side; every OpenGL 3.2 card in use takes it
_BAKED_ROWS = 16  # baked at a time, so that the floats stay in the processor's cache
_OPACITY_GRID = 256  # cells a side, in which a texture is searched for transparent texels

Texels = NDArray[np.float32]  # RGBA from 0 to 1 along the first axis, encoded as in the image


class Bake(Protocol):
    """A hashable recipe that computes new images from a file's images, texel by texel."""

    @property
    def inputs(self) -> tuple[int | None, ...]:
        """The indices of the images that it reads."""

    def compute(self, texels: Sequence[Texels | None]) -> Sequence[Texels]:
        """Its outputs. An input is None where its image is absent or cannot be read."""


@dataclass(frozen=True)
class BakedImage:
    bake: Bake
    output: int = 0


@dataclass(frozen=True)
class TextureMap:
    """An image, by its index in the file unless it is baked, and how it is sampled."""

    image: int | BakedImage
    sampler: schema.Sampler
    texcoord_set: int
    transform: schema.TextureTransform

    def map_texcoords(self, texcoords: Floats) -> Floats:
        """Applies KHR_texture_transform: scale, then rotate, then offset."""
        cosine, sine = math.cos(self.transform.rotation), math.sin(self.transform.rotation)
        rotated = (texcoords * self.transform.scale) @ [[cosine, -sine], [sine, cosine]]
        mapped: Floats = rotated + self.transform.offset
        return mapped


class Textured(Protocol):
    @property
    def textures(self) -> list[TextureMap]: ...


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


def pixel_colors(pixels: NDArray[np.uint8], texcoords: Floats) -> Floats:
    """The linear color of the nearest pixel at each of (n, 2) repeating texture coordinates."""
    size = np.array(pixels.shape[1::-1])
    x, y = np.minimum(texcoords % 1 * size, size - 1).astype(int).T
    colors: Floats = pixels[y, x] / 255
    colors[:, :3] **= DISPLAY_GAMMA
    return colors


class Images:
    """A file's images, decoded or baked on first use. A model loads even if some are unreadable."""

    def __init__(self, container: Container, materials: Iterable[Textured]) -> None:
        self._container = container
        self._decoded: dict[int, Image.Image | None] = {}
        self._baked: dict[Bake, list[Image.Image]] = {}
        self._transparent_sums: dict[int | BakedImage, NDArray[np.int32]] = {}
        used = {texture.image for material in materials for texture in material.textures}
        count = len(container.document.images) + sum(isinstance(i, BakedImage) for i in used)
        self._largest_side = min(math.isqrt(_TEXTURE_PIXELS // max(count, 1)), _LARGEST_TEXTURE)
        self.problems: list[str] = []
        """One sentence for each image that was asked for and could not be read."""

    def get(self, texture: TextureMap | None) -> Image.Image | None:
        """The texture's image as RGBA."""
        image = texture.image if texture else None
        if not isinstance(image, BakedImage):
            return self._from_file(image)
        if image.bake not in self._baked:
            self._baked[image.bake] = self._bake(image.bake)
        return self._baked[image.bake][image.output]

    def colors_at(self, texture: TextureMap | None, texcoords: Floats) -> Floats:
        """The linear RGBA at each of (n, 2) texture coordinates, or white without a texture."""
        if (image := self.get(texture)) is None:
            return np.ones((len(texcoords), 4))
        return pixel_colors(np.asarray(image), texcoords)

    def is_opaque_over(self, texture: TextureMap | None, corners: Floats) -> Flags:
        """Which triangles, given as (n, 3, 2) texture coordinates, surely cover only alpha 1.

        Each triangle's bounding box is looked up in a summed-area table of transparent cells.
        """
        if texture is None or (image := self.get(texture)) is None:
            return np.ones(len(corners), bool)
        if texture.image not in self._transparent_sums:
            self._transparent_sums[texture.image] = _transparent_sums(image)
        sums = self._transparent_sums[texture.image]
        lows, highs = corners.min(axis=1), corners.max(axis=1)
        is_wrapped = (lows < 0) | (highs > 1)  # then it may reach any texel along that axis
        cells = np.array(sums.shape[::-1]) - 1
        left, top = np.minimum(np.where(is_wrapped, 0, lows) * cells, cells - 1).astype(int).T
        right, bottom = np.minimum(np.where(is_wrapped, 1, highs) * cells + 1, cells).astype(int).T
        count = sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left]
        return np.asarray(count == 0)

    def check(self, materials: Iterable[Textured]) -> list[str]:
        """Decodes the materials' images, and returns the problems."""
        for image in dict.fromkeys(t.image for material in materials for t in material.textures):
            for index in image.bake.inputs if isinstance(image, BakedImage) else [image]:
                self._from_file(index)
        return self.problems

    def _from_file(self, index: int | None) -> Image.Image | None:
        if index is None:
            return None
        if index not in self._decoded:
            self._decoded[index] = self._decode(index)
        return self._decoded[index]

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
        scale = min(self._largest_side / max(image.size), 1)
        width, height = (max(round(side * scale), 1) for side in image.size)
        return _resized(image.convert("RGBA"), (width, height))

    def _bake(self, bake: Bake) -> list[Image.Image]:
        images = [self._from_file(index) for index in bake.inputs]
        width, height = np.max(
            [(1, 1), *(image.size for image in images if image)], axis=0
        ).tolist()
        inputs = [np.asarray(_resized(i, (width, height))) if i else None for i in images]
        strips = []
        for top in range(0, height, _BAKED_ROWS):
            rows = slice(top, top + _BAKED_ROWS)
            outputs = bake.compute([None if p is None else _texels(p[rows]) for p in inputs])
            strips.append([_pixels(output) for output in outputs])
        return [Image.fromarray(np.concatenate(rows)) for rows in zip(*strips, strict=True)]


def _resized(image: Image.Image, size: tuple[int, int]) -> Image.Image:
    """Resizes each channel alone. Pillow would premultiply, and lose the color under alpha 0."""
    if image.size == size:
        return image
    return Image.merge("RGBA", [band.resize(size, reducing_gap=2.0) for band in image.split()])


def _texels(pixels: NDArray[np.uint8]) -> Texels:
    return np.moveaxis(pixels, -1, 0).astype(np.float32, order="C") / np.float32(255)


def _pixels(texels: Texels) -> NDArray[np.uint8]:
    return np.moveaxis(np.rint(255 * np.clip(texels, 0, 1)).astype(np.uint8), 0, -1)


def _transparent_sums(image: Image.Image) -> NDArray[np.int32]:
    """A summed-area table of the grid cells that hold a texel with alpha under 1."""
    is_transparent = np.asarray(image.getchannel("A")) < 255
    for axis, side in enumerate(is_transparent.shape):
        cells = min(side, _OPACITY_GRID)
        starts = np.arange(cells) * side // cells
        is_transparent = np.logical_or.reduceat(is_transparent, starts, axis)
    return np.pad(is_transparent, (1, 0)).cumsum(0, np.int32).cumsum(1, np.int32)
