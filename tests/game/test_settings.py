"""The settings file."""

from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from drivekit.input.actions import KEYS, PAD_INPUTS
from game.actions import ACTIONS
from game.app.last_vehicle import LastVehicle, last_vehicle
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


def test_a_key_is_rebound_from_the_menu_swapped_saved_and_reset(play, file):
    game = play()
    game.choose("Settings", "Keys", "Driving", "Throttle")
    game.tap("escape")
    assert game.app.inputs.labels("throttle") == ["W", "Up"]
    game.choose("Throttle")
    game.tap("r")
    assert game.app.menu.pages[-1].title == "Driving" and "Reset: W" in game.app.notices.texts[-1]
    saved = Settings().bindings["keyboard"].inputs
    assert (saved["throttle"], saved["reset"]) == (["r", "arrow_up"], ["w"])
    game.app.menu.close()
    game.hold("r", seconds=0.3)
    assert game.player.controls.throttle == 1
    game.choose("Settings", "Keys", "Back to the defaults")
    assert game.app.inputs.labels("reset") == ["R"] and "# brake = " in file.read_text()
    assert Settings().bindings["keyboard"].inputs["reset"] == ["r"]


def test_a_pad_rebinds_its_own_buttons_and_a_request_times_out(play, pad):
    game = play(frame_rate=10)
    game.choose("Settings", "Pad buttons", "Driving", "ABS")
    pad.set("b", 1)
    game.run(0.2)
    saved = Settings().bindings["gamepad"].inputs
    assert (saved["abs"], saved["rewind"]) == (["b"], [])
    game.choose("Low range")
    game.run(7)
    assert game.app.menu.pages[-1].title == "Driving"


@settings(max_examples=15, derandomize=True, deadline=None, database=None)
@given(st.lists(st.tuples(st.sampled_from(list(ACTIONS)), st.sampled_from(KEYS[:8])), max_size=5))
def test_any_swaps_leave_a_file_that_reads_back_the_same(tmp_path_factory, swaps):
    running = Settings(tmp_path_factory.mktemp("swaps") / "settings.toml")
    for action, key in swaps:
        running.rebind("keyboard", action, key)
    assert Settings(running.path).bindings["keyboard"].inputs == running.bindings["keyboard"].inputs


def test_the_menu_cannot_lose_its_only_key(file):
    file.write_text('[keyboard]\nmenu = "m"\n')
    with pytest.raises(InputError, match="only key"):
        Settings().rebind("keyboard", "automatic", "m")


def test_the_next_start_is_in_the_last_vehicle_that_still_loads(play, home, capsys):
    assert last_vehicle().name == "sedan"
    path = home / "my car.toml"
    path.write_text('extends = "kart"\n')
    LastVehicle(play(path).app.garage).destroy()
    assert last_vehicle().path == path
    path.unlink()
    assert last_vehicle().name == "sedan" and "my car.toml" in capsys.readouterr().err
