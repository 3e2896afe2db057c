"""The example game, its tutorial, and a field of opponents on real tracks."""

import os
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from drivekit import Circuit, Race, load_level
from game.level.proving_ground import build_proving_ground
from physics import Simulation, Vehicle
from tests.doc_runner import blocks
from tests.drivekit.racing.ovals import hits_of, place
from tests.rendering import shared_base

ROOT = Path(__file__).parents[3]
EXAMPLE = ROOT / "examples" / "racing_game"


def lines_of(*texts):
    return [line for text in texts for line in text.splitlines() if line]


def test_the_tutorial_builds_the_example_which_has_at_most_200_lines():
    assets, *start, loop, race, saving, results = blocks(ROOT / "docs" / "tutorial.md", "python")
    texts = {path.name: path.read_text(encoding="utf-8") for path in EXAMPLE.glob("*.py")}
    assert lines_of(assets) == lines_of(texts["assets.py"])
    assert lines_of(*start, race, saving, loop, results) == lines_of(texts["main.py"])
    assert sum(len(text.splitlines()) for text in texts.values()) <= 200


def test_a_copy_of_the_example_races_beside_a_game_package_of_the_users(tmp_path):
    shared_base()  # skips where there is no OpenGL
    for path in EXAMPLE.glob("*.py"):
        shutil.copy(path, tmp_path)
    (tmp_path / "game").mkdir()
    (tmp_path / "game" / "__init__.py").write_text("raise SystemExit('The kit imported game.')")
    command = [sys.executable, "main.py", "--offscreen", "--seconds", "7", "--screenshot", "a.png"]
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    distances = [float(line.split()[2]) for line in done.stdout.splitlines()[-6:]]
    assert distances == sorted(distances, reverse=True)
    assert distances[0] > 15 and distances[-1] > -30  # the grid is 42 m long
    red, green, blue = np.asarray(Image.open(tmp_path / "a.png"), int).transpose(2, 0, 1)
    assert ((red > green + 60) & (green > blue + 40)).mean() > 0.01  # the orange car
    assert (green > np.maximum(red, blue) + 30).mean() > 0.05  # grass


@pytest.mark.parametrize("track", ["proving ground", "imported"])
def test_six_opponents_race_a_lap_past_a_parked_car_without_a_hard_contact(track, tmp_path):
    """The slowest start first, so that there is passing to do."""
    sim = Simulation()
    if track == "imported":
        assets = runpy.run_path(str(EXAMPLE / "assets.py"))
        assets["make_track"](tmp_path / "track.glb")
        level = load_level(tmp_path / "track.glb", sim.world, find_start=False)
        circuit = Circuit.through(level.find_all("Waypoint*"), assets["ROAD_WIDTH"])
    else:
        circuit = build_proving_ground(sim.world).circuit
    race = Race(sim, circuit, laps=1, countdown=0)
    for number, preset in enumerate(["sedan", "coupe", "rally"] * 2):
        race.enter(Vehicle.spawn(sim, preset), preset, skill=number / 5)
    place(sim, circuit, 120)
    hits = hits_of(*(each.vehicle for each in race.entrants))
    while not race.is_over and race.time < 70:
        sim.tick(100)
    assert race.is_over and not hits
    assert not any(each.opponent.rescues for each in race.entrants)
    assert race.standings.index(race.entrants[0]) >= 4
