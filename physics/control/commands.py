"""A vehicle's commands, and the parts that only pass them on: steering, brakes and turret."""

from physics.core.fields import Flag, Integer, Number
from physics.core.records import Record
from physics.core.roles import CONTROL, DERIVED, READING, SETTING, STATE
from physics.powertrain.records import TORQUES


class DriverControls(Record):
    """What the driver does. Each keeps its value until it is set again."""

    throttle = Number(CONTROL, "", "Accelerator.", 0, (0, 1))
    brake = Number(CONTROL, "", "Brake pedal. It only brakes.", 0, (0, 1))
    handbrake = Number(CONTROL, "", "Parking brake.", 0, (0, 1))
    steer = Number(CONTROL, "", "Positive turns right.", 0, (-1, 1))
    clutch = Number(CONTROL, "", "Pedal: 1 disconnects the engine.", 0, (0, 1))
    gear = Integer(CONTROL, "A manual gearbox's lever: -1 is reverse, 0 neutral.", 1, (-1, 18))
    reverse = Flag(CONTROL, "Selects reverse.")
    neutral = Flag(CONTROL, "Selects neutral.")
    low_range = Flag(CONTROL, "Selects the low range.")
    lock_differentials = Flag(CONTROL, "Locks each differential that has a locker.")
    cruise_speed = Number(CONTROL, "m/s", "To reach and hold. 0 is off.", 0, (0, 150))
    turret = Number(CONTROL, "", "Turns a turret, positive to the right.", 0, (-1, 1))


class Steering(Record):
    max_angle = Number(SETTING, "°", "At the middle of a fully steered axle.", 35, (0, 70))
    ackermann = Number(SETTING, "", "1 aims all wheels at one center; 0 is parallel.", 1, (0, 1))
    ratio = Number(SETTING, "", "Handwheel degrees per road-wheel degree.", 15, (0.5, 50))
    torque = Number(
        READING, "N·m", "The road's on the handwheel, with no power assist. Positive to the right."
    )
    curvature = Number(DERIVED)  # 1/m of path per tangent of the angle
    applied = Number(STATE)  # the command that the wheels' angles were set for


class Brakes(Record):
    max_torque = Number(SETTING, "N·m", "Of all wheels together.", 6000, TORQUES, derived=True)
    handbrake_torque = Number(
        SETTING, "N·m", "Of all its wheels together.", 3000, TORQUES, derived=True
    )
    build_time = Number(SETTING, "s", "To full pressure. It releases in half that.", 0, (0, 1))
    split_grip = Number(
        SETTING, "g", "Grip that ABS lets a steered wheel use beyond its partner's.", 0.25, (0, 5)
    )


class Turret(Record):
    rate = Number(SETTING, "°/s", "How fast it turns. 0 is no turret.", 0, (0, 360))
    angle = Number(STATE, "°", "Positive to the right.")
