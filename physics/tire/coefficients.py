"""The numbers that describe a Magic Formula tire, under their names in a `.tir` file."""

import numpy as np


def _series(*families: str) -> list[str]:
    """`PDX3` stands for PDX1 to PDX3."""
    return [f"{name[:3]}{n}" for name in families for n in range(1, int(name[3:]) + 1)]


REQUIRED = ("FNOMIN", "UNLOADED_RADIUS", "PCX1", "PDX1", "PKX1", "PCY1", "PDY1", "PKY1", "PKY2")
"""The rest have standard defaults."""

SHAPING = _series(
    *("PCX1", "PDX3", "PEX4", "PKX3", "PHX2", "PVX2", "PPX4", "RBX3", "RCX1", "REX2", "RHX1"),
    *("PCY1", "PDY3", "PEY5", "PKY7", "PHY3", "PVY4", "PPY5", "RBY4", "RCY1", "REY2", "RHY2"),
    *("RVY6", "QBZ10", "QCZ1", "QDZ11", "QEZ5", "QHZ4", "PPZ2", "SSZ4"),
)
SCALING = [
    *("LFZO", "LCX", "LMUX", "LEX", "LKX", "LHX", "LVX", "LGAX", "LXAL"),
    *("LCY", "LMUY", "LEY", "LKY", "LHY", "LVY", "LGAY", "LKYC", "LYKA", "LVYKA"),
    *("LTR", "LRES", "LGAZ", "LKZC", "LS"),
]
STRUCTURE = [
    *_series("PTX3", "PTY2", "PFZ1", "QSY1"),
    *("PCFX1", "PCFX2", "PCFX3", "PCFY1", "PCFY2", "PCFY3"),
]
"""Those of relaxation, the vertical rate and rolling resistance, which no kernel reads."""

DEFAULTS = (
    dict.fromkeys(SHAPING + STRUCTURE, 0.0)
    | dict.fromkeys([*SCALING, "LSGKP", "LSGAL", "LMY"], 1.0)
    | {"PKY4": 2.0}
)
"""All that have no unit."""

COEFFICIENTS = np.dtype(
    [
        *((name, np.float64) for name in ("FNOMIN", "UNLOADED_RADIUS", "NOMPRES")),
        *((name, np.float64) for name in SHAPING + SCALING),
        ("nominal_load", np.float64),  # N: FNOMIN · LFZO
        ("max_load", np.float64),  # N, beyond which the forces grow no more
        ("max_camber", np.float64),  # rad
        ("per_pressure", np.float64),  # 1/Pa, or 0 if pressure has no effect
        ("alpha_sign", np.float64),  # -1 if the file's slip angle runs against ISO's
        ("is_version_6", np.bool_),
        ("has_combined_slip", np.bool_),
    ],
    align=True,
)
"""What kernels read of one file."""
