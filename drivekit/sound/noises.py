"""Tires on each kind of ground, tracks, wind and impacts."""

from collections.abc import Callable

import numpy as np

from drivekit.sound.signals import (
    RATE,
    Signal,
    clicks,
    filtered,
    leveled,
    low_pass,
    noise,
    resonance,
    times,
)

LOOP_SAMPLES = 32768
IMPACT_SAMPLES = 16384
SQUEAL_PITCH = 880.0  # Hz at which the tread sticks and slips
LINKS = 48  # of a track, that strike in one loop
LINK_RATE = LINKS * RATE / LOOP_SAMPLES  # a second
PEAK = 0.9

Random = np.random.Generator


def _squeal(random: Random) -> Signal:
    """Two patches of tread, each with a pitch that wanders."""
    sound = 0.3 * noise(random, LOOP_SAMPLES, lambda f: resonance(f, 1500, 1.5))
    for pitch, strength in ((SQUEAL_PITCH, 1.0), (1.19 * SQUEAL_PITCH, 0.45)):
        wander = noise(random, LOOP_SAMPLES, lambda f: low_pass(f, 22) ** 2)
        turns = round(pitch * LOOP_SAMPLES / RATE) / LOOP_SAMPLES  # whole, so that it loops
        phase = (2 * np.pi * turns * np.cumsum(1 + 0.022 * wander)).astype(np.float32)
        tone = np.sin(phase) + 0.4 * np.sin(2 * phase) + 0.14 * np.sin(3 * phase)
        sound += strength * tone * (1 + 0.25 * np.roll(wander, LOOP_SAMPLES // 3))
    return leveled(sound)


def _road(random: Random) -> Signal:
    """The drone of the tires' cavities, under the roar of the tread."""
    return leveled(
        noise(
            random,
            LOOP_SAMPLES,
            lambda f: (resonance(f, 130, 1.0) + 0.3 * resonance(f, 800, 1.2)) * low_pass(f, 1600),
        )
    )


def _grit(random: Random) -> Signal:
    """Stones that crunch, a few of them loudly."""
    stones = clicks(LOOP_SAMPLES, random.random(900) * LOOP_SAMPLES, random.laplace(0, 1, 900))
    crunch = filtered(stones, lambda f: resonance(f, 1900, 1.3) + resonance(f, 420, 1.5))
    return leveled(crunch + 0.6 * noise(random, LOOP_SAMPLES, lambda f: resonance(f, 170, 0.8)))


def _swish(random: Random) -> Signal:
    """Sand, snow, grass or mud, which give way in uneven gulps."""
    gulps = 1 + 0.35 * noise(
        random, LOOP_SAMPLES, lambda f: resonance(f, 14, 1.0) * low_pass(f, 40)
    )
    rush = noise(random, LOOP_SAMPLES, lambda f: resonance(f, 380, 0.6) * low_pass(f, 1500))
    return leveled(gulps * rush)


def _hiss(random: Random) -> Signal:
    return leveled(noise(random, LOOP_SAMPLES, lambda f: resonance(f, 3200, 0.7)))


def _wind(random: Random) -> Signal:
    return leveled(noise(random, LOOP_SAMPLES, lambda f: resonance(f, 260, 0.5) * low_pass(f, 700)))


def _clatter(random: Random) -> Signal:
    places = (np.arange(LINKS) + random.normal(0, 0.08, LINKS)) * (LOOP_SAMPLES / LINKS)
    strikes = clicks(LOOP_SAMPLES, places, random.uniform(0.5, 1.0, LINKS))
    modes = ((140, 3), (620, 14), (1130, 22), (1870, 26))
    return leveled(filtered(strikes, lambda f: np.sum([resonance(f, *m) for m in modes], axis=0)))


def _impact(random: Random, modes: list[tuple[float, float, float]], rattle: float) -> Signal:
    """Modes are (Hz, seconds to decay, strength). `rattle` is the seconds that its noise lasts."""
    time = times(IMPACT_SAMPLES).astype(np.float32)
    pitch, decay, strength = np.array(modes, np.float32).T[..., None]
    ring = (strength * np.exp(-time / decay) * np.sin(2 * np.pi * pitch * time)).sum(axis=0)
    burst = noise(random, IMPACT_SAMPLES, lambda f: resonance(f, 4 * pitch.mean(), 0.6))
    sound = (ring + 0.4 * burst * np.exp(-time / rattle)) * (1 - time / time[-1])
    scaled: Signal = sound * (PEAK / np.abs(sound).max())
    return scaled


def _thump(random: Random) -> Signal:
    """A tire and its strut."""
    return _impact(random, [(62, 0.09, 1.0), (105, 0.06, 0.7), (210, 0.03, 0.4)], 0.012)


def _crash(random: Random) -> Signal:
    """Sheet metal, whose modes are in no harmony."""
    panels = [(pitch, 45 / (pitch + 250), 0.3) for pitch in (173, 287, 419, 653, 941, 1380)]
    return _impact(random, [(55, 0.12, 1.0), *panels], 0.11)


def _knock(random: Random) -> Signal:
    """Something light and hollow, such as a cone or a crate."""
    return _impact(random, [(190, 0.035, 1.0), (340, 0.025, 0.7), (610, 0.015, 0.4)], 0.008)


RECIPES: dict[str, Callable[[Random], Signal]] = {
    "squeal": _squeal,
    "road": _road,
    "grit": _grit,
    "swish": _swish,
    "hiss": _hiss,
    "wind": _wind,
    "clatter": _clatter,
    "thump": _thump,
    "crash": _crash,
    "knock": _knock,
}


def synthesize(name: str) -> Signal:
    return RECIPES[name](np.random.default_rng(1))
