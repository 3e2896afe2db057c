"""What each tire throws into the air, from its slip, its speed and the surface under it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from panda3d.core import LVecBase3f

from drivekit.effects import particles as column
from physics.scene.tires import Tires, hardness
from physics.simulation import Simulation
from physics.visuals.arrays import Floats, Indices, dots, lengths, ramp


class ParticleKind(NamedTuple):
    rate: float  # a second, from one tire at its fullest
    opacity: float
    first_radius: float  # of the tire's radius
    last_radius: float
    life: float  # s
    drag: float  # 1/s
    lift: float  # m/s², upward
    is_solid: float
    inherited_velocity: float  # fraction of the tire's velocity that it starts with
    inherited_sliding: float  # fraction of the tread's sliding velocity
    rise: float  # m/s, at the most
    scatter: float  # m/s
    color_exponent: float  # on the surface's color: fine dust is paler, and a clod darker


SMOKE = ParticleKind(36, 0.5, 0.8, 4.2, 2.2, 2.4, 1.1, 0, 0.45, 0.22, 1.3, 0.8, 0.7)
DUST = ParticleKind(30, 0.5, 1.0, 4.8, 1.9, 2.2, 0.6, 0, 0.55, 0.3, 2.2, 1.1, 0.55)
MIST = ParticleKind(46, 0.34, 0.6, 2.6, 0.7, 3.0, -2.5, 0, 0.65, 0.3, 3.2, 1.0, 0.8)
BITS = ParticleKind(80, 1.0, 0.11, 0.11, 0.9, 0.4, -9.81, 1, 0.55, 0.5, 5.0, 1.2, 1.7)
KINDS = np.array([SMOKE, DUST, MIST, BITS], [(name, float) for name in ParticleKind._fields])

FINE_BUDGET, QUICK_BUDGET = np.array((150, 190, 120, 240)), np.array((32, 36, 44, 120))
"""The most of each kind that are born in a second, on a graphics card and in software."""

MAX_OPACITY_GAIN = 1.7  # when the budget cuts the number of puffs, the rest get more opaque
SMOKING_SPEED, FULL_SMOKE_SPEED = 2.5, 11.0  # m/s of sliding; it takes heat to make smoke
SPRAY_SPEED, FULL_SPRAY_SPEED = 2.0, 22.0  # m/s of rolling
SLIDING_SPRAY = 2.5  # times what rolling at the same speed throws up
FULL_DETAIL_DISTANCE = 15.0  # m from the camera; farther tires get less of the budget
LARGEST_SOURCE = 0.45  # m; a larger wheel throws up no larger puffs
MAX_SLIDING_SPEED = 16.0  # m/s of sliding
NOTHING = np.zeros((0, column.SIZE), np.float32)


class Emitter:
    def __init__(self, simulation: Simulation, is_fine: bool) -> None:
        self._budget = FINE_BUDGET if is_fine else QUICK_BUDGET
        self.capacity = int(self._budget.sum() * KINDS["life"].max())
        """A ring of this many never overwrites a particle that is still alive."""
        self._simulation, self._tires = simulation, Tires(simulation)
        self._random = np.random.default_rng(0)
        self._remainders: Floats = np.zeros((len(KINDS), 0))  # fractions of a particle

    def emit(self, span: float, eye: LVecBase3f) -> Floats:
        """The rows of the particles that were born in the last `span` seconds."""
        tires = self._tires
        tires.read()
        rows, intensity = tires.rows, _intensities(tires)
        if not np.count_nonzero(intensity):
            return NOTHING
        if self._remainders.shape != intensity.shape:
            self._remainders = self._random.random(intensity.shape)
        away = rows.contact.point - tuple(eye)
        nearness = np.minimum(FULL_DETAIL_DISTANCE**2 / (dots(away, away) + 1.0), 1.0)
        # A weak source makes both fewer particles and fainter ones.
        strength = np.sqrt(intensity)
        rates = strength * KINDS["rate"][:, None] * np.sqrt(nearness)
        excess = np.maximum(rates.sum(axis=1) / self._budget, 1.0)
        self._remainders, counts = np.modf(self._remainders + rates * (span / excess[:, None]))
        places = np.arange(counts.size).repeat(counts.ravel().astype(int))
        if not len(places):
            return NOTHING
        kinds, sources = np.divmod(places, len(tires.is_wheel))
        born = self._launch(KINDS[kinds], sources, strength.take(places), span)
        colors = tires.of_surfaces(_colors).T[sources]
        born[:, column.COLOR] = colors ** KINDS["color_exponent"][kinds, None]
        thickness = np.minimum(np.sqrt(excess[kinds]), MAX_OPACITY_GAIN)
        born[:, column.OPACITY] = np.minimum(born[:, column.OPACITY] * thickness, 1.0)
        return born

    def _launch(
        self, kind: NDArray[Any], sources: Indices, strength: Floats, span: float
    ) -> Floats:
        """Births are spread through the frame, and back along the tire's path."""
        tires, count = self._tires, len(sources)
        patch, size = tires.rows.patch, tires.rows.wheel
        age, bulk, rise, chance = self._random.random((4, count))
        age *= span
        scatter = self._random.uniform(-1, 1, (count, 3))
        forward, side, normal = (
            getattr(patch, axis)[sources] for axis in ("forward", "side", "normal")
        )
        sliding = forward * tires.rows.tire.longitudinal_sliding[sources, None]
        sliding += side * tires.rows.tire.lateral_sliding[sources, None]
        sliding *= MAX_SLIDING_SPEED / np.maximum(lengths(sliding), MAX_SLIDING_SPEED)
        travel = self._simulation.runtime.chassis_columns().state.velocity[tires.group[sources]]
        velocity = (
            travel * kind["inherited_velocity"][:, None]
            - sliding * kind["inherited_sliding"][:, None]
        )
        velocity += normal * (kind["rise"] * strength * (0.35 + 0.65 * rise))[:, None]
        across = side * (0.5 * size.width[sources, None] * scatter[:, :1])
        radius = np.minimum(size.radius[sources], LARGEST_SOURCE) * (0.65 + 0.7 * bulk)

        born = np.empty((count, column.SIZE), np.float32)
        born[:, column.ORIGIN] = tires.surface_points()[sources] + across - travel * age[:, None]
        born[:, column.VELOCITY] = velocity + scatter * (kind["scatter"] * strength)[:, None]
        born[:, column.BIRTH] = self._simulation.time - age
        born[:, column.OPACITY] = kind["opacity"] * np.maximum(strength, kind["is_solid"])
        born[:, column.RADII].T[:] = kind["first_radius"] * radius, kind["last_radius"] * radius
        born[:, column.LIFE] = kind["life"] * (0.55 + 0.45 * strength)
        born[:, column.CHANCE] = chance
        born[:, column.FLIGHT].T[:] = kind["drag"], kind["lift"], kind["is_solid"]
        return born


def _yields(surfaces: NDArray[Any]) -> Sequence[Floats]:
    """How much of each kind a surface gives off."""
    dust, wetness = surfaces["dust"], surfaces["wetness"]
    smoke, bits = ramp(hardness(surfaces), 0.3, 1.0), ramp(surfaces["softness"], 0.0, 0.4) ** 2
    return smoke, dust * (1.0 - wetness) ** 2, dust * wetness, bits


def _colors(surfaces: NDArray[Any]) -> Sequence[Floats]:
    return list(surfaces["color"].T)


def _intensities(tires: Tires) -> Floats:
    """From 0 to 1, for each kind and each tire."""
    sliding = tires.sliding_speed() * ramp(tires.slip(), 0.5, 1.5)
    rolling = abs(tires.rows.longitudinal_speed)
    heat = ramp(sliding, SMOKING_SPEED, FULL_SMOKE_SPEED) * ~tires.is_tracked
    spray = ramp(rolling + SLIDING_SPRAY * sliding, SPRAY_SPEED, FULL_SPRAY_SPEED)
    digging = ramp(0.4 * rolling + sliding, 1.2, 8.0)
    kinds = np.array([heat, spray, spray, digging * digging]) * tires.of_surfaces(_yields)
    intensities: Floats = kinds * (tires.pressure() * tires.leaves_trace)
    return intensities
