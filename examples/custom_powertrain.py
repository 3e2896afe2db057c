"""Your own powertrain, run at the substep rate: an electric motor at each rear wheel."""

from panda3d.bullet import BulletPlaneShape, BulletRigidBodyNode

from physics import Blueprint, Simulation, Vehicle, WheelController

MAX_TORQUE = 1100.0  # N·m at each wheel
MAX_POWER = 70e3  # W at each wheel
RESPONSE_TIME = 0.02  # s in which the torque follows the pedal


class ElectricDrive:
    """Constant torque, and then constant power. It counts the energy that it gives."""

    def __init__(self, wheels: tuple[WheelController, ...]) -> None:
        self.wheels, self.pedal, self.energy = wheels, 0.0, 0.0

    def step(self, dt: float) -> None:
        for wheel in self.wheels:
            available = min(MAX_TORQUE, MAX_POWER / max(abs(wheel.angular_velocity), 1.0))
            change = self.pedal * available - wheel.motor_torque
            wheel.motor_torque += change * min(dt / RESPONSE_TIME, 1.0)
            self.energy += wheel.motor_torque * wheel.angular_velocity * dt


sim, ground = Simulation(), BulletRigidBodyNode("ground")
ground.add_shape(BulletPlaneShape((0, 0, 1), 0))
sim.world.attach(ground)

# Without its engine the coupe keeps its steering and brakes, and leaves motor_torque to you.
glider = Blueprint.load("coupe", {"engine": None, "gearbox": None, "axles.rear.drive_share": 0})
car = Vehicle.spawn(sim, glider)
drive = ElectricDrive(car.wheels[2:])
car.group.substep_callback = drive.step

drive.pedal = 1.0
while car.speed < 100 / 3.6:
    sim.tick()
print(f"0-100 km/h in {sim.time:.1f} s, on {drive.energy / 1e3:.0f} kJ")
