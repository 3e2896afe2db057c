"""Someone else's `game.py`, with its own ShowBase and lights. It tries each part alone.

It prints what it measures as JSON.
"""

import json
import sys

import numpy as np
from direct.showbase.ShowBase import ShowBase
from panda3d.bullet import BulletPlaneShape, BulletRigidBodyNode
from panda3d.core import AmbientLight, CardMaker, DirectionalLight, load_prc_file_data

import drivekit
from physics import Simulation, Vehicle

FRAME = 1 / 30


def picture():
    base.graphics_engine.render_frame()
    pixels = np.frombuffer(base.win.get_screenshot().get_ram_image_as("RGB"), np.uint8)
    return pixels.reshape(base.win.get_y_size(), -1, 3)[::-1].astype(int)


def changed(before):
    return np.abs(picture() - before).max(axis=2) > 8


def look(eye, target):
    base.camera.set_pos(*eye)
    base.camera.look_at(*target)


def run(part, seconds):
    for _ in range(round(seconds / FRAME)):
        sim.advance(FRAME)
        part.update(FRAME)


def level_alone():
    level.show(base)
    look((0, 0, 40), (0, 0.01, 0))
    seen = picture()
    return {"road": seen[100, 150].tolist(), "lawn": seen[100, 10].tolist()}


def vehicle_alone(preset):
    look((0, -7, 1.5), (0, 0, 0.7))
    empty, views = picture(), drivekit.VehicleViews(base, sim)
    car = Vehicle.spawn(sim, preset)
    other = Vehicle.spawn(sim, preset, (0, -30, 0))  # behind the camera, with the same materials
    run(views, 1)
    released, seen = picture(), {"pixels": int(changed(empty).sum())}
    for caster in base.render.find_all_matches("**/caster"):
        caster.stash()
    seen["of casters"] = int(changed(released).sum())
    for name, vehicle in (("lit by another's brake", other), ("lit by its brake", car)):
        vehicle.controls.brake = 1
        views.update()
        seen[name] = int(((picture() - released)[..., 0] > 40).sum())
        vehicle.controls.brake = 0
    views.update()
    seen["still lit"] = int(changed(released).sum())
    car.remove()
    other.remove()
    views.update()
    return seen | {"left": int(changed(empty).sum())}


def player_alone(car):
    player = drivekit.Player(base, car)
    base.messenger.send("key-down", ["w"])
    run(player, 1.5)
    player.destroy()
    return car.speed


def cameras_alone(car):
    cameras, places = drivekit.Cameras(base, car), {}
    for cameras.mode in ("chase", "hood"):
        run(cameras, 0.2)
        places[cameras.mode] = tuple(base.cam.get_pos(car.visual))
    return places


def effects_alone(car):
    look((5, -9, 9), (2, 0, 0))
    before, effects = picture(), drivekit.Effects(base, sim)
    car.body.node().linear_velocity = (10, 0, 0)
    run(effects, 0.4)
    change = (picture() - before).sum(axis=2)
    effects.destroy()
    return {"smoke": int((change > 40).sum()), "marks": int((change < -20).sum())}


def ruts_alone():
    """A card of the game's own, over mud. The middle of the picture is in the left rut."""
    soft, maker = Simulation(), CardMaker("own ground")
    mud = BulletRigidBodyNode("mud")
    mud.add_shape(BulletPlaneShape((0, 0, 1), 0))
    mud.set_tag("surface", "mud")
    soft.world.attach(mud)
    maker.set_frame(-50, 50, -50, 50)
    maker.set_has_normals(True)
    ground = base.render.attach_new_node(maker.generate())
    ground.set_pos_hpr((500, 0, 0), (0, -90, 0))
    ground.set_color(0.12, 0.055, 0.02, 1)
    truck = Vehicle.spawn(soft, "truck", (500, 0, 0), speed=5)
    look((499, 1, 4), (499, 1.01, 0))
    before, ruts = picture(), drivekit.RutView(base, soft, ground)
    soft.tick(60)
    run(ruts, 0.3)
    shade = picture()[100, :, 0] / before[100, :, 0]
    ruts.destroy()
    seen = {"floor": shade[150], "edge": shade.max(), "left": int(changed(before).sum())}
    truck.remove()
    ground.remove_node()
    return seen


def dial_alone(car):
    before, dial = picture(), drivekit.Dial(base, car, "mph")
    dial.update()
    rows, columns = np.nonzero(changed(before))
    dial.destroy()
    return {"pixels": len(rows), "top": int(rows.min()), "left": int(columns.min())}


def stage_alone():
    maker = CardMaker("own model")
    maker.set_frame(-1, 1, -1, 1)
    card = base.render.attach_new_node(maker.generate())
    card.set_pos_hpr((-30, 0, 2), (0, -90, 0))
    card.set_color(0xC0 / 255, 0x80 / 255, 0x40 / 255, 1)
    look((-30, 0, 12), (-30, 0.01, 0))
    before, stage = picture(), drivekit.Stage(base, "low")
    level.show(base)
    stage.update()
    staged = picture()
    lawn = staged[staged[..., 1] > staged[..., 0] + 20][:, 1]
    seen = {"card": staged[100, 150].tolist(), "shadow": int((lawn < 0.8 * np.median(lawn)).sum())}
    seen["corner"] = staged[0, -1].tolist()
    stage.destroy()
    return seen | {"left": int(changed(before).sum())}


def with_car(trial):
    car = Vehicle.spawn(sim, "sedan")
    seen = trial(car)
    car.remove()
    return seen


load_prc_file_data("", "win-size 300 200\nframebuffer-srgb true\naudio-library-name null")
if sys.platform == "linux":
    load_prc_file_data("", "load-display p3headlessgl")
base, sim = ShowBase(windowType="offscreen"), Simulation()
base.disable_mouse()
for light, brightness in ((AmbientLight("sky"), 0.35), (DirectionalLight("sun"), 0.8)):
    light.set_color((brightness, brightness, brightness, 1))
    base.render.set_light(lamp := base.render.attach_new_node(light))
    lamp.set_hpr(30, -55, 0)
level = drivekit.load_level("track.glb", sim.world)
found = {"loader's imports": sorted({"sdl2", "imgui_bundle"} & sys.modules.keys())}
found["level"] = level_alone()
found |= {preset: vehicle_alone(preset) for preset in ("coupe", "imported.toml")}
for trial in (player_alone, cameras_alone, effects_alone, dial_alone):
    found[trial.__name__] = with_car(trial)
found["ruts"] = ruts_alone()
found["stage"] = stage_alone()
print(json.dumps(found | {"imports game": "game" in sys.modules}))
