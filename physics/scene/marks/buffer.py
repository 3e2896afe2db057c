"""The quads of all marks, in a ring of fixed size whose oldest part fades out."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from panda3d.core import CullBinManager, NodePath

from physics.scene.canvas import Canvas, overlay, quad_triangles
from physics.scene.marks.treads import tread_texture
from physics.visuals.arrays import Floats, Indices

PAGES = 8  # only the pages that change are uploaded, and the oldest one fades out
FADE_STEPS = 32  # each opacity is a render state of its own, which Panda3D keeps
BIN, BIN_SORT = "ground marks", 27  # after Panda3D's opaque bin, before its transparent one

VERTEX = np.dtype([("vertex", "f4", 3), ("color", "u1", 4), ("texcoord", "f4", 2)])
BYTES = np.dtype((np.void, VERTEX.itemsize))


class QuadBuffer:
    """A ring buffer of quads. They are numbered as they are taken, and stored at number % size."""

    def __init__(self, parent: NodePath, capacity: int) -> None:
        self.root = _decal_root(parent)
        self._allocate(capacity)

    def resize(self, capacity: int) -> None:
        """Keeps as many of the newest quads as fit, and numbers them anew."""
        oldest = max(self._pages_for(self.taken) * self._page_size - self.size, 0)
        places = np.arange(oldest, self.taken)[-(capacity - capacity % PAGES) :] % self.size
        kept = self.quads[places], self.ground[places], self.times[places]
        for page in self._pages:
            page.path.remove_node()
        self._allocate(capacity)
        self.clear()
        self.write(self.take(len(places)), *kept)

    def _allocate(self, capacity: int) -> None:
        self._page_size = capacity // PAGES
        self.size = PAGES * self._page_size
        self.quads = np.zeros((self.size, 2, 2), VERTEX)  # as (place, end, side)
        self.ground = np.zeros(self.size, np.intp)  # the body under each
        self.times = np.zeros(self.size)  # when each was last written
        self.taken = 0
        self._page_quads = np.split(self.quads, PAGES)
        self._pages = [Canvas(self.root, VERTEX) for _ in range(PAGES)]
        self._changed = np.zeros(PAGES, bool)
        self._fading = 0, -1.0  # the newest page and the oldest one's opacity, as last shown
        self._is_hidden = np.zeros((PAGES, self._page_size), bool)
        for page, quads in zip(self._pages, self._page_quads, strict=True):
            page.write(quads)
            page.connect(quad_triangles(self._page_size))

    def clear(self) -> None:
        self.quads[:], self._changed[:], self.taken = 0, False, 0
        for page in self._pages:
            page.path.hide()

    def take(self, count: int) -> Indices:
        """Numbers for new quads. A page is emptied as the first of them enters it."""
        first, self.taken = self.taken, self.taken + count
        for page in range(self._pages_for(first), self._pages_for(self.taken)):
            self._page_quads[page % PAGES][:] = 0
        return np.arange(first, self.taken)

    def write(
        self, numbers: Indices, quads: NDArray[Any], ground: Indices, time: float | Floats
    ) -> None:
        places = numbers % self.size
        self.quads.view(BYTES)[places] = quads.view(BYTES)  # NumPy would copy field by field
        self.ground[places], self.times[places] = ground, time
        self._changed[places // self._page_size] = True

    def erase(self, places: Indices) -> None:
        self.quads[places], self.times[places] = 0, 0.0
        self._changed[places // self._page_size] = True

    def hide_after(self, time: float) -> None:
        """Shows only the quads that were finished by then."""
        is_hidden = self.times.reshape(PAGES, -1) > time
        self._changed |= (is_hidden != self._is_hidden).any(axis=1)
        self._is_hidden = is_hidden

    def upload(self) -> None:
        """Shows what has changed since the last call."""
        if not (changed := self._changed.nonzero()[0].tolist()):
            return
        for page in changed:
            quads = self._page_quads[page]
            if np.count_nonzero(self._is_hidden[page]):
                quads = quads.copy()
                quads[self._is_hidden[page]] = 0
            self._pages[page].write(quads)
            self._pages[page].path.show()
        self._changed[:] = False
        newest, filled = divmod(self.taken - 1, self._page_size)
        fading = round((1 - filled / self._page_size) * FADE_STEPS) / FADE_STEPS
        if (newest, fading) != self._fading:
            self._fading = newest, fading
            for number, canvas in enumerate(self._pages):
                canvas.path.set_alpha_scale(fading if number == (newest + 1) % PAGES else 1)

    def _pages_for(self, count: int) -> int:
        return math.ceil(count / self._page_size)


def _decal_root(parent: NodePath) -> NodePath:
    bins = CullBinManager.get_global_ptr()
    if bins.find_bin(BIN) < 0:
        bins.add_bin(BIN, CullBinManager.BT_unsorted, BIN_SORT)
    root = overlay(parent, "skid marks")
    root.set_bin(BIN, 0)
    root.set_depth_offset(2)
    root.set_texture(tread_texture())
    return root
