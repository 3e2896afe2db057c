"""What the app asks of each thing that is added to it."""

from collections.abc import Collection

from drivekit.hud.pen import Pen
from drivekit.input.inputs import Press
from physics import Vehicle


class Part:
    """Override what you need, and hand it to `App.add`."""

    runs_in_replay = False  # the others get no update, draw or press during one

    def update(self, dt: float) -> None:
        """Called each frame, once vehicles and camera are posed. `dt` is real time."""

    def draw(self, pen: Pen) -> None:
        """Called inside the ImGui frame, but only for frames that somebody sees."""

    def take(self, press: Press) -> bool:
        """Offered each press that the menu leaves. One that it takes does not do its action."""
        return False

    def objection(self, vehicles: Collection[Vehicle]) -> str:
        """What would be lost with these vehicles, as a sentence, or nothing."""
        return ""

    def save_work(self, vehicles: Collection[Vehicle]) -> None:
        """Saves what `objection` is about, or raises `InputError`."""

    def destroy(self) -> None:
        """Called once, when the app ends."""
