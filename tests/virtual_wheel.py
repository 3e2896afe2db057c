"""SDL's virtual joystick as racing hardware, and a stand-in for its motor, which SDL lacks."""

from drivekit.input.gamepads import FULL_AXIS, sdl2


class VirtualDevice:
    def __init__(self, name, rests, buttons=0, kind=sdl2.SDL_JOYSTICK_TYPE_WHEEL):
        sdl2.SDL_InitSubSystem(sdl2.SDL_INIT_JOYSTICK)
        self.rests = rests
        self._description = sdl2.SDL_VirtualJoystickDesc(
            version=sdl2.SDL_VIRTUAL_JOYSTICK_DESC_VERSION,
            type=kind,
            naxes=len(rests),
            nbuttons=buttons,
            name=name.encode(),
        )
        self.plug_in()

    def plug_in(self):
        self._joystick = sdl2.SDL_JoystickOpen(sdl2.SDL_JoystickAttachVirtualEx(self._description))
        for axis, rest in enumerate(self.rests):
            self.axis(axis, rest)

    def unplug(self):
        if self._joystick:
            instance = sdl2.SDL_JoystickInstanceID(self._joystick)
            every = map(sdl2.SDL_JoystickGetDeviceInstanceID, range(sdl2.SDL_NumJoysticks()))
            index = list(every).index(instance)
            sdl2.SDL_JoystickClose(self._joystick)
            sdl2.SDL_JoystickDetachVirtual(index)
            self._joystick = None

    def axis(self, axis, value):
        sdl2.SDL_JoystickSetVirtualAxis(self._joystick, axis, round(value * FULL_AXIS))

    def button(self, button, is_down):
        sdl2.SDL_JoystickSetVirtualButton(self._joystick, button, int(is_down))

    def close(self):
        self.unplug()
        sdl2.SDL_QuitSubSystem(sdl2.SDL_INIT_JOYSTICK)


class RecordedMotor:
    """Follows SDL_haptic.h: an effect plays only once it is run, and comes from its direction."""

    def __init__(self, monkeypatch):
        self.is_open, self.autocenter = False, 100
        self.kinds = [sdl2.SDL_HAPTIC_CONSTANT, sdl2.SDL_HAPTIC_DAMPER]  # that the wheel has
        self._levels, self._running = {}, set()
        for name in ("OpenFromJoystick", "NewEffect", "UpdateEffect", "RunEffect", "StopEffect"):
            monkeypatch.setattr(sdl2, f"SDL_Haptic{name}", getattr(self, f"_{name.lower()}"))
        monkeypatch.setattr(sdl2, "SDL_HapticSetAutocenter", self._set_autocenter)
        monkeypatch.setattr(sdl2, "SDL_HapticClose", lambda _: setattr(self, "is_open", False))

    @property
    def force(self):
        """Toward the positive end of the axis."""
        return -self._levels[0] / FULL_AXIS if 0 in self._running else 0.0

    @property
    def damping(self):
        return self._levels[1] / FULL_AXIS if 1 in self._running else 0.0

    def _openfromjoystick(self, joystick):
        self.is_open = True
        return self

    def _set_autocenter(self, haptic, percent):
        self.autocenter = percent

    def _neweffect(self, haptic, effect):
        assert self.autocenter == 0
        if effect.type not in self.kinds:
            return -1
        return self._updateeffect(haptic, self.kinds.index(effect.type), effect)

    def _updateeffect(self, haptic, number, effect):
        assert self.is_open and number == self.kinds.index(effect.type)
        values = effect.condition if number else effect.constant
        assert values.direction.type == sdl2.SDL_HAPTIC_STEERING_AXIS and 0 < values.length <= 200
        if number:
            assert values.left_coeff[0] == values.right_coeff[0] >= 0
            assert values.left_sat[0] == values.right_sat[0]
            assert values.left_sat[0] or not values.left_coeff[0]
        self._levels[number] = values.left_coeff[0] if number else values.level
        return number

    def _runeffect(self, haptic, number, iterations):
        assert self.is_open and iterations == 1 and number in self._levels
        self._running.add(number)

    def _stopeffect(self, haptic, number):
        assert self.is_open and number in self._levels
        self._running.discard(number)
