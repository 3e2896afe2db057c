"""`Replay`: shows the last half minute again, while the game waits."""

from imgui_bundle import imgui
from panda3d.core import Point3

from drivekit.cameras import CAMERAS
from drivekit.cycling import next_to
from drivekit.hud import theme
from drivekit.hud.pen import MARGIN, RIGHT, Face, Pen
from drivekit.input.inputs import Press
from drivekit.level.level import Level
from drivekit.trackside import Trackside
from drivekit.units import METERS_PER_SECOND
from game.actions import GROUPS
from game.app.app import App
from game.app.feedback import Feedback
from game.app.part import Part
from game.interface.menu import Item, title_of
from game.interface.notices import SECOND_ROW, Hint, draw_hints, hints_width
from physics import Playback
from physics.core.vectors import clamp

KEPT_TIME, FIRST_SHOWN, SHORTEST = 30.0, 10.0, 0.5  # s
SPEEDS = (0.02, 0.05, 0.1, 0.25, 0.5, 1.0, 2.0, 4.0)
SCRUB_RATE = 5.0  # times the speed of play
END_PAUSE = 0.8  # s for which the last moment stays, before it starts over
SLIGHT_RADIUS = 1.5  # m; smaller scenery, such as a trail's marker, hides too little to avoid
TRACKSIDE = "trackside"
VIEWS = (TRACKSIDE, "orbit", *(mode for mode in CAMERAS if mode != "orbit"))
PASSED_ON = {"steer_left", "steer_right"} | {
    action.name for group in ("View", "Gizmo layers") for action in GROUPS[group]
} - {"camera", "controls", "menu"}
"""These actions work as they do in play. All others wait for the replay to end."""
BAR_WIDTH, BAR_HEIGHT, PADDING = 760.0, 96.0, 18.0  # in the pen's units


class Replay(Part):
    runs_in_replay = True

    def __init__(self, app: App, feedback: Feedback) -> None:
        self.playback = Playback(app.simulation, KEPT_TIME)
        self.time, self.speed, self.is_playing, self.view = 0.0, 1.0, True, TRACKSIDE
        self._app, self._feedback, self._player = app, feedback, app.garage.player
        self._trackside: Trackside | None = None
        self._own_view, self._rested, self._is_dragged = app.cameras.mode, 0.0, False
        note = "Watch the last 30 seconds again"
        app.offer(
            Item("Replay", self.start, action="replay", note=note, closes=True, refusal=self._lack)
        )
        app.garage.on_change.add(self._follow_player)

    def start(self) -> None:
        app, playback = self._app, self.playback
        self._own_view, self.speed, self.is_playing = app.cameras.mode, 1.0, True
        self._trackside = Trackside(app.base, playback, app.garage.player, _posts_of(app.level))
        self._seek(playback.latest - FIRST_SHOWN)
        self._change_view(0)
        app.uncover_view()
        app.replay, app.clock.rate = lambda: playback.at(self.time), 0.0

    def stop(self) -> None:
        self._app.replay = self._trackside = None
        self._app.cameras.mode = self._own_view
        self._feedback.effects.particles.clear()

    def take(self, press: Press) -> bool:
        action = self._app.inputs.action_of(press)
        if not self._app.replay or action in PASSED_ON:
            if self._app.replay and action == "next_wheel":
                self.view = "wheel"
            return False
        if action in ("replay", "menu", "rewind"):
            self.stop()
        elif action in ("handbrake", "pause"):
            self.is_playing = not self.is_playing
        elif action in ("throttle", "brake"):
            place = SPEEDS.index(self.speed) + (1 if action == "throttle" else -1)
            self.speed = SPEEDS[int(clamp(place, 0, len(SPEEDS) - 1))]
        elif action == "camera":
            self._change_view(1)
        return True

    def update(self, dt: float) -> None:
        app = self._app
        if not self._trackside:
            return
        if self.view == TRACKSIDE:
            self._trackside.update()
            app.stage.follow(app.garage.player.visual.get_pos(app.stage.scene))
            app.garage.choose_details()
        scrub = app.inputs.axis("steer_left", "steer_right")
        is_running = self.is_playing and not (scrub or self._is_dragged)
        is_over = is_running and self.time >= self.playback.latest
        self._rested = self._rested + dt if is_over else 0.0
        self._feedback.replay_rate = self.speed * (is_running and not is_over)
        if self._rested > END_PAUSE:
            self._seek(self.playback.earliest)
        else:
            self._seek(self.time + dt * self.speed * (is_running + SCRUB_RATE * scrub))

    def draw(self, pen: Pen) -> None:
        app = self._app
        if not app.replay or app.is_covered:
            return
        app.notices.top = SECOND_ROW
        title = f"REPLAY  ·  {title_of(self.view)}".upper()
        pen.box(MARGIN, MARGIN, pen.text_width(title, 15, Face.BOLD) + 28, 30, theme.ACCENT, 15)
        pen.text(MARGIN + 14, MARGIN + 15, title, 15, theme.INK, Face.BOLD)
        if app.settings.preferences.hud:
            self._draw_bar(pen.fitting(BAR_WIDTH + 2 * MARGIN, 0.1))

    def destroy(self) -> None:
        self._app.replay = None
        self.playback.stop()

    def _lack(self) -> str:
        is_short = self.playback.latest - self.playback.earliest < SHORTEST
        return "There is nothing to replay yet." if is_short else ""

    def _follow_player(self) -> None:
        """A vehicle that was swapped for another is gone, and cannot be shown."""
        if self._player.is_removed:
            self.playback.clear()
        self._player = self._app.garage.player

    def _seek(self, time: float) -> None:
        """Smoke rises again from the recorded slip, so going back takes away what there was."""
        time = clamp(time, self.playback.earliest, self.playback.latest)
        if time < self.time or not self._app.replay:
            self._feedback.effects.particles.clear()
        self.time = time

    def _change_view(self, step: int) -> None:
        self.view = next_to(self.view, VIEWS, step)
        self._app.cameras.mode = "orbit" if self.view == TRACKSIDE else self.view

    def _draw_bar(self, pen: Pen) -> None:
        app, playback = self._app, self.playback
        left, top = (pen.width - BAR_WIDTH) / 2, pen.height - MARGIN - BAR_HEIGHT
        pen.box(left, top, BAR_WIDTH, BAR_HEIGHT, theme.GLASS, 12)
        left, width = left + PADDING, BAR_WIDTH - 2 * PADDING
        unit, player = app.settings.preferences.speed_unit, app.garage.player
        speed = player.group.state.velocity.length() / METERS_PER_SECOND[unit]
        pace = f"{self.speed:g}×" if self.is_playing else f"Paused, {self.speed:g}×"
        pen.text(left, top + 21, f"−{playback.latest - self.time:.2f} s", 24, face=Face.ITALIC)
        pen.text(left + 104, top + 22, pace, 17, theme.ACCENT, Face.BOLD)
        pen.text(left + width, top + 21, f"{speed:.0f} {unit}", 24, theme.TEXT, Face.ITALIC, RIGHT)
        span = playback.latest - playback.earliest
        played = width * (self.time - playback.earliest) / span
        pen.box(left, top + 43, width, 6, theme.FAINT, 3)
        pen.box(left, top + 43, played, 6, theme.ACCENT, 3)
        pen.disc(left + played, top + 46, 7, theme.TEXT)
        hints = self._hints()
        draw_hints(pen, (pen.width - hints_width(pen, hints)) / 2, top + 74, hints)
        self._follow_mouse(pen, left, top + 46, width)

    def _follow_mouse(self, pen: Pen, left: float, y: float, width: float) -> None:
        mouse, playback = imgui.get_io().mouse_pos, self.playback
        fraction = (mouse.x / pen.scale - left) / width
        if imgui.is_mouse_clicked(imgui.MouseButton_.left):
            self._is_dragged = abs(mouse.y / pen.scale - y) < 14 and -0.02 < fraction < 1.02
        self._is_dragged &= imgui.is_mouse_down(imgui.MouseButton_.left)
        if self._is_dragged:
            imgui.set_next_frame_want_capture_mouse(True)
            self._seek(playback.earliest + fraction * (playback.latest - playback.earliest))

    def _hints(self) -> list[Hint]:
        uses = {
            "Pause" if self.is_playing else "Play": ("handbrake",),
            "Seek": ("steer_left", "steer_right"),
            "Slower, faster": ("brake", "throttle"),
            "View": ("camera",),
            "Gizmos": ("gizmos",),
            "Drive on": ("menu",),
        }
        labels = self._app.inputs.labels
        return [([key for a in own for key in labels(a)[:1]], use) for use, own in uses.items()]


def _posts_of(level: Level) -> list[Point3]:
    """The parts of the scenery that is large enough to hide a vehicle."""
    scenery = (prop.body for prop in level.props if prop.is_scenery)
    return [
        Point3(body.get_mat().xform_point(body.node().get_shape_pos(index)))
        for body in scenery
        if body.node().shape_bounds.radius > SLIGHT_RADIUS
        for index in range(body.node().get_num_shapes())
    ]
