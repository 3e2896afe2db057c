"""Files and names as people type them work, or get a message that shows the cause."""

import os
import subprocess
import sys

import pytest

from models.vehicles.dimensions import Dimensions
from models.vehicles.styles import style_of
from physics import Blueprint
from physics.core import files, library
from physics.core.errors import InputError


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("a = 1\r\nmass =\N{NO-BREAK SPACE}700\r\n", r"line 2, column 7): 'mass =\xa0700'"),
        ("```toml\nmass = 700\n```\n", "'```toml'"),
        ("a = 1\rb = 2\r", r"end of document after a statement (at line 1, column 6): 'a = 1\rb"),
        ("a = 1\nratios = [3, 2,\n\n", "at line 2"),
    ],
)
def test_a_fault_in_toml_is_shown(text, shown):
    with pytest.raises(InputError) as caught:
        files.parse(text, "car.toml")
    assert shown in str(caught.value)


def test_only_a_short_piece_of_a_long_line_is_quoted():
    with pytest.raises(InputError) as caught:
        files.parse(f"a = [{'1, ' * 5000}oops{', 1' * 5000}]", "car.toml")
    assert "oops" in str(caught.value)
    assert len(str(caught.value)) < 200


def test_a_hidden_twin_is_no_preset(home):
    (home / "vehicles").mkdir()
    for name in ("kart.toml", "._kart.toml"):
        (home / "vehicles" / name).touch()
    assert [name for name in library.catalog("vehicles") if "kart" in name] == ["kart"]


def test_a_file_named_without_its_suffix_is_offered(tmp_path):
    (tmp_path / "buggy.toml").touch()
    with pytest.raises(InputError, match=r"Did you mean 'buggy\.toml'"):
        library.find("buggy", "vehicles", beside=tmp_path)


def test_a_style_is_found_in_any_letter_case():
    assert style_of(Dimensions.of(Blueprint.load("sedan", {"look.style": "Coupe"}))) == "coupe"


def test_a_description_is_listed_even_where_the_terminal_lacks_its_letters(home):
    (home / "vehicles").mkdir()
    text = 'extends = "sedan"\ndescription = "Škoda"\n'
    (home / "vehicles" / "mine.toml").write_text(text, encoding="utf-8")
    command = [sys.executable, str(library.BUILT_IN.parent / "main.py"), "list"]
    listed = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "latin-1"})
    assert rb"\u0160koda" in listed
