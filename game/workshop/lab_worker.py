"""The process that runs the workshop's tests: pickled jobs in, and a line of JSON out for each."""

import json
import os
import pickle
import sys
from itertools import zip_longest
from pathlib import Path
from typing import Any, NamedTuple

from physics import Blueprint, InputError
from physics.core.files import Table
from physics.lab import run

Train = list[tuple[Table, Path]]
"""A vehicle, and then each trailer that it is to tow."""
Outcome = dict[str, tuple[Any, str]] | str
"""Each figure's value and unit by its name, or else why the maneuver could not be done."""


class Job(NamedTuple):
    maneuver: str
    train: Train


def perform(maneuver: str, train: Train) -> Outcome:
    try:
        parts = [Blueprint(*part) for part in train]
        for tractor, trailer in zip_longest(parts, parts[1:]):
            tractor.trailer = trailer  # as hitched and tuned now, whatever its preset names
        result = run(maneuver, parts[0])
    except InputError as error:
        return str(error).removeprefix(f"{train[0][1].stem} cannot do {maneuver}: ")
    return {name: (value, result.units[name]) for name, value in result.figures.items()}


if __name__ == "__main__":
    try:
        for job in pickle.load(sys.stdin.buffer):
            print(json.dumps(perform(*job)), flush=True)
    except (OSError, EOFError, KeyboardInterrupt):  # the game has gone
        os._exit(1)
