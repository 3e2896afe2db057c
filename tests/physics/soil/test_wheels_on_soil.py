"""Single wheels in a soil bin, against Bekker's and Janosi's equations."""

import csv
import math
import os
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

from physics import InputError, load_surface
from tests.soils import CLAY, KEYS, LOAM, SAND, exact_circle, surface_of
from tests.tire_files import needs_references
from tools.wong_reece import SoilBin, compare

REFERENCES = Path(os.environ.get("CONTACT_PATCH_REFERENCES", ""), "soil")
WHEELS = [(20, 0.06, 0.04), (800, 0.3, 0.12), (4000, 0.33, 0.22), (60000, 1.0, 0.7)]


def table(name):
    return list(csv.DictReader((REFERENCES / name).read_text().splitlines()))


@pytest.mark.parametrize("soil", [SAND, LOAM, CLAY])
@pytest.mark.parametrize("wheel", WHEELS)
def test_a_rolling_rigid_wheel_sinks_and_drags_as_bekker_says(soil, wheel, tmp_path):
    sinkage, resistance = exact_circle(soil, *wheel)
    rig = SoilBin(surface_of(tmp_path, soil), *wheel)
    assert rig.run() == approx((sinkage, -resistance), rel=0.03)
    assert rig.wheels[0].soil_resistance == approx(resistance, rel=0.03)


@needs_references
def test_six_published_soils_give_their_tabulated_sinkage_and_resistance(tmp_path):
    soils = {
        row.pop("soil"): dict(zip(KEYS, row.values(), strict=True)) for row in table("soils.csv")
    }
    for row in table("rigid_wheel_closed_forms.csv"):
        sinkage, resistance = float(row["z_exact_circle"]), float(row["Rc_exact_circle"])
        if not math.isnan(sinkage):
            wheel = float(row["W"]), float(row["D"]) / 2, float(row["b"])
            reading = SoilBin(surface_of(tmp_path, soils[row["soil"]]), *wheel).run()
            assert reading == approx((sinkage, -resistance), rel=0.03), row


@needs_references
def test_pull_and_sinkage_are_near_those_of_wong_and_reece():
    for row, ours in compare(REFERENCES / "wong_reece_pyterramechanics.csv", (0.2, 0.6)):
        assert ours.pull == approx(float(row["drawbar_pull"]), abs=0.1 * float(row["W"]))
        assert ours.sinkage == approx(float(row["sinkage"]), rel=0.2)


@pytest.mark.parametrize("wheel", WHEELS[1:])
def test_a_second_wheel_in_the_rut_meets_under_half_the_resistance(wheel, tmp_path):
    rig = SoilBin(surface_of(tmp_path, SAND), *wheel, places=(1.2, -1.2))
    rig.run(speed=2)  # the second wheel also meets the hollow that the first started in
    rig.run(speed=2)
    first, second = rig.wheels
    assert first.soil_resistance == approx(exact_circle(SAND, *wheel)[1], rel=0.03)
    assert second.soil_resistance < 0.1 * first.soil_resistance
    assert second.sinkage == approx(first.sinkage, rel=0.02)


@pytest.mark.parametrize("soil", [SAND, CLAY])
@pytest.mark.parametrize("wheel", WHEELS[1:])
def test_pull_rises_with_slip_as_janosi_says_and_stays_under_the_soils_strength(
    soil, wheel, tmp_path
):
    (load, radius, width), slips = wheel, np.array([0.02, 0.1, 0.3, 0.6])
    surface = surface_of(tmp_path, soil, digging=0)
    pulls = np.array([SoilBin(surface, *wheel).run(slip).pull for slip in slips.tolist()])
    sinkage, resistance = exact_circle(soil, *wheel)
    length = math.sqrt(sinkage * (2 * radius - sinkage))
    strength = width * length * soil["cohesion"]
    strength += load * math.tan(math.radians(soil["friction_angle"]))
    shear = slips * length / soil["shear_modulus"]
    thrust = strength * (1 - (1 - np.exp(-shear)) / shear)
    assert pulls == approx(thrust - resistance, abs=0.02 * strength)
    assert (np.diff(pulls) > 0).all() and pulls.max() < strength


@pytest.mark.parametrize("gravity", [9.81, 1.62])
def test_bulldozing_adds_the_passive_thrust_of_the_soil_ahead(gravity, tmp_path):
    wheel = WHEELS[2]
    sinkage, compaction = exact_circle(SAND, *wheel)
    flow = math.tan(math.radians(45 + 28 / 2))
    thrust = 1600 * gravity * (sinkage * flow) ** 2 / 2 + 2 * 1040 * sinkage * flow
    rig = SoilBin(surface_of(tmp_path, SAND, bulldozing=2), *wheel)
    rig.simulation.world.set_gravity((0, 0, -gravity))
    rig.node.mass = wheel[0] / gravity
    rig.run()
    pull = rig.run().pull
    assert -pull - compaction == approx(2 * wheel[2] * thrust, rel=0.05)


@pytest.mark.parametrize("depth", [0, 0.03])
def test_a_firm_layer_stops_a_wheel_however_it_spins(depth, tmp_path):
    rig = SoilBin(surface_of(tmp_path, SAND, depth=depth), *WHEELS[2])
    work = (990 + 1528430 * 0.22) * depth**2.1 / 2.1
    assert rig.run() == approx((depth, -work), rel=0.03, abs=1e-9 if depth else 1)
    assert rig.run(slip=0.95).sinkage == approx(depth)


@pytest.mark.parametrize("depth", [0, 0.001])
def test_a_rigid_wheel_that_can_hardly_sink_still_grips(depth, tmp_path):
    strength = WHEELS[2][0] * math.tan(math.radians(28))
    pull = SoilBin(surface_of(tmp_path, SAND, depth=depth), *WHEELS[2]).run(slip=0.6).pull
    assert 0.5 * strength < pull < strength


def test_a_larger_wider_or_softer_tire_floats_better(tmp_path):
    surface = surface_of(tmp_path, SAND)
    soft = SoilBin(surface, 4000, 0.33, 0.22)
    soft.wheels[0].update(tire_stiffness=1e5, tire_damping=200)
    rigid = SoilBin(surface, 4000, 0.33, 0.22).run()
    for rig in (SoilBin(surface, 4000, 0.6, 0.22), SoilBin(surface, 4000, 0.33, 0.4), soft):
        sinkage, pull = rig.run()
        assert sinkage < 0.85 * rigid.sinkage and -pull < -0.9 * rigid.pull


def test_lugs_pull_more_than_a_slick_on_soil_and_gravel_and_less_on_ice():
    def gain(surface):
        rigs = [SoilBin(surface, 2000, 0.4, 0.3) for _ in range(2)]
        for rig, tread in zip(rigs, (0, 1), strict=True):
            rig.wheels[0].friction.tread = tread
            rig.run(slip=0.3)
        return rigs[1].wheels[0].longitudinal_force / rigs[0].wheels[0].longitudinal_force

    assert gain("mud") > 1.5 and gain("gravel") > 1.2 and gain("ice") < 0.8
    assert gain("asphalt") == approx(1)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"kphi": -1}, "kphi must be a number from 0"),
        ({"kphi": 0, "kc": 0}, "would bear no load"),
        ({"friction_angle": 90}, "friction_angle must be a number from 0 to 60 °"),
        ({"n": "nan"}, "n must be a number"),
        ({"cohesoin": 1}, "Did you mean 'cohesion'"),
    ],
)
def test_a_wrong_soil_is_refused_by_file_and_key(changes, message, tmp_path):
    with pytest.raises(InputError, match=f"soil0.toml: .*{message}"):
        load_surface(surface_of(tmp_path, SAND, **changes))


def test_a_soil_must_be_a_table_with_all_its_constants(tmp_path):
    with pytest.raises(InputError, match="lacks kc, cohesion, friction_angle, shear_modulus"):
        load_surface(surface_of(tmp_path, {"n": 1, "kphi": 1e6}))
    (tmp_path / "word.toml").write_text('soil = "sand"')
    with pytest.raises(InputError, match="soil must be a"):
        load_surface(tmp_path / "word.toml")
