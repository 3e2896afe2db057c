"""Zooming with a mouse wheel, and with a trackpad, which sends far more events."""

import math

import pytest

from drivekit.hud.screen import BUTTON_DOWN, BUTTON_UP
from game.app.pointer import ZOOM_STEP


def notches_zoomed(game, events_by_frame):
    factors = []
    game.app.cameras.zoom = factors.append
    game.lay_out_for((1280, 720))
    for events in (*events_by_frame, 0, 0):
        for _ in range(events):
            game.base.messenger.send(BUTTON_DOWN, ["wheel_up"])
            game.base.messenger.send(BUTTON_UP, ["wheel_up"])
        game.app.draw_interface(game.frame_time)
    return math.log(math.prod(factors), ZOOM_STEP)


def test_each_notch_of_a_wheel_zooms_one_step(play):
    turning, flick = [1, *[0] * 7] * 10, [1, 1, 1]  # at 6 notches a second, and then at 50
    assert notches_zoomed(play(frame_rate=50), turning + flick) == pytest.approx(13)


@pytest.mark.parametrize("frame_rate", [30, 60, 120])
def test_half_a_second_on_a_trackpad_zooms_a_third_of_the_range_at_most(play, frame_rate):
    swipe = [120 // frame_rate] * (frame_rate // 2)  # 60 events; the range is 21 notches
    assert 5 <= notches_zoomed(play(frame_rate=frame_rate), swipe) <= 7
