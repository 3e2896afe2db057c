"""The same kernels compiled and not, and the cache that holds them."""

import os
import subprocess
import sys
from pathlib import Path

from pytest import approx

ROOT = str(Path(__file__).parents[3])
SMALL_KERNEL = """
from numba.core import event
from physics.core.kernel import entry
from physics.core.vectors import UP, Vec3, cross

@entry
def swing(x):
    return (cross(Vec3(x, 0.0, 0.0), UP) * 2.0).y

with event.install_recorder("numba:compile") as compiles:
    print(swing(3.0), "compiled" if compiles.buffer else "loaded")
"""
SHORT_DRIVE = """
from tests.scenes import spawn
car = spawn("rally")
car.controls.update(throttle=1, steer=0.3)
car.simulation.tick(20)
print(*car.body.node().linear_velocity, car.engine.rpm)
"""


def start(code, stderr=None, **variables):
    environment = {**os.environ, "PYTHONPATH": ROOT, **variables}
    command = [sys.executable, "-c", code]
    return subprocess.Popen(
        command, env=environment, stdout=subprocess.PIPE, stderr=stderr, text=True
    )


def test_cache_survives_a_race_and_is_rebuilt_when_damaged(tmp_path):
    def run():
        return start(SMALL_KERNEL, CONTACT_PATCH_CACHE=str(tmp_path), NUMBA_DISABLE_JIT="0")

    assert [copy.communicate()[0].split()[0] for copy in (run(), run())] == ["-6.0"] * 2
    assert run().communicate()[0] == "-6.0 loaded\n"
    (cached,) = (path for path in tmp_path.rglob("*") if path.is_file())
    data = bytearray(cached.read_bytes())
    data[len(data) // 2] ^= 1
    cached.write_bytes(data)
    assert run().communicate()[0] == "-6.0 compiled\n"
    assert run().communicate()[0] == "-6.0 loaded\n"


def test_cache_that_cannot_be_written_still_runs_and_says_what_to_do(tmp_path):
    (tmp_path / "file").touch()
    blocked = {"CONTACT_PATCH_CACHE": str(tmp_path / "file" / "cache"), "NUMBA_DISABLE_JIT": "0"}
    result, advice = start(SMALL_KERNEL, subprocess.PIPE, **blocked).communicate()
    assert result == "-6.0 compiled\n" and advice.count("Set CONTACT_PATCH_CACHE") == 1


def test_uncompiled_source_gives_the_same_drive():
    runs = [start(SHORT_DRIVE, NUMBA_DISABLE_JIT=flag) for flag in "01"]
    compiled, plain = ([float(word) for word in run.communicate()[0].split()] for run in runs)
    assert compiled[1] > 0.05 and plain == approx(compiled, rel=1e-4, abs=1e-6)
