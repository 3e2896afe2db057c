"""`run --watch`: a maneuver of the test lab, played in the game."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from game.app.app import App, Scene
from game.app.part import Part
from game.interface.loading import Progress
from game.launch.main_loop import show
from game.level.lab_site import LabSite
from physics.lab import ManeuverError, Trial
from physics.lab.maneuver import Named

LINGER_TIME = 2.0  # s from the end of the maneuver until the window closes
SEEN_FROM_THE_SIDE = ("slope-hold", "climb", "curb", "drop", "ride")
"""The maneuvers with slopes, which look level from behind."""
SIDE_TURN = 40.0  # degrees further round than the orbit camera starts


class Watcher(Part):
    """Gives the maneuver the controls, until the player resets, rewinds or switches vehicle."""

    def __init__(self, app: App, trial: Trial, site: LabSite) -> None:
        self._app, self._trial, self._site = app, trial, site
        self._time_left = LINGER_TIME
        app.driving.script = self._step
        app.garage.on_change.add(self._hand_over)
        app.simulation.on_restore.add(self._hand_over)
        app.notices.show(trial.description or trial.maneuver)
        if trial.maneuver in SEEN_FROM_THE_SIDE:
            app.cameras.mode = "orbit"
            app.cameras.turn(-SIDE_TURN, 0)

    def update(self, dt: float) -> None:
        self._site.follow(self._app.garage.player.body.get_pos())

    def _step(self) -> None:
        try:
            if self._trial.step():
                return
        except ManeuverError as error:  # the player has changed the vehicle since its first run
            self._app.notices.show(str(error))
        self._trial.vehicle.controls.update(throttle=0.0, steer=0.0, brake=0.6)
        self._time_left -= self._trial.simulation.dt
        if self._time_left <= 0:
            self._hand_over()
            self._app.quit()

    def _hand_over(self) -> None:
        self._app.driving.script = None


def watch_maneuver(
    maneuver: Named,
    preset: str | Path,
    surface: str | None = None,
    values: Mapping[str, Any] | None = None,
    parameters: Mapping[str, Any] | None = None,
    **window: Any,
) -> Trial:
    """Returns when the window has closed. `window` are the options of `show`."""
    trial = Trial(maneuver, preset, surface, values, parameters)
    site = LabSite(trial.site, trial.surface, trial.simulation.world)

    def make_scene(progress: Progress) -> Scene:
        return Scene(trial.simulation, site.level, trial.vehicle)

    show(make_scene, prepare=lambda app: app.add(Watcher(app, trial, site)), **window)
    return trial
