"""What comes out of OpenAL, measured in the file that its wave driver writes."""

import json
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

RATE = 44100
BLOCK = RATE // 50
SETTINGS = f"frequency = {RATE}\nchannels = stereo\nsample-type = int16\nstereo-mode = speakers"


@pytest.fixture(scope="module")
def heard(tmp_path_factory):
    """Each scene's stereo samples and engine speed. Scenes are told apart by the pauses."""
    if sys.platform == "darwin":
        pytest.skip("Apple's OpenAL has no wave driver.")
    folder = tmp_path_factory.mktemp("sound")
    (folder / "openal.conf").write_text(f"{SETTINGS}\n[wave]\nfile = {folder / 'out.wav'}\n")
    driver = {"ALSOFT_DRIVERS": "wave", "ALSOFT_CONF": str(folder / "openal.conf")}
    command = [sys.executable, "-m", "tests.drivekit.sound.session"]
    output = subprocess.check_output(
        command, env=os.environ | driver, cwd=Path(__file__).parents[3]
    )
    speeds = json.loads(output.splitlines()[-1])

    data = (folder / "out.wav").read_bytes().partition(b"data")[2][4:]
    blocks = np.frombuffer(data, "<i2", len(data) // (4 * BLOCK) * 2 * BLOCK).reshape(-1, BLOCK, 2)
    is_loud = np.abs(blocks).max(axis=(1, 2)) > 3  # dither reaches 1 or 2
    spans = np.flatnonzero(np.diff(is_loud, prepend=False, append=False)).reshape(-1, 2)
    assert len(spans) == len(speeds), "every pause is silent, and nothing else is"
    return {
        name: SimpleNamespace(rpm=rpm, samples=blocks[start + 1 : end - 2].reshape(-1, 2) / 32768)
        for (name, rpm), (start, end) in zip(speeds.items(), spans, strict=True)
    }


def loudness(scene):
    return np.sqrt(np.mean(scene.samples**2))


def spectrum(scene):
    mono = scene.samples.sum(axis=1)[:RATE]
    power = np.abs(np.fft.rfft(mono * np.hanning(len(mono)), 4 * RATE)) ** 2
    return np.arange(len(power)) / 4, power


@pytest.mark.parametrize("name", ["idle", "revving"])
def test_four_cylinders_sound_twice_in_each_turn(heard, name):
    likeness = np.fft.irfft(spectrum(heard[name])[1])[: RATE // 10]  # the autocorrelation
    likeness[: np.argmax(likeness < 0)] = 0.0
    first = np.argmax(likeness > 0.7 * likeness.max())
    period = first + likeness[first : int(1.3 * first)].argmax()
    assert RATE / period == pytest.approx(2 * heard[name].rpm / 60, rel=0.03)


def test_a_revving_engine_is_higher_and_louder_than_an_idling_one(heard):
    assert heard["revving"].rpm > 3 * heard["idle"].rpm
    assert loudness(heard["revving"]) > 2 * loudness(heard["idle"])


def test_volume_scales_the_output(heard):
    assert loudness(heard["quiet"]) / loudness(heard["revving"]) == pytest.approx(0.25, rel=0.1)


def test_a_far_vehicle_is_fainter_and_on_its_own_side(heard):
    left, right = np.sqrt(np.mean(heard["on the left"].samples ** 2, axis=0))
    assert left > 2 * right
    assert loudness(heard["on the left"]) < 0.4 * loudness(heard["revving"])


def test_sliding_tires_squeal(heard):
    def share_in_band(scene):
        frequencies, power = spectrum(scene)
        return power[(frequencies > 650) & (frequencies < 1200)].sum() / power.sum()

    assert share_in_band(heard["sliding"]) > 0.4 > 2 * share_in_band(heard["revving"])


def test_a_crash_is_a_bang_that_dies_away(heard):
    samples = heard["crash"].samples
    assert np.abs(samples[: 4 * BLOCK]).max() > 0.25
    assert np.abs(samples[-4 * BLOCK :]).max() < 0.6 * np.abs(samples).max()


def test_nothing_clips(heard):
    assert max(np.abs(scene.samples).max() for scene in heard.values()) < 0.99


@pytest.mark.skipif(sys.platform == "darwin", reason="Apple's OpenAL takes no choice of driver.")
def test_with_no_audio_device_it_runs_silent():
    script = (
        "from direct.showbase.ShowBase import ShowBase; from panda3d.core import NodePath;"
        "from drivekit import Sound; from physics import Simulation, Vehicle;"
        "base, sim = ShowBase(windowType='none'), Simulation();"
        "assert not base.sfxManagerList[0].is_valid();"
        "sound = Sound(base, sim, Vehicle.spawn(sim, 'tank')); sound.update();"
        "sim.tick(); sound.time_scale = 0; sound.update(); sound.destroy()"
    )
    driver = {"ALSOFT_DRIVERS": "wave", "ALSOFT_CONF": os.devnull}  # it has no file to open
    subprocess.run(
        [sys.executable, "-c", script],
        env=os.environ | driver,
        cwd=Path(__file__).parents[3],
        check=True,
    )
