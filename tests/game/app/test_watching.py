import numpy as np
import pytest

from drivekit.hud.screen import Screen
from game.app.app import Scene
from game.launch.main_loop import assemble
from game.launch.watching import Watcher
from game.level.lab_site import LabSite
from game.settings import Settings
from physics.lab import Trial, run
from tests.rendering import shared_base


@pytest.fixture
def watch():
    apps = []

    def start(maneuver, surface=None):
        base, trial = shared_base(), Trial(maneuver, "sedan", surface)
        site = LabSite(trial.site, trial.surface, trial.simulation.world)
        scene = Scene(trial.simulation, site.level, trial.vehicle)
        apps.append(app := assemble(base, Screen(base), Settings(), scene))
        app.add(Watcher(app, trial, site))
        return app, trial

    yield start
    for app in apps:
        app.destroy()
        app.screen.destroy()


def test_a_watched_maneuver_is_the_measured_one_and_then_the_game_ends(watch):
    app, trial = watch("braking", "sand")
    while app.is_running:
        assert trial.simulation.time < 40
        app.update(0.1)
    # The game's snapshots for rewinding round the pose by one bit, and ABS makes 1 mm of that.
    assert trial.result.figures == pytest.approx(run("braking", "sedan", "sand").figures, rel=1e-4)
    picture = app.stage.capture().astype(float)
    red, _, blue = np.median(picture[len(picture) * 2 // 3 :], axis=(0, 1))[:3]
    assert red > blue + 30  # sand is still under it, far from where it started


def test_a_player_who_resets_the_vehicle_takes_it_over(watch):
    app, trial = watch("acceleration")
    for _ in range(10):
        app.update(0.1)
    assert trial.vehicle.speed > 1
    app.garage.reset()
    for _ in range(10):
        app.update(0.1)
    assert app.is_running and abs(trial.vehicle.speed) < 0.1


def test_a_users_own_maneuver_is_watched_to_its_end(watch):
    def pull_away(rig):
        rig.controls.throttle = 1
        yield from rig.wait(1)
        return {"final_speed": rig.vehicle.speed}

    app, trial = watch(pull_away)
    while not trial.result:
        app.update(0.1)
    assert trial.result.figures == pytest.approx(run(pull_away, "sedan").figures, rel=1e-6)


def test_a_slope_is_seen_from_the_side(watch):
    app, trial = watch("climb")
    app.update(0.0)
    eye = app.stage.camera.get_pos(trial.vehicle.visual)
    assert abs(eye.x) > 2 * abs(eye.y)
