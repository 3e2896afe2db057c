"""A field's role, which chooses the table that stores it.

A kernel's signature names the table of each record that it takes, as in
`def suspend(spring: Model[Spring], state: State[Spring])`. `docs/kernels.md` has the rules.
"""

from enum import Enum
from functools import cached_property
from typing import Annotated, TypeAlias, TypeVar

TABLES = ("model", "inputs", "controls", "state", "outputs", "scratch")
MODEL_TABLE, SCRATCH_TABLE = TABLES.index("model"), TABLES.index("scratch")
ROW_TABLES = TABLES[MODEL_TABLE + 1 : SCRATCH_TABLE]
"""The tables in which each wheel or chassis has an entry of its own. They lie side by side."""


class Role(Enum):
    SETTING = "setting"  # describes the vehicle; presets hold these
    DERIVED = "derived"  # follows from settings, and is worked out when one changes
    INPUT = "input"  # comes from the host: gravity, mass, outside forces, links between rows
    CONTROL = "control"  # a command of the driver or a script; the solver only reads it
    STATE = "state"  # carried from one tick to the next
    READING = "reading"  # written in a tick, and never read in a later one
    SCRATCH = "scratch"  # lives for one tick, in storage that a thread reuses for each island

    @cached_property
    def table(self) -> int:
        """The index of its table in `TABLES`."""
        return max(list(Role).index(self) - 1, MODEL_TABLE)


SETTING, DERIVED, INPUT, CONTROL, STATE, READING, SCRATCH = Role

Kind = TypeVar("Kind")
Model: TypeAlias = Annotated[Kind, "model"]
Inputs: TypeAlias = Annotated[Kind, "inputs"]
Controls: TypeAlias = Annotated[Kind, "controls"]
State: TypeAlias = Annotated[Kind, "state"]
Outputs: TypeAlias = Annotated[Kind, "outputs"]
Scratch: TypeAlias = Annotated[Kind, "scratch"]
