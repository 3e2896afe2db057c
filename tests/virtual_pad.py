"""SDL's virtual joystick, as a gamepad that a test can plug in, work and feel."""

from drivekit.input.actions import PAD_AXES, PAD_BUTTONS
from drivekit.input.gamepads import FULL_AXIS, FULL_RUMBLE, sdl2

RELEASED_TRIGGER = -32768


class VirtualPad:
    def __init__(self):
        sdl2.SDL_InitSubSystem(sdl2.SDL_INIT_GAMECONTROLLER)
        self.motors = (0.0, 0.0)  # heavy and light
        self._description = sdl2.SDL_VirtualJoystickDesc(
            version=sdl2.SDL_VIRTUAL_JOYSTICK_DESC_VERSION,
            type=sdl2.SDL_JOYSTICK_TYPE_GAMECONTROLLER,
            naxes=len(PAD_AXES),
            nbuttons=len(PAD_BUTTONS),
            name=b"Test pad",
        )
        self._description.Rumble = type(self._description.Rumble)(self._rumble)
        self._joystick = None
        self.plug_in()

    def plug_in(self):
        self._device = sdl2.SDL_JoystickAttachVirtualEx(self._description)
        self._joystick = sdl2.SDL_JoystickOpen(self._device)
        self.set("left_trigger", 0)
        self.set("right_trigger", 0)

    def unplug(self):
        if self._joystick:
            sdl2.SDL_JoystickClose(self._joystick)
            sdl2.SDL_JoystickDetachVirtual(self._device)
            self._joystick = None

    def set(self, name, travel):
        if name in PAD_BUTTONS:
            sdl2.SDL_JoystickSetVirtualButton(self._joystick, PAD_BUTTONS.index(name), int(travel))
            return
        axis, halves = next((axis, pair) for axis, pair in enumerate(PAD_AXES) if name in pair)
        if name.endswith("trigger"):
            value = RELEASED_TRIGGER + travel * (FULL_AXIS - RELEASED_TRIGGER)
        else:
            value = travel * FULL_AXIS * (1 if name == halves[1] else -1)
        sdl2.SDL_JoystickSetVirtualAxis(self._joystick, axis, round(value))

    def tap(self, game, *names):
        for name in names:
            for travel in (1, 0):
                self.set(name, travel)
                game.run(0)

    def close(self):
        self.unplug()
        sdl2.SDL_QuitSubSystem(sdl2.SDL_INIT_GAMECONTROLLER)

    def _rumble(self, _, heavy, light):
        self.motors = heavy / FULL_RUMBLE, light / FULL_RUMBLE
        return 0
