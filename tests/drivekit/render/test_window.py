"""The window's size on displays that enlarge things."""

from types import SimpleNamespace

import pytest

from drivekit.render.window import zoomed


@pytest.mark.parametrize(
    ("display", "zoom", "pixels"),
    [
        ((1920, 1080), 1, (1280, 720)),
        ((3840, 2160), 2, (2560, 1440)),
        ((1920, 1080), 1.5, (1632, 918)),  # all of the zoom would hide its title bar
        ((1366, 768), 1.25, (1280, 720)),
        ((0, 0), 1, (1280, 720)),  # a display that does not tell its size
    ],
)
def test_a_window_grows_with_the_displays_zoom_as_far_as_there_is_room(display, zoom, pixels):
    pipe = SimpleNamespace(
        get_display_width=lambda: display[0],
        get_display_height=lambda: display[1],
        get_display_zoom=lambda: zoom,
    )
    assert zoomed((1280, 720), pipe) == pixels
