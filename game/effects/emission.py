"""What each tire throws into the air, from its slip, its speed and the surface under it."""

from typing import NamedTuple

import numpy as np
from panda3d.core import LVecBase3f

from game.effects import particles as column
from physics.scene.canvas import Floats
from physics.scene.tires import Tires, dots, hardness, ramp
from physics.simulation import Simulation


class Kind(NamedTuple):
    rate: float  # a second, from one tire at its fullest
    opacity: float
    first_radius: float  # of the tire's radius
    last_radius: float
    life: float  # s
    drag: float  # 1/s
    lift: float  # m/s², upward
    is_solid: float
    carried: float  # share of the tire's velocity that it starts with
    flung: float  # share of the tread's sliding velocity
    rise: float  # m/s, at the most
    scatter: float  # m/s
    shade: float  # times the surface's color


SMOKE = Kind(36, 0.5, 0.8, 4.2, 2.2, 2.4, 1.1, 0, 0.45, 0.22, 1.3, 0.8, 1.03)
DUST = Kind(30, 0.42, 0.9, 4.6, 1.9, 2.2, 0.5, 0, 0.45, 0.3, 1.8, 1.0, 1.12)
MIST = Kind(46, 0.34, 0.6, 2.6, 0.7, 3.0, -2.5, 0, 0.65, 0.3, 3.2, 1.0, 1.05)
BITS = Kind(70, 1.0, 0.1, 0.1, 0.85, 0.4, -9.81, 1, 0.45, 0.5, 4.2, 1.2, 0.72)
KINDS = np.array([SMOKE, DUST, MIST, BITS])

BUDGET, SPARSE_BUDGET = np.array((150, 190, 120, 240)), np.array((55, 65, 70, 150))
"""A second, of each kind. With the longest life this just fits the ring."""

SMOKING_SPEED, FULL_SMOKE_SPEED = 2.5, 11.0  # m/s of sliding; it takes heat to make smoke
STIRRING_SPEED, FULL_STIR_SPEED = 2.0, 22.0  # m/s of rolling
SLIDING_STIR = 2.5  # times what rolling at the same speed throws up
FULL_DETAIL_DISTANCE = 15.0  # m from the camera; farther tires get less of the budget
LARGEST_SOURCE = 0.45  # m; a larger wheel throws up no larger puffs
FASTEST_FLING = 16.0  # m/s of sliding
NOTHING = np.zeros((0, column.SIZE), np.float32)


class Emitter:
    def __init__(self, simulation: Simulation) -> None:
        self._simulation, self._tires = simulation, Tires(simulation)
        self._random = np.random.default_rng(0)
        self._owed: Floats = np.zeros((len(KINDS), 0))  # fractions of a particle

    def emit(self, span: float, eye: LVecBase3f, is_sparse: bool) -> Floats:
        """The rows of the particles that were born in the last `span` seconds."""
        tires = self._tires
        tires.read()
        rows, surfaces = tires.rows, tires.surfaces()
        intensity = _intensities(tires, surfaces)
        if not intensity.any():
            return NOTHING
        if self._owed.shape != intensity.shape:
            self._owed = self._random.random(intensity.shape)
        away = rows["contact"]["point"] - tuple(eye)
        nearness = np.minimum(FULL_DETAIL_DISTANCE**2 / (dots(away, away) + 1.0), 1.0)
        # A weak source makes both fewer particles and fainter ones.
        vigor = np.sqrt(intensity)
        rates = vigor * KINDS[:, :1] * np.sqrt(nearness)
        budget = SPARSE_BUDGET if is_sparse else BUDGET
        rates *= (budget / np.maximum(rates.sum(axis=1), budget))[:, None]
        self._owed, counts = np.modf(self._owed + rates * span)
        kinds, sources = np.divmod(
            np.arange(counts.size).repeat(counts.ravel().astype(int)), len(rows)
        )
        if not len(kinds):
            return NOTHING
        colors = surfaces["color"][sources]
        return self._launch(Kind(*KINDS[kinds].T), sources, vigor[kinds, sources], colors, span)

    def _launch(
        self, kind: Kind, sources: Floats, vigor: Floats, colors: Floats, span: float
    ) -> Floats:
        rows, patch = self._tires.rows, self._tires.rows["patch"]
        age, size, rise, chance = self._random.random((4, len(sources)))
        scatter = self._random.uniform(-1, 1, (len(sources), 3))
        forward, side, normal = (patch[axis][sources] for axis in ("forward", "side", "normal"))
        sliding = forward * patch["longitudinal_sliding"][sources, None].clip(
            -FASTEST_FLING, FASTEST_FLING
        )
        sliding += side * patch["lateral_sliding"][sources, None].clip(
            -FASTEST_FLING, FASTEST_FLING
        )
        travel = self._simulation.group_rows()["state"]["velocity"][self._tires.group[sources]]
        radius = np.minimum(rows["wheel"]["radius"][sources], LARGEST_SOURCE) * (0.65 + 0.7 * size)
        age *= span

        born = np.empty((len(sources), column.SIZE), np.float32)
        across = side * (0.5 * rows["wheel"]["width"][sources, None] * scatter[:, :1])
        born[:, column.ORIGIN] = patch["point"][sources] + across - travel * age[:, None]
        velocity = travel * kind.carried[:, None] - sliding * kind.flung[:, None]
        velocity += normal * (kind.rise * vigor * (0.35 + 0.65 * rise))[:, None]
        born[:, column.VELOCITY] = velocity + scatter * (kind.scatter * vigor)[:, None]
        born[:, column.BIRTH] = self._simulation.time - age
        born[:, column.COLOR] = colors * kind.shade[:, None]
        born[:, column.OPACITY] = kind.opacity * np.maximum(vigor, kind.is_solid)
        born[:, column.RADII].T[:] = kind.first_radius * radius, kind.last_radius * radius
        born[:, column.LIFE] = kind.life * (0.55 + 0.45 * vigor)
        born[:, column.CHANCE] = chance
        born[:, column.FLIGHT].T[:] = kind.drag, kind.lift, kind.is_solid
        return born


def _intensities(tires: Tires, surfaces: Floats) -> Floats:
    """From 0 to 1, for each kind and each tire."""
    rows, sliding = tires.rows, tires.sliding_speed() * ramp(tires.slip(), 0.5, 1.5)
    rolling, wetness = abs(rows["longitudinal_speed"]), surfaces["wetness"]
    heat = ramp(sliding, SMOKING_SPEED, FULL_SMOKE_SPEED) * ~tires.is_tracked
    smoke = heat * ramp(hardness(surfaces), 0.3, 1.0)
    stir = ramp(rolling + SLIDING_STIR * sliding, STIRRING_SPEED, FULL_STIR_SPEED)
    digging = ramp(0.3 * rolling + sliding, 1.5, 10.0) * ramp(surfaces["softness"], 0.0, 0.4)
    thrown = stir * surfaces["dust"]
    kinds = np.array([smoke, thrown * (1.0 - wetness) ** 2, thrown * wetness, digging * digging])
    intensities: Floats = kinds * (tires.pressure() * tires.leaves_trace)
    return intensities
