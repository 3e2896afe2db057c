"""How much faster than real time each maneuver of the lab runs, with all its rehearsals."""

import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from game.bench.figure import Figure
from physics.lab import run
from physics.maneuver_names import MANEUVERS


def maneuvers() -> Iterator[Figure]:
    with TemporaryDirectory() as folder:
        log = Path(folder) / "log.csv"
        log.write_text(run("step-steer", "sedan").to_csv())
        run("drawbar", "sedan")  # with that, every kernel is compiled before any timing
        needs: dict[str, dict[str, Any]] = {
            "replay": {"parameters": {"file": log}},
            "trailer-sway": {"values": {"trailer": "utility_trailer"}},
        }
        for name in MANEUVERS:
            start = time.perf_counter()
            simulated = run(name, "sedan", **needs.get(name, {})).simulated_time
            seconds = time.perf_counter() - start
            note = f"{simulated:.0f} s in {seconds:.2f} s"
            yield Figure(name, simulated / seconds, "× real time", 300, 1000, note, True)
