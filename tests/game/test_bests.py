"""The file of bests keeps what was earned, whatever else happens to it."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import locket
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from game.scores import bests as module
from game.scores.bests import Bests
from game.scores.kinds import JUMP, LAP, SCORES, SPRINT

LEVEL = "Proving ground"
FORMAT_1 = Path(__file__).parent / "saved" / "bests_format_1.json"


@pytest.fixture
def file(home):
    return Path(shutil.copy(FORMAT_1, home / "bests.json"))


def test_a_file_of_format_1_opens_whole(file):
    bests = Bests(LEVEL)
    assert not bests.problem
    assert all(bests.best("coupe", score) for score in SCORES.values())
    assert bests.best("coupe", SPRINT) == 5.2123
    assert Bests("desert, 1204 m").best("rally", LAP) == 52.4


def test_only_a_better_score_is_kept_and_all_else_stays(file):
    document = json.loads(file.read_text())
    own = document["levels"][LEVEL]["coupe"]
    own["a later score"] = 3
    file.write_text(json.dumps(document))
    bests = Bests(LEVEL)
    for score, value in ((SPRINT, 5.0), (SPRINT, 6.0), (JUMP, 30.0), (JUMP, 20.0)):
        bests.enter("coupe", score, value)
    own.update(sprint=5.0, jump=30.0)
    assert json.loads(file.read_text()) == document


def test_a_game_does_not_undo_a_better_score_that_another_has_saved():
    first, second = Bests(LEVEL), Bests(LEVEL)
    first.enter("sedan", SPRINT, 8.0)
    second.enter("sedan", SPRINT, 9.0)
    assert Bests(LEVEL).best("sedan", SPRINT) == second.best("sedan", SPRINT) == 8.0


def test_two_games_that_save_at_once_lose_nothing():
    program = (
        "import sys; from game.scores import bests as b; b.LOCK_TIMEOUT = 60; own = b.Bests('L')\n"
        "print(flush=True); input()\n"
        "for n in range(25): own.enter(f'{sys.argv[1]} {n}', b.SCORES['lap'], 50)"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    games = [subprocess.Popen([sys.executable, "-c", program, name], **pipes) for name in "ab"]
    for game in games:
        game.stdout.readline()
    for game in games:
        game.stdin.write(b"\n")
        game.stdin.flush()
    for game in games:
        game.communicate()
    assert len(Bests("L").vehicles) == 50


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is damaged"),
        (FORMAT_1.read_text()[:200], "is damaged"),
        (FORMAT_1.read_text().replace("27.5", "NaN"), "Proving ground/coupe/jump is not a score"),
        ('{"format": 2, "records": []}', "newer release"),
    ],
)
def test_a_damaged_or_newer_file_is_reported_and_left_until_it_is_gone(file, text, cause):
    file.write_text(text)
    bests = Bests(LEVEL)
    bests.enter("sedan", SPRINT, 8.0)
    assert cause in bests.problem and str(file) in bests.problem
    assert file.read_text() == text and bests.best("sedan", SPRINT) == 8.0
    file.unlink()
    bests.sync()
    assert not bests.problem and Bests(LEVEL).best("sedan", SPRINT) == 8.0


def test_the_game_tells_of_a_damaged_file(file, play):
    file.write_text("{")
    assert "bests.json is damaged" in play().app.notices.texts[0]


def test_a_save_that_fails_or_is_locked_out_leaves_the_file_and_is_tried_again(file, monkeypatch):
    def fail(_):
        raise OSError(28, "No space left on device")

    bests = Bests(LEVEL)
    with monkeypatch.context() as patch:
        patch.setattr("os.fsync", fail)
        bests.enter("sedan", SPRINT, 8.0)
    assert "No space left" in bests.problem
    monkeypatch.setattr(module, "LOCK_TIMEOUT", 0.01)
    with locket.lock_file(f"{file}.lock"):
        bests.sync()
    assert "locked" in bests.problem and file.read_text() == FORMAT_1.read_text()
    bests.sync()
    assert Bests(LEVEL).best("sedan", SPRINT) == 8.0


KEYS = st.sampled_from(["format", "levels", LEVEL, "coupe", "lap", "\ud800"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)
SHAPED = VALUES.flatmap(
    lambda v: st.sampled_from(
        [v, {LEVEL: v}, {LEVEL: {"coupe": v}}, {LEVEL: {"coupe": {"lap": v}}}]
    )
).map(lambda levels: json.dumps({"format": 1, "levels": levels}).encode())
MUTATED = st.builds(
    lambda at, cut, new: (data := FORMAT_1.read_bytes())[:at] + new + data[at + cut :],
    st.integers(0, 450),
    st.integers(0, 6),
    st.binary(max_size=3) | st.sampled_from([b"9" * 5000, b"[" * 5000, b"1e999", b"-"]),
)


@settings(
    max_examples=100, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
)
@given(data=SHAPED | MUTATED)
def test_any_file_is_either_added_to_or_reported_and_untouched(file, data):
    file.write_bytes(data)
    bests = Bests(LEVEL)
    bests.enter("coupe", LAP, 1e-30)
    assert bests.best("coupe", LAP) <= 1e-30
    assert "".join([bests.problem, *bests.vehicles]).isprintable()
    assert file.read_bytes() == data if bests.problem else Bests(LEVEL).best("coupe", LAP) <= 1e-30
