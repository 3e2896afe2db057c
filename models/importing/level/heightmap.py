"""Reads a grayscale image as a grid of heights."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from models.grids import grid_heights, grid_triangles
from models.importing.filters import blurred
from models.importing.geometry import Geometry
from models.importing.gltf.container import check_file, reading
from models.importing.gltf.textures import decode_image
from models.importing.limits import MAX_HEIGHTMAP_PIXELS
from models.mesh import Floats, unit
from physics.core.errors import InputError

LARGEST_GRID = 2049  # points a side, which is 8 million triangles; a finer image is resampled
_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".bmp", ".tif", ".tiff", ".tga")
_SMALLEST_SIDE = 250.0  # m; a small image is stretched to this, so that there is room to drive
_RELIEF = 0.08  # from black to white, as a fraction of the longer side
_MAX_RELIEF = 120.0  # m
_MAX_TINT = 12  # of 255, between channels; JPEG and palettes leave a little
_TERRACE_BLUR = 1.0  # pixels; 256 grays make steps that a wheel would feel


@dataclass(frozen=True, eq=False)
class Heightmap:
    """A grid centered on the origin. Its first row is at -Y, which is the image's bottom."""

    samples: Floats  # from 0 to 1
    cell: float  # m between points
    height: float  # m at a sample of 1

    @property
    def size(self) -> tuple[float, float]:
        """Meters along X and along Y."""
        rows, columns = self.samples.shape
        return (columns - 1) * self.cell, (rows - 1) * self.cell

    def look_up(self, cells: NDArray[np.uint8], points: Floats) -> NDArray[np.uint8]:
        """What a grid that is stretched over the whole has under each point."""
        counts = np.array(cells.shape[::-1])
        places = ((points[:, :2] / self.size + 0.5) * counts).astype(int)
        return np.asarray(cells[tuple(np.clip(places, 0, counts - 1).T[::-1])])

    def subdivided(self, parts: int) -> "Heightmap":
        """The same triangles, with each side of a cell cut into this many parts."""
        if parts == 1:
            return self
        rows, columns = (np.arange((n - 1) * parts + 1) / parts for n in self.samples.shape)
        samples = grid_heights(self.samples, *np.meshgrid(columns, rows))
        return Heightmap(samples, self.cell / parts, self.height)

    def patch(self, rows: slice, columns: slice) -> Geometry:
        """A block of the grid, cut into triangles as Bullet cuts it."""
        row, column = (
            np.arange(n)[part] for n, part in zip(self.samples.shape, (rows, columns), strict=True)
        )
        y, x = np.meshgrid(row, column, indexing="ij")
        middle = (np.array(self.samples.shape) - 1) / 2

        def heights(north: int, east: int) -> Floats:
            places = np.ix_(
                np.clip(row + north, 0, len(self.samples) - 1),
                np.clip(column + east, 0, self.samples.shape[1] - 1),
            )
            return np.asarray(self.height * self.samples[places])

        positions = np.stack(
            [(x - middle[1]) * self.cell, (y - middle[0]) * self.cell, heights(0, 0)], -1
        )
        run = np.full(x.shape, 2 * self.cell)
        normals = np.stack(
            [heights(0, -1) - heights(0, 1), heights(-1, 0) - heights(1, 0), run], -1
        )
        return Geometry(
            positions.reshape(-1, 3), grid_triangles(*x.shape), unit(normals).reshape(-1, 3)
        )


def read_heightmap(path: Path, cell: float | None = None, height: float | None = None) -> Heightmap:
    """`cell` is meters per pixel, and `height` is meters from black to white."""
    with reading(path):
        image = open_image(path, "a level is a .glb or .gltf scene, or a heightmap")
        if min(image.size) < 2:
            raise InputError("a heightmap needs at least 2 by 2 pixels")
        is_8_bit = image.mode not in ("F", "I", "I;16", "I;16B")
        grays = _grays(image)
    longer = max(image.size) - 1
    side = longer * cell if cell else max(longer, _SMALLEST_SIDE)
    if longer >= LARGEST_GRID:
        columns, rows = (
            max(round((n - 1) * (LARGEST_GRID - 1) / longer), 1) + 1 for n in image.size
        )
        grays = np.asarray(
            Image.fromarray(grays).resize((columns, rows), Image.Resampling.BILINEAR)
        )
    if is_8_bit and side / longer < 2 * _TERRACE_BLUR:
        grays = blurred(grays, _TERRACE_BLUR)
    height = height or min(_RELIEF * side, _MAX_RELIEF)
    return Heightmap(
        np.clip(grays[::-1], 0, 1).astype(float), side / (max(grays.shape) - 1), height
    )


def open_image(path: Path, expected: str) -> Image.Image:
    """An image the right way up. `expected` starts the message for a file of another kind."""
    check_file(path)
    if path.suffix.casefold() not in _SUFFIXES:
        raise InputError(f"{expected}: {', '.join(_SUFFIXES)}")
    image = decode_image(path.read_bytes(), MAX_HEIGHTMAP_PIXELS, "it")
    ImageOps.exif_transpose(image, in_place=True)
    return image


def _grays(image: Image.Image) -> NDArray[np.float32]:
    """Each pixel from 0 for black to 1 for white. Formats with no white span their own range."""
    if image.mode in ("I;16", "I;16B"):
        return np.asarray(np.asarray(image) / np.float32(0xFFFF), np.float32)
    if image.mode in ("F", "I"):
        values = np.asarray(image).astype(np.float32)
        if not np.isfinite(np.ptp(values)):
            raise InputError("some of its heights are NaN or infinite")
        return np.asarray((values - values.min()) / max(np.ptp(values), np.float32(1e-30)))
    if image.mode != "L":
        tints = np.ptp(np.asarray(image.convert("RGBA"))[::4, ::4, :3], axis=2)
        if tints.mean() > _MAX_TINT:
            raise InputError("it is in color, and a heightmap is gray: black is low, white is high")
    grays = np.asarray(image.convert("RGBA").convert("L"))
    return np.asarray(grays / np.float32(0xFF), np.float32)
