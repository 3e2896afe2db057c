"""Soils of Wong's "Theory of Ground Vehicles", and a rigid wheel's sinkage by quadrature."""

import numpy as np
from scipy.integrate import quad
from scipy.optimize import brentq

from tools.wong_reece import write_soil

KEYS = ("n", "kc", "kphi", "cohesion", "friction_angle", "shear_modulus")
SAND = dict(zip(KEYS, (1.1, 990, 1528430, 1040, 28, 0.025), strict=True))
LOAM = dict(zip(KEYS, (0.7, 5270, 1515040, 1720, 29, 0.025), strict=True))
CLAY = dict(zip(KEYS, (0.5, 13190, 692150, 4140, 13, 0.01), strict=True))


def surface_of(folder, soil, grip=1.0, **changes):
    path = folder / f"soil{len(list(folder.iterdir()))}.toml"
    return write_soil(path, soil | changes, grip)


def exact_circle(soil, load, radius, width):
    """The sinkage at which Bekker's pressure bears the load, and the work of compacting so far."""
    n, modulus = soil["n"], soil["kc"] + soil["kphi"] * width

    def borne(z):
        def pressure(x):
            return max(z - radius + np.sqrt(radius**2 - x**2), 0) ** n

        return modulus * quad(pressure, 0, np.sqrt(z * (2 * radius - z)))[0]

    z = brentq(lambda z: borne(z) - load, 1e-9, radius)
    return z, modulus * z ** (n + 1) / (n + 1)
