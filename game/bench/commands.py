"""What the commands cost from the shell, a level's load, and the game's own work in a frame.

Each section imports what it measures, so that the others start quickly and need no display library.
"""

import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from game.bench.figure import Figure
from physics import Blueprint, InputError, Simulation, Vehicle

PROGRAM = "from game.cli import main; main()"
COMPILE = "from physics import warm_up; warm_up()"
FRAME_TIME = 1 / 60


def _seconds(code: str, *arguments: str, cold: bool = False) -> float:
    with tempfile.TemporaryDirectory() as folder:
        environment = {**os.environ, "PYTHONPATH": str(Path(__file__).parents[2])}
        environment |= {"CONTACT_PATCH_CACHE": folder} if cold else {}
        command, start = [sys.executable, "-c", code, *arguments], time.perf_counter()
        result = subprocess.run(
            command, cwd=folder, env=environment, capture_output=True, text=True
        )
        if result.returncode:
            raise InputError(result.stderr.strip().splitlines()[-1])
        return time.perf_counter() - start


def compiling() -> Iterator[Figure]:
    yield Figure("Compiling from cold", _seconds(COMPILE, cold=True), "s", 30)


def starting() -> Iterator[Figure]:
    yield Figure("run braking sedan", _seconds(PROGRAM, "run", "braking", "sedan"), "s", 3)
    first_frame = (PROGRAM, "--offscreen", "--seconds", "0", "--screenshot", "frame.png")
    yield Figure("Start to first frame", min(_seconds(*first_frame) for _ in range(2)), "s", 3, 1.5)
    yield Figure("First start ever", _seconds(*first_frame, cold=True), "s", 30, 15)


def levels() -> Iterator[Figure]:
    from drivekit.level.loader import load_level
    from models.importing.level.rolling_hills import rolling_hills

    for triangles, limit in ((250_000, None), (1_000_000, 10)):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "hills.glb"
            path.write_bytes(rolling_hills(triangles))
            start, sim = time.perf_counter(), Simulation()
            area = load_level(path, sim.world).areas[0]
            Vehicle.spawn(sim, "sedan", area.position, area.heading)
            sim.tick()
            seconds = time.perf_counter() - start
        yield Figure(f"A level of {triangles:,} triangles, ready to drive", seconds, "s", limit)


def frames() -> Iterator[Figure]:
    """Our own work, with nothing drawn: 20 vehicles lap the circuit, with effects and sound."""
    from drivekit.hud.screen import Screen
    from drivekit.render.window import open_window
    from game.launch.main_loop import assemble
    from game.launch.options import LaunchOptions
    from game.settings import Settings
    from physics.lab import Autopilot

    base, options = open_window((1280, 720), offscreen=True), LaunchOptions(autopilot=True)
    scene = options.scene(options.blueprint(), lambda *_: None)
    app = assemble(base, Screen(base), Settings(), scene)
    options.prepare(app)
    assert app.level.circuit
    line, pilots = app.level.circuit.center_line, []
    for number in range(1, 20):
        (x, y, z), ahead = line[number * 16], line[number * 16 + 1]
        heading = math.degrees(math.atan2(x - ahead[0], ahead[1] - y))
        preset = Blueprint.load(("sedan", "coupe", "rally", "offroader")[number % 4])
        vehicle = app.garage.spawn(preset, (x, y, z + 1), heading)
        pilots.append(Autopilot(vehicle, line))

    def frame() -> float:
        for pilot in pilots:  # untimed: they stand in for players
            pilot.step()
        start = time.perf_counter()
        app.update(FRAME_TIME)
        app.draw_interface(FRAME_TIME)
        return (time.perf_counter() - start) * 1000

    for case, limit, goal in (("effects", 4, 2), ("effects and gizmos", None, None)):
        app.shows_gizmos = limit is None
        costs = [frame() for _ in range(600)]
        yield Figure(
            f"A frame with 20 vehicles and {case}", statistics.fmean(costs[300:]), "ms", limit, goal
        )
    base.destroy()


def rendering() -> Iterator[Figure]:
    """Whole frames: a vehicle pulls away in each area, with the HUD on.

    They are drawn in a real window if there is a display. A graphics card draws them at each
    quality, and a software renderer at the lowest.
    """
    from panda3d.core import load_prc_file_data

    from drivekit.hud.screen import Screen
    from drivekit.render.quality import LOW, QUALITIES
    from drivekit.render.window import is_software, open_window
    from game.launch.main_loop import assemble
    from game.launch.options import LaunchOptions
    from game.settings import Settings
    from physics.core.library import catalog

    load_prc_file_data("bench", "sync-video false")  # or it would time the display's refresh
    is_headless = sys.platform == "linux" and not os.environ.get("DISPLAY")
    base, options = open_window((1280, 720), offscreen=is_headless), LaunchOptions()
    scene = options.scene(options.blueprint(), lambda *_: None)
    app = assemble(base, Screen(base), Settings(), scene)
    app.driving.script = lambda: app.garage.player.controls.update(throttle=1, handbrake=0)
    has_card = not is_software(base.win)
    corner = base.win.make_display_region(0, 0.01, 0, 0.01)
    corner.active = False

    def frame() -> float:
        start = time.perf_counter()
        app.update(2 * FRAME_TIME)
        app.draw_interface(2 * FRAME_TIME)
        base.graphics_engine.render_frame()
        if has_card:  # its driver only queues the work, until a pixel is read
            corner.get_screenshot()
        return time.perf_counter() - start

    for quality in QUALITIES if has_card else [LOW.name]:
        app.stage.set_quality(quality)
        rates = {}
        for preset in catalog("vehicles"):
            app.garage.switch(Blueprint.load(preset))
            for area in app.level.areas:
                app.garage.go_to(area)
                for _ in range(30):
                    app.update(2 * FRAME_TIME)
                rates[f"{preset}, {area.name}"] = 1 / statistics.median(frame() for _ in range(15))
        case, unit = f"{quality.capitalize()} quality at 1280×720", "frames/s"
        worst = min(rates, key=rates.__getitem__)
        yield Figure(f"{case}, typical", statistics.median(rates.values()), unit)
        yield Figure(f"{case}, slowest", rates[worst], unit, 30, None, worst, True)
    base.destroy()
