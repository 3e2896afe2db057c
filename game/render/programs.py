"""Assembles the GLSL programs in `shaders/`."""

from functools import cache
from importlib.resources import files

from panda3d.core import RenderState, Shader, ShaderAttrib

from game.render.looks import Look


@cache
def program(name: str, *switches: str) -> RenderState:
    """The state that draws with `name`.vert and `name`.frag, with each switch defined."""
    folder = files("game.render") / "shaders"
    header = "#version 150\n" + "".join(f"#define {switch}\n" for switch in switches)
    daylight, vertex, fragment = (
        (folder / file).read_text(encoding="utf-8")
        for file in ("daylight.glsl", f"{name}.vert", f"{name}.frag")
    )
    shader = Shader.make(Shader.SL_GLSL, header + daylight + vertex, header + daylight + fragment)
    return RenderState.make(ShaderAttrib.make(shader))


def look_program(look: Look, fine: bool) -> RenderState:
    if look is Look.UNLIT:
        return program("unlit")
    return program("lit", look.name, *(["FINE"] if fine else []))
