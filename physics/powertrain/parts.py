"""The settings and readings of engine, clutch, gearbox, differentials and tracks."""

from physics.core.fields import Choice, Curve, Flag, Integer, Number, Numbers, OtherTerm, Vector
from physics.core.records import READING, SETTING, Record
from physics.wheel.record import ANGULAR_VELOCITY_TO_RPM

TORQUES = (0.0, 1e9)  # N·m
RATIOS = (0.05, 200.0)
OPEN, LIMITED_SLIP, LOCKED = range(3)


class Engine(Record):
    """Gives `torque_curve` at full throttle, and drags with the throttle shut."""

    idle_rpm = Number(SETTING, "rpm", "A governor keeps it from stalling.", 800, (100, 5000))
    max_rpm = Number(SETTING, "rpm", "The limiter.", 6500, (500, 30000))
    inertia = Number(SETTING, "kg·m²", "Crank and flywheel.", 0.15, (1e-12, 1e5), derived=True)
    braking_torque = Number(
        SETTING, "N·m", "Drag at the limiter, throttle shut.", 40, TORQUES, derived=True
    )
    rpm = OtherTerm(READING, "rpm", "Crank speed.", lambda e: e.speed * ANGULAR_VELOCITY_TO_RPM)
    torque = Number(READING, "N·m", "At the crank.")
    load = Number(READING, "", "The throttle that it really gets, after governor and limiter.")
    speed = Number()  # rad/s
    idle_raise = Number()  # rad/s, to power a steering drive
    full_torque = Number()  # at this speed
    accessory_torque = Number()
    torque_curve = Curve(
        ("rpm", "N·m"),
        "Torque at full throttle.",
        ((800, 130), (4000, 220), (6500, 180)),
        (0, 30000),
        (0, 1e6),
    )


class Clutch(Record):
    """Works itself: it bites as the engine rises from idle, and opens for each shift."""

    max_torque = Number(SETTING, "N·m", "The most that it passes.", 400, TORQUES, derived=True)
    launch_rpm = Number(
        SETTING, "rpm", "Fully closed here, at full throttle.", 3000, (100, 30000), derived=True
    )
    torque = Number(READING, "N·m", "Passed to the gearbox.")
    slip_rpm = Number(READING, "rpm", "Engine speed less the gearbox's.")
    impulse = Number()


class Gearbox(Record):
    """Ratios, and when the automatic changes them."""

    automatic = Flag(SETTING, "Otherwise it follows controls.gear.", True)
    final_drive = Number(SETTING, "", "Multiplies every gear.", 3.9, RATIOS)
    reverse_ratio = Number(SETTING, "", "Reverse gear.", 3.4, RATIOS)
    low_range_ratio = Number(SETTING, "", "Multiplies every gear in low range.", 1, (1, 20))
    efficiency = Number(SETTING, "", "Share of the power that reaches the wheels.", 0.9, (0.3, 1))
    shift_time = Number(SETTING, "s", "Without drive, at each shift.", 0.3, (0, 3))
    light_upshift = Number(SETTING, "", "Share of max_rpm, throttle shut.", 0.4, (0.2, 0.95))
    full_upshift = Number(SETTING, "", "Share of max_rpm, at full throttle.", 0.92, (0.3, 0.97))
    gear = Integer(READING, "-1 is reverse and 0 is neutral.", 1)
    ratio = Number(READING, "", "Engine turns per wheel turn.")
    shift_left = Number()  # s
    since_shift = Number(default=1e3)  # s
    last_shift = Integer()  # +1 up, -1 down
    shift_throttle = Number()
    road_speed = Number()
    tread_speed = Number()  # m/s; the road speed plus the driven tires' slip, up to their peak
    plateau_time = Number()  # s for which speed and throttle have stayed near these:
    plateau_speed = Number()
    plateau_throttle = Number()
    acceleration = Number()  # smoothed, like the torque that gave it
    axle_torque = Number()
    count = Integer(default=5)
    ratios = Numbers("Forward gears, from first up.", (3.5, 2.1, 1.4, 1.03, 0.82), RATIOS)


class Differential(Record):
    """Splits torque, and resists a difference in speed up to a limit."""

    kind = Choice(SETTING, "How it resists.", ("open", "limited_slip", "locked"))
    kind_index: int
    has_locker = Flag(SETTING, "Locks while controls.lock_differentials is on.")
    preload = Number(
        SETTING, "N·m", "Limited slip: resistance with no drive.", 50, TORQUES, derived=True
    )
    locking = Number(SETTING, "", "Limited slip: torque difference per torque in.", 0.4, (0, 1))


class Tracks(Record):
    """Belts that join the wheels of each side, steered by a difference in their speeds."""

    idler = Vector(
        SETTING, "m", "The right front end wheel's center.", (1.4, 3.2, 0.95), (-50, 50)
    ).structural()
    sprocket = Vector(
        SETTING, "m", "The right rear one's.", (1.4, -3.2, 0.95), (-50, 50)
    ).structural()
    belt_mass = Number(SETTING, "kg", "Of one belt, as inertia only.", 2000, (0, 1e5), derived=True)
    belt_stiffness = Number(
        SETTING, "N/m", "Against ground that pokes in between wheels.", 4e6, (1, 1e9), derived=True
    )
    pivot_speed = Number(
        SETTING, "m/s", "Each belt's change at full steer.", 1.6, (0.01, 10), derived=True
    )
    steering_torque = Number(
        SETTING, "N·m", "The most that steering moves between sides.", 1e5, TORQUES, derived=True
    )
    left_speed = Number(READING, "m/s", "The left belt.")
    right_speed = Number(READING, "m/s", "The right belt.")
    left_distance = Number(READING, "m", "How far the left belt has run.")
    right_distance = Number(READING, "m", "How far the right belt has run.")
    local_idler = Vector()  # from the center of mass
    local_sprocket = Vector()
