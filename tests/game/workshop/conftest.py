import pytest

from tests.mouse import Mouse


@pytest.fixture
def open_workshop(play, monkeypatch):
    # Whether an edit waits for a pause depends on the wall clock, and so on the machine's load.
    monkeypatch.setattr("game.workshop.form.QUICK_EDIT_TIME", float("inf"))

    def start(*arguments):
        game = play(*arguments)
        return game, Mouse(game, monkeypatch)

    return start
