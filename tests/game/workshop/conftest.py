import pytest

from tests.mouse import Mouse


@pytest.fixture
def open_workshop(play, monkeypatch):
    def start(*arguments):
        game = play(*arguments)
        return game, Mouse(game, monkeypatch)

    return start
