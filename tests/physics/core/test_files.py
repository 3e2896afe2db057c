"""A save is whole or is not there."""

import errno
import stat
import sys
from pathlib import Path

import pytest

from physics.core.errors import InputError
from physics.core.files import with_home, write_atomically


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


def test_a_read_only_file_stays(tmp_path):
    path = tmp_path / "car.toml"
    path.write_text("earlier")
    path.chmod(stat.S_IREAD)
    with pytest.raises(InputError, match="read-only"):
        write_atomically(path, "later", replace=True)
    assert path.read_text() == "earlier"


@pytest.mark.skipif(sys.platform == "win32", reason="Links and permissions differ there.")
def test_a_save_goes_through_a_link_and_keeps_a_file_private(tmp_path):
    path, link = tmp_path / "car.toml", tmp_path / "link.toml"
    path.touch(0o600)
    link.symlink_to(path)
    write_atomically(link, "later", replace=True)
    assert link.is_symlink() and path.read_text() == "later"
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


def test_a_name_that_is_not_unicode_is_a_message(tmp_path):
    with pytest.raises(InputError, match="not in Unicode"):
        write_atomically(tmp_path / "car.toml", 'file = "caf\udce9.glb"')
    assert not list(tmp_path.iterdir())


def test_a_tilde_is_home_only_as_a_folder_of_its_own():
    assert with_home("~/car.toml") == Path.home() / "car.toml"
    assert with_home("~car.toml") == Path("~car.toml")
