"""Six wheels on a Bullet body of your own: a rover that drives over a ledge onto gravel."""

from panda3d.bullet import BulletBoxShape, BulletRigidBodyNode
from panda3d.core import NodePath, Vec3

from physics import Simulation, Spring, Wheel, WheelController, WheelControllerGroup

CRUISING_SPEED = 2.0  # m/s

sim = Simulation()


def add_box(size: Vec3, center: Vec3, mass: float = 0) -> "NodePath[BulletRigidBodyNode]":
    body = NodePath(BulletRigidBodyNode("box"))
    body.node().add_shape(BulletBoxShape(size / 2))
    body.node().set_mass(mass)
    body.set_pos(center)
    sim.world.attach(body.node())
    return body


floor = add_box(Vec3(100, 100, 1), Vec3(0, 0, -0.5))
ledge = add_box(Vec3(10, 40, 0.15), Vec3(0, 25, 0.075))
ledge.set_tag("surface", "gravel")
chassis = add_box(Vec3(1.2, 2.4, 0.3), Vec3(0, 0, 0.55), mass=400)

# Spring force, damping and grip are left out, so they follow from the mass and the wheel count.
rover = WheelControllerGroup(chassis)
for y in (1.0, 0.0, -1.0):
    for x in (-0.8, 0.8):
        size, spring = Wheel(radius=0.35, width=0.25), Spring(max_length=0.35)
        rover.register(WheelController(position=(x, y, 0), wheel=size, spring=spring))
sim.add(rover)


def hold_speed() -> None:
    for wheel in rover.wheels:
        shortfall = CRUISING_SPEED - wheel.angular_velocity * wheel.wheel.radius
        wheel.motor_torque = max(-120, min(150 * shortfall, 120))


sim.before_tick.add(hold_speed)
for _ in range(6):
    sim.tick(100)
    hit = rover.wheels[0].wheel_hit
    loads = " ".join(f"{wheel.load:4.0f}" for wheel in rover.wheels)
    print(f"{chassis.get_y():5.1f} m   loads {loads} N   surface {hit and hit.surface}")
