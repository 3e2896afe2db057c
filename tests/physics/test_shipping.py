"""Kernels that ship with a game. `.ci/run` builds all of them, freezes a game and runs it."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from physics import InputError, build_kernels, shipping, use_kernels

GAME = """
from numba.core import event
from physics.core.kernel import entry

@entry
def scale(x):
    return x * {factor}

def play():
    with event.install_recorder("numba:compile") as compiles:
        print(scale(3.0), "compiled" if compiles.buffer else "loaded")

from pathlib import Path
from physics import shipping, use_kernels
"""
BUILD = "shipping.warm_up = lambda batches: play(); shipping._export(Path('kernels'))"
PLAY = "use_kernels('kernels'); play()"
RAYS = """
from numba.core import event
from physics import Batch, Fleet, Simulation, Vehicle, use_kernels

use_kernels("kernels")
with event.install_recorder("numba:compile") as compiles:
    sim = Simulation()
    Fleet([Vehicle.spawn(sim, "coupe")]).cast_rays([(0, 1, 0)], 10)
    Batch(sim.world, "tank", 3).tick()
print("compiled" if compiles.buffer else "loaded")
"""


def run(code, folder, **variables):
    variables |= {"PYTHONPATH": str(Path(__file__).parents[2])}
    command = [sys.executable, "-c", code]
    return subprocess.check_output(command, cwd=folder, env=os.environ | variables, text=True)


@pytest.mark.skipif(not shipping.USES_FAST_COMPILER, reason="this Numba's kernels cannot ship")
def test_a_player_loads_shipped_kernels_but_never_those_of_an_older_game(tmp_path):
    def play(factor):
        return run(GAME.format(factor=factor) + PLAY, tmp_path, CONTACT_PATCH_CACHE="player")

    def build(factor):
        code = GAME.format(factor=factor) + BUILD
        run(code, tmp_path, CONTACT_PATCH_CACHE="author", **shipping.ANY_PROCESSOR)

    kernels = tmp_path / "kernels"
    kernels.mkdir()
    others = {kernels / "notes.txt", kernels / "scale-0.other-platform.kernel"}
    for file in others:
        file.touch()
    build(2)
    assert play(2) == "6.0 loaded\n"
    assert not (tmp_path / "player").exists()
    assert play(5) == "15.0 compiled\n"
    build(7)
    (shipped,) = set(kernels.iterdir()) - others
    assert all(file.exists() for file in others)
    shipped.write_bytes(shipped.read_bytes()[:-1])
    assert play(7) == "21.0 compiled\n"


def test_an_untested_numba_refuses_to_build_kernels_and_names_the_right_one(tmp_path, monkeypatch):
    monkeypatch.setattr(shipping, "USES_FAST_COMPILER", False)
    with pytest.raises(InputError, match=r"only with Numba 0\.\d+"):
        build_kernels(tmp_path)


def test_a_wrong_folder_is_refused(tmp_path):
    (tmp_path / "file").touch()
    for call in (build_kernels, use_kernels):
        for folder in (None, tmp_path / "file"):
            with pytest.raises(InputError):
                call(folder)


@pytest.mark.skipif(not shipping.USES_FAST_COMPILER, reason="this Numba's kernels cannot ship")
def test_the_kernels_of_a_batch_and_of_a_fleets_rays_ship_too(tmp_path):
    run("from physics.shipping import Path, _export; _export(Path('kernels'))", tmp_path)
    assert run(RAYS, tmp_path, CONTACT_PATCH_CACHE="player") == "loaded\n"
