"""The player's preferences and bindings, and the file that keeps them."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from textwrap import wrap
from typing import Any

from drivekit.cameras import CAMERAS
from drivekit.input.actions import KEYS, PAD_INPUTS
from drivekit.input.bindings import KEYBOARD, WHEEL, default_bindings
from drivekit.input.calibration import Travel, checked_travel
from drivekit.input.racing_wheel import WheelSettings
from drivekit.render.quality import QUALITIES
from drivekit.units import METERS_PER_SECOND
from game.actions import ACTIONS
from physics.core import files, library
from physics.core.errors import InputError, nearest
from physics.core.fields import Choice, Flag, Integer, Number
from physics.core.roles import SETTING

AUTOMATIC = "auto"
COMMENT_WIDTH = 96


class Preferences(WheelSettings):
    quality = Choice(SETTING, "Auto is low without a graphics card.", (AUTOMATIC, *QUALITIES))
    camera = Choice(SETTING, "The view at the start.", CAMERAS)
    speed_unit = Choice(SETTING, "Of the speedometer.", tuple(METERS_PER_SECOND))
    hud = Flag(SETTING, "Shows the instruments.", True)
    effects = Flag(SETTING, "Shows skid marks, smoke, dust, spray and sparks.", True)
    volume = Number(SETTING, "", "Of all sound.", 0.8, (0, 1))
    steering_aid = Flag(SETTING, "Limits the steering to what the tires can use.", True)
    dead_zone = Number(
        SETTING, "", "Fraction of a stick's travel that does nothing.", 0.1, (0, 0.5)
    )
    rumble = Number(SETTING, "", "Strength of the pad's motors.", 0.7, (0, 1))
    fullscreen = Flag(SETTING, "Fills the display, at its own resolution.", False)
    window_width = Integer(SETTING, "At the start, before display scaling.", 1280, (160, 8192))
    window_height = Integer(SETTING, "At the start, before display scaling.", 720, (120, 8192))

    @property
    def window_size(self) -> tuple[int, int]:
        return self.window_width, self.window_height


class Settings:
    """What the file at `path` says, over the defaults. A damaged file raises `InputError`."""

    def __init__(self, path: Path | None = None) -> None:
        self.path = path or library.user_folder() / "settings.toml"
        self.preferences = Preferences()
        self.bindings = default_bindings(ACTIONS.values())
        self.wheel: dict[str, Travel] = {}  # its calibration
        if self.path.exists():
            self._read(files.read_text(self.path))
        else:
            with suppress(InputError):  # a read-only home still plays, on the defaults
                files.write_atomically(self.path, self._template())

    def change(self, name: str, value: Any) -> None:
        """Sets a preference and saves it. All else stays as the file has it at this moment."""
        setattr(self.preferences, name, value)
        self._save(name, value)

    def change_wheel(self, travels: Mapping[str, Travel]) -> None:
        self.wheel = dict(travels)
        self._save(WHEEL, {name: travel._asdict() for name, travel in travels.items()})

    def rebind(self, device: str, action: str, name: str) -> list[str]:
        """Swaps an input onto an action and saves that. Returns the actions that have changed."""
        saved = Settings(self.path).bindings[device]
        changed = saved.swap(action, name)
        if device == KEYBOARD and not saved.inputs["menu"]:
            raise InputError("That is the menu's only key. Give the menu another one first.")
        with self._editing() as document:
            document.setdefault(device, {}).update({each: saved.inputs[each] for each in changed})
        self.bindings[device].inputs.update(saved.inputs)
        return changed

    def reset_bindings(self, device: str) -> None:
        with self._editing() as document:
            for action in list(document.get(device, ())):
                del document[device][action]
        self.bindings[device].inputs.update(default_bindings(ACTIONS.values())[device].inputs)

    def _save(self, name: str, value: Any) -> None:
        with self._editing() as document:
            document[name] = value

    @contextmanager
    def _editing(self) -> Iterator[Any]:
        import tomlkit  # only for writing; it would slow every start

        Settings(self.path)  # the player may have damaged the file since the start
        document = tomlkit.parse(files.read_text(self.path))
        yield document
        files.write_atomically(self.path.resolve(), document.as_string(), replace=True)

    def _read(self, text: str) -> None:
        for key, value in files.parse(text, self.path).items():
            is_device = key in (*self.bindings, WHEEL) and isinstance(value, dict)
            entries = [((key, a), v) for a, v in value.items()] if is_device else [((key,), value)]
            for keys, entry in entries:
                try:
                    self._take(keys, entry)
                except InputError as error:
                    raise InputError(f"{self.path}, line {_line_of(text, keys)}: {error}") from None

    def _take(self, keys: tuple[str, ...], value: Any) -> None:
        name = keys[-1]
        if len(keys) == 2 and name in Preferences.fields and name not in ACTIONS:
            raise InputError(f"{name} belongs at the top of the file, above [{keys[0]}].")
        if len(keys) == 2 and keys[0] == WHEEL:
            self.wheel[name] = checked_travel(name, value)
        elif len(keys) == 2:
            self.bindings[keys[0]].bind(name, value)
        elif name in (*self.bindings, WHEEL):
            raise InputError(f"{name} must be a table of bindings, headed [{name}].")
        elif name in Preferences.fields:
            setattr(self.preferences, name, value)
        else:
            offer = nearest(name, (*Preferences.fields, *self.bindings, WHEEL))
            raise InputError(f"There is no setting named '{name}'. {offer}")

    def _template(self) -> str:
        """The bindings are comments, so that one line is enough to move a key."""
        import tomlkit  # only for writing; it would slow every start

        def typed(value: Any) -> str:
            return str(tomlkit.item(value).as_string())

        lines = ["# Contact Patch's settings. Delete this file to get the defaults back."]
        lines.append(f"format = {files.FORMAT}")
        for name in sorted(Preferences.fields, key=WheelSettings.fields.__contains__):
            field, allowed = Preferences.fields[name], ""
            if isinstance(field, Choice):
                allowed = f" One of {', '.join(field.choices)}."
            elif isinstance(field, Number | Integer):
                allowed = " From {:g} to {:g}.".format(*field.within)
            lines += ["", f"# {field.help}{allowed}", f"{name} = {typed(field.default)}"]
        names = {"keyboard": " ".join(KEYS), "gamepad": " ".join(PAD_INPUTS)}
        for device, bindings in self.bindings.items():
            advice = f"To change a binding, remove its # and edit it. The names: {names[device]}"
            lines += ["", *(f"# {line}" for line in wrap(advice, COMMENT_WIDTH)), f"[{device}]"]
            lines += [f"# {name} = {typed(inputs)}" for name, inputs in bindings.inputs.items()]
        return "\n".join(lines) + "\n"


def _line_of(text: str, keys: tuple[str, ...]) -> int:
    """The line that states a nested key. No TOML library keeps where a value came from."""
    start = 0
    for key in keys:
        statement = re.compile(rf"^[^#\n]*?(?<![\w-]){re.escape(key)}[\"']?[ \t]*[=.\]]", re.M)
        if match := statement.search(text, start):
            start = match.start()
    return text.count("\n", 0, start) + 1
