"""In a real window, Mesa's threads fill a frame's pixels while ours goes on."""

import shutil
import subprocess
import sys

import pytest

PROGRAM = """
import time
from drivekit.render.overlap import can_overlap
from drivekit.render.stage import Stage
from drivekit.render.window import open_window

base = open_window((640, 480))
stage = Stage(base)
_, _, blue = stage.capture()[0, 0]
base.graphics_engine.render_frame()  # flips
time.sleep(0.3)
start = time.process_time() - time.thread_time()
stage.scene.hide()  # the window's own pixels are then nearly all the work
base.graphics_engine.render_frame()
time.sleep(0.3)
before_flip = time.process_time() - time.thread_time() - start
base.graphics_engine.flip_frame()
at_flip = time.process_time() - time.thread_time() - start - before_flip
print(int(can_overlap(base.win)), blue, before_flip, at_flip)
"""


@pytest.mark.skipif(not shutil.which("xvfb-run"), reason="It needs Xvfb.")
def test_a_frame_is_drawn_before_its_flip_asks_for_it():
    command = ["xvfb-run", "-a", "-s", "-screen 0 800x600x24", sys.executable, "-c", PROGRAM]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    is_mesa, sky_blue, before_flip, at_flip = map(float, output.split()[-4:])
    if not is_mesa:
        pytest.skip("It needs Mesa's software renderer.")
    assert sky_blue > 200
    assert at_flip < 0.2 * before_flip
