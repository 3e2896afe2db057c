"""Assembles the GLSL programs in `shaders/`."""

from functools import cache
from importlib.resources import files

from panda3d.core import RenderState, Shader, ShaderAttrib

from game.render.looks import Look

# Each look's program and switches. A software renderer pays for both sides of every branch, so
# what a look does not need is compiled out.
PROGRAMS = {
    Look.PAINT: ("lit", "FINISH", "GLOSSY"),
    Look.MATTE: ("lit",),
    Look.GROUND: ("lit", "FINISH", "GLOSSY", "TILED"),
    Look.ROUGH: ("lit", "MATERIAL"),
    Look.POLISHED: ("lit", "MATERIAL", "GLOSSY"),
    Look.MAPPED: ("lit", "MATERIAL", "GLOSSY", "MAPS"),
    Look.UNLIT: ("unlit",),
}
QUICK_PROGRAMS = PROGRAMS | {Look.MATTE: ("quick",), Look.GROUND: ("quick", "TILED")}
SUNLIT = ("lit", "quick")


@cache
def program(name: str, *switches: str) -> RenderState:
    """The state that draws with `name`.vert and `name`.frag, with each switch defined."""
    header = "#version 150\n" + "".join(f"#define {switch}\n" for switch in switches)
    header += _source("daylight.glsl")
    placing = _source("placing.glsl") if name in SUNLIT else ""
    vertex, fragment = header + placing + _source(f"{name}.vert"), header + _source(f"{name}.frag")
    return RenderState.make(ShaderAttrib.make(Shader.make(Shader.SL_GLSL, vertex, fragment)))


def look_program(look: Look, fine: bool) -> RenderState:
    return program(*PROGRAMS[look], "FINE") if fine else program(*QUICK_PROGRAMS[look])


def _source(file: str) -> str:
    return (files("game.render") / "shaders" / file).read_text(encoding="utf-8")
