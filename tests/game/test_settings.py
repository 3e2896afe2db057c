"""The settings file."""

from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from drivekit.input.actions import KEYS, PAD_INPUTS
from game.actions import ACTIONS
from game.settings import Settings
from physics.core.errors import InputError


@pytest.fixture
def file(home):
    return home / "settings.toml"


def test_the_first_start_writes_a_file_whose_every_line_gives_the_defaults(file):
    defaults = Settings()
    lines = file.read_text().splitlines()
    is_binding = [line[2:].partition(" = ")[0] in ACTIONS for line in lines]
    assert sum(is_binding) == 2 * len(ACTIONS)
    file.write_text("\n".join(line[2 * cut :] for line, cut in zip(lines, is_binding, strict=True)))
    read = Settings()
    assert repr(read.preferences) == repr(defaults.preferences)
    assert all(read.bindings[name].inputs == own.inputs for name, own in defaults.bindings.items())


def test_no_default_input_does_two_things():
    for device, known in (("keys", KEYS), ("pad", PAD_INPUTS)):
        used = [name for action in ACTIONS.values() for name in getattr(action, device).split()]
        assert len(used) == len(set(used)) and set(used) <= set(known)


@pytest.mark.parametrize(
    ("text", "line", "advice"),
    [
        ("hud = true\nvolume = = 1\n", 2, "TOML"),
        ('hud = true\n\ncamera = "hood', 3, "TOML"),
        ("# volume = 3\nhud = true\nvolume = 80\n", 3, "0 to 1"),
        ("\nvolum = 1\n", 2, "'volume'"),
        ('quality = "hihg"\n', 1, "'high'"),
        ('[keyboard]\nreset = "r"\n[gamepad]\nreset = "r2"\n', 4, "no pad input"),
        ('[keyboard]\nhandbrake = "o"\nbrake = ["up"]\n', 3, "'arrow_up'"),
        ('[keyboard]\nbrake = "i"\nthrottle = "I"\n', 3, "already bound to brake"),
        ('[keyboard]\nthrotle = "i"\n', 2, "'throttle'"),
        ("[gamepad]\n\nvolume = 0.5\n", 3, "top of the file"),
        ("hud = true\n[keybord]\n", 2, "'keyboard'"),
    ],
)
def test_a_damaged_file_is_named_by_its_line_and_left_alone(file, text, line, advice):
    file.write_text(text)
    with pytest.raises(InputError, match=rf"settings\.toml.*line {line}\b") as error:
        Settings()
    assert advice in str(error.value) and file.read_text() == text


def test_a_change_keeps_comments_and_edits_made_meanwhile(file):
    running = Settings()
    file.write_text('# Mine\nrumble = 0.2\n[keyboard]\nreset = "o"  # near my hand\n')
    running.change("volume", 0.3)
    read = Settings()
    assert (read.preferences.volume, read.preferences.rumble) == (0.3, 0.2)
    assert "# Mine" in file.read_text() and "# near my hand" in file.read_text()


def test_a_file_damaged_during_play_is_not_overwritten(play, file):
    game = play()
    file.write_text("volume = 7\n")
    game.choose("Settings", "Speed in")
    assert file.read_text() == "volume = 7\n" and "line 1" in game.app.notices.texts[-1]


def test_a_rebound_key_drives_and_leaves_its_old_action(play, file):
    file.write_bytes(b'\xef\xbb\xbf[keyboard]\r\nthrottle = "R"\r\n')
    game = play()
    game.hold("w", seconds=0.3)
    assert game.player.controls.throttle == 0
    game.hold("r", seconds=0.3)
    assert game.player.controls.throttle == 1
    assert game.app.inputs.labels("throttle") == ["R"] and game.app.inputs.labels("reset") == []


NAMES = "volume hud quality window_width keyboard gamepad reset format [keyboard] [[gamepad]]"
SYNTAX = '. = = = \n \n "a" "" 1 -1e999 nan true [ ] { } , [[]] 1979-05-27'
WORDS = st.sampled_from(f"{NAMES} {SYNTAX}".split(" "))


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(words=st.lists(WORDS, max_size=8))
def test_any_file_loads_or_gets_a_message(tmp_path_factory, words):
    path = tmp_path_factory.getbasetemp() / "fuzzed.toml"
    path.write_text(" ".join(words))
    with suppress(InputError):
        assert 0 <= Settings(path).preferences.volume <= 1
