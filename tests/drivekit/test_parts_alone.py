"""Each part works by itself, in a plain ShowBase, in a project that has its own `game.py`."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import drivekit
from drivekit import Cameras, Dial, Inputs, Player, Sound, Stage, VehicleViews
from drivekit.input.keyboard import KEY_DOWN, KEY_UP
from models.importing.preset_file import import_vehicle
from models.primitives import box
from physics import InputError, Vehicle
from tests.drivekit.track import color, track_file
from tests.models.importing import files
from tests.rendering import clear_scene, empty_stage, shared_base
from tests.scenes import spawn


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    shared_base()  # skips where there is no OpenGL
    folder = tmp_path_factory.mktemp("project")
    shutil.copy(Path(__file__).with_name("own_game.py"), folder / "game.py")
    track_file().save(folder / "track.glb")
    lamps = box((0.4, 0.05, 0.15), files.GRAY, (0.55, -2.21, 0.75)).both_sides()
    parts = files.car() | {"lamps": lamps}
    materials = {"lamps": color("Brake Light", 0.8, 0, 0), "body": color("Paint", 0, 0.1, 0.6)}
    import_vehicle(files.file_of(parts, materials).save(folder / "a.glb"), folder / "imported.toml")
    environment = os.environ | {"PYTHONPATH": str(Path(drivekit.__file__).parents[1])}
    command = [sys.executable, "game.py"]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "gsg(error)" not in done.stderr  # such as a shader that lacks an input
    return json.loads(done.stdout.splitlines()[-1])


@pytest.fixture
def base():
    yield shared_base()
    clear_scene()


def tap(player, key):
    for event in (KEY_DOWN, KEY_UP):
        shared_base().messenger.send(event, [key])
    player.update(0.01)


def test_no_part_imports_game_and_the_loader_needs_no_device_libraries(seen):
    assert not seen["imports game"]
    assert seen["loader's imports"] == []


def test_a_level_shows_its_own_colors_under_the_games_lights(seen):
    road, (red, green, blue) = seen["level"]["road"], seen["level"]["lawn"]
    assert max(road) - min(road) < 3 and 80 < road[0] < 130  # 0.15 is 108 in sRGB
    assert green > red + 50 > blue + 50


@pytest.mark.parametrize("preset", ["coupe", "imported.toml"])
def test_a_vehicle_is_drawn_and_its_lamps_follow_its_own_brake(seen, preset):
    vehicle = seen[preset]
    assert vehicle["pixels"] > 3000
    assert vehicle["lit by its brake"] > 50
    assert vehicle["lit by another's brake"] == vehicle["still lit"] == 0
    assert vehicle["of casters"] == vehicle["left"] == 0


def test_a_key_drives(seen):
    assert seen["player_alone"] > 3


def test_the_cameras_follow_a_vehicle_that_the_kit_does_not_draw(seen):
    chase, hood = (seen["cameras_alone"][mode] for mode in ("chase", "hood"))
    assert chase[1] < -4 and chase[2] > 1
    assert 0 < hood[1] < 2 and 0.5 < hood[2] < 2


def test_a_slide_leaves_smoke_and_marks(seen):
    assert min(seen["effects_alone"].values()) > 100


def test_a_rut_has_a_dark_floor_and_a_lit_edge_under_the_games_lights(seen):
    ruts = seen["ruts"]
    assert 0.3 < ruts["floor"] < 0.8 and ruts["edge"] > 1.05
    assert ruts["left"] == 0


def test_the_dial_is_in_the_lower_right_corner(seen):
    dial = seen["dial_alone"]
    assert dial["pixels"] > 3000 and dial["top"] > 100 and dial["left"] > 150


def test_the_stage_lights_a_games_own_model_in_an_srgb_window_and_gives_the_scene_back(seen):
    stage = seen["stage"]
    assert stage["card"] == pytest.approx([0xC0, 0x80, 0x40], abs=6)
    assert stage["shadow"] > 500
    assert stage["corner"][1] > 100
    assert stage["left"] == 0


def test_every_exported_name_loads():
    assert all(getattr(drivekit, name).__name__ == name for name in drivekit.__all__)


def test_a_player_rebinds_adds_shifts_and_resets(base):
    car, honks = spawn("sedan"), []
    player = Player(base, car)
    try:
        player.inputs.add("horn", keys="w", pad="b")
        player.inputs.on("horn", lambda: honks.append(1))
        player.inputs.bind("shift_up", keys=["i", "o"])
        for key in "weo":
            tap(player, key)
        assert honks == [1] and not car.gearbox.automatic
        assert player.inputs.labels("throttle") == ["Up"]
        tap(player, "m")
        assert car.gearbox.automatic
        car.body.set_r(180)
        tap(player, "r")
        assert car.body.get_quat().get_up().z > 0.99
        with pytest.raises(InputError, match="Did you mean 'horn'"):
            player.inputs.is_held("hron")
    finally:
        player.destroy()


def test_parts_outlive_their_vehicle_and_take_another(base):
    car = spawn("sedan")
    sim, player = car.simulation, Player(base, car)
    cameras = Cameras(base, car, inputs=player.inputs)
    parts = [player, cameras, Sound(base, sim, car), Dial(base, car), VehicleViews(base, sim)]

    def run():
        for _ in range(3):
            sim.advance(0.02)
            for part in parts:
                part.update(0.02)

    try:
        run()
        car.remove()
        run()
        semi = Vehicle.spawn(sim, "semi", (50, 0, 0))
        for part in parts[:-1]:
            part.vehicle = semi
        tap(player, "c")
        run()
        assert cameras.mode == "hood" and base.cam.get_distance(semi.visual) < 4
        assert parts[-1][semi.trailer].is_followed
    finally:
        for part in parts:
            part.destroy()


def test_the_camera_jumps_with_a_reset(base):
    car = spawn("sedan")
    cameras = Cameras(base, car)
    cameras.update(0.02)
    behind = base.cam.get_pos(car.visual)
    car.reset((40, 0, 0), 120)
    car.simulation.advance(0.02)
    cameras.update(0.02)
    assert base.cam.get_pos(car.visual).almost_equal(behind, 0.1)


@pytest.mark.parametrize(
    ("make", "said"),
    [
        (lambda base, car: Cameras(base, car, "chace"), "Did you mean 'chase'"),
        (lambda base, car: Cameras(car, base), "base must be a ShowBase"),
        (lambda base, car: Dial(base, car, "kmh"), "Did you mean 'km/h'"),
        (lambda base, car: VehicleViews(base, car), "simulation must be a Simulation"),
        (lambda base, car: Player(base, "sedan"), "vehicle must be a Vehicle"),
        (lambda base, car: Inputs(car), "base must be a ShowBase"),
        (lambda base, car: Stage(base), "has a Stage already"),
    ],
)
def test_a_mistake_is_named(make, said):
    with empty_stage() as stage, pytest.raises(InputError, match=said):
        make(stage.base, spawn("sedan"))
