"""Puts the app together from its parts, and runs it in a window or off the screen."""

import gc
import math
from collections.abc import Callable
from contextlib import ExitStack

from direct.showbase.ShowBase import ShowBase
from direct.task.Task import Task
from panda3d.core import ClockObject, GraphicsWindow

from drivekit.hud.screen import Screen
from drivekit.render.window import open_window, set_fullscreen
from game.app.app import App, Scene
from game.app.feedback import Feedback
from game.app.gizmo_switches import GizmoSwitches
from game.app.hud import Hud
from game.app.main_menu import MainMenu
from game.app.pointer import Pointer
from game.app.props import Props
from game.app.racing import Racing
from game.app.replay import Replay
from game.app.screenshots import Screenshots
from game.app.towing import Towing
from game.app.vehicle_menu import VehicleMenu
from game.console.outputs import Output
from game.console.progress import compile_progress
from game.interface.loading import Progress, load_behind_screen
from game.scores.scoreboard import Scoreboard
from game.settings import Settings
from game.workshop.rewinder import Rewinder
from game.workshop.workshop import Workshop

OFFSCREEN_FRAME_TIME = 1 / 25  # s; cameras and effects still need frames when nothing is drawn
FRAME_SORT = 10  # after Panda3D has delivered the input events, and before it draws
CLOSE_REQUEST = "close-request"


def assemble(base: ShowBase, screen: Screen, settings: Settings, scene: Scene) -> App:
    app = App(base, screen, settings, scene)
    props = app.add(Props(app.simulation, app.level))
    feedback = app.add(Feedback(app))
    hud = app.add(Hud(app))
    app.add(Scoreboard(app, hud))
    app.add(GizmoSwitches(app))  # after the scores, since its legend goes under them
    app.add(Pointer(app.cameras, app.menu))
    app.add(Racing(app, hud, app.add(Rewinder(app)).rewind))
    app.add(Replay(app, feedback))
    app.add(Workshop(app))
    towing = app.add(Towing(app))
    MainMenu(app, VehicleMenu(app, towing), props, app.add(Screenshots(app)))
    return app


def show(
    make_scene: Callable[[Progress], Scene],
    offscreen: bool = False,
    seconds: float | None = None,
    screenshot: Output | None = None,
    prepare: Callable[[App], object] = lambda app: None,
) -> None:
    """Runs the app until the player quits or `seconds` are simulated.

    `prepare` is called once, before the first frame. The screenshot is of the last frame.
    """
    settings = Settings()
    preferences = settings.preferences
    base = open_window(preferences.window_size, offscreen)
    set_fullscreen(base, preferences.fullscreen, preferences.window_size)
    with ExitStack() as ending:
        ending.callback(base.destroy)
        screen = Screen(base)
        if offscreen:
            with compile_progress():
                scene = make_scene(lambda stage, fraction: None)
        else:
            scene = load_behind_screen(base, screen, make_scene)
        app = assemble(base, screen, settings, scene)
        ending.callback(app.destroy)
        app.clock.time_left = math.inf if seconds is None else seconds
        prepare(app)
        app.update(0.0)
        gc.freeze()  # a full collection over all that was loaded would stall a frame

        def goes_on() -> bool:
            return app.is_running and not app.clock.is_over

        _run_offscreen(app, goes_on) if offscreen else _run_in_window(app, goes_on)
        if screenshot:
            screenshot.write(app.screenshot())


def _run_offscreen(app: App, goes_on: Callable[[], bool]) -> None:
    while goes_on():
        app.update(OFFSCREEN_FRAME_TIME)


def _run_in_window(app: App, goes_on: Callable[[], bool]) -> None:
    base, clock = app.base, ClockObject.get_global_clock()
    assert isinstance(base.win, GraphicsWindow)
    base.win.close_request_event = CLOSE_REQUEST
    base.accept(CLOSE_REQUEST, app.quit)

    def frame(task: Task) -> int:
        app.update(clock.dt)
        app.draw_interface(clock.dt)
        return task.cont

    # The first picture compiles the shaders, and that time is not the player's.
    app.draw_interface(0.0)
    base.task_mgr.step()
    clock.tick()
    base.task_mgr.add(frame, "frame", sort=FRAME_SORT)
    while goes_on():
        base.task_mgr.step()
