"""Ruts, skid marks, particles, dents and sound, as the settings ask for them."""

from drivekit.dents import Dents
from drivekit.effects import Effects
from drivekit.effects.sparks import Sparks
from drivekit.ruts import RutView
from drivekit.sound import Sound
from game.app.app import App
from game.app.part import Part


class Feedback(Part):
    runs_in_replay = True

    def __init__(self, app: App) -> None:
        self._app = app
        self.effects = Effects(app.base, app.simulation)
        self.dents, self.sparks = Dents(app.base, app.simulation), Sparks(app.base, app.simulation)
        self.ruts = RutView(app.base, app.simulation, app.level)
        self.replay_rate, self._has_told_of_repair = 0.0, False
        self.sound = Sound(app.base, app.simulation)

    def update(self, dt: float) -> None:
        app, preferences = self._app, self._app.settings.preferences
        if self.effects.enabled != preferences.effects:
            self.effects.enabled = preferences.effects
        self.effects.update()
        self.sparks.enabled = preferences.effects
        self.sparks.update()
        self.dents.update(dt)
        self.ruts.update()
        if not self._has_told_of_repair and self.dents[app.garage.player]:
            self._has_told_of_repair = True
            key = "".join(app.inputs.labels("repair")[:1]) or "The menu"
            app.notices.show(f"{key} repairs the damage")
        self.sound.volume = preferences.volume
        self.sound.vehicle = app.garage.player
        self.sound.time_scale = self.replay_rate if app.replay else app.clock.rate
        self.sound.update()

    def destroy(self) -> None:
        self.effects.destroy()
        self.sparks.destroy()
        self.dents.destroy()
        self.ruts.destroy()
        self.sound.destroy()
