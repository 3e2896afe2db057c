"""The screenshot key, and its row of the menu."""

from datetime import datetime

import platformdirs

from game.app.app import App
from game.app.part import Part
from game.interface.menu import Item
from physics.core.errors import InputError
from physics.core.files import write_atomically


def time_stamp() -> str:
    """For a file's name, to the millisecond."""
    return f"{datetime.now():%Y%m%d-%H%M%S-%f}"[:-3]


class Screenshots(Part):
    """A picture waits for the next update: a click on the menu comes in the middle of drawing."""

    runs_in_replay = True

    def __init__(self, app: App) -> None:
        self._app, self._is_wanted = app, False
        note = "Saves this view into your Pictures folder"
        self.item = Item("Screenshot", self._want, action="screenshot", note=note)

    def update(self, dt: float) -> None:
        if self._is_wanted:
            self._is_wanted = False
            path = platformdirs.user_pictures_path() / f"contact-patch-{time_stamp()}.png"
            try:
                write_atomically(path, self._app.screenshot())
                self._app.notices.show(f"Saved {path}", "screenshot")
            except InputError as error:
                self._app.notices.show(str(error), "screenshot")

    def _want(self) -> None:
        self._is_wanted = True
