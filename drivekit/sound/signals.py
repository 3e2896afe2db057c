"""What sounds are made from. Filters act on the whole spectrum, so that loops have no seam."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Signal = NDArray[np.floating[Any]]
Gains = NDArray[Any]  # complex
Response = Callable[[Signal], Gains]
"""A filter's gain at each frequency, in Hz."""

RATE = 22050  # samples a second
LOUDNESS = 0.2  # the RMS of every loop, which leaves room for its peaks


def times(count: int) -> Signal:
    return np.arange(count) / RATE


def filtered(signal: Signal, response: Response) -> Signal:
    frequencies = np.fft.rfftfreq(len(signal), 1 / RATE)
    spectrum = np.fft.rfft(signal) * response(frequencies)
    spectrum[0] = 0.0
    return unit(np.fft.irfft(spectrum, len(signal)))


def unit(signal: Signal) -> Signal:
    """Scaled to an RMS of 1."""
    scaled: Signal = signal / np.sqrt(np.mean(signal * signal))
    return scaled


def leveled(signal: Signal) -> Signal:
    """At the loops' loudness, with its peaks rounded to fit."""
    rounded: Signal = np.tanh(LOUDNESS * unit(signal))
    return rounded


def low_pass(frequencies: Signal, cutoff: float) -> Gains:
    return 1 / (1 + frequencies * (1j / cutoff))


def resonance(frequencies: Signal, center: float, sharpness: float) -> Gains:
    """Passes a band that is `center / sharpness` wide, and rings when struck."""
    ratio = frequencies / center
    gains: Gains = 1j * ratio / (sharpness * (1 - ratio * ratio) + 1j * ratio)
    return gains


def noise(random: np.random.Generator, count: int, response: Response) -> Signal:
    return filtered(random.standard_normal(count), response)


def clicks(count: int, places: Signal, strengths: Signal) -> Signal:
    """Impulses at places in samples. One that falls between two samples is shared by them."""
    late, whole = np.modf(places % count)
    first = whole.astype(int)
    early = np.bincount(first % count, strengths * (1 - late), count)
    return np.asarray(early + np.bincount((first + 1) % count, strengths * late, count), float)
