"""An engine's sound: a train of firing pulses through an exhaust, sized by its torque and speed."""

from typing import NamedTuple

import numpy as np

from drivekit.sound.signals import (
    RATE,
    Gains,
    Signal,
    clicks,
    filtered,
    leveled,
    low_pass,
    noise,
    resonance,
    times,
)
from physics.powertrain.records import Engine

LOOP_SAMPLES = 16384
DIESEL_RPM = 3800  # only a diesel has its limiter below this
EARLY_PEAK = 0.6  # of the limiter; torque that peaks sooner comes from a turbocharger
BOOST = 1.7  # times the torque that it would have without
TURBO_PITCH = 3600.0  # Hz of its whistle, at the limiter
BANDS = (0.22, 0.8)
"""Where loops are made, from idle to the limiter on a logarithmic scale. One loop for the whole
range would shift the exhaust's resonances along with the pitch."""

GASOLINE_CYLINDERS = ((12, 1), (55, 2), (290, 4), (400, 6), (np.inf, 8))
DIESEL_CYLINDERS = ((350, 4), (1900, 6), (np.inf, 12))
"""The most torque, in N·m and without boost, that is usual with each number of cylinders."""

CROSS_PLANE = (1.0, 0.3, 1.0, 1.0, 0.3, 1.0, 0.3, 0.3)
"""A V8 fires its two banks unevenly, and one is heard better. That is its burble."""


class EngineTimbre(NamedTuple):
    """All that an engine's sound follows from."""

    cylinders: int
    is_diesel: bool
    has_turbo: bool
    exhaust: float  # Hz of its lowest resonance
    idle_rpm: float
    max_rpm: float

    @classmethod
    def of(cls, engine: Engine) -> "EngineTimbre":
        peak_rpm, torque = max(engine.torque_curve, key=lambda point: point[1])
        is_diesel = engine.max_rpm < DIESEL_RPM
        has_turbo = is_diesel or peak_rpm < EARLY_PEAK * engine.max_rpm
        torque = max(torque / (BOOST if has_turbo else 1.0), 1.0)
        usual = DIESEL_CYLINDERS if is_diesel else GASOLINE_CYLINDERS
        cylinders = next(count for most, count in usual if torque <= most)
        # A pipe's length goes with the cube root of the volume that it serves. The values are
        # rounded, so that dragging a slider makes few new sounds.
        exhaust = min(max(round(85 * torque ** (-1 / 3)), 4), 40) * 10.0
        idle, limit = (round(rpm, -2) for rpm in (engine.idle_rpm, engine.max_rpm))
        return cls(cylinders, is_diesel, has_turbo, exhaust, idle, max(limit, 2 * idle))

    def band_rpm(self, band: int) -> float:
        """The speed at which a band's loops play unchanged. A loop is a whole number of cycles."""
        wanted = self.idle_rpm * (self.max_rpm / self.idle_rpm) ** BANDS[band]
        rpm_per_cycle = 120 * RATE / LOOP_SAMPLES  # four strokes take two turns
        return max(float(round(wanted / rpm_per_cycle)), 1.0) * rpm_per_cycle


def engine_loop(timbre: EngineTimbre, band: int, is_loaded: bool) -> Signal:
    """Loops of one band have the same pulses, so that they can be mixed by load."""
    random, cylinders = np.random.default_rng(timbre.cylinders), timbre.cylinders
    cycles = round(timbre.band_rpm(band) / 120 * LOOP_SAMPLES / RATE)
    firings = cycles * cylinders
    # No two cylinders are quite alike, nor two cycles: that is what keeps it from being a buzzer.
    own = (CROSS_PLANE if cylinders == 8 else 1.0) * random.normal(1.0, 0.16, cylinders)
    strengths = np.tile(own, cycles) * random.normal(1.0, 0.06, firings)
    delays = np.tile(random.normal(0, 0.025, cylinders), cycles) + random.normal(0, 0.008, firings)
    pulses = clicks(LOOP_SAMPLES, (np.arange(firings) + delays) * LOOP_SAMPLES / firings, strengths)

    pipe, firing_rate = timbre.exhaust, firings * RATE / LOOP_SAMPLES
    brightness = pipe * (6.0 if is_loaded else 1.8) + firing_rate

    def exhaust(f: Signal) -> Gains:
        modes = ((1.0, 1.0, 2.0), (2.7, 0.7, 3.0), (5.3, 0.5, 4.0), (11.0, 0.3, 3.0))
        rings = sum(gain * resonance(f, pipe * mode, sharp) for mode, gain, sharp in modes)
        throb = 0.5 * resonance(f, firing_rate, 1.5)
        response: Gains = (rings + throb) * low_pass(f, brightness) ** 2
        return response

    tone = filtered(pulses, exhaust)
    bursts = np.abs(filtered(pulses, lambda f: low_pass(f, 3 * firing_rate)) + 1.0)
    rasp_pitch = 2400 if timbre.is_diesel else 7 * pipe
    rasp = noise(random, LOOP_SAMPLES, lambda f: resonance(f, rasp_pitch, 1.2) * low_pass(f, 3500))
    sound = tone + rasp * bursts * (0.2 if timbre.is_diesel else 0.12 if is_loaded else 0.07)
    if timbre.has_turbo and is_loaded:
        pitch = TURBO_PITCH * timbre.band_rpm(band) / timbre.max_rpm
        turbo = round(pitch * LOOP_SAMPLES / RATE) * RATE / LOOP_SAMPLES
        sound += 0.035 * np.sin(2 * np.pi * turbo * times(LOOP_SAMPLES))
    return leveled(np.tanh(0.45 * sound) if is_loaded else sound)
