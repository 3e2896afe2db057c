"""`Voice`: the loops of one vehicle, and how loud and high each is."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from panda3d.core import LVecBase3f

from drivekit.sound import noises
from drivekit.sound.engines import BANDS, EngineTimbre, engine_loop
from drivekit.sound.samples import FAINTEST, Loop, Samples
from physics.core.vectors import clamp
from physics.scene.tires import Tires, hardness
from physics.vehicle import Vehicle
from physics.visuals.arrays import Floats, ramp

TIRE_SOUNDS = {"squeal": 0.75, "road": 0.4, "grit": 0.7, "swish": 0.6, "hiss": 0.35}
"""The gain of each with all tires at their loudest, in the order of `tire_levels`."""

WIND_GAIN, CLATTER_GAIN = 0.6, 0.5  # at their loudest
LOUD_BELT_SPEED = 6.0  # m/s at which a track's clatter is at its loudest
LOUD_SPEED = 30.0  # m/s at which rolling is at its loudest
GALE_SPEED = 70.0  # m/s at which the wind is at its loudest
LINK_LENGTH = 0.19  # m, of a track
CAR_TIRE_RADIUS = 0.33  # m; a larger tire squeals lower
CROSSFADE = 0.6  # octaves in which both bands sound; kept short, since they can partly cancel
SMOOTHING = 0.05  # s in which a level follows its cause, since a step would click


class Spatialization(NamedTuple):
    """The gain, pitch and direction with which the listener hears a source."""

    gain: float
    pitch: float
    direction: LVecBase3f


def _acoustics(surfaces: NDArray[Any]) -> Sequence[Floats]:
    """How much each surface squeals, hums, crunches, swishes, hisses and scrapes."""
    hard, softness = hardness(surfaces), surfaces["softness"]
    loose, muffled = ramp(softness, 0.0, 0.25), ramp(softness, 0.3, 0.45)
    hiss = surfaces["wetness"] * (1.0 - 0.8 * muffled)
    scrape = (1.0 - loose) * (1.0 - hard) * 0.3  # ice, or a wet road
    return hard**2, 1.0 - loose, loose * (1.0 - muffled), muffled, hiss, scrape


def tire_levels(tires: Tires) -> Floats:
    """Each tire's power in each of `TIRE_SOUNDS`, from 0 to 1."""
    acoustics, sliding = tires.of_surfaces(_acoustics), tires.sliding_speed()
    rolling = np.minimum(abs(tires.rows.longitudinal_speed) / LOUD_SPEED, 1.0)
    churn = np.minimum(rolling + sliding * (3 / LOUD_SPEED), 1.0)
    causes = tires.skid() ** 2 * ~tires.is_tracked, rolling**2, churn, churn, churn
    levels: Floats = np.array(causes) * acoustics[:-1]
    levels[-1] += ramp(sliding, 2.0, 20.0) * acoustics[-1]
    return levels * tires.pressure()


class Voice:
    def __init__(self, vehicle: Vehicle, samples: Samples) -> None:
        self.vehicle, self._samples = vehicle, samples
        names = (*TIRE_SOUNDS, "wind", "clatter")
        self._loops = {name: Loop(samples, noises.synthesize, name) for name in names}
        self._levels = dict.fromkeys(TIRE_SOUNDS, 0.0)
        self._load, self._time = 0.0, -math.inf
        self._blueprint: object = None
        self._timbre: EngineTimbre | None = None
        self._bands: list[tuple[float, Loop, Loop]] = []  # rpm, and the loops off and on load

    def play(self, spatial: Spatialization, tire_powers: list[float]) -> None:
        """`tire_powers` is the mean of `tire_levels` over the vehicle's tires."""
        vehicle, now = self.vehicle, self.vehicle.simulation.time
        follow, self._time = 1.0 - math.exp(-abs(now - self._time) / SMOOTHING), now
        if vehicle.blueprint is not self._blueprint:
            self._fit_engine()
        if self._bands:
            self._load += (vehicle.engine.load - self._load) * follow
            self._play_engine(spatial)
        gain, pitch, direction = spatial
        speed = math.hypot(*vehicle.group.state.velocity)
        pace = pitch * (0.75 + 0.5 * min(speed / LOUD_SPEED, 1.5))
        for (name, loudest), power in zip(TIRE_SOUNDS.items(), tire_powers, strict=True):
            self._levels[name] += (math.sqrt(power) - self._levels[name]) * follow
            level = self._levels[name]
            rate = pitch * self._squeal_pitch * (1.08 - 0.16 * level) if name == "squeal" else pace
            self._loops[name].play(gain * loudest * level, rate, direction)
        wind = WIND_GAIN * min(speed / GALE_SPEED, 1.0) ** 2
        self._loops["wind"].play(gain * wind, pace, direction)
        if vehicle.tracks.is_fitted:
            belt = max(abs(vehicle.tracks.left_speed), abs(vehicle.tracks.right_speed))
            rate = max(belt / LINK_LENGTH / noises.LINK_RATE, 0.3)
            clatter = CLATTER_GAIN * min(belt / LOUD_BELT_SPEED, 1.0)
            self._loops["clatter"].play(gain * clatter, pitch * rate, direction)

    def stop(self) -> None:
        for loop in self._loops.values():
            loop.stop()
        self._stop_engine()

    def _stop_engine(self) -> None:
        for _, coasting, pulling in self._bands:
            coasting.stop()
            pulling.stop()

    def _fit_engine(self) -> None:
        vehicle = self.vehicle
        self._blueprint = vehicle.blueprint
        self._squeal_pitch = (CAR_TIRE_RADIUS / vehicle.wheels[0].wheel.radius) ** 0.5
        self._loops["clatter"].stop()
        timbre = EngineTimbre.of(vehicle.engine) if vehicle.engine.is_fitted else None
        if timbre != self._timbre:
            self._stop_engine()
            self._timbre, self._bands = timbre, []
            if timbre:
                self._bands = [self._band(timbre, band) for band in range(len(BANDS))]

    def _band(self, timbre: EngineTimbre, band: int) -> tuple[float, Loop, Loop]:
        off, on = (Loop(self._samples, engine_loop, timbre, band, b) for b in (False, True))
        for loop in (off, on):
            loop.prepare()  # so that they can start in step
        return timbre.band_rpm(band), off, on

    def _play_engine(self, spatial: Spatialization) -> None:
        engine, (low, high) = self.vehicle.engine, self._bands
        rpm, load = max(engine.rpm, 1.0), clamp(self._load, 0.0, 1.0)
        gain = spatial.gain * (0.45 + 0.55 * min(rpm / engine.max_rpm, 1.0))
        octaves = math.log2(rpm / math.sqrt(low[0] * high[0]))
        height = clamp(0.5 + octaves / CROSSFADE, 0.0, 1.0)
        for (band_rpm, coasting, pulling), weight in ((low, 1.0 - height), (high, height)):
            band_gain, rate = gain * math.sqrt(weight), spatial.pitch * rpm / band_rpm
            is_heard = band_gain >= FAINTEST
            coasting.play(band_gain * 0.5 * (1.0 - load), rate, spatial.direction, is_heard)
            pulling.play(band_gain * load, rate, spatial.direction, is_heard)
