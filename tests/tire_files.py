"""The project's own `.tir` file, edits of it, and other people's files where they are at hand."""

import os
import re
from pathlib import Path

import pytest

TOURING = Path(__file__).parent.parent / "presets" / "tires" / "touring.tir"
REFERENCES = Path(os.environ.get("CONTACT_PATCH_REFERENCES", ""), "tire")
needs_references = pytest.mark.skipif(
    "CONTACT_PATCH_REFERENCES" not in os.environ, reason="needs the references"
)
TABLES = ["mf52_sample", "pac2002_van", "mf61_sample", "mf61_scaled"]
ODD = ["goodyear_40psi_mf05", "goodyear_60psi_tables", "mf62_sample", "sedan_no_combined"]
ALL_FILES = [
    pytest.param(TOURING, id="touring"),
    *(
        pytest.param(REFERENCES / f"{name}.tir", id=name, marks=needs_references)
        for name in (*TABLES, *(f"odd/{name}" for name in ODD))
    ),
]
RELAXED = {"longitudinal_relaxation_length": 0.2, "lateral_relaxation_length": 0.45}
each_tire = pytest.mark.parametrize(
    "tire", [{}, RELAXED, {"file": TOURING}], ids=["rigid", "relaxed", "file"]
)
"""Runs a test with each of these as the wheels' `friction`."""


def edited(folder, name="edited.tir", **values):
    """The touring tire with some values replaced or added. `None` leaves one out."""
    text = TOURING.read_text(encoding="utf-8")
    for key, value in values.items():
        line = "" if value is None else f"{key} = {value}"
        text, count = re.subn(rf"^{key} =.*$", line, text, flags=re.M)
        text += "" if count else f"{line}\n"
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name
