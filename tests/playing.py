"""The real app in the shared offscreen window, played with injected keys."""

import math
from types import SimpleNamespace

from imgui_bundle import imgui
from panda3d.bullet import BulletBoxShape, BulletRigidBodyNode
from panda3d.core import TransformState

from drivekit.hud.screen import BUTTON_DOWN, BUTTON_UP, Screen
from drivekit.input.keyboard import KEY_DOWN, KEY_UP
from drivekit.level.level import Area, Level
from game.app.app import Scene
from game.launch.main_loop import assemble
from game.settings import Settings
from models.mesh import Paint
from models.primitives import box
from physics import Simulation, Vehicle
from tests.rendering import clear_scene, shared_base

FIELD = 2000.0  # m along a side


def open_field(world):
    """A level that is quick to build: one gray slab of untagged ground, with two areas."""
    level = Level(world, areas=[Area("Middle", (0, 0, 0)), Area("Corner", (100, 100, 0), 90)])
    add_block(level, (0, 0, -1), (FIELD, FIELD, 2))
    return level


def add_block(level, center, size, pitch=0):
    node = BulletRigidBodyNode("block")
    node.add_shape(BulletBoxShape(tuple(side / 2 for side in size)))
    pose = TransformState.make_pos_hpr(center, (0, pitch, 0))
    level.add_body(node, pose)
    box(size, Paint("#909090")).attach_to(level.root).set_transform(pose)


class Game:
    def __init__(self, vehicle="sedan", build_level=open_field, frame_rate=50):
        self.base, self.frame_time = shared_base(), 1 / frame_rate
        settings, simulation = Settings(), Simulation()
        level = build_level(simulation.world)
        start = level.areas[0]
        player = Vehicle.spawn(simulation, vehicle, start.position, start.heading)
        self.screen = Screen(self.base)
        self.app = assemble(self.base, self.screen, settings, Scene(simulation, level, player))
        self.app.update(0.0)

    @property
    def player(self):
        return self.app.garage.player

    @property
    def body_slip(self):
        velocity = self.player.body.node().linear_velocity
        local = self.player.body.get_quat().conjugate().xform(velocity)
        return math.degrees(math.atan2(local.x, local.y))

    def part(self, kind):
        return next(part for part in self.app.parts if isinstance(part, kind))

    def run(self, seconds):
        for _ in self.frames(seconds):
            pass

    def frames(self, seconds):
        """Yields after each frame."""
        for _ in range(max(round(seconds / self.frame_time), 1)):
            self.app.update(self.frame_time)
            yield

    def press(self, *keys):
        for key in keys:
            self.base.messenger.send(KEY_DOWN, [key])

    def release(self, *keys):
        for key in keys:
            self.base.messenger.send(KEY_UP, [key])

    def hold(self, *keys, seconds):
        self.press(*keys)
        self.run(seconds)
        self.release(*keys)

    def tap(self, *keys):
        """Each key in turn, down and up again within one frame."""
        for key in keys:
            self.press(key)
            self.release(key)
            self.run(0)

    def choose(self, *labels):
        """Walks the menu with the arrow keys, opening it first if need be."""
        if not self.app.menu.is_open:
            self.tap("escape")
        for label in labels:
            page = self.app.menu.pages[-1]
            place = [item.label for item in page.items].index(label)
            self.tap(*["arrow_down"] * ((place - page.selected) % len(page.items)), "enter")

    def click(self, x, y):
        """With the left button, at a pixel."""
        imgui.get_io().add_mouse_pos_event(x, y)
        for event in (BUTTON_DOWN, BUTTON_UP):
            self.base.messenger.send(event, ["mouse1"])
            self.app.draw_interface(self.frame_time)

    def launch(self, speed):
        """Sets the player's vehicle rolling straight ahead."""
        for part in self.player.train:
            part.body.node().linear_velocity = part.body.get_quat().get_forward() * speed
            for wheel in part.wheels:
                wheel.angular_velocity = speed / wheel.wheel.radius

    def lay_out_for(self, size):
        """The interface is laid out as in a window of that size, and shrunk into the small one."""
        width, height = size
        self.screen.window = SimpleNamespace(get_x_size=lambda: width, get_y_size=lambda: height)

    def picture(self):
        """The window as signed (rows, columns, RGB), so that two can be subtracted."""
        self.app.draw_interface(self.frame_time)
        return self.app.stage.capture().astype(int)

    def close(self):
        self.app.destroy()
        self.screen.destroy()
        clear_scene()
