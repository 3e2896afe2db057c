"""The menu's page of bests, from which the player can go to each score's area."""

from functools import partial

from drivekit.level.level import Level
from game.app.garage import Garage
from game.interface.menu import Item, Page, title_of
from game.scores.bests import Bests
from game.scores.kinds import LAP, Score
from game.scores.scorer import Scorer


def bests_page(garage: Garage, level: Level, scorer: Scorer) -> Page:
    bests, own = scorer.bests, scorer.vehicle_name
    bests.sync()
    names = [own, *(name for name in bests.vehicles if name != own)]  # the first is on show
    areas = {area.name: area for area in level.areas}

    def turn(step: int) -> None:
        names[:] = names[step:] + names[:step]

    def row(score: Score) -> Item:
        return Item(
            score.title,
            partial(garage.go_to, areas.get(score.area) or areas.get(LAP.area) or garage.home),
            value=lambda: score.shown(bests.best(names[0], score)),
            note=f"{score.advice}. {_leader(bests, score)}",
            closes=True,
        )

    note = "Choose a score to go to its place"
    vehicle = Item("Vehicle", adjust=turn, value=lambda: title_of(names[0]), note=note)
    return Page("Bests", [vehicle, *map(row, scorer.scores)], bests.problem)


def _leader(bests: Bests, score: Score) -> str:
    entered = [(value, name) for name in bests.vehicles if (value := bests.best(name, score))]
    if not entered:
        return ""
    value, name = (max if score.is_higher_better else min)(entered)
    return f"The best of all is {score.written(value)}, in the {name.replace('_', ' ')}"
