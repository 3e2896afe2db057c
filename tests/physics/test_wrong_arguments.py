"""Every public call refuses an argument of the wrong type with an `InputError`."""

import numpy as np
import pytest
from panda3d.core import NodePath

import physics
from physics import Fleet, InputError, Vehicle, lab
from physics.blueprint.saving import save_preset
from tests.scenes import flat_world, reference_car

SQUARE = [(0, 0), (50, 0), (50, 50), (0, 50)]

# Wrong for every argument below, and then what is also wrong for each kind of argument.
ALWAYS = [object(), b"abc", {1, 2, 3}, 1j, [object()] * 3]
NOT_TEXT = [5, 0, 2.5, ["sedan"], [], {"a": 1}, {}, np.zeros(3)]
NOT_NUMBERS = ["1", "", [1], [], {}, np.zeros(3), float("nan")]
WRONG = {
    "object": [*NOT_TEXT, "sedan", None],
    "optional object": [*NOT_TEXT, "sedan"],
    "text": [*NOT_TEXT, None],
    "optional text": NOT_TEXT,
    "number": [*NOT_NUMBERS, None, True],
    "whole": [*NOT_NUMBERS, None, True, 300.5],
    "optional number": [*NOT_NUMBERS, True],
    "optional whole": [*NOT_NUMBERS, True, 300.5],
    "flag": ["no", "", None, 2.5, [], np.zeros(3)],
    "vector": [5, "abc", {0: 1, 1: 2, 2: 3}, {0: 1, 1: 2, 2: 3}.keys(), np.array(1.0), [[1]] * 3],
    "list": [5, 0, [5], [[1]], np.array(1.0)],
    "table": [5, 0, "", "body.mass", [("body.mass", 1500)], [], {5: 5}, np.zeros(3)],
    "points": [5, None, "abc", [1, 2], [(0, 0), (1,)], [("a", "b")] * 4, set(SQUARE)],
}

CALLS = [
    ("optional object", "Simulation(x)"),
    ("number", "Simulation(tick_rate=x)"),
    ("number", "Simulation(substep_rate=x)"),
    ("optional whole", "Simulation(threads=x)"),
    ("whole", "sim.threads = x"),
    ("whole", "sim.tick(x)"),
    ("number", "sim.advance(x)"),
    ("object", "sim.add(x)"),
    ("object", "sim.remove(x)"),
    ("object", "sim.between_ticks(x)"),
    ("object", "sim.group_of(x)"),
    ("object", "sim.crushed_by(x)"),
    ("vector", "sim.cast_ray(x, (0, 0, -1), 1)"),
    ("vector", "sim.cast_ray((0, 0, 1), x, 1)"),
    ("number", "sim.cast_ray((0, 0, 1), (0, 0, -1), x)"),
    ("object", "sim.before_tick.add(x)"),
    ("object", "sim.before_tick.keep(x)"),
    ("object", "sim.before_tick.remove(x)"),
    ("optional object", "sim.before_tick = x"),
    ("object", "sim.visuals.follow(x)"),
    ("object", "sim.visuals.forget(x)"),
    ("object", "sim.visuals.freeze_wheels(x)"),
    ("flag", "sim.visuals.freeze_wheels(group, x)"),
    ("object", "Vehicle(x, sedan)"),
    ("object", "Vehicle(sim, x)"),
    ("object", "Vehicle.spawn(x, 'sedan')"),
    ("text", "Vehicle.spawn(sim, x)"),
    ("vector", "Vehicle.spawn(sim, sedan, x)"),
    ("number", "Vehicle.spawn(sim, sedan, heading=x)"),
    ("vector", "car.reset(x)"),
    ("optional number", "car.reset(heading=x)"),
    ("number", "car.overlapping(x)"),
    ("whole", "car.shift(x)"),
    ("object", "car.apply(x)"),
    ("object", "car.attach_trailer(x)"),
    ("object", "car.can_tow(x)"),
    ("object", "car.hitch_gap(x)"),
    ("number", "car.engine.max_rpm = x"),
    ("flag", "car.controls.reverse = x"),
    ("vector", "car.gearbox.ratios = x"),
    ("points", "wheel.spring.force_curve = x"),
    ("object", "WheelControllerGroup(x)"),
    ("object", "group.register(x)"),
    ("object", "group.deregister(x)"),
    ("list", "group.ignored_bodies = x"),
    ("optional object", "group.substep_callback = x"),
    ("vector", "group.add_force(x)"),
    ("vector", "group.add_force((0, 0, 0), x)"),
    ("vector", "group.add_torque(x)"),
    ("vector", "WheelController(x)"),
    ("vector", "wheel.place_hub(x)"),
    ("text", "wheel.is_derived(x)"),
    ("object", "wheel.spring = x"),
    ("text", "wheel.cast_mode = x"),
    ("flag", "wheel.show_gizmos = x"),
    ("optional object", "wheel.fit_to_visual(x)"),
    ("optional object", "wheel.position_to_visual(x)"),
    ("optional object", "wheel.find_or_spawn_visual_containers(x)"),
    ("number", "Pacejka(x)"),
    ("text", "Blueprint.load(x)"),
    ("table", "Blueprint.load('sedan', x)"),
    ("table", "sedan.with_values(x)"),
    ("object", "Blueprint(x, x)"),
    ("object", "save_preset(x, folder / 'a.toml')"),
    ("text", "save_preset(sedan, x)"),
    ("flag", "save_preset(sedan, folder / 'a.toml', x)"),
    ("text", "load_surface(x)"),
    ("list", "Fleet(x)"),
    ("text", "fleet.read(x)"),
    ("text", "fleet.read_wheels(x)"),
    ("points", "fleet.set_controls(throttle=x)"),
    ("object", "Snapshot(x)"),
    ("flag", "Snapshot(sim, x)"),
    ("flag", "Snapshot(sim).restore(x)"),
    ("object", "Playback(x)"),
    ("number", "Playback(sim, x)"),
    ("number", "with Playback(sim).at(x): pass"),
    ("object", "Rewind(x)"),
    ("number", "Rewind(sim, x)"),
    ("number", "Rewind(sim).go_back(x)"),
    ("object", "Gizmos(x, scene)"),
    ("object", "Gizmos(sim, x)"),
    ("list", "Gizmos(sim, scene, x)"),
    ("flag", "Gizmos(sim, scene, visible=x)"),
    ("object", "Gizmos.of(x)"),
    ("text", "Gizmos(sim, scene).toggle_layer(x)"),
    ("object", "Gizmos(sim, scene).pick(x)"),
    ("object", "SkidMarks(x, scene)"),
    ("object", "SkidMarks(sim, x)"),
    ("whole", "SkidMarks(sim, scene, x)"),
    ("flag", "SkidMarks(sim, scene).enabled = x"),
    ("text", "lab.run(x, 'sedan')"),
    ("text", "lab.run('drop', x)"),
    ("optional text", "lab.run('drop', sedan, x)"),
    ("table", "lab.run('drop', sedan, None, x)"),
    ("text", "lab.sweep(x, sedan, MASS)"),
    ("text", "lab.sweep('drop', x, MASS)"),
    ("table", "lab.sweep('drop', sedan, x)"),
    ("list", "lab.sweep('drop', sedan, {'look.style': x})"),
    ("optional text", "lab.sweep('drop', sedan, MASS, x)"),
    ("table", "lab.sweep('drop', sedan, MASS, values=x)"),
    ("optional whole", "lab.sweep('drop', sedan, MASS, processes=x)"),
    ("object", "lab.Recorder(x)"),
    ("list", "lab.Recorder(car, x)"),
    ("flag", "lab.Recorder(car, 'speed', x)"),
    ("optional whole", "lab.Recorder(car, 'speed', capacity=x)"),
    ("text", "recorder[x]"),
    ("whole", "recorder.newest('speed', x)"),
    ("object", "lab.analyze_suspension(x)"),
    ("object", "lab.tune_suspension(x, 1, 1)"),
    ("number", "lab.tune_suspension(sedan, x, 1)"),
    ("number", "lab.tune_suspension(sedan, 1, x)"),
    ("list", "lab.tune_suspension(sedan, 1, 1, x)"),
    ("object", "lab.Autopilot(x, SQUARE)"),
    ("points", "lab.Autopilot(car, x)"),
    ("number", "lab.Autopilot(car, SQUARE, x)"),
    ("object", "lab.Driver(x)"),
    ("object", "driver.follow(x, 0)"),
    ("number", "driver.follow(line, x)"),
    ("number", "driver.turn(x)"),
    ("number", "driver.hold_speed(x)"),
    ("number", "driver.hold_speed(1, x)"),
    ("number", "driver.drive(x)"),
    ("points", "lab.Line(x)"),
    ("flag", "lab.Line(SQUARE, x)"),
    ("number", "line.curvature(x)"),
    ("number", "line.locate(x, 0, 0)"),
    ("number", "line.locate(0, 0, x)"),
    ("number", "line.nearest(0, x)"),
]


@pytest.fixture
def names(tmp_path):
    sim = flat_world()
    car, group = Vehicle.spawn(sim, "sedan"), reference_car(sim, at=(10, 0, 0)).group
    return {name: getattr(physics, name) for name in physics.__all__} | {
        "lab": lab,
        "save_preset": save_preset,
        "SQUARE": SQUARE,
        "MASS": {"body.mass": [1500]},
        "sim": sim,
        "car": car,
        "sedan": car.blueprint,
        "group": group,
        "wheel": group.wheels[0],
        "fleet": Fleet([car]),
        "recorder": lab.Recorder(car, "speed"),
        "driver": lab.Driver(car),
        "line": lab.Line(SQUARE),
        "scene": NodePath("scene"),
        "folder": tmp_path,
    }


@pytest.mark.parametrize(("kind", "call"), CALLS, ids=[call for _, call in CALLS])
def test_argument_of_the_wrong_type_is_refused(names, kind, call):
    faults = []
    for value in (*ALWAYS, *WRONG[kind]):
        try:
            exec(call, names | {"x": value})
            faults.append(f"{value!r} was accepted")
        except InputError:
            pass
        except Exception as error:
            faults.append(f"{value!r} raised {error!r}")
    assert not faults
    names["sim"].tick()
    assert not list(names["folder"].iterdir())
