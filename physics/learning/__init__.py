"""Gymnasium environments on a `Batch`. Importing this registers them.

Gymnasium is an optional extra: `pip install "contact-patch[learning]"`.
"""

import gymnasium

from physics.learning.environments import EPISODE_STEPS, CircuitEnv, CircuitVectorEnv
from physics.learning.sensors import Sensors, act
from physics.learning.track import Track

gymnasium.register(
    "ContactPatch/Circuit-v0",
    entry_point="physics.learning:CircuitEnv",
    vector_entry_point="physics.learning:CircuitVectorEnv",
    max_episode_steps=EPISODE_STEPS,
)

__all__ = ["CircuitEnv", "CircuitVectorEnv", "Sensors", "Track", "act"]
