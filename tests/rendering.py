"""The one offscreen window that all tests of a process share, since it can have one ShowBase."""

import os
from contextlib import contextmanager
from functools import cache

import pytest

from drivekit.render.stage import Stage
from drivekit.render.window import open_window
from physics.core.errors import InputError

SIZE = (480, 270)


@cache
def _window_or_error():
    try:
        return open_window(SIZE, offscreen=True)
    except InputError as error:
        return error


def shared_base():
    """The process's ShowBase. With no OpenGL the test skips, except in CI, where it fails."""
    base = _window_or_error()
    if isinstance(base, InputError):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(str(base))
    return base


@contextmanager
def empty_stage(quality="low"):
    """A stage of the test's own, in the shared window."""
    clear_scene()
    stage = Stage(shared_base(), quality)
    try:
        yield stage
    finally:
        stage.destroy()
        clear_scene()


def clear_scene():
    """Leaves nothing in the shared window for the next test."""
    base = shared_base()
    for child in base.render.children:
        if child != base.camera:
            child.detach_node()
    base.render.clear_light()
    base.camera.clear_transform()


def picture(stage, eye, target=(0, 0, 0)):
    """What the stage shows from `eye`, as signed (rows, columns, RGB) that can be subtracted."""
    stage.camera.set_pos(*eye)
    stage.camera.look_at(*target)
    stage.follow(target)
    return stage.capture().astype(int)
