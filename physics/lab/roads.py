"""Road profiles: random ones by ISO 8608, measured ones from a file, and their roughness."""

import math
from pathlib import Path

import numpy as np

from physics.core.errors import InputError
from physics.lab.channels import Floats
from physics.lab.sheet import Sheet

CLASSES = "ABCDEFGH"
CLASS_A, REFERENCE_FREQUENCY = 16e-6, 0.1  # m³ at these cycles/m. Each class has 4 times the last's
BAND = (0.011, 2.83)  # cycles/m
SPACING = 0.1  # m between the points of a random road
LENGTHS = (10.0, 10_000.0)  # m
MOST_POINTS = 200_000
STEEPEST = 10.0  # rise over run between two points; more is a wrong unit or a wall
TITLES = dict.fromkeys(("x", "y", "station", "chainage"), "distance") | dict.fromkeys(
    ("z", "elevation"), "height"
)
FIRST_GRADE_LENGTH = 11.0  # m, as for the roughness index
GOLDEN_TIRE, GOLDEN_SPRING, GOLDEN_DAMPER, GOLDEN_HUB = 653.0, 63.3, 6.0, 0.15  # per kg sprung
GOLDEN_SPEED = 80 / 3.6  # m/s
RING_DOWN = 200.0  # m of padding, so that the FFT does not carry the road's end round to its start


def find_road(road: str, length: float, seed: int) -> Floats:
    """(n, 2) distances and heights from (0, 0), for a class's letter or a file's path."""
    if len(road) == 1 and road.upper() in CLASSES:
        return random_road(road.upper(), length, seed)
    if len(road) <= 1 and not Path(road).is_file():
        raise InputError(f"road must be a class from A to H, or a CSV file, not {road!r}.")
    return read_road(road)


def random_road(letter: str, length: float, seed: int) -> Floats:
    """Cosines of random phase, with the one-sided spectrum G(n) = G(n₀) · (n / n₀)⁻²."""
    count = round(length / SPACING)
    frequencies = np.fft.rfftfreq(count, SPACING)
    density = CLASS_A * 4 ** CLASSES.index(letter)
    density *= (np.maximum(frequencies, BAND[0]) / REFERENCE_FREQUENCY) ** -2
    amplitudes = np.sqrt(2 * density * frequencies[1])
    amplitudes[(frequencies < BAND[0]) | (frequencies > BAND[1])] = 0
    phases = np.random.default_rng(seed).uniform(0, math.tau, len(frequencies))
    heights = np.fft.irfft(amplitudes * np.exp(1j * phases), count) * count / 2
    return np.column_stack([SPACING * np.arange(count + 1), np.append(heights - heights[0], 0)])


def read_road(file: str) -> Floats:
    """The grade from its first point to its last is taken out."""
    sheet = Sheet(file, "distance", TITLES)
    along, heights = (c - c[0] for c in sheet.columns({"distance": "m", "height": "m"}).values())
    if not LENGTHS[0] <= along[-1] <= LENGTHS[1] or len(along) > MOST_POINTS:
        raise InputError(
            f"{sheet.path}: a road must be {LENGTHS[0]:g} to {LENGTHS[1]:,.0f} m long, in at most "
            f"{MOST_POINTS:,} points. This is {along[-1]:g} m, in {len(along):,}."
        )
    for place in np.flatnonzero(np.abs(np.diff(heights)) > STEEPEST * np.diff(along)).tolist():
        raise sheet.fault("height", place + 1, "is a wall. If in mm, title it 'height (mm)'")
    return np.column_stack([along, heights - heights[-1] * along / along[-1]])


def with_run_up(road: Floats, length: float) -> Floats:
    """The road after `length` m that are level at first, and then ease into its first grade."""
    grade = _first_grade(road)
    before = np.linspace(-length / 2, 0, 100, endpoint=False)
    easing = np.column_stack([before, grade * before * (1 + 2 * before / length) ** 2])
    whole = np.concatenate([easing, road])
    whole[:, 0] += length
    return whole


def roughness_index(road: Floats) -> float:
    """The IRI in m/km: the stroke of the golden quarter car at 80 km/h, solved by FFT."""
    along = np.arange(0, road[-1, 0], SPACING / 2)
    slopes = np.diff(np.interp(along, *road.T)) / along[1] - _first_grade(road)
    count = len(slopes) + round(RING_DOWN / along[1])
    s = 1j * math.tau * GOLDEN_SPEED * np.fft.rfftfreq(count, along[1])
    strut = GOLDEN_SPRING + GOLDEN_DAMPER * s
    determinant = (s * s + strut) * (GOLDEN_HUB * s * s + strut + GOLDEN_TIRE) - strut * strut
    strokes = np.fft.irfft(np.fft.rfft(slopes, count) * GOLDEN_TIRE * s * s / determinant, count)
    return float(1000 * np.abs(strokes[: len(slopes)]).mean())


def _first_grade(road: Floats) -> float:
    first = min(FIRST_GRADE_LENGTH, road[-1, 0])
    return float(np.interp(first, *road.T) / first)
