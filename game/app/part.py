"""What the app asks of each thing that is added to it."""

from game.interface.pen import Pen


class Part:
    """Override what you need, and hand it to `App.add`."""

    def update(self, dt: float) -> None:
        """Called each frame, once vehicles and camera are posed. `dt` is real time."""

    def draw(self, pen: Pen) -> None:
        """Called inside the ImGui frame, but only for frames that somebody sees."""

    def objection(self) -> str:
        """What would be lost by quitting or by leaving this vehicle, as a sentence, or nothing."""
        return ""

    def destroy(self) -> None:
        """Called once, when the app ends."""
