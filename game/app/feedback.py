"""Skid marks, particles and sound, as the settings ask for them."""

from drivekit.effects import Effects
from drivekit.sound import Sound
from game.app.app import App
from game.app.part import Part


class Feedback(Part):
    def __init__(self, app: App) -> None:
        self._app = app
        self.effects = Effects(app.base, app.simulation)
        self.sound = Sound(app.base, app.simulation)

    def update(self, dt: float) -> None:
        app, preferences = self._app, self._app.settings.preferences
        if self.effects.enabled != preferences.effects:
            self.effects.enabled = preferences.effects
        self.effects.update()
        self.sound.volume = preferences.volume
        self.sound.vehicle, self.sound.time_scale = app.garage.player, app.clock.rate
        self.sound.update()

    def destroy(self) -> None:
        self.effects.destroy()
        self.sound.destroy()
