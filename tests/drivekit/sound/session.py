"""Plays a few scenes in real time, with a pause after each, and prints the engine's speed in each.

It is a process of its own because OpenAL picks its output once.
"""

import json
import time

from direct.showbase.ShowBase import ShowBase
from panda3d.core import NodePath

from drivekit.sound import Sound
from tests.scenes import add_box, spawn

HOLD, GAP = 0.45, 0.25  # s


def main():
    base, car, camera = ShowBase(windowType="none"), spawn("sedan"), NodePath("camera")
    sim, speeds = car.simulation, {}
    sound = Sound(base, sim, car, camera)

    def play(name, seconds=0.0, eye=(0, -6, 0)):
        sim.tick(round(seconds * sim.tick_rate))
        camera.set_pos(car.body.get_pos() + eye)
        sound.update()
        speeds[name] = car.engine.rpm
        time.sleep(HOLD)
        sound.time_scale = 0
        sound.update()
        sound.time_scale = 1
        time.sleep(GAP)

    car.controls.neutral = True
    play("idle", 1.0)
    car.controls.throttle = 1.0
    play("revving", 0.25)
    sound.volume = 0.25
    play("quiet")
    sound.volume = 1.0
    play("on the left", eye=(36, 0, 0))

    car.controls.throttle, car.body.node().linear_velocity = 0.0, (15, 0, 0)
    play("sliding", 0.5)

    add_box(sim, (20, 1, 4), car.body.get_pos() + (0, 3, 0))  # noqa: RUF005
    car.reset()
    car.body.node().linear_velocity = (0, 8, 0)
    sound.update()
    play("crash", 0.2)
    sound.destroy()
    print(json.dumps(speeds))


if __name__ == "__main__":
    main()
