"""The manual is true: its code runs, its files load, its names exist and its links hold."""

import os
import pkgutil
import re
import runpy
import shutil
import subprocess
import sys
import tomllib
from functools import cache
from pathlib import Path

import pytest

import physics.api
from game.settings import Settings
from physics import Surface, Vehicle, load_surface
from physics.blueprint.blueprint import TOP_KEYS
from physics.lab import run
from tests.doc_runner import FENCE, blocks, run_code, sources
from tests.drivekit.track import track_file
from tests.rendering import shared_base
from tests.scenes import flat_world, reference_car
from tools import reference

ROOT = Path(__file__).parent.parent
DOCS, EXAMPLES = ROOT / "docs", ROOT / "examples"
PAGES = sorted([*ROOT.glob("*.md"), *DOCS.glob("*.md")])
CODE = re.compile(r"`([^`]+)`")


def each(paths):
    return pytest.mark.parametrize("path", paths, ids=lambda path: path.name)


def prose(page):
    return FENCE.sub("", page.read_text(encoding="utf-8"))


def table_rows(page, columns):
    """The cells of each row of the tables that are this wide, without their headers."""
    tables = re.findall(r"^\| --- .*\n((?:\|.*\n)+)", prose(page), re.M)
    rows = (line[2:-2].split(" | ") for table in tables for line in table.splitlines())
    return [row for row in rows if len(row) == columns]


@pytest.fixture
def files(path, home, monkeypatch):
    """A page's TOML blocks, saved in the user's folder under the names in their first lines."""
    monkeypatch.chdir(home)
    track_file().save(home / "track.glb")
    shutil.copy(DOCS.parent / "presets" / "tires" / "touring.tir", home)
    saved = []
    for number, text in enumerate(blocks(path, "toml")):
        name = re.match(r"\s*# (\S+\.toml)\n", text)
        saved.append(home / (name[1] if name else f"block_{number}.toml"))
        saved[-1].parent.mkdir(exist_ok=True)
        saved[-1].write_text(text, encoding="utf-8")
    return saved


def run_in_a_process(path):
    command = [sys.executable, "-m", "tests.doc_runner", str(path)]
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300)
    if done.returncode:  # even the software renderer links to X11's libraries
        shared_base()  # skips with the reason, except in CI
    assert done.returncode == 0, done.stderr
    return done.stdout


# The tutorial is a program of two files, which `test_racing_game.py` puts together.
@each([page for page in PAGES if sources(page) and page.name != "tutorial.md"])
def test_the_python_on_a_page_runs(path, files):
    has_window = any("ShowBase(" in source for source in sources(path))
    run_in_a_process(path) if has_window else run_code(path)


@each([page for page in PAGES if blocks(page, "toml")])
def test_the_toml_on_a_page_loads(path, files):
    for file in files:
        keys = tomllib.loads(file.read_text(encoding="utf-8")).keys()
        if keys & set(TOP_KEYS):
            car = Vehicle.spawn(flat_world(), file)
            car.controls.throttle = 1
            car.simulation.tick(200)
            assert car.body.get_quat().get_up().z > 0.95
            assert car.speed > 1 or "engine" not in car.blueprint.table
        else:
            load_surface(file) if keys & Surface.fields.keys() else Settings(file)


def test_the_showbase_example_is_short_and_answers_its_keys():
    example = EXAMPLES / "own_showbase.py"
    speed, heading = map(float, run_in_a_process(example).split())
    assert speed > 3
    assert heading < -20
    assert len(sources(example)[0].splitlines()) < 50


def test_the_rover_example_climbs_its_ledge():
    names = run_code(EXAMPLES / "custom_body.py")
    assert {wheel.wheel_hit.surface for wheel in names["rover"].wheels} == {"gravel"}


def test_the_powertrain_example_turns_most_of_its_energy_into_speed():
    names = run_code(EXAMPLES / "custom_powertrain.py")
    kinetic = names["car"].blueprint.body.mass * names["car"].speed ** 2 / 2
    assert 0.75 < kinetic / names["drive"].energy < 1


def test_the_drift_example_holds_its_slip_angle():
    names = run_code(EXAMPLES / "hold_drift.py")
    assert names["slips"][30:] == pytest.approx([names["SLIP"]] * 30, abs=5)


def test_the_training_example_learns_to_drive_off():
    train = runpy.run_path(str(EXAMPLES / "train_driver.py"))["train"]
    names = train.__globals__
    names.update(POPULATION=24, ELITE=4, STEPS=50)
    laps = float(re.search(r"([\d.]+) laps", names["lap"](train(4), 1000))[1])
    assert laps > 0.02


def test_the_headless_example_passes():
    run_code(EXAMPLES / "test_headless.py")


def test_the_reference_is_current():
    is_current = reference.PAGE.read_text(encoding="utf-8") == reference.page_text()
    is_current &= reference.CURES_PAGE.read_text(encoding="utf-8") == reference.cures_page_text()
    assert is_current, "Run `python -m tools.reference`."


def test_every_name_offered_to_newcomers_exists_and_is_public():
    car = reference_car()
    car.sim.tick()
    roots = vars(physics.api) | {"wheel": car.wheels[0], "group": car.group, "sim": car.sim}
    cells = " ".join(here for _, here in table_rows(DOCS / "coming-from.md", 2))
    names = {re.match(r"[\w.]+", code)[0] for code in CODE.findall(cells)}
    assert len(names) > 100
    for name in names:
        root, *steps = name.split(".")
        if root == "physics":
            pkgutil.resolve_name(name)
            continue
        owner = roots[root]
        for step in steps:
            owner = getattr(owner, step)


@cache
def stock_figures(maneuver):
    return run(maneuver, "sedan").figures


@pytest.mark.parametrize("row", table_rows(DOCS / "tuning.md", 5), ids=lambda row: row[0])
def test_each_cure_moves_its_figure_by_over_a_percent(row):
    change, maneuver, figure = CODE.findall(" ".join(row[2:]))
    key, value = change.split("=")
    figures = run(maneuver, "sedan", values={key: tomllib.loads(f"v = {value}")["v"]}).figures
    ratio = figures[figure] / stock_figures(maneuver)[figure]
    assert {"rises": ratio > 1.01, "falls": ratio < 0.99}[row[4].split()[-1]], ratio


def test_the_presets_stop_in_their_stated_distances():
    rows = table_rows(DOCS / "validation.md", 6) + table_rows(DOCS / "validation.md", 5)
    stops = {row[0].strip("`"): float(row[3].split()[0]) for row in rows if row[0][0] == "`"}
    assert len(stops) == 9
    measured = {name: run("braking", name).figures["stopping_distance"] for name in stops}
    assert measured == pytest.approx(stops, rel=0.01)


def anchors(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.+)$", prose(page), re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each(PAGES)
def test_every_relative_link_resolves(path):
    broken = []
    for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", CODE.sub("", prose(path))):
        name, _, anchor = link.partition("#")
        target = path.parent / name if name else path
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert not broken
