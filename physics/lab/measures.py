"""Figures from channels."""

import numpy as np

from physics.lab.channels import Floats
from physics.lab.recorder import Recorder


def elapsed(recorder: Recorder) -> Floats:
    """Seconds since the first sample."""
    times = recorder["time"]
    since: Floats = times - times[0]
    return since


def distance_run(recorder: Recorder) -> Floats:
    """Meters along the path of the center of mass."""
    steps = np.linalg.norm(np.diff([recorder[axis] for axis in "xyz"]), axis=0)
    return np.concatenate([[0.0], np.cumsum(steps)])


def turned(recorder: Recorder, prefix: str = "") -> Floats:
    """Degrees to the right since the first sample, counting whole turns."""
    heading = np.unwrap(recorder[prefix + "heading"], period=360)
    since: Floats = heading[0] - heading
    return since


def rms(values: Floats) -> float:
    return float(np.sqrt(np.mean(values * values)))


def at_first(rising: Floats, level: float, values: Floats) -> float | None:
    """What `values` is when `rising` first gets to `level`, between samples. None if never."""
    after = int(np.argmax(rising >= level))
    if rising[after] < level:
        return None
    span = slice(max(after - 1, 0), after + 1)
    return float(np.interp(level, rising[span], values[span]))


def smoothed(values: Floats, count: int) -> Floats:
    """The mean of the `count` samples around each, and of fewer near the ends."""
    sums, places = np.concatenate([[0.0], np.cumsum(values)]), np.arange(len(values))
    starts = np.maximum(places - count // 2, 0)
    ends = np.minimum(places - count // 2 + count, len(values))
    means: Floats = (sums[ends] - sums[starts]) / (ends - starts)
    return means


def end_wheels(recorder: Recorder, reading: str) -> list[str]:
    """This reading's channels for the foremost wheel and the hindmost, on the left."""
    own = [name for name in recorder.wheel_names if not name.startswith("trailer.")]
    left = [name for name in own if not name.endswith(".right")]
    return [f"{name}.{reading}" for name in dict.fromkeys((left[0], left[-1]))]
