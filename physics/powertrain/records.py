"""The settings, state and readings of engine, clutch, gearbox, differentials and axles."""

from physics.core.fields import Choice, Computed, Curve, Flag, Integer, Number, Numbers
from physics.core.records import Part, PartList, Record, Struct
from physics.core.roles import DERIVED, INPUT, READING, SCRATCH, SETTING, STATE
from physics.core.units import ANGULAR_VELOCITY_TO_RPM

MAX_WHEELS = 64
MAX_AXLES = MAX_WHEELS // 2
TORQUES = (0.0, 1e9)  # N·m
RATIOS = (0.05, 200.0)
FRACTIONS = (0.0, 1.0)
OPEN, LIMITED_SLIP, LOCKED = range(3)


class Demands(Struct):
    """What the actuators are asked for in this tick, once the aids have had their say."""

    throttle = Number()
    brake = Number()
    handbrake = Number()
    clutch = Number()
    idle_raise = Number()  # rad/s
    accessory_torque = Number()  # N·m that a steering drive takes from the engine
    lock_differentials = Flag()


class Engine(Record):
    """Gives `torque_curve` at full throttle, and drags with the throttle shut."""

    is_fitted = Flag(DERIVED, "Whether the vehicle has one.")
    idle_rpm = Number(SETTING, "rpm", "A governor keeps it from stalling.", 800, (100, 5000))
    max_rpm = Number(SETTING, "rpm", "The limiter.", 6500, (500, 30000))
    inertia = Number(SETTING, "kg·m²", "Crank and flywheel.", 0.15, (1e-12, 1e5), derived=True)
    braking_torque = Number(
        SETTING, "N·m", "Drag at the limiter, throttle shut.", 40, TORQUES, derived=True
    )
    torque_curve = Curve(
        ("rpm", "N·m"),
        "Torque at full throttle.",
        ((800, 130), (4000, 220), (6500, 180)),
        (0, 30000),
        (0, 1e6),
    )
    rpm = Computed(float, "rpm", "Crank speed.", lambda e: e.speed * ANGULAR_VELOCITY_TO_RPM)
    torque = Number(READING, "N·m", "At the crank.")
    load = Number(READING, "", "The throttle that it really gets, after governor and limiter.")
    speed = Number(STATE)  # rad/s
    full_torque = Number(READING)  # at this speed, less the gearbox's losses


class ClutchControl(Record):
    """How the clutch works itself."""

    bite = Number(
        SETTING, "", "Times idle_rpm: fully closed here, throttle shut.", 1.25, (1.05, 1.5)
    )
    creep_gain = Number(
        SETTING, "", "Fraction of full torque to pull away, per throttle.", 5, (0, 20)
    )
    max_creep = Number(SETTING, "", "The most of that fraction.", 0.2, (0, 0.5))
    slip_margin = Number(SETTING, "", "Times the asked torque, passed while slipping.", 1.1, (1, 3))
    drag_margin = Number(SETTING, "", "Of braking_torque, passed on top of that.", 0.4, (0, 2))
    min_capacity = Number(SETTING, "", "Of max_torque, passed on top of both.", 0.02, (0.001, 0.5))
    overspeed = Number(SETTING, "", "Times max_rpm: it opens above this.", 1.08, (1, 2))


class Clutch(Record):
    """Works itself: it bites as the engine rises from idle, and opens for each shift."""

    max_torque = Number(SETTING, "N·m", "The most that it passes.", 400, TORQUES, derived=True)
    launch_rpm = Number(
        SETTING, "rpm", "Fully closed here, at full throttle.", 3000, (100, 30000), derived=True
    )
    control = Part(ClutchControl, "How it works itself.")
    torque = Number(STATE, "N·m", "Passed to the gearbox.")
    slip_rpm = Number(READING, "rpm", "Engine speed less the gearbox's.")


class ShiftControl(Record):
    """How the automatic decides, and what it has seen of the road."""

    downshift_margin = Number(
        SETTING,
        "",
        "It kicks down if the lower gear is under this much of its upshift.",
        0.8,
        (0.3, 0.95),
    )
    lugging = Number(SETTING, "", "Times idle_rpm: too slow to stay in a gear.", 1.3, (1, 3))
    upshift_margin = Number(SETTING, "", "Times that, needed to enter a higher gear.", 1.15, (1, 2))
    overrev = Number(SETTING, "", "Times max_rpm: a shift cannot wait.", 1.05, (1, 2))
    hold_time = Number(SETTING, "s", "Before a shift may be undone.", 2.5, (0, 20))
    pedal_change = Number(SETTING, "", "Of the throttle, which ends that wait.", 0.2, FRACTIONS)
    settle_time = Number(SETTING, "s", "After a shift, before the next.", 0.5, (0, 5))
    catch_up = Number(SETTING, "", "Throttle that a driver adds after a shift.", 0.15, FRACTIONS)
    coasting = Number(SETTING, "", "Throttle under which the load does not count.", 0.05, FRACTIONS)
    smoothing = Number(SETTING, "1/s", "Of the measured acceleration and drive.", 5, (0.5, 50))
    plateau_band = Number(SETTING, "", "Of the speed, within which it is level.", 0.03, (0, 0.5))
    plateau_time = Number(
        SETTING, "s", "At a level speed, before it tries a gear up.", 2, (0.1, 60)
    )
    sync_band = Number(SETTING, "", "Of max_rpm: fuel returns this near the gear.", 0.03, FRACTIONS)
    sync_time = Number(SETTING, "s", "After a shift, it returns by then anyway.", 0.6, (0, 5))

    last_shift = Integer(STATE)  # +1 up, -1 down
    shift_throttle = Number(STATE)  # at the last shift
    road_speed = Number(STATE)  # m/s
    tread_speed = Number(STATE)  # the road speed plus the driven tires' slip, up to their peak
    acceleration = Number(STATE)  # smoothed, like the torque that gave it
    axle_torque = Number(STATE)
    level_time = Number(STATE)  # s for which speed and throttle have stayed near the next two
    level_speed = Number(STATE)
    level_throttle = Number(STATE)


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
    gear_count = Integer(DERIVED, default=5)
    ratios = Numbers("Forward gears, from first up.", (3.5, 2.1, 1.4, 1.03, 0.82), RATIOS)
    control = Part(ShiftControl, "How the automatic decides.")
    gear = Integer(STATE, "-1 is reverse and 0 is neutral.", 1, (-1, Numbers.CAPACITY))
    ratio = Number(STATE, "", "Engine turns per wheel turn.")
    shift_left = Number(STATE)  # s until the clutch closes again
    since_shift = Number(STATE, default=1e3)  # s


class Differential(Record):
    """Splits torque, and resists a difference in speed up to a limit."""

    kind = Choice(SETTING, "How it resists.", ("open", "limited_slip", "locked"))
    kind_index: int
    has_locker = Flag(SETTING, "Locks while controls.lock_differentials is on.")
    preload = Number(
        SETTING, "N·m", "Limited slip: resistance with no drive.", 50, TORQUES, derived=True
    )
    locking = Number(SETTING, "", "Limited slip: torque difference per torque in.", 0.4, FRACTIONS)


class Axle(Record):
    """A pair of wheels, or a single one on the center line."""

    y = Number(SETTING, "m", "Forward of the preset's origin.", 0, (-50, 50)).structural()
    track = Number(
        SETTING, "m", "Between the wheels' centers. 0 is a single wheel.", 1.6, (0, 20)
    ).structural()
    steer = Number(SETTING, "", "Share of the steering. Negative for rear steer.", 0, (-1, 1))
    drive_share = Number(SETTING, "", "Of the engine's torque, relative to the others.", 0, (0, 1))
    brake_share = Number(SETTING, "", "Of the brakes' torque, relative to the others.", 1, (0, 1))
    handbrake = Flag(SETTING, "Whether the handbrake acts here.")
    solid = Flag(SETTING, "Whether the wheels tilt together on a beam.")
    differential = Part(Differential, "Between its wheels.")
    left = Integer(DERIVED, "Its left wheel's index among the vehicle's wheels.")
    right = Integer(DERIVED, "Its right wheel's, which is the same for a single wheel.")
    next_driven = Integer(DERIVED, default=-1)
    gearing = Number(DERIVED, default=1)  # its wheels' radius over the driven wheels' mean
    torque_split = Number(DERIVED)  # its fraction of the gearbox's torque
    lock_impulse = Number(STATE)  # N·m·s, from its right wheel to its left; a warm start
    center_impulse = Number(STATE)  # the same, from the next driven axle to this one
    lock_target = Number(SCRATCH)  # rad/s, left less right
    lock_limit = Number(SCRATCH)
    center_limit = Number(SCRATCH)


class Powertrain(Record):
    axle_count = Integer(DERIVED)  # 0 on a bare group of wheels
    first_driven = Integer(DERIVED, default=-1)
    driven_radius = Number(DERIVED)
    train_mass = Number(INPUT, default=1)  # with all that it tows
    has_locks = Flag(READING)  # whether any differential resists in this tick
    demands = Part(Demands, role=SCRATCH)
    clutch = Part(Clutch, "The clutch.")
    center_differential = Part(Differential, "Between driven axles.")
    gearbox = Part(Gearbox, "The gearbox.")
    engine = Part(Engine, "The engine.")
    axles = PartList(Axle, MAX_AXLES)
