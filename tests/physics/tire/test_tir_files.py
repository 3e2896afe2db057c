"""Reading `.tir` files, and their steady forces."""

import math
import random
import re

import numpy as np
import pytest
from pytest import approx

from physics import InputError, MagicFormula
from tests.tire_files import ALL_FILES, REFERENCES, TABLES, TOURING, edited, needs_references

TEXT = TOURING.read_text(encoding="utf-8")
POINTS = np.random.default_rng(0).uniform(
    (500, -1, -0.6, -0.2, 1.8e5), (9000, 1, 0.6, 0.2, 3e5), (200, 5)
)


def fingerprint(path):
    tire = MagicFormula.load(path)
    sizes = tire.radius, tire.width, tire.pressure, tire.vertical_stiffness()
    sizes += (tire.coefficients.VERTICAL_DAMPING,)
    return [*np.ravel(tire.evaluate(*POINTS.T)), *sizes, *tire.relaxation_lengths(3000)]


@needs_references
@pytest.mark.parametrize("name", TABLES)
def test_forces_and_relaxation_match_mfeval(name):
    table = np.genfromtxt(REFERENCES / f"{name}.csv", delimiter=",", names=True)
    tire = MagicFormula.load(REFERENCES / f"{name}.tir")
    found = tire.evaluate(*(table[n] for n in ("Fz", "kappa", "alpha", "gamma", "pressure", "Vx")))
    for ours, column in zip(found, ("Fx", "Fy", "Mz"), strict=True):
        assert ours == approx(table[column], abs=1e-6 * abs(table[column]).max())
    for row in table[table["gamma"] == 0][::10]:
        lengths = tire.relaxation_lengths(row["Fz"], row["pressure"])
        assert lengths == approx((row["sigma_x"], row["sigma_y"]))


@pytest.mark.parametrize("slip", [-1, -0.1, 0.01, 0.3])
def test_pure_slip_at_the_nominal_load_is_the_plain_formula(slip):
    def formula(stiffness, c, d, e, x):
        x *= stiffness / (c * d)
        return 4000 * d * math.sin(c * math.atan(x - e * (x - math.atan(x))))

    tire = MagicFormula.load(TOURING)
    assert tire.evaluate(4000, kappa=slip).fx == approx(formula(21, 1.6, 1.1, 0.4, slip + 0.0003))
    x = math.tan(slip) + 0.0015
    stiffness, e = -19 * math.sin(2 * math.atan(1 / 1.8)), -0.6 * (1 - 0.05 * np.sign(x))
    assert tire.evaluate(4000, alpha=slip).fy == approx(formula(stiffness, 1.35, 1, e, x) + 40)


def test_evaluate_takes_numbers_or_arrays_and_gives_nothing_without_load():
    tire = MagicFormula.load(TOURING)
    grid = tire.evaluate([[-5], [0], [4000]], 0.05, [0.0, 0.1], 0, 230e3, 10)
    one = tire.evaluate(4000, 0.05, 0.1)
    assert grid.mz.shape == (3, 2) and type(one.fy) is float
    assert [each[2, 1] for each in grid] == approx(one) and not np.any(np.array(grid)[:, :2])


def test_rolling_backward_puts_the_trail_on_the_other_side():
    tire = MagicFormula.load(TOURING)
    ahead, back = tire.evaluate(4000, alpha=0.03), tire.evaluate(4000, alpha=-0.03, vx=-10)
    assert back.fy == approx(ahead.fy) and back.mz == approx(-ahead.mz, rel=0.02)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(("a",), "fz must"), ((1, math.nan), "kappa must"), (([1, 2], [1, 2, 3]), "do not fit")],
)
def test_evaluate_refuses_what_is_no_number(arguments, message):
    with pytest.raises(InputError, match=message):
        MagicFormula.load(TOURING).evaluate(*arguments)


def test_a_file_without_combined_slip_stays_in_its_friction_ellipse(tmp_path):
    tire = MagicFormula.load(edited(tmp_path, RBX1=None, RBY1=None, PVY1=None))
    fx, fy, _ = tire.evaluate(4000, *POINTS.T[1:3])
    assert 0.98 < np.hypot(fx / 4400, fy / 4000).max() <= 1
    assert abs(tire.evaluate(4000, -1, 0.1).fy) < 0.1 * abs(tire.evaluate(4000, 0, 0.1).fy)


def test_pressure_has_no_effect_before_version_6(tmp_path):
    old, new = MagicFormula.load(edited(tmp_path, FITTYP=6)), MagicFormula.load(TOURING)
    assert old.evaluate(4000, 0.1, 0.1, 0, 1.5e5) == old.evaluate(4000, 0.1, 0.1, 0, 3e5)
    assert new.evaluate(4000, 0.1, 0.1, 0, 1.5e5) != new.evaluate(4000, 0.1, 0.1, 0, 3e5)


@pytest.mark.parametrize("path", ALL_FILES)
def test_a_tire_keeps_gripping_far_outside_its_ranges(path):
    tire = MagicFormula.load(path)
    loads = tire.nominal_load * np.array([0.01, 1, 5, 100])
    assert np.all(tire.evaluate(loads, kappa=0.1).fx > 0)
    forces = tire.evaluate(loads, alpha=[[0.1], [1.5]], gamma=[[0], [1.5]])
    assert np.all(forces.fy < 0) and np.isfinite(forces).all()


@pytest.mark.parametrize(
    "encode",
    [
        lambda text: text.lower().encode(),
        lambda text: text.replace("\n", "\r\n").replace(" = ", "\t=\t").encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r").encode("utf-16"),
        lambda text: f"{text}$ 20 °C, PDX1 = 9\n! PDY1 = 9\nPDY3 =\n".encode("latin-1"),
        lambda text: text.replace("220000", "2.2e+005").replace("= 4000", "= 4.D3").encode(),
        lambda text: f"{text}[SHAPE]\n{{radial width}}\n1.0 0.0\n[ACME]\nWIDTH = 'wide'".encode(),
        lambda text: f"{text}[INERTIA]\nMASS = 9.3\nLENGTH = 3".encode(),
        lambda text: text[text.index("[MODEL]") :].replace("FITTYP", "!").encode(),
    ],
)
def test_other_spellings_give_the_same_tire(tmp_path, encode):
    (tmp_path / "other.tir").write_bytes(encode(TEXT))
    assert fingerprint(tmp_path / "other.tir") == fingerprint(TOURING)


@pytest.mark.parametrize(
    ("length", "meters", "force", "newtons", "converts_pressure"),
    [
        ("mm", 1e-3, "Newtons", 1, True),
        ("millimeter", 1e-3, "kN", 1e3, False),
        ("inch", 0.0254, "pound_force", 4.4482216152605, True),
    ],
)
def test_other_units_give_the_same_tire(
    tmp_path, length, meters, force, newtons, converts_pressure
):
    rate, pressure = newtons / meters, 230e3 * (meters**2 / newtons if converts_pressure else 1)
    path = edited(
        tmp_path,
        **{"LENGTH": repr(length), "FORCE": repr(force), "ANGLE": "'degrees'"},
        **{"UNLOADED_RADIUS": 0.316 / meters, "WIDTH": 0.205 / meters},
        **{"FNOMIN": 4000 / newtons, "FZMAX": 1e4 / newtons, "VERTICAL_STIFFNESS": 220e3 / rate},
        **{"LONGITUDINAL_STIFFNESS": 360e3 / rate, "LATERAL_STIFFNESS": 140e3 / rate},
        VERTICAL_DAMPING=150 / rate,
        **{"CAMMIN": -math.degrees(0.2), "CAMMAX": math.degrees(0.2)},
        **{"NOMPRES": pressure, "INFLPRES": pressure},
    )
    assert fingerprint(path) == approx(fingerprint(TOURING))


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"PROPERTY_FILE_FORMAT": "'FTire'"}, "model is 'FTIRE'"),
        ({"PROPERTY_FILE_FORMAT": "'PAC89'", "FITTYP": None}, "model is 'PAC89'"),
        ({"FITTYP": 51}, "FITTYP = 51"),
        ({"PKY1": None, "PDX1": ""}, "lacks PDX1, PKY1"),
        ({"PDY1": "1,0"}, r"line \d+: PDY1 must be a number"),
        ({"PEX1": "nan"}, "PEX1 must be a number"),
        ({"LENGTH": "'metr'"}, "no unit of LENGTH. Did you mean 'metre'"),
        ({"UNLOADED_RADIUS": 316}, "UNLOADED_RADIUS, in SI units, must"),
        ({"FNOMIN": 0}, "FNOMIN"),
        ({"PCY1": 0}, "PCY1"),
        ({"PKX1": -21}, "PKX1"),
        ({"QDZ2": 5e3}, "its Mz reaches"),
        ({"NOTE": "x" * 1_000_000}, "1 MB"),
    ],
)
def test_a_file_that_cannot_be_used_is_refused_with_the_cause(tmp_path, values, message):
    with pytest.raises(InputError, match=f"edited.tir: .*{message}"):
        MagicFormula.load(edited(tmp_path, **values))


def test_what_is_no_tire_file_is_refused(tmp_path):
    (tmp_path / "empty.tir").touch()
    for path, message in (
        (tmp_path / "empty.tir", "no Magic Formula"),
        (tmp_path / "absent.tir", "No such file"),
        (tmp_path, tmp_path.name),
        ("a\0.tir", "name of a file"),
        (3, "must be a str"),
    ):
        with pytest.raises(InputError, match=message):
            MagicFormula.load(path)


def mutated(chance):
    lines = TEXT.splitlines()
    for _ in range(chance.randint(1, 5)):
        place, kind = chance.randrange(len(lines)), chance.random()
        if kind < 0.6:
            number = chance.choice([0, -1, 1e-300, 1e12, -1e12, 1e-9, "1e999", "''", "--", "٣"])
            lines[place] = re.sub("=.*", f"= {number}", lines[place])
        elif kind < 0.8:
            lines.insert(chance.randrange(len(lines)), lines.pop(place))
        else:
            lines[place] = lines[place][: chance.randrange(20)] + chance.choice("[]='$\0\x85")
    data = bytearray("\n".join(lines).encode())
    data[chance.randrange(len(data))] = chance.randrange(256)
    return data[: chance.randrange(len(data))] if chance.random() < 0.1 else data


@pytest.mark.filterwarnings("error")
def test_a_damaged_file_is_refused_or_gives_finite_forces(tmp_path):
    chance, path, taken = random.Random(0), tmp_path / "fuzzed.tir", 0
    for _ in range(500):
        path.write_bytes(mutated(chance))
        try:
            numbers = fingerprint(path)
        except InputError:
            continue
        taken += 1
        assert np.isfinite(numbers).all()
    assert 100 < taken < 450
