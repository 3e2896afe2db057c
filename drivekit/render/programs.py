"""Assembles the GLSL programs in `shaders/`.

They write colors as a screen shows them. With the switch SRGB_TARGET they write linear ones, for
a framebuffer that does the encoding itself.
"""

from functools import cache
from importlib.resources import files

from panda3d.core import RenderState, Shader, ShaderAttrib

from drivekit.render.looks import Look

# Each look's program and switches. A software renderer pays for both sides of every branch, so
# what a look does not need is compiled out.
PROGRAMS = {
    Look.PAINT: ("lit", "FINISH", "GLOSSY"),
    Look.COARSE: ("lit", "FINISH", "GLOSSY"),
    Look.MATTE: ("lit",),
    Look.GROUND: ("lit", "FINISH", "GLOSSY", "TILED"),
    Look.RUT: ("lit", "FINISH", "GLOSSY", "TILED", "SUNKEN"),
    Look.TEXTURED: ("lit", "TEXTURED"),
    Look.ROUGH: ("lit", "MATERIAL"),
    Look.POLISHED: ("lit", "MATERIAL", "GLOSSY"),
    Look.MAPPED: ("lit", "MATERIAL", "GLOSSY", "MAPS"),
    Look.UNLIT: ("unlit",),
}
QUICK_PROGRAMS = PROGRAMS | {
    Look.COARSE: ("quick", "FINISH"),
    Look.MATTE: ("quick",),
    Look.GROUND: ("quick", "TILED"),
    Look.RUT: ("quick", "TILED", "SUNKEN"),
}
SUNLIT = ("lit", "quick")
FLYING = ("particle", "spark")


@cache
def program(name: str, *switches: str) -> RenderState:
    """The state that draws with `name`.vert and `name`.frag, with each switch defined."""
    shader = Shader.make(Shader.SL_GLSL, *sources(name, *switches))
    return RenderState.make(ShaderAttrib.make(shader))


def sources(name: str, *switches: str) -> tuple[str, str]:
    """The whole text of a program's vertex and fragment shaders."""
    header = "#version 150\n" + "".join(f"#define {switch}\n" for switch in switches)
    header += _source("daylight.glsl")
    coat, placing = (_source("coat.glsl"), _source("placing.glsl")) if name in SUNLIT else ("", "")
    flight = _source("flight.glsl") if name in FLYING else ""
    vertex = header + coat + placing + flight + _source(f"{name}.vert")
    return vertex, header + coat + _source(f"{name}.frag")


def look_program(look: Look, fine: bool) -> RenderState:
    return program(*PROGRAMS[look], "FINE") if fine else program(*QUICK_PROGRAMS[look])


def _source(file: str) -> str:
    return (files("drivekit.render") / "shaders" / file).read_text(encoding="utf-8")
