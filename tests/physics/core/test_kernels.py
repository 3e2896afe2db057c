"""The same kernels compiled and not, and the cache that holds them."""

import os
import subprocess
import sys
import time
from pathlib import Path

import numba
import pytest
from pytest import approx

from physics import InputError, warm_up
from physics.core.cache import use_entry
from physics.core.kernel import TESTED_SERIES

ROOT = str(Path(__file__).parents[3])
COMPILED = {"NUMBA_DISABLE_JIT": "0", "CONTACT_PATCH_PUBLIC_NUMBA": "0"}
PUBLIC = COMPILED | {"CONTACT_PATCH_PUBLIC_NUMBA": "1"}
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
RECORD_KERNELS = """
import sys
from typing import Any, NamedTuple
import numpy as np
from numba.core import event
from physics.core.kernel import entry, kernel, prefetch, shared_kernel
from physics.core.vectors import UP, to_world

STATE = np.dtype([("position", "f8", 3), ("axes", "f8", (3, 3))], align=True)
MODEL = np.dtype([("spring", [("rate", "f8"), ("curve", "f8", 4)])], align=True)
Rows = NamedTuple("Rows", [("model", Any), ("state", Any)])
Tables = NamedTuple("Tables", [("wheels", Rows), ("order", Any)])
Pair = NamedTuple("Pair", [("first", Any), ("second", Any)])

@kernel
def row(rows, index):
    return Rows(rows.model[0], rows.state[index])

@shared_kernel
def lift(wheel):
    prefetch(wheel.state, 96)
    rise = wheel.model.spring.rate + wheel.model.spring.curve[3]
    wheel.state.position += to_world(wheel.state.axes, UP) * rise

@kernel
def gap(states):
    return (states.first.position - states.second.position).z

@shared_kernel
def first_two(states):
    return Pair(states[0], states[1]), True

@entry
def lift_all(tables):
    for index in tables.order:
        lift(row(tables.wheels, index))
    return gap(first_two(tables.wheels.state)[0])

wheels = Rows(np.array([((2.0, (0, 0, 0, 0.5)),)], MODEL), np.zeros(2, STATE))
wheels.state["axes"] = np.eye(3)
with event.install_recorder("numba:compile") as compiles:
    print(lift_all(Tables(wheels, np.array([0, 1, 0]))), *wheels.state["position"][:, 2])
print("compiled" if compiles.buffer else "loaded", "physics.core.fast_compiler" in sys.modules)
"""
WARM_START = """
import gc, physics
from physics.core.kernel import entry

fractions = []
physics.warm_up()
assert physics.batch.tick.run_members._run == physics.batch.tick.run_members._compile_and_run
physics.warm_up(fractions.append, batches=True)
assert fractions[0] == 0 and fractions[-1] == 1 and fractions == sorted(fractions)
entries = [each for each in gc.get_objects() if isinstance(each, entry)]
assert entries
print([each._function.__name__ for each in entries if each._run == each._compile_and_run])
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


def output(code, **variables):
    return start(code, **variables).communicate()[0]


@pytest.mark.skipif(numba.version_info.short not in TESTED_SERIES, reason="Numba's own cache")
def test_cache_survives_a_race_and_is_rebuilt_when_damaged(tmp_path):
    def run():
        return start(SMALL_KERNEL, CONTACT_PATCH_CACHE=str(tmp_path), **COMPILED)

    assert [copy.communicate()[0].split()[0] for copy in (run(), run())] == ["-6.0"] * 2
    assert run().communicate()[0] == "-6.0 loaded\n"
    (cached,) = (path for path in tmp_path.rglob("*") if path.is_file())
    data = bytearray(cached.read_bytes())
    data[len(data) // 2] ^= 1
    cached.write_bytes(data)
    assert run().communicate()[0] == "-6.0 compiled\n"
    assert run().communicate()[0] == "-6.0 loaded\n"


@pytest.mark.parametrize("mode", [COMPILED, PUBLIC])
def test_cache_that_cannot_be_written_still_runs_and_says_what_to_do(tmp_path, mode):
    (tmp_path / "file").touch()
    blocked = {"CONTACT_PATCH_CACHE": str(tmp_path / "file" / "cache"), **mode}
    result, advice = start(SMALL_KERNEL, subprocess.PIPE, **blocked).communicate()
    assert result == "-6.0 compiled\n" and advice.count("Set CONTACT_PATCH_CACHE") == 1


def test_a_new_entry_deletes_only_entries_that_have_been_idle_for_a_month(tmp_path, monkeypatch):
    monkeypatch.setenv("CONTACT_PATCH_CACHE", str(tmp_path))
    folder, key = tmp_path / "kernels", "0123456789ab" * 2
    kept = {f"recent-{key}": 29, f"used_again-{key}": 400, "notes": 400}
    for name, days in (kept | {f"idle-{key}": 31, key[:16]: 31}).items():
        (folder / name).mkdir(parents=True)
        (folder / name / "code").touch()
        os.utime(folder / name, (time.time() - days * 86400,) * 2)
    use_entry("used_again", key)
    assert len(list(folder.iterdir())) == 5
    use_entry("new", key)
    assert {path.parent.name for path in folder.glob("*/code")} == set(kept)


def test_uncompiled_source_gives_the_same_drive():
    runs = [start(SHORT_DRIVE, NUMBA_DISABLE_JIT=flag) for flag in "01"]
    compiled, plain = ([float(word) for word in run.communicate()[0].split()] for run in runs)
    assert compiled[1] > 0.05 and plain == approx(compiled, rel=1e-4, abs=1e-6)


@pytest.mark.parametrize("mode", [COMPILED, PUBLIC])
def test_kernels_pass_tuples_of_records_and_are_cached_on_either_compiler(tmp_path, mode):
    is_fast = mode is COMPILED and numba.version_info.short in TESTED_SERIES
    (tmp_path / "records.py").write_text(RECORD_KERNELS)  # Numba caches no tuple of `__main__`
    code = f"import sys; sys.path.append({str(tmp_path)!r}); import records"
    for how in ("compiled", "loaded"):
        printed = output(code, CONTACT_PATCH_CACHE=str(tmp_path), **mode)
        assert printed == f"2.5 5.0 2.5\n{how} {is_fast}\n"


def test_uncompiled_kernels_pass_tuples_of_records_too():
    assert output(RECORD_KERNELS, NUMBA_DISABLE_JIT="1").startswith("2.5 5.0 2.5\n")


def test_an_untested_numba_is_used_through_its_public_api(tmp_path):
    newer = "import numba; numba.version_info = numba.version_info._replace(short=(9, 0))"
    printed = output(newer + RECORD_KERNELS, CONTACT_PATCH_CACHE=str(tmp_path), **COMPILED)
    assert printed == "2.5 5.0 2.5\ncompiled False\n"


def test_warming_up_leaves_no_entry_to_compile_and_reports_from_0_to_1():
    assert output(WARM_START, NUMBA_DISABLE_JIT="0") == "[]\n"


def test_progress_must_be_a_function():
    with pytest.raises(InputError, match="progress"):
        warm_up(0.5)
