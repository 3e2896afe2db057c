"""Hands synthesized signals to OpenAL, and plays them."""

import io
import itertools
import wave
from collections.abc import Callable, Hashable
from functools import lru_cache, partial

import numpy as np
from panda3d.core import (
    AudioManager,
    AudioSound,
    LVecBase3f,
    VirtualFileMountRamdisk,
    VirtualFileSystem,
)

from drivekit.sound.signals import RATE, Signal

FAINTEST = 0.003  # a quieter loop is stopped, which spares the mixer
PLAY_RATES = (0.05, 8.0)  # OpenAL Soft resamples up to 10 times

_folders = itertools.count()


class Samples:
    """Panda3D streams what is not a file, and a stream runs dry in a slow frame. So each signal
    becomes a WAV file on a disk in memory, when it is first asked for."""

    def __init__(self, audio: AudioManager) -> None:
        self._audio = audio
        self._files = VirtualFileSystem.get_global_ptr()
        self._folder = f"/contact-patch-sounds-{next(_folders)}"
        self._disk = VirtualFileMountRamdisk()
        self._files.mount(self._disk, self._folder, 0)
        self._paths: dict[Hashable, str] = {}

    def sound(self, make: Callable[..., Signal], *arguments: Hashable) -> AudioSound:
        """A new player of the signal that `make(*arguments)` gives."""
        key = (make, *arguments)
        if key not in self._paths:
            self._paths[key] = path = f"{self._folder}/{len(self._paths)}.wav"
            self._files.write_file(path, _wave_file(make, *arguments), False)
        return self._audio.get_sound(self._paths[key], True, AudioManager.SM_sample)

    def close(self) -> None:
        self._audio.clear_cache()
        self._files.unmount(self._disk)


@lru_cache(maxsize=64)  # for the next `Sound`, as when a game changes levels
def _wave_file(make: Callable[..., Signal], *arguments: Hashable) -> bytes:
    signal, contents = make(*arguments), io.BytesIO()
    with wave.open(contents, "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes(np.rint(signal * 32767).astype(np.int16).tobytes())
    return contents.getvalue()


def tune(sound: AudioSound, gain: float, rate: float, direction: LVecBase3f) -> None:
    """`direction` is a unit vector in the camera's frame, so that OpenAL only pans."""
    sound.set_volume(min(gain, 1.0))
    sound.set_play_rate(min(max(rate, PLAY_RATES[0]), PLAY_RATES[1]))
    sound.set_3d_attributes(direction.x, direction.y, direction.z, 0, 0, 0)


class Loop:
    """A loop that is made when it is first heard, and runs only while it is."""

    def __init__(self, samples: Samples, make: Callable[..., Signal], *arguments: Hashable) -> None:
        self._open = partial(samples.sound, make, *arguments)
        self._sound: AudioSound | None = None
        self.is_playing = False

    def play(
        self, gain: float, rate: float, direction: LVecBase3f, keeps_time: bool = False
    ) -> None:
        """With `keeps_time` it runs on in silence, to stay in step with another loop."""
        if gain < FAINTEST and not keeps_time:
            self.stop()
            return
        sound = self.prepare()
        tune(sound, gain, rate, direction)
        if not self.is_playing:
            sound.play()
            self.is_playing = True

    def prepare(self) -> AudioSound:
        if self._sound is None:
            self._sound = self._open()
            self._sound.set_loop(True)
        return self._sound

    def stop(self) -> None:
        if self.is_playing and self._sound:
            self._sound.stop()
            self.is_playing = False
