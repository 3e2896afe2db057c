"""Someone else's game, with a light and no part of the sandbox. Prints the pixels that it sees."""

import json
import sys

import numpy as np
from direct.showbase.ShowBase import ShowBase
from panda3d.core import DirectionalLight, Shader, load_prc_file_data

from physics import Gizmos, SkidMarks
from physics.scene.gizmos.legend import TRAVEL
from tests.scenes import reference_car

ALL_PINK = (
    "#version 120\nvoid main() { gl_Position = gl_ModelViewProjectionMatrix * gl_Vertex; }",
    "#version 120\nvoid main() { gl_FragColor = vec4(1, 0.8, 0.8, 1); }",
)


def main(pipeline):
    load_prc_file_data("", "win-size 480 360\naudio-library-name null")
    if sys.platform == "linux":
        load_prc_file_data("", "load-display p3headlessgl")
    if pipeline == "core profile":
        load_prc_file_data("", "gl-version 3 2")
    base, car = ShowBase(windowType="offscreen"), reference_car()
    base.render.set_light(base.render.attach_new_node(DirectionalLight("sun")))
    if pipeline == "own shader":
        base.render.set_shader(Shader.make(Shader.SL_GLSL, *ALL_PINK))
    base.set_background_color(1, 1, 1)
    base.cam.set_pos(8, 0, 3)
    base.cam.look_at(0, 0, 0)

    def pixels_like(color, tolerance):
        car.sim.advance(0.02)
        base.graphics_engine.render_frame()
        pixels = np.frombuffer(base.win.get_screenshot().get_ram_image_as("RGB"), np.uint8)
        return int((np.abs(pixels.reshape(-1, 3) / 255 - color) < tolerance).all(axis=1).sum())

    seen = {"no wheel": pixels_like(TRAVEL.color, 0.02)}
    car.wheels[0].show_gizmos = True
    seen["one wheel"] = pixels_like(TRAVEL.color, 0.02)
    gizmos = Gizmos(car.sim, base.render)
    seen["all wheels"] = pixels_like(TRAVEL.color, 0.02)
    gizmos.destroy()
    SkidMarks(car.sim, base.render)
    car.node.linear_velocity = (-8, 0, 0)
    car.run(0.4)
    seen["marks"] = pixels_like((0.3, 0.3, 0.3), 0.2)
    print(json.dumps(seen | {"imports game": "game" in sys.modules}))


if __name__ == "__main__":
    main(sys.argv[1])
