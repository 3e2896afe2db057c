"""The units that a speed is shown in."""

METERS_PER_SECOND = {"km/h": 1 / 3.6, "mph": 0.44704}
