"""Reading the TOML that people type, and writing files so that none is ever half there."""

import os
import re
import shutil
import stat
import tomllib
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from physics.core.errors import InputError

FORMAT = 1
MAX_BYTES = 1_000_000
QUOTED_LENGTH = 40  # characters on each side of a fault

Table = dict[str, Any]


def read_bytes(path: Path, limit: int = MAX_BYTES) -> bytes:
    """A small file that describes something: a preset, settings or a tire."""
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from None
    except ValueError:
        raise InputError(f"{str(path)!r} cannot be the name of a file.") from None
    if len(data) > limit:
        raise InputError(f"{path}: larger than the limit of {limit / 1e6:g} MB.")
    return data


def read_text(path: Path, limit: int = MAX_BYTES) -> str:
    """The text of a preset, a settings file or a table."""
    try:
        return read_bytes(path, limit).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8 text. Save it again as UTF-8.") from None


def _with_quote(message: str, text: str) -> str:
    """Names the line, and quotes it so that a character such as a no-break space shows."""
    if place := re.search(r"\(at line (\d+), column (\d+)\)$", message):
        line, column = text.split("\n")[int(place[1]) - 1].removesuffix("\r"), int(place[2])
        return f"{message}: {line[max(column - QUOTED_LENGTH, 0) : column + QUOTED_LENGTH]!r}"
    return message.replace("at end of document", f"at line {len(text.rstrip().splitlines())}")


@lru_cache(maxsize=64)
def parse(text: str, source: str | Path) -> Table:
    """The table in `text`, less its format version. It is shared, so do not change it."""
    try:
        table = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{source}: not valid TOML: {_with_quote(str(error), text)}.") from None
    version = table.pop("format", FORMAT)
    if version not in (FORMAT, str(FORMAT)):
        raise InputError(
            f"{source}: format is {version!r}, but this release reads format {FORMAT}."
        )
    return table


def with_home(path: str | Path) -> Path:
    """With a leading `~` spelled out, as Windows shells do not. `~draft.toml` stays a name."""
    path = Path(path)
    return path.expanduser() if path.parts[:1] == ("~",) else path


def write_atomically(path: Path, data: str | bytes, replace: bool = False) -> None:
    """Writes all of `data` or nothing. An existing file stays unless `replace` is set.

    As with a plain write, a link is followed, and a file keeps its permissions.
    """
    with _writing(path):
        if path.exists() and not replace:
            raise InputError(f"{path} already exists.")
        target = _writable_target(path)
        target.parent.mkdir(parents=True, exist_ok=True)
        with _draft_in(target.parent) as draft:
            with draft.open("wb") as file:
                file.write(data.encode() if isinstance(data, str) else data)
                file.flush()
                os.fsync(file.fileno())
            with suppress(OSError):  # the file is new, or its disk knows no permissions
                shutil.copymode(target, draft)
            draft.replace(target)


def check_writable(path: Path) -> None:
    """Raises now if this file would be refused later. It leaves nothing behind."""
    with _writing(path), _draft_in(next(filter(Path.exists, _writable_target(path).parents), path)):
        pass


def _writable_target(path: Path) -> Path:
    """Renaming a draft would replace even a file that its owner has made read-only."""
    if path.exists() and not path.stat().st_mode & stat.S_IWUSR:
        raise InputError(f"{path} could not be written: it is read-only.")
    return path.resolve()


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{path} could not be written: {error.strerror}.") from None
    except UnicodeEncodeError:
        raise InputError(f"{path} could not be written: it names a file not in Unicode.") from None


@contextmanager
def _draft_in(folder: Path) -> Iterator[Path]:
    """An empty file for a while. On Windows, `tempfile` hangs in a folder that refuses writing."""
    draft = folder / f".{uuid.uuid4().hex}.draft"
    draft.touch(exist_ok=False)
    try:
        yield draft
    finally:
        draft.unlink(missing_ok=True)
