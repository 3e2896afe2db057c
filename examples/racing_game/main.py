"""A racing game: three laps against five opponents, and against the ghost of your best lap."""

import argparse
import math
from pathlib import Path

from assets import ROAD_WIDTH, make_car, make_track
from direct.gui.OnscreenText import OnscreenText
from platformdirs import user_data_path

import drivekit as kit
from models.importing.preset_file import import_vehicle
from physics import Blueprint, InputError, Simulation, Vehicle, warm_up

DATA = Path(__file__).parent / "data"
SAVES = user_data_path("racing-game")  # a player may not write where the game is installed

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--offscreen", action="store_true", help="open no window, and drive by itself")
parser.add_argument("--seconds", type=float, default=math.inf, help="quit after this long")
parser.add_argument("--screenshot", type=Path, help="save the last frame as this PNG file")
options = parser.parse_args()

base = kit.open_window(offscreen=options.offscreen)
loading = OnscreenText(fg=(1, 1, 1, 1), mayChange=True)


def show_progress(fraction):
    loading.text = f"Loading {fraction:.0%}"
    base.task_mgr.step()


warm_up(show_progress)
loading.destroy()

# The car and the track
if not (DATA / "track.glb").exists():
    make_track(DATA / "track.glb")
if not (DATA / "car.glb").exists():
    make_car(DATA / "car.glb")
if not (DATA / "car.toml").exists():
    import_vehicle(DATA / "car.glb", DATA / "car.toml")

sim = Simulation()
level = kit.load_level(DATA / "track.glb", sim.world, find_start=False)
level.show(base)
car = Vehicle.spawn(sim, DATA / "car.toml")

# Driving
player = kit.Player(base, car)
parts = [player, kit.Cameras(base, car, inputs=player.inputs), kit.VehicleViews(base, sim)]
parts += [stage := kit.Stage(base), kit.Effects(base, sim), kit.Sound(base, sim, car)]
parts += [kit.Dial(base, car)]

# The race
RIVALS = [  # name, preset, paint and skill, from the pole position back
    ("Ada", "rally", (0.18, 0.5, 0.88), 0.6),
    ("Bruno", "coupe", (0.89, 0.27, 0.24), 0.5),
    ("Chen", "sedan", (1.0, 0.79, 0.2), 0.9),
    ("Dara", "sedan", (0.1, 0.7, 0.65), 0.6),
    ("Emil", "sedan", (0.95, 0.95, 0.92), 0.3),
]
circuit = kit.Circuit.through(level.find_all("Waypoint*"), ROAD_WIDTH)
race = kit.Race(sim, circuit, laps=3)
for name, preset, paint, skill in RIVALS:
    race.enter(Vehicle.spawn(sim, Blueprint.load(preset, {"look.color": paint})), name, skill)
you = race.enter(car, "You")
parts += [ghost := kit.Ghost(base, race, you), board := kit.RaceBoard(base, race, you)]
player.inputs.on("reset", lambda: race.put_back(you))
autopilot = kit.Opponent(car, circuit)


def drive():
    has_autopilot = options.offscreen or you.finish_time
    autopilot.step() if has_autopilot and race.time > 0 else player.drive()


player.pilot = drive


# Saving and loading
HELP = "WASD: drive    R: back on the road    F5: save    F9: load    Enter: restart    Esc: quit"


def attempt(action, file, message):
    try:
        action(SAVES / file)
        board.say(message)
    except InputError as error:
        board.say(str(error))


board.say(HELP)
if (SAVES / "ghost.json").exists():
    attempt(ghost.read, "ghost.json", HELP)
if not options.offscreen:
    ghost.on_record.add(lambda: attempt(ghost.write, "ghost.json", "Your best lap"))
base.accept("f5", attempt, [race.write, "race.json", "Saved"])
base.accept("f9", attempt, [race.read, "race.json", "Loaded"])
base.accept("enter", race.restart)
base.accept("escape", base.userExit)

# The main loop
while sim.time < options.seconds:
    dt = 0.04 if options.offscreen else base.clock.dt
    sim.advance(dt)
    for part in parts:
        part.update(dt)
    if not options.offscreen:
        base.task_mgr.step()

if options.screenshot:
    options.screenshot.write_bytes(stage.screenshot())

# The results
for place, entrant in enumerate(race.standings, 1):
    print(place, entrant.name, f"{entrant.distance:.0f} m", *(f"{t:.2f}" for t in entrant.laps))
