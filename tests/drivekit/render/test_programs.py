"""Each shader is strict GLSL 1.50, as judged by Khronos's reference compiler."""

import shutil
import subprocess

import pytest

from drivekit.render.programs import PROGRAMS, QUICK_PROGRAMS, sources

VARIANTS = {
    *QUICK_PROGRAMS.values(),
    *((*switches, "FINE") for switches in PROGRAMS.values()),
    *(("unlit", switch) for switch in ("PLAIN", "CUTOUT", "PICTURE")),
    ("unlit", "PICTURE", "SRGB_TARGET"),
    ("sky",),
    ("particle", "SRGB_TARGET"),
    ("particle",),
    ("particle", "FINE"),
}


@pytest.mark.parametrize("variant", sorted(VARIANTS), ids=" ".join)
def test_a_program_compiles_and_links(tmp_path, variant):
    texts = dict(zip(("a.vert", "a.frag"), sources(*variant), strict=True))
    assert all(text.isascii() for text in texts.values())  # some drivers refuse even a comment
    validator = shutil.which("glslangValidator") or pytest.skip("glslangValidator is not installed")
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    result = subprocess.run([validator, "-l", *texts], cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout
    assert "WARNING" not in result.stdout
