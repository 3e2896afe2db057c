"""The mouse on the scene: a drag turns the camera, and the wheel moves it in and out."""

from imgui_bundle import imgui

from drivekit.cameras import Cameras
from drivekit.hud.pen import Pen
from game.app.part import Part
from game.interface.menu import Menu

DRAG_ANGLE = 0.3  # degrees per unit of the HUD
ZOOM_STEP = 0.88


class Pointer(Part):
    runs_in_replay = True

    def __init__(self, cameras: Cameras, menu: Menu) -> None:
        self._cameras, self._menu = cameras, menu

    def draw(self, pen: Pen) -> None:
        io = imgui.get_io()
        is_free = not (io.want_capture_mouse or self._menu.is_open)
        self._cameras.is_held = is_free and imgui.is_mouse_down(imgui.MouseButton_.left)
        if self._cameras.is_held and not imgui.is_mouse_clicked(imgui.MouseButton_.left):
            angle = DRAG_ANGLE / pen.scale
            self._cameras.turn(io.mouse_delta.x * angle, -io.mouse_delta.y * angle)
        if is_free and io.mouse_wheel:
            self._cameras.zoom(ZOOM_STEP**io.mouse_wheel)
