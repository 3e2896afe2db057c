"""A car in your own ShowBase. Drive with the arrow keys, and hold R for reverse."""

from direct.showbase.ShowBase import ShowBase
from panda3d.bullet import BulletPlaneShape, BulletRigidBodyNode
from panda3d.core import AmbientLight, DirectionalLight, Vec3, load_prc_file_data

from models.mesh import Paint, merge
from models.primitives import box
from models.vehicles.parts import parts_of  # stands in for your own models
from physics import Simulation, SkidMarks, Vehicle

load_prc_file_data("", "framebuffer-srgb true")  # the meshes' colors are linear
app, sim, held = ShowBase(), Simulation(), set[str]()
ground = BulletRigidBodyNode("ground")
ground.add_shape(BulletPlaneShape((0, 0, 1), 0))
sim.world.attach(ground)
car = Vehicle.spawn(sim, "rally")
sim.visuals.root.reparent_to(app.render)
parts, marks = parts_of(car.blueprint), SkidMarks(sim, app.render)
parts.body.copy_to(car.visual).set_pos(car.blueprint.body.center_of_mass * -1.0)
for wheel, meshes in zip(car.wheels, parts.wheels, strict=True):
    meshes.rotating.copy_to(wheel.visual.rotating)
tiles = [box((20, 20, 1), Paint(gray), center=(0, 0, -0.5)) for gray in ("#7d838b", "#969ca4")]
grid = range(-25, 26)
merge(tiles[(x + y) % 2].moved(20 * x, 20 * y) for x in grid for y in grid).attach_to(app.render)
for light, brightness in ((AmbientLight("sky"), 0.35), (DirectionalLight("sun"), 0.8)):
    light.set_color((brightness, brightness, brightness, 1))
    app.render.set_light(lamp := app.render.attach_new_node(light))
    lamp.set_hpr(30, -55, 0)
app.set_background_color(0.3, 0.5, 0.85, 1)
app.disable_mouse()
for key in ("arrow_up", "arrow_down", "arrow_left", "arrow_right", "r"):
    app.accept(key, held.add, [key])
    app.accept(f"{key}-up", held.discard, [key])


def update(task: object) -> int:
    car.controls.throttle, car.controls.brake = int("arrow_up" in held), int("arrow_down" in held)
    steer = (("arrow_right" in held) - ("arrow_left" in held)) / (1 + (car.speed / 9) ** 2)
    car.controls.steer += (steer - car.controls.steer) * min(8 * app.clock.dt, 1)
    car.controls.reverse = "r" in held
    sim.advance(app.clock.dt)
    app.camera.set_pos(car.visual, 0, -13, 3.5)
    app.camera.look_at(car.visual.get_pos() + Vec3.up())
    return 1  # Task.cont


app.task_mgr.add(update)
app.run()
