"""Drives the real app by pressing and releasing keys, as a careful player would."""

import math

from game.app.feedback import Feedback
from game.level.courses import ScoredLevel
from game.level.proving_ground import FLAT_LAND
from game.level.proving_ground.assembly import assemble
from game.level.proving_ground.grounds import ASPHALT
from game.level.proving_ground.site import Plot, Site
from game.scores.scoreboard import Scoreboard
from models.primitives import box
from models.scenery.lettering import lettering


def only(build_area):
    """A level with one area of the proving ground, at the origin, which is quick to build."""

    def build(world):
        site = Site(ScoredLevel(world, "Proving ground"), FLAT_LAND._replace(far=700))
        plot = Plot(site, 0, 0)
        build_area(plot)
        plot.fixture(box((1, 1, 1), ASPHALT.paint, (300, 0, 0)))
        plot.write(lettering("A", 1, ASPHALT.paint), 300, 5)
        assemble(site, site.flat_ground())
        return site.level

    return build


class KeyDriver:
    def __init__(self, game):
        self.game, self.held, self.results = game, set(), []
        game.app.parts.remove(feedback := game.part(Feedback))  # half of a frame's time
        feedback.destroy()
        self.scorer = game.part(Scoreboard).scorer
        self.scorer.on_verdict.add(lambda verdict: self.results.append(verdict.result))

    def keys(self, *wanted):
        """Holds these and no others, for one frame."""
        wanted = set(filter(None, wanted))
        self.game.release(*self.held - wanted)
        self.game.press(*wanted - self.held)
        self.held = wanted
        self.game.run(0)

    def pedal(self, speed):
        error = speed - self.game.player.speed
        return "w" if error > 0 else "s" if error < -1.5 else ""

    def steering(self, steer):
        """The key that moves the wheel toward a value of `controls.steer`."""
        error = steer - self.game.player.controls.steer
        return "d" if error > 0 and steer > 0 else "a" if error < 0 and steer < 0 else ""

    def toward(self, x, y, speed, gain=2.0):
        """One frame of pure pursuit."""
        player = self.game.player
        here = player.body.get_pos()
        bearing = math.atan2(x - here.x, y - here.y) + math.radians(player.heading)
        steer = gain * math.remainder(bearing, math.tau)
        self.keys(self.pedal(speed), self.steering(steer))

    def until(self, is_done, step, seconds):
        for _ in range(round(seconds / self.game.frame_time)):
            if is_done():
                return
            step()
        raise AssertionError(f"Not done at {self.game.player.body.get_pos()}: {self.results}")

    def until_result(self, score, step, seconds):
        count = len(self.results)
        self.until(lambda: any(r.score is score for r in self.results[count:]), step, seconds)
        return next(result for result in self.results[count:] if result.score is score)
