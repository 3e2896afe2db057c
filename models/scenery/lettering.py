"""Capital letters for signs and road paint: a card for each, cut from one texture."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from panda3d.core import (
    Material,
    NodePath,
    Texture,
    TransparencyAttrib,
    Vec4,
)
from PIL import Image, ImageDraw, ImageFont

from models.mesh import Floats, Mesh, Paint, geom_node, merge, textured_format
from models.textures import mipmapped
from physics.core.errors import InputError

CHARACTERS = " ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789°./-<>"
CELL = 128  # pixels along the side of a character's square
COLUMNS, ROWS = 8, 6
FONT_SIZE = 100  # pixels
BOLDNESS = 3  # pixels added around each stroke
CAPITAL_HEIGHT = 78  # pixels that a capital then measures
SPACING = 9  # pixels between letters
CARD_HEIGHT, OVERHANG = 108, 8  # pixels; a software renderer shades the empty part of a card too

_SQUARE = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])


@dataclass(frozen=True, eq=False)
class Lettering:
    cards: Mesh
    texcoords: Floats  # (n, 2), one for each of the cards' vertices

    def moved(self, x: float = 0.0, y: float = 0.0, z: float = 0.0) -> "Lettering":
        return Lettering(self.cards.moved(x, y, z), self.texcoords)


def text_width(text: str, height: float) -> float:
    return sum(map(_advance, text)) * height / CAPITAL_HEIGHT


def lettering(text: str, height: float, paint: Paint) -> Lettering:
    """A line of `CHARACTERS`, `height` meters tall, centered on the origin and facing up."""
    if missing := sorted(set(text) - set(CHARACTERS)):
        raise InputError(f"{text!r} has {missing[0]!r}, and signs have only {CHARACTERS!r}.")
    advances = np.array([_advance(character) for character in text])
    centers = np.cumsum(advances) - advances / 2 - advances.sum() / 2
    vertices = np.zeros((len(text), 4, 3))
    sizes = np.column_stack([advances + OVERHANG, np.full(len(text), CARD_HEIGHT)])
    vertices[..., :2] = corners = sizes[:, None] * _SQUARE
    vertices[..., 0] += centers[:, None]
    row, column = np.divmod([CHARACTERS.index(character) for character in text], COLUMNS)
    cells = np.column_stack([column, ROWS - 1 - row])[:, None] + 0.5 + corners / CELL
    count = 4 * len(text)
    cards = Mesh(
        vertices.reshape(-1, 3) * height / CAPITAL_HEIGHT,
        np.tile([0.0, 0.0, 1.0], (count, 1)),
        np.tile(paint.row(), (count, 1)),
        np.add.outer(np.arange(0, count, 4), [0, 1, 2, 0, 2, 3]).reshape(-1, 3),
    )
    return Lettering(cards, cells.reshape(-1, 2) / (COLUMNS, ROWS))


def lettering_node(lines: Sequence[Lettering]) -> NodePath:
    """All the lines in one Geom, with a matte material."""
    cards = merge(line.cards for line in lines)
    texcoords = np.concatenate([line.texcoords for line in lines])
    rows = np.hstack([cards.vertices, cards.normals, cards.paints[:, :4], texcoords])
    node = NodePath(geom_node("lettering", textured_format(), rows, cards.triangles))
    matte = Material()
    matte.base_color, matte.roughness, matte.metallic = Vec4(1), 1.0, 0.0
    node.set_material(matte)
    node.set_texture(_alphabet())
    node.set_transparency(TransparencyAttrib.M_alpha)
    node.set_depth_write(False)
    return node


@cache
def _font() -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(FONT_SIZE)


@cache
def _advance(character: str) -> float:
    return float(_font().getlength(character)) + SPACING


@cache
def _alphabet() -> Texture:
    coverage = Image.new("L", (COLUMNS * CELL, ROWS * CELL))
    pen = ImageDraw.Draw(coverage)
    for index, character in enumerate(CHARACTERS):
        row, column = divmod(index, COLUMNS)
        baseline = (column + 0.5) * CELL, (row + 0.5) * CELL + CAPITAL_HEIGHT / 2 - BOLDNESS
        pen.text(baseline, character, 255, _font(), anchor="ms", stroke_width=BOLDNESS)
    pixels = np.full((coverage.height, coverage.width, 4), 255, dtype=np.uint8)
    pixels[..., 3] = np.asarray(coverage)[::-1]
    return mipmapped("alphabet", pixels)
