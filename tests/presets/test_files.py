"""A save is whole or is not there."""

import errno
from pathlib import Path

import pytest

from presets.errors import InputError
from presets.files import with_home, write_atomically


@pytest.mark.parametrize(
    ("trouble", "raised"),
    [
        (OSError(errno.ENOSPC, "No space left on device"), InputError),
        (KeyboardInterrupt(), KeyboardInterrupt),
    ],
)
def test_a_save_that_is_cut_short_leaves_only_the_old_file(tmp_path, monkeypatch, trouble, raised):
    def fail(_):
        raise trouble

    path = tmp_path / "car.toml"
    path.write_text("earlier")
    monkeypatch.setattr("os.fsync", fail)
    with pytest.raises(raised):
        write_atomically(path, "later", replace=True)
    assert path.read_text() == "earlier"
    assert list(tmp_path.iterdir()) == [path]


def test_a_name_that_is_not_unicode_is_a_message(tmp_path):
    with pytest.raises(InputError, match="not in Unicode"):
        write_atomically(tmp_path / "car.toml", 'file = "caf\udce9.glb"')
    assert not list(tmp_path.iterdir())


def test_a_tilde_is_home_only_as_a_folder_of_its_own():
    assert with_home("~/car.toml") == Path.home() / "car.toml"
    assert with_home("~car.toml") == Path("~car.toml")
