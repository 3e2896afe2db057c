"""Numba's own tests would bring Setuptools into each game."""

excludedimports = ["numba.tests", "numba.cuda.testing"]
