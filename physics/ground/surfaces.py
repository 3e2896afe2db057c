"""What a kind of ground does to any tire's grip, and how it looks when disturbed."""

from physics.core.fields import Number, Vector
from physics.core.records import Part, Record
from physics.core.roles import SETTING
from physics.ground.soil import Soil


class Surface(Record):
    """Factors on the tire's own curves, so that tires still differ on every surface."""

    grip = Number(SETTING, "", "Factor on peak grip.", 1, (0, 5))
    stiffness = Number(SETTING, "", "Factor on b: lower peaks at more slip.", 1, (0.05, 5))
    falloff = Number(SETTING, "", "Factor on c - 1: lower keeps more grip in a slide.", 1, (0, 2))
    tread_gain = Number(SETTING, "", "Share of grip gained per unit of a tire's tread.", 0, (-1, 2))
    rolling_resistance = Number(SETTING, "", "Drag per load, on top of the tire's.", 0, (0, 1))
    softness = Number(SETTING, "", "How deep a rut a rolling tire leaves.", 0, (0, 1))
    dust = Number(SETTING, "", "How much a rolling tire throws up.", 0, (0, 1))
    wetness = Number(SETTING, "", "How much of that is spray.", 0, (0, 1))
    color = Vector(SETTING, "", "Of its dust, ruts and ground, as sRGB.", (0.9, 0.9, 0.9), (0, 1))
    soil = Part(Soil, "Makes wheels sink in. There is none while kc and kphi are 0.")
