import base64
import csv
import json
import re
import sys
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

from game import cli
from game.commands.lab_options import read_sweeps, read_values
from game.reports.wording import number
from physics import warm_up
from physics.core import library
from physics.lab import run
from physics.maneuver_names import MANEUVERS

REPORTED = [name for name in MANEUVERS if name != "replay"]
OWN = """
def coast(rig, speed=20.0):
    "Rolls <out> of gear."
    yield from rig.launch(speed)
    rig.controls.neutral = True
    yield from rig.wait(1)
    return {"final_speed": (rig.vehicle.speed, "m/s")}
"""
HOSTILE = "[red]$a^$ & 'b'"  # markup to a terminal, to a plot and to a page


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    """Runs in an empty folder, on one core: the processes have a test of their own."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("physics.lab.batch.MAX_PROCESSES", 1)
    warm_up()  # or the first command ever would tell of compiling

    def call(line, *more):
        status = cli.run([*line.split(), *more])
        return status, *capsys.readouterr()

    return call


def svg_texts(source):
    return {element.text for element in ElementTree.fromstring(source).iter() if element.text}


def test_json_is_one_flat_object_of_the_same_figures_as_pythons(command):
    status, out, err = command("run braking sedan --json --surface Wet-Asphalt")
    heading = {"maneuver": "braking", "vehicle": "sedan", "surface": "wet_asphalt"}
    assert (status, err) == (0, "")
    assert json.loads(out) == heading | run("braking", "sedan", "wet_asphalt").figures


def test_the_table_gives_figures_with_labels_and_units(command):
    _, out, _ = command("run braking sedan --set body.mass=1600")
    distance = run("braking", "sedan", values={"body.mass": 1600}).figures["stopping_distance"]
    assert "body.mass = 1600" in out
    assert re.search(rf"Stopping distance +{distance:.1f} m", out)
    assert re.search(r"From +100 km/h", out)


def test_csv_has_a_row_for_each_tick_and_plots_have_labeled_axes(command, tmp_path):
    _, out, _ = command("run braking sedan --json --csv ticks.csv --plot new/stop.SVG")
    with (tmp_path / "ticks.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    figures = json.loads(out)
    assert len(rows) == round(100 * figures["stopping_time"]) + 1
    assert float(rows[-1]["distance (m)"]) == pytest.approx(figures["stopping_distance"])
    assert float(rows[0]["speed (m/s)"]) == pytest.approx(100 / 3.6, abs=0.05)
    labels = {"Distance (m)", "Speed (km/h)", "Wheel load (N)", "front"}
    assert labels < svg_texts((tmp_path / "new/stop.SVG").read_bytes())


def test_a_sweep_goes_into_one_table_one_csv_and_one_plot(command, tmp_path):
    line = "run braking sedan --sweep brakes.max_torque=1000,2000"
    status, out, err = command(f"{line} --csv all.csv --plot all.png")
    assert status == 0 and "2/2" in err
    figures = json.loads(command(f"{line} --json")[1])
    weak, strong = figures["run_1.stopping_distance"], figures["run_2.stopping_distance"]
    assert 1.5 < weak / strong < 2  # drag and the engine help both alike
    assert re.search(rf"1000 +{number(weak)} .*\n +2000 +{number(strong)} ", out)
    table = np.loadtxt(tmp_path / "all.csv", delimiter=",", skiprows=1)
    assert table[table[:, 1] == 0, 0].tolist() == [1000, 2000]
    assert len(Image.open(tmp_path / "all.png").getcolors(1 << 20)) > 100


def test_a_run_that_fails_leaves_the_rest_of_a_sweep(command):
    status, out, _ = command("run step-steer sedan --sweep axles.front.steer=0,1")
    assert status == 0 and "With axles.front.steer = 0, sedan cannot do step-steer" in out
    figures = json.loads(command("run step-steer sedan --sweep axles.front.steer=0,1 --json")[1])
    assert figures["run_1.steer"] is None and "no steering" in figures["run_1.failure"]
    assert figures["run_2.steer"] > 0 and figures["run_2.failure"] is None


def test_the_json_of_a_sweep_is_flat_even_where_the_swept_values_are_lists(command):
    line = "run drop sedan --json --sweep body.center_of_mass=[0,0,0.4],[0,0,0.6]"
    figures = json.loads(command(line)[1])
    assert not any(isinstance(value, list | dict) for value in figures.values())
    assert (figures["runs"], figures["run_2.body.center_of_mass"]) == (2, "[0, 0, 0.6]")


def test_a_parameter_is_set_and_swept_beside_a_trailers_value(command, tmp_path):
    figures = json.loads(command("run braking sedan --with speed=36.1 --json")[1])
    assert figures["initial_speed"] == pytest.approx(36.1, abs=0.05)
    line = "run braking semi --sweep speed=10,20 --sweep trailer.brakes.max_torque=0,60000"
    line += " --set brakes.build_time=0 --set trailer.brakes.build_time=0"  # so distance goes as v²
    figures = json.loads(command(f"{line} --json --csv all.csv --plot all.png")[1])
    distances = [figures[f"run_{number}.stopping_distance"] for number in (1, 2, 3, 4)]
    assert distances[0] > 1.3 * distances[1]
    assert distances[3] == pytest.approx(4 * distances[1], rel=0.1)
    header = "parameters.speed,trailer.brakes.max_torque,time (s)"
    assert (tmp_path / "all.csv").read_text().startswith(header)


def test_a_users_own_maneuver_gets_tables_plots_sweeps_and_a_place_in_the_report(command, tmp_path):
    (tmp_path / "mine.py").write_text(OWN)
    status, out, _ = command("run mine.py:coast sedan --with speed=10 --plot own.svg")
    assert status == 0 and "Coast: sedan, with speed = 10" in out
    assert re.search(r"Final speed +35\.\d km/h", out)
    assert "Speed (km/h)" in svg_texts((tmp_path / "own.svg").read_bytes())
    figures = json.loads(command("run mine.py sedan --sweep speed=10,30 --json --plot s.png")[1])
    assert 29 < figures["run_2.final_speed"] < 30
    assert command("report utility_trailer --add mine.py --with coast.speed=5 --out r.html")[0] == 0
    assert "Rolls <out> of gear." in Page(tmp_path / "r.html").text


@pytest.mark.parametrize(
    ("text", "name", "message"),
    [
        (OWN, ":cost", "Did you mean 'coast'?"),
        (OWN + OWN.replace("coast", "roll"), "", "Name one, as mine.py:coast"),
        (OWN.replace("rig.launch", "rig.lunch"), "", "mine.py, line 4: AttributeError"),
        (OWN.replace("neutral = True", "brake = 2"), "", "mine.py, line 5: brake must be"),
        (OWN.replace("def coast(", "def coast(("), "", "SyntaxError"),
        ("def coast(rig):\n    rig.controls.brake = 1", ":coast", "takes a rig, and yields"),
    ],
)
def test_a_mistake_in_a_users_maneuver_is_one_line(command, tmp_path, text, name, message):
    (tmp_path / "mine.py").write_text(text)
    status, out, err = command(f"run mine.py{name} sedan")
    assert (status, out, err.count("\n")) == (2, "", 1) and message in err


def test_a_replay_does_not_write_over_its_own_log(command, tmp_path):
    (tmp_path / "lap.csv").write_text(log := "time,throttle\n0,1\n1,1\n")
    assert command("run replay sedan --with file=lap.csv --csv ./lap.csv --force")[0] == 2
    assert (tmp_path / "lap.csv").read_text() == log


def test_values_are_read_as_people_type_them():
    texts = ["a=1_500", "b = .5", "c=True", "d=locked", "e=[0, 0.1, 2]", 'f="x=y"', "g=-2e3"]
    assert list(read_values(texts).values()) == [
        1500,
        0.5,
        True,
        "locked",
        [0, 0.1, 2],
        "x=y",
        -2e3,
    ]
    swept = read_sweeps(["a=1, 2.5,", "b=open,locked", "c=[0,0,1],[0,0,2]", "d=.1,.2"])
    assert list(swept.values()) == [
        [1, 2.5],
        ["open", "locked"],
        [[0, 0, 1], [0, 0, 2]],
        [0.1, 0.2],
    ]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("run breaking sedan", "Did you mean 'braking'?"),
        ("run sedan braking", "Did you mean 'run braking sedan'?"),
        ("run braking ~draft.toml", "~draft.toml: No such file"),
        ("run braking sedan --set mass=1500", "Did you mean 'body.mass'?"),
        ("run braking sedan --set extends=coupe", "cannot be overridden"),
        ("run braking semi --set trailer.body.mas=1", "trailer.body.mas: there is no such"),
        ("run braking sedan --set trailer.body.mass=900", "there is no trailer"),
        ("run braking sedan --with sped=30", "Did you mean 'speed'?"),
        ("run braking sedan --sweep sped=20,30", "Did you mean 'speed'?"),
        ("run braking sedan --with speed=-1", "speed must be a number from 2 to 150 m/s"),
        ("run braking sedan --set speed=30", "Use --with speed="),
        ("run braking sedan --with body.mass=900", "goes in --set"),
        ("run braking sedan --with speed=9 --sweep speed=8,7", "both --with and --sweep"),
        ("run replay sedan", "--with file="),
        ("run replay sedan --with file=lap.csv", "lap.csv: No such file"),
        ("run ride sedan --with road=Z", "a class from A to H"),
        ("run split-braking sedan --with left=icy", "Did you mean 'ice'?"),
        ("run trailer-sway sedan", "--set trailer=utility_trailer"),
        ("run sine-dwell tank", "not by a handwheel"),
        ("run mine.py sedan", "mine.py: there is no such file"),
        ("report sedan --with speed=30", "braking.speed=30"),
        ("report sedan --with brakes.speed=30", "Did you mean 'braking'?"),
        ("report sedan --out notes.txt", "ends in .html"),
        ("run braking sedna", "Did you mean 'sedan'?"),
        ("run braking sedan --surface icy", "Did you mean 'ice'?"),
        ("run braking sedan --set body.mas=1", "Did you mean 'mass'?"),
        ("run braking sedan --set body.mass", "takes KEY=VALUE"),
        ("run braking sedan --set body.mass=nan", "sedan, as overridden: body.mass: mass must be"),
        ("run braking sedan --set body.mass=1,500", "must be a number"),
        ("run braking sedan --set a=1 --set a=2", "names a twice"),
        ("run braking sedan --sweep body.mass=1500,heavy", "not 'heavy'"),
        ("run braking sedan --sweep body.mass=,", "1 to 1000 runs"),
        ("run braking sedan --sweep a=1,2 --set a=3", "both --set and --sweep"),
        ("run braking sedan --sweep a=1,2 --watch", "shows one run"),
        ("run braking sedan --plot stop.doc", "ends in .png"),
        ("run braking sedan --csv .", "needs the name of a file"),
        ("run braking sedan --csv mine.toml", "will not write over a preset"),
        ("run braking sedan --csv a.png --plot a.png", "the same file"),
        ("run braking utility_trailer --json", "it has no engine"),
        ("report sedan --surface lava", "no surface named"),
    ],
)
def test_a_mistake_is_one_line_and_writes_nothing(command, tmp_path, line, message):
    status, out, err = command(line)
    assert (status, out, err.count("\n")) == (2, "", 1) and message in err
    assert not list(tmp_path.iterdir())


def test_a_place_that_cannot_be_written_is_refused_before_the_run(command, tmp_path):
    (tmp_path / "file").touch()
    status, _, err = command("run braking utility_trailer --csv file/deeper/stop.csv")
    assert status == 2 and "could not be written" in err


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("run drop sedan --csv", "road.tir"),
        ("run drop sedan --csv", "car.TOML"),
        ("run drop sedan --plot", "car.toml"),
        ("report sedan --out", "notes.md"),
        ("drive --offscreen --screenshot", "car.glb"),
        ("drive --offscreen --level hills.png --screenshot", "hills.png"),
    ],
)
def test_a_file_that_is_no_such_output_stays_even_with_force(command, tmp_path, line, name):
    (tmp_path / name).write_text("precious")
    assert command(line, name, "--force")[0] == 2
    assert (tmp_path / name).read_text() == "precious"


@pytest.mark.skipif(sys.platform == "win32", reason="Making a link takes a privilege there.")
@pytest.mark.parametrize(("option", "link"), [("--csv", "out.csv"), ("--plot", "out.png")])
def test_a_link_does_not_lead_an_output_over_a_preset(command, tmp_path, option, link):
    (tmp_path / "car.toml").write_text('extends = "sedan"')
    (tmp_path / link).symlink_to("car.toml")
    assert command("run drop car.toml", option, link, "--force")[0] == 2
    assert (tmp_path / "car.toml").read_text() == 'extends = "sedan"'


@pytest.mark.parametrize(
    ("line", "name", "start"),
    [
        ("run drop sedan --csv", "laps.csv", b"time (s),"),
        ("run drop sedan --csv", "script.py", b"time (s),"),
        ("run drop sedan --plot", "thesis.pdf", b"%PDF"),
        ("run drop sedan --sweep body.mass=900,1000 --csv", "laps.csv", b"body.mass,"),
        ("run drop sedan --sweep body.mass=900,1000 --plot", "photo.png", b"\x89PNG"),
        ("report utility_trailer --out", "index.html", b"<!"),
    ],
)
def test_a_file_that_exists_is_replaced_only_with_force(command, tmp_path, line, name, start):
    (tmp_path / name).write_text("precious")
    status, out, err = command(line, name)
    assert (status, out, err.count("\n")) == (2, "", 1) and name in err and "--force" in err
    assert (tmp_path / name).read_text() == "precious"
    assert command(line, name, "--force")[0] == 0
    assert (tmp_path / name).read_bytes().startswith(start)


@pytest.mark.parametrize(
    "line", ["run braking utility_trailer --csv a.csv --plot", "drive no_such_car --screenshot"]
)
def test_a_file_that_exists_is_refused_before_the_run(command, tmp_path, line):
    (tmp_path / "photo.png").touch()
    assert "--force" in command(line, "photo.png")[2]
    assert [path.name for path in tmp_path.iterdir()] == ["photo.png"]


def test_a_file_that_appears_during_the_run_stays(command, tmp_path, monkeypatch):
    def slow_run(*arguments):
        (tmp_path / "laps.csv").write_text("precious")
        return run(*arguments)

    monkeypatch.setattr("physics.lab.run", slow_run)
    assert command("run drop sedan --csv laps.csv")[0] == 2
    assert (tmp_path / "laps.csv").read_text() == "precious"


@pytest.mark.skipif(sys.platform == "win32", reason="A file's name cannot hold these there.")
@pytest.mark.parametrize(
    "line",
    [
        "list",
        "run drop CAR --csv out.csv --plot out.svg",
        "run tire CAR --csv out.csv --plot out.svg",
        "run skidpad CAR --json",
        "run drop CAR --sweep body.mass=1300,1400 --csv out.csv --plot out.svg",
        "run drop CAR --set body.mass=0",
        "soak CAR --minutes 0.1",
    ],
)
def test_control_characters_in_names_reach_no_terminal_or_table(command, tmp_path, home, line):
    controls = "\x1b]0;title\x07\x9b2J\r\u202e"
    text = (library.BUILT_IN / "vehicles" / "sedan.toml").read_text("utf-8")
    car = home / "vehicles" / f"car{controls}.toml"
    car.parent.mkdir()
    car.write_text(text.replace("[axles.front", f"[axles.{json.dumps('front' + controls)}"))
    status, out, err = command("", *(str(car) if word == "CAR" else word for word in line.split()))
    files = [path.read_bytes().decode() for path in tmp_path.glob("out.*")]
    assert status == (2 if "mass=0" in line else 0) and len(files) == line.count("out.")
    assert "title" in out + err and all("title" in text for text in files)
    assert all(text.replace("\n", "").isprintable() for text in (out, err, *files))


def test_a_refusal_by_the_system_is_one_line(command):
    status, out, err = command(f"run braking sedan --csv {'long' * 100}.csv")
    assert status != 0 and (out, err.count("\n")) == ("", 1)


def test_a_presets_name_stays_text_in_the_table_and_the_plot(command, tmp_path):
    (tmp_path / f"{HOSTILE}.toml").write_text('extends = "sedan"')
    _, out, _ = command("run drop --plot drop.svg", f"{HOSTILE}.toml")
    assert f"Drop: {HOSTILE}" in out
    assert f"Drop: {HOSTILE}" in svg_texts((tmp_path / "drop.svg").read_bytes())


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


def test_the_report_is_one_page_that_needs_no_other_file(command, tmp_path):
    """A trailer is quick, since it can only do three maneuvers. The others must say why."""
    description = "<script>alert(1)</script>"
    (tmp_path / "box.toml").write_text(
        f'extends = "utility_trailer"\ndescription = "{description}"'
    )
    (tmp_path / "box-report.html").write_text("mine")
    status, out, _ = command("report box.toml")
    assert (status, out) == (0, "Wrote box-report-2.html\n")
    assert (tmp_path / "box-report.html").read_text() == "mine"
    page = Page(tmp_path / "box-report-2.html")
    assert [a["id"] for tag, a in page.tags if tag == "section"] == [*REPORTED, "suspension"]
    assert description in page.text and "script" not in dict(page.tags)
    assert "box cannot do slalom: it has no engine." in page.text
    assert all(a["href"].startswith("#") for _, a in page.tags if "href" in a)
    sources = [a["src"].partition("data:image/svg+xml;base64,") for _, a in page.tags if "src" in a]
    assert [before for before, _, _ in sources] == [""] * 3
    assert "Slip angle (°)" in svg_texts(base64.b64decode(sources[-1][2]))


@pytest.mark.parametrize(
    ("value", "unit", "text"),
    [
        (39.37, "m", "39.4"),
        (27.7769, "m/s", "100"),
        (32854.2, "N", "32854"),
        (-1e-15, "°", "0"),
        (np.inf, "", "-"),
    ],
)
def test_numbers_are_shown_to_three_digits(value, unit, text):
    assert number(value, unit) == text
