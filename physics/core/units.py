"""Constants of nature, and factors between units."""

import math

GRAVITY = 9.81  # m/s²; derived defaults are for Earth, whatever a world's gravity
ANGULAR_VELOCITY_TO_RPM = 60 / math.tau
RPM_TO_ANGULAR_VELOCITY = 1 / ANGULAR_VELOCITY_TO_RPM
