"""`Bests`: each vehicle's best scores on a level, and the file that keeps them."""

import json
import os
from pathlib import Path
from typing import Any

import locket

from game.scores.kinds import SCORES, Score
from physics.core import files, library
from physics.core.errors import InputError

FORMAT = 1
LARGEST_SCORE = 1e12
LOCK_TIMEOUT = 1.0  # s; another game holds the lock for one read and one write

Table = dict[str, dict[str, float]]  # by vehicle, then by the score's key


class Bests:
    """Play goes on whatever is wrong with the file: `problem` says what, and it is left alone.

    A save reads the file again under a lock, and adds only what this game has earned. So other
    running games lose nothing, and neither do scores that this release does not know.
    """

    def __init__(self, level: str, path: Path | None = None) -> None:
        self.path = path or library.user_folder() / "bests.json"
        self.problem = ""
        self._level = level
        self._saved: Table = {}
        self._unsaved: Table = {}
        self.sync()

    @property
    def vehicles(self) -> list[str]:
        """Less any name that cannot be shown."""
        return sorted(filter(str.isprintable, {*self._saved, *self._unsaved}))

    def best(self, vehicle: str, score: Score) -> float | None:
        saved, unsaved = (t.get(vehicle, {}).get(score.key) for t in (self._saved, self._unsaved))
        return unsaved if unsaved is not None and score.beats(unsaved, saved) else saved

    def enter(self, vehicle: str, score: Score, value: float) -> None:
        """Saves it, if it is a new best."""
        if 0 < value < LARGEST_SCORE and score.beats(value, self.best(vehicle, score)):
            self._unsaved.setdefault(vehicle, {})[score.key] = value
            self.sync()

    def sync(self) -> None:
        """Takes in what other games have saved, and saves what is new here."""
        try:
            if self._unsaved:
                self._save()
            else:
                self._saved = read_bests(self.path)["levels"].get(self._level, {})
            self.problem = ""
        except InputError as error:
            self.problem = str(error)

    def _save(self) -> None:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with locket.lock_file(f"{self.path}.lock", timeout=LOCK_TIMEOUT):
                document = read_bests(self.path)
                table = document["levels"].setdefault(self._level, {})
                for vehicle, earned in self._unsaved.items():
                    own = table.setdefault(vehicle, {})
                    own |= {k: v for k, v in earned.items() if SCORES[k].beats(v, own.get(k))}
                text = json.dumps(document, indent=2, sort_keys=True) + "\n"
                files.write_atomically(self.path, text, replace=True)
        except locket.LockError:
            raise InputError(f"{self.path} is locked by another game.") from None
        except OSError as error:
            raise InputError(f"{self.path} could not be written: {error.strerror}.") from None
        self._saved, self._unsaved = table, {}


def read_bests(path: Path) -> dict[str, Any]:
    """The checked content of the file, or that of a new one if there is none."""
    if not os.path.lexists(path):
        return {"format": FORMAT, "levels": {}}
    text = files.read_text(path)
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is damaged: {error}.") from None
    version = document.get("format") if isinstance(document, dict) else None
    if type(version) is not int or version < 1:
        raise InputError(f"{path} is damaged: it does not state its format.")
    if version > FORMAT:
        raise InputError(f"{path} is from a newer release, and this one reads format {FORMAT}.")
    _check(document.get("levels"), ("levels",), path)
    return dict(document)


def _check(value: object, keys: tuple[str, ...], path: Path) -> None:
    """Tables by level, vehicle and score hold the numbers."""
    place = "/".join(f"{key[:40]!a}"[1:-1] for key in keys)
    if len(keys) == 4:
        is_number = isinstance(value, int | float) and not isinstance(value, bool)
        if not (is_number and 0 < value < LARGEST_SCORE):  # type: ignore[operator]
            raise InputError(f"{path} is damaged: {place} is not a score.")
    elif not isinstance(value, dict):
        raise InputError(f"{path} is damaged: {place} is not a table.")
    else:
        for key, inner in value.items():
            _check(inner, (*keys, key), path)
