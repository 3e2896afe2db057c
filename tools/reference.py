"""Writes docs/reference.md from the declared fields, and the table of cures in docs/tuning.md.

Run it as `python -m tools.reference`.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from game.workshop.cures import CURES
from physics import Surface
from physics.blueprint.blueprint import MACHINE_PARTS
from physics.blueprint.derived import DERIVED_IN_PRESETS
from physics.blueprint.parts import Body, Look
from physics.body.air import Air
from physics.control.commands import DriverControls
from physics.core.curves import MAX_POINTS
from physics.core.descriptor import Field
from physics.core.fields import Choice, Curve, Flag, Mask, Numbers, Restated
from physics.core.records import Record
from physics.core.roles import CONTROL, READING, SETTING, Role
from physics.powertrain.records import Axle
from physics.solver.chassis import ChassisFields
from physics.solver.machine import Machine
from physics.tire.library import TireFile
from physics.wheel.fields import NOT_OVERRIDDEN
from physics.wheel.record import WheelRecord

PAGE = Path(__file__).parent.parent / "docs" / "reference.md"
CURES_PAGE = PAGE.with_name("tuning.md")
CURES_TABLE = re.compile(r"^(\| Symptom .*\n.*\n)(?:\|.*\n)*", re.M)
REQUIRED = (WheelRecord.position, Body.mass, Axle.y, Axle.track)

INTRODUCTION = """\
# Reference

Every declared setting, control and reading. `python -m tools.reference` writes this page from the \
declarations in `physics/`, so edit those and run it again.

- A **setting** describes the machine. A preset states it, and Python can change it at any time. \
`body`, `look` and those marked "Preset only" change through `vehicle.apply`.
- A **control** is what a driver or a script changes from tick to tick.
- A **reading** is what the last tick found. It cannot be set.
- A **derived** default follows from other values, such as the mass, until you set it. `None` \
hands it back. [The rules](vehicles.md#what-is-derived) are on the page about vehicles.

X is right, Y is forward and Z is up. A vector's range holds for each of its three numbers. \
[Embedding](embedding.md) covers methods and events.
"""


def _number(value: Any) -> str:
    """As a preset would state it."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, tuple):
        return f"[{', '.join(map(_number, value))}]"
    return value if isinstance(value, str) else f"{value:g}".replace("e+0", "e")


def _span(within: tuple[float, float]) -> str:
    return f"{_number(within[0])} to {_number(within[1])}"


def _default(field: Field[Any]) -> str:
    if field in REQUIRED:
        return "required"
    if field.derived or isinstance(field, Restated) or field.default == NOT_OVERRIDDEN:
        return "derived"
    if isinstance(field, TireFile):
        return "none"
    return "all bits" if isinstance(field, Mask) else _number(field.default)


def _range(field: Field[Any]) -> str:
    if isinstance(field, Flag):
        return "true, false"
    if isinstance(field, Choice):
        return ", ".join(field.choices)
    if isinstance(field, Mask):
        return "32 bits"
    if isinstance(field, Curve):
        across = f"{_span(field.across)} {field.across_unit}".rstrip()
        return f"2 to {MAX_POINTS} points: x {across}, y {_span(field.within)}"
    if isinstance(field, TireFile):
        return "a path"
    if isinstance(field, Numbers):
        return f"1 to {field.CAPACITY} numbers, each {_span(field.within)}"
    return _span(field.within)


def _table(record: Record, role: Role) -> Iterator[str]:
    """A record's own fields in the order of their declaration, and then those of its parts."""
    found = sorted(record.walk(role), key=lambda entry: "." in entry[0])
    limits = [] if role is READING else ["Default", "Range"]
    rows = [[role.value.capitalize(), "Unit", *limits, "Meaning"], ["---"] * (3 + len(limits))]
    for path, _, field in found:
        limits = [] if role is READING else [_default(field), _range(field)]
        note = " Preset only." if field.is_structural else ""
        note += " A preset that leaves it out derives it." if field in DERIVED_IN_PRESETS else ""
        rows.append([f"`{path}`", field.unit, *limits, field.help + note])
    if found:
        yield "".join(f"| {' | '.join(row)} |\n" for row in rows)


def _section(heading: str, text: str, record: Record) -> Iterator[str]:
    yield f"{heading}\n\n{text}\n"
    for role in (CONTROL, SETTING, READING):
        yield from _table(record, role)


def _blocks() -> Iterator[str]:
    yield INTRODUCTION
    text = "Attributes of a `WheelController`. The settings are also the keys of `[wheels]`."
    yield from _section("## Wheel", text, WheelRecord())
    yield from _section("## Group", "Attributes of a `WheelControllerGroup`.", ChassisFields())
    yield from _section("## Vehicle", "Attributes of `vehicle.controls`.", DriverControls())
    yield "Each heading below is a table of a [preset](vehicles.md#tables).\n"
    yield from _section("### body", "Mass and its spread.", Body())
    yield from _section("### look", "It also takes a [`style`](visuals.md).", Look())
    yield from _section("### axles.NAME", str(Axle.__doc__), Axle())
    yield from _section("### air", str(Air.__doc__), Air())
    machine = Machine()
    for name in MACHINE_PARTS:
        part = getattr(machine, name)
        yield from _section(f"### {name}", part.__doc__ or Machine.fields[name].help, part)
    yield from _section("## Surface", str(Surface.__doc__), Surface())


def page_text() -> str:
    return "\n".join(_blocks())


def cures_page_text() -> str:
    """The page as it stands, with the rows of its table of symptoms written anew."""
    rows = "".join(
        "| {} | {} | `{}` | `{}` | `{}` {} |\n".format(c.symptom, c.advice, c.example, *c.proof)
        for c in CURES
    )
    return CURES_TABLE.sub(lambda table: table[1] + rows, CURES_PAGE.read_text(encoding="utf-8"))


if __name__ == "__main__":
    PAGE.write_text(page_text(), encoding="utf-8", newline="\n")
    CURES_PAGE.write_text(cures_page_text(), encoding="utf-8", newline="\n")
