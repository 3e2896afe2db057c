"""The solver's numerical tolerances, each with its reason. None of them describes a vehicle."""

TINY = 1e-12
"""Keeps a divisor from zero without changing any that matters."""

# Rigid bodies

MAX_TURN = 0.5
"""rad in a substep, up to which the second-order series for a rotation holds."""

MAX_PHASE_PER_TICK = 1.2
"""rad of a spring's swing. A host that moves the body once a tick is stable up to 1.7."""

MAX_REACTION_INERTIA = 0.25
"""Of the body's least inertia. Wheels whose spin pushed against more would make it unstable."""

# Contact constraints and hitches

CONTACT_ITERATIONS = 8
"""Enough for the few contacts of one body to agree."""

LINEAR_SLOP = 0.002
"""m of penetration that is left alone, so that a resting contact stays one."""

RECOVERY_RATE = 20.0
"""1/s at which a constraint's error is removed (Baumgarte stabilization)."""

MAX_RECOVERY_SPEED = 0.3
"""m/s. Faster would throw a body out of what it has sunk into."""

MAX_ANGULAR_RECOVERY_SPEED = 0.2
"""rad/s. Faster would throw a rig that a crash has bent."""

HITCH_ITERATIONS = 3
"""The point constraint is solved exactly, so only the roll and the fold stop need to converge."""

# The wheel's contact and suspension

SAME_NORMAL = 0.999
"""The cosine above which two hits are one contact. A wheel at rest would rock between them."""

MIN_CONTACT_COSINE = 0.2
"""Between the normal and the strut. It bounds the load as a contact nears hub height."""

MAX_CROWN = 0.999
"""Of the radius. It leaves a ball-shaped tire some rolling radius when it lies on its side."""

CONTACT_SLOP = 0.004
"""Of the radius. A loaded tire follows ground this far past its reach, and so does not chatter."""

MIN_COMPRESSION = 1e-6
"""Of the travel. It keeps the spring's secant rate defined at full droop."""

MAX_DAMPER_IMPULSE = 0.9
"""Of the momentum of the mass that a wheel may count on, per substep. More would overshoot."""

MAX_BAR_DAMPING = 0.25
"""Of that damper's rate, for an anti-roll bar, whose damping acts at both its ends."""

MAX_ROLL_CENTER_LEVER = 0.5
"""Roll center height over track. Above it, load and side force feed each other."""

LIFT_RELAXATION = 0.3
"""Per substep. Load and friction depend on each other, and under-relaxing settles their loop."""

MAX_PULL_DOWN = 0.6
"""Of the load's push up the strut. If friction pulled down by nearly all, the strut would jam."""

# The tire

CARCASS_IMPULSE = 0.75
"""Of the momentum of the mass that a wheel may count on. At 1 a substep would stop that mass."""

CARCASS_SPRING = 0.2
"""The spring's part of the carcass's rate, which damps a body on its tires at half of critical."""

SLOPE_TOLERANCE = 5e-4
"""Roughly the relative error in force from not reading the tire's curves again."""

MIN_SLIDING_SPEED = 1e-9
"""m/s. It keeps the slope of the tire's curve defined at rest."""

PEAK_BISECTIONS = 16
"""They find the slip of peak grip to 2e-5."""

# The drivetrain

DRIVETRAIN_ITERATIONS = 16
"""One is usual. More are needed only while a brake or a lock changes state."""

SPIN_TOLERANCE = 1e-3
"""rad/s. An iteration that changes no shaft by more is the last."""

CLUTCH_SLIP = 0.001
"""Of max_rpm. A clutch whose sides differ by less is not slipping."""

MIN_TURNING_RATE = 0.1
"""rad/s. It keeps the torque that a steering drive makes of a given power finite at rest."""

MAX_SPIN = 1e4
"""rad/s. No real wheel survives it, and an unloaded motor must stop somewhere."""

ABS_ACTIVE = 1e-3
"""Of the brake's torque. ABS that releases less is only rounding, and does not count as active."""

# Standing still

HOLD_SPEED = 0.01
"""m/s of rolling or sliding, under which the wheels count as holding the body."""

BREAK_SPEED = 0.08
"""m/s over which they have let go. The gap from `HOLD_SPEED` lets the body rock on its springs."""

REST_SPEED = 0.002
"""m/s and rad/s, under which a body is at rest."""

IDLE_TOLERANCE = 1.005
"""Of idle_rpm, under which an engine has come back to idle."""

TIME_TO_SLEEP = 1.0
"""s at rest. A body that swings on its springs passes through rest in less."""
