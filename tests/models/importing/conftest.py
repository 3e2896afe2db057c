import tomllib

import pytest

from models.importing.preset_file import Overrides, import_vehicle


@pytest.fixture
def imported(tmp_path):
    """Imports a file to `out/a.toml`, and returns the preset's tables and what was said."""

    def run(file, **overrides):
        model, out = file.save(tmp_path / "my models" / "Käfer #1.glb"), tmp_path / "out" / "a.toml"
        notes = import_vehicle(model, out, Overrides(**overrides), replace=True)
        return tomllib.loads(out.read_text(encoding="utf-8")), " ".join(notes)

    return run
