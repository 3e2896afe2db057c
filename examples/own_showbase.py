"""A car in your own ShowBase. Drive with the arrow keys, and hold R for reverse."""

from direct.showbase.ShowBase import ShowBase
from panda3d.bullet import BulletPlaneShape, BulletRigidBodyNode
from panda3d.core import AmbientLight, DirectionalLight, Vec3, load_prc_file_data

from models.mesh import Paint, merge  # `models` stands in for your own meshes
from models.primitives import box
from models.vehicles.parts import parts_of
from physics import Simulation, SkidMarks, Vehicle

load_prc_file_data("", "framebuffer-srgb true")  # the meshes' colors are linear
app, sim = ShowBase(), Simulation()
app.disable_mouse()
app.set_background_color(0.3, 0.5, 0.85, 1)
for light, brightness in ((AmbientLight("sky"), 0.35), (DirectionalLight("sun"), 0.8)):
    light.set_color((brightness, brightness, brightness, 1))
    app.render.set_light(lamp := app.render.attach_new_node(light))
    lamp.set_hpr(30, -55, 0)

ground = BulletRigidBodyNode("ground")
ground.add_shape(BulletPlaneShape((0, 0, 1), 0))
sim.world.attach(ground)
tiles = [box((20, 20, 1), Paint(gray), center=(0, 0, -0.5)) for gray in ("#7d838b", "#969ca4")]
grid = range(-25, 26)
merge(tiles[(x + y) % 2].moved(20 * x, 20 * y) for x in grid for y in grid).attach_to(app.render)

car = Vehicle.spawn(sim, "rally")
parts, marks = parts_of(car.blueprint), SkidMarks(sim, app.render)
parts.body.copy_to(car.visual).set_pos(-car.blueprint.body.center_of_mass)
for wheel, meshes in zip(car.wheels, parts.wheels, strict=True):
    meshes.rotating.copy_to(wheel.visual.rotating)
sim.visuals.root.reparent_to(app.render)


def update(task: object) -> int:
    is_down, controls, dt = app.mouseWatcherNode.is_button_down, car.controls, app.clock.dt
    controls.throttle, controls.brake = is_down("arrow_up"), is_down("arrow_down")
    controls.reverse = is_down("r")
    steer = (is_down("arrow_right") - is_down("arrow_left")) / (1 + (car.speed / 9) ** 2)
    controls.steer += (steer - controls.steer) * min(8 * dt, 1)  # gently, and less at speed
    sim.advance(dt)
    app.camera.set_pos(car.visual, 0, -13, 3.5)
    app.camera.look_at(car.visual.get_pos() + Vec3.up())
    return 1  # Task.cont


app.task_mgr.add(update)
app.run()
