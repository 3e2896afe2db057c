"""A ring of particles. Each is written once, at birth, and a shader works out the rest."""

from functools import cache

import numpy as np
from panda3d.core import NodePath, PTA_float, Texture

from drivekit.render.looks import cast_no_shadow
from drivekit.render.programs import program
from physics.scene.canvas import Canvas, overlay, quad_triangles, texture_of
from physics.visuals.arrays import Floats, ramp

VERTEX = np.dtype(
    [
        ("vertex", "f4", 3),  # where it is born, on the ground
        ("launch", "f4", 4),  # velocity, and the time of birth
        ("tint", "f4", 4),  # sRGB and opacity
        ("growth", "f4", 4),  # first radius, last radius, life, and a random number
        ("flight", "f4", 3),  # drag in 1/s, acceleration upward, and 1 for a solid bit
    ]
)
ORIGIN, VELOCITY, BIRTH, COLOR, OPACITY = slice(0, 3), slice(3, 6), 6, slice(7, 10), 10
RADII, LIFE, CHANCE, FLIGHT, SIZE = slice(11, 13), 13, 14, slice(15, 18), 18
"""The same, as the columns of a row of floats."""

CORNER = np.dtype([("texcoord", "f4", 2)])

TEXELS = 64


class Particles:
    def __init__(
        self,
        parent: NodePath,
        capacity: int,
        is_fine: bool,
        is_srgb_target: bool,
        kind: str = "particle",
    ) -> None:
        self.root = overlay(parent, "particles")
        shader = program(kind, *["FINE"] * is_fine, *["SRGB_TARGET"] * is_srgb_target)
        self.root.set_state(self.root.get_state().compose(shader))
        self.root.set_bin("fixed", 0)
        self.root.set_texture(_puff_texture())
        cast_no_shadow(self.root)
        self._time = PTA_float.empty_array(1)
        self.root.set_shader_input("time", self._time)
        self._corners = np.zeros((capacity, 4, SIZE), np.float32)
        self._canvas = Canvas(self.root, VERTEX, CORNER)
        corners = np.tile(np.array([(-1, -1), (1, -1), (-1, 1), (1, 1)], "f4"), (capacity, 1))
        self._canvas.write(self._corners, corners)
        self._canvas.connect(quad_triangles(capacity))
        self._born = 0
        self._last_death = -np.inf
        self.root.hide()

    def add(self, rows: Floats) -> None:
        """New particles take the places of the oldest."""
        if len(rows):
            places = np.arange(self._born, self._born + len(rows)) % len(self._corners)
            self._corners[places] = rows[:, None]
            self._born += len(rows)
            self._last_death = max(self._last_death, (rows[:, BIRTH] + rows[:, LIFE]).max())
            self._canvas.write(self._corners)

    def alive(self, time: float) -> Floats:
        """The rows of those that are in the air at `time`."""
        rows = self._corners[:, 0]
        age = time - rows[:, BIRTH]
        living: Floats = rows[(age >= 0) & (age < rows[:, LIFE])]
        return living

    def show(self, time: float) -> None:
        self._time[0] = time
        self.root.show() if time < self._last_death else self.root.hide()

    def clear(self) -> None:
        if self._last_death > -np.inf:
            self._corners[:] = 0.0
            self._canvas.write(self._corners)
            self._last_death = -np.inf


@cache
def _puff_texture() -> Texture:
    """Red is the opacity of a billowing puff, green its shading, and blue that of a solid bit."""
    steps = (np.arange(TEXELS) + 0.5) * (2 / TEXELS) - 1
    reach, bearing = np.hypot(steps, steps[:, None]), np.arctan2(steps, steps[:, None])
    waves = np.fft.fftfreq(TEXELS, 1 / TEXELS)
    spectrum = 1 / (1 + (np.hypot(waves, waves[:, None]) / 3.5) ** 2.6)
    noise = np.random.default_rng(3).standard_normal((TEXELS, TEXELS))
    billows = np.fft.ifft2(np.fft.fft2(noise) * spectrum).real
    billows /= billows.std()
    density = ramp(reach - 0.1 * billows, 0.95, 0.15) * ramp(reach, 1.0, 0.8)
    rim = 0.75 + 0.1 * np.cos(3 * bearing) + 0.07 * np.sin(5 * bearing)
    channels = density**2 * (3 - 2 * density), 0.5 + 0.2 * billows, ramp(reach - rim, 0.08, -0.08)
    texture = texture_of("puff", np.dstack([*channels, np.ones_like(reach)]))
    texture.wrap_u = texture.wrap_v = Texture.WM_clamp
    return texture
