"""Races and time trials on the level's circuit, and their page of the menu."""

from collections.abc import Callable
from contextlib import ExitStack

from drivekit.cycling import next_to
from drivekit.hud.race_board import RaceDisplay
from drivekit.parking import park
from drivekit.racing.entrant import Entrant
from drivekit.racing.ghost import Ghost
from drivekit.racing.race import Race
from game.app.app import App
from game.app.hud import Hud
from game.app.part import Part
from game.interface.menu import Item, Page
from physics import Rewind, Vehicle
from physics.events import Event

NAMES = ("Ada", "Bruno", "Chen", "Dara", "Emil", "Farah", "Goran")
SKILLS = {"Easy": 0.3, "Medium": 0.65, "Hard": 1.0}  # of the opponent on pole
SKILL_SPREAD = 0.3  # down to the last one
MOST_LAPS = 10


class Racing(Part):
    """Opponents drive copies of the player's vehicle, so any vehicle gets a fair race."""

    runs_in_replay = True  # to hide the ghost, which is not recorded

    def __init__(self, app: App, hud: Hud, rewind: Rewind) -> None:
        self._app, self._hud, self._rewind = app, hud, rewind
        self.race: Race | None = None
        self.ghost: Ghost | None = None
        self.opponents, self.laps, self.skill = 5, 3, "Medium"
        self._ending = ExitStack()
        app.offer(Item("Race", page=self._page, refusal=self._lacks_circuit))

    def start_race(self) -> None:
        self._start(self.opponents, self.laps)

    def start_time_trial(self) -> None:
        self._start(0, None)

    def end(self) -> None:
        self._ending.close()
        self.race = self.ghost = self._hud.race = self._app.garage.rescue = None

    def update(self, dt: float) -> None:
        if self.ghost:
            self.ghost.visible = not self._app.replay
            self.ghost.update(dt)

    def destroy(self) -> None:
        self.end()

    def _start(self, opponents: int, laps: int | None) -> None:
        self.end()
        try:
            self._set_up(opponents, laps)
        except Exception:
            self.end()
            raise

    def _set_up(self, opponents: int, laps: int | None) -> None:
        app, garage, circuit = self._app, self._app.garage, self._app.level.circuit
        assert circuit
        for vehicle in garage.others:
            if not vehicle.tractor and circuit.is_near(vehicle.body.get_pos()):
                position, heading = circuit.place(0, 2 * circuit.width)
                park(vehicle, position, heading)
        app.level.reset_props(prop for prop in app.level.props if prop.is_scenery)
        self.race = race = Race(app.simulation, circuit, laps)
        self._ending.callback(race.destroy)
        for place, name in enumerate(NAMES[:opponents]):
            vehicle = garage.build(garage.player.blueprint)
            self._ending.callback(self._remove, vehicle)
            garage.tell_apart(vehicle)
            race.enter(vehicle, name, SKILLS[self.skill] - SKILL_SPREAD * place / len(NAMES))
        you = race.enter(garage.player, "You")
        if laps is None:
            self.ghost = Ghost(app.base, race, you)
            self._ending.callback(self.ghost.destroy)
        self._hud.race, garage.rescue = RaceDisplay(race, you), lambda: race.put_back(you)
        race.on_lap.add(
            lambda entrant: self._hud.announce_lap(you.laps) if entrant is you else None
        )
        garage.on_change()
        self._listen(garage.on_change, lambda: self._end_if_left(you))
        self._rewind.clear()  # it could not take the opponents away again

    def _listen(self, event: Event, listener: Callable[[], None]) -> None:
        event.add(listener)
        self._ending.callback(event.remove, listener)

    def _remove(self, vehicle: Vehicle) -> None:
        """An opponent's vehicle that the player has taken over stays."""
        if not vehicle.is_removed and vehicle is not self._app.garage.player:
            self._app.garage.remove(vehicle)

    def _end_if_left(self, you: Entrant) -> None:
        player, circuit = self._app.garage.player, self._app.level.circuit
        if player is not you.vehicle or not (circuit and circuit.is_near(player.body.get_pos())):
            self.end()
            self._app.notices.show("You have left the race")

    def _lacks_circuit(self) -> str:
        return "" if self._app.level.circuit else "A race needs a circuit, and this level has none."

    def _page(self) -> Page:
        def count(name: str, most: int) -> Item:
            def adjust(step: int) -> None:
                setattr(self, name, (getattr(self, name) - 1 + step) % most + 1)

            return Item(name.capitalize(), adjust=adjust, value=lambda: str(getattr(self, name)))

        def change_skill(step: int) -> None:
            self.skill = next_to(self.skill, list(SKILLS), step)

        items = [
            Item("Start a race", self.start_race, closes=True, note="Against vehicles like yours"),
            count("opponents", len(NAMES)),
            count("laps", MOST_LAPS),
            Item("Skill", adjust=change_skill, value=lambda: self.skill),
            Item(
                "Time trial",
                self.start_time_trial,
                closes=True,
                note="Against the ghost of your best lap",
            ),
        ]
        if self.race:
            items.append(Item("Leave the race", self.end, closes=True))
        return Page("Race", items)
