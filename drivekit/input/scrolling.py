"""Keeps a trackpad's scrolling as slow as a mouse wheel's.

On macOS and Windows, Panda3D reports each scroll event as at least a whole notch, however small it
is. A trackpad sends 60 or more a second, so only their rate tells it from a wheel.
"""

NOTCH_RATE = 8.0  # notches a second that pass for as long as scrolling goes on
BURST = 3.0  # notches that pass at once after a pause, as from a flick of the wheel


class ScrollLimiter:
    """A token bucket, with a token for each notch."""

    def __init__(self) -> None:
        self._tokens = BURST

    def advance(self, dt: float) -> None:
        self._tokens = min(self._tokens + NOTCH_RATE * dt, BURST)

    def admit(self) -> bool:
        """Whether the scroll event that has just come counts."""
        if self._tokens < 1.0:
            return False
        self._tokens -= 1.0
        return True
