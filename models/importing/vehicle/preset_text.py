"""Writes a designed vehicle as a short preset with comments."""

from typing import Any

import tomlkit

from physics.core.files import FORMAT, Table

_SIGNIFICANT_DIGITS = 4
_LINE = 100  # characters; a longer list is broken up
_POINTS_IN_A_LINE = 4
_COMMENTS = {
    "model": "What is drawn. `file` is relative to this preset; `forward` is in the file's axes.",
    "body": "The center of mass is low enough that the tires slide before the vehicle tips.",
    "collision.body": "A convex shape around the body, cut to clear the road at full bump.",
    "collision.turret": "It stays put when the turret turns, and so it leaves out the gun.",
    "turret": "Degrees a second. Without this table, the turret is drawn as part of the body.",
    "tracks": "A belt joins the wheels of each side, whose radius is to the outside of the belt.",
    "rider": "Two wheels in line: a rider balances it, and turns `steer` into a lean.",
    "engine": "Pairs of [rpm, N·m], sized to the mass.",
    "esc": "Stability control. Turn it off to drift.",
    "wheels": "Spring and damper rates follow from the mass, the travel and each target_position.",
    "axles.front": "Wheels as measured. A track of 0 is a single wheel.",
}


def preset_text(tables: Table, description: str, notes: list[str]) -> str:
    """TOML for tables keyed by their dotted names. Each note is one line of the head comment."""
    lines = [
        "# Made by `contact-patch import`. X is right, Y is forward and Z is up, in meters,",
        "# from an origin on the ground amid the wheels.",
        *(f"# {note}" for note in notes),
        f"format = {FORMAT}",
        f"description = {_value(description)}",
    ]
    for name, table in tables.items():
        lines += ["", *([f"# {_COMMENTS[name]}"] if name in _COMMENTS else []), f"[{name}]"]
        lines += [f"{key} = {_value(value)}" for key, value in table.items()]
    return "\n".join(lines) + "\n"


def _value(value: Any) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {_value(item)}" for key, item in value.items()) + " }"
    if isinstance(value, list):
        items = [_value(item) for item in value]
        if len(", ".join(items)) < _LINE - len("torque_curve = []"):
            return f"[{', '.join(items)}]"
        starts = range(0, len(items), _POINTS_IN_A_LINE)
        rows = [f"    {', '.join(items[start : start + _POINTS_IN_A_LINE])},\n" for start in starts]
        return f"[\n{''.join(rows)}]"
    if isinstance(value, float):
        rounded = float(f"{round(float(value), 6):.{_SIGNIFICANT_DIGITS}g}")
        return repr(int(rounded) if rounded.is_integer() else rounded)
    return str(tomlkit.item(value).as_string())
