"""The circuit behind Gymnasium's two interfaces: one environment, and a vector of them."""

import inspect
from typing import Any

import numpy as np
from gymnasium import Env
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from physics.batch import Batch
from physics.batch.arguments import chosen
from physics.core.errors import InputError, nearest
from physics.core.fields import checked_whole
from physics.learning.circuit import Circuit, Flags
from physics.learning.picture import picture
from physics.learning.track import Floats, Track

Values = NDArray[np.float32]
Info = dict[str, Any]

EPISODE_STEPS = 1200  # a minute, at the default 5 ticks a step
METADATA: dict[str, Any] = {"render_modes": ["rgb_array"], "render_fps": 20}
SETTINGS = list(inspect.signature(Circuit).parameters)[1:]


class _OnCircuit:
    metadata: dict[str, Any]
    render_mode: str | None

    def _open(self, count: int, render_mode: str | None, settings: dict[str, Any]) -> Circuit:
        for name in settings.keys() - set(SETTINGS):
            raise InputError(f"The circuit has no argument '{name}'. {nearest(name, SETTINGS)}")
        if render_mode not in (None, *METADATA["render_modes"]):
            raise InputError(f"render_mode must be 'rgb_array' or None, not {render_mode!r}.")
        self._circuit, self.render_mode = Circuit(count, **settings), render_mode
        self.metadata = self.metadata | {"render_fps": 1 / (self._circuit.ticks * self.batch.dt)}
        return self._circuit

    @property
    def batch(self) -> Batch:
        """The vehicles. A reset with a seed replaces it."""
        return self._circuit.batch

    @property
    def track(self) -> Track:
        return self._circuit.track


class CircuitEnv(_OnCircuit, Env[Values, Values]):
    """One vehicle on a track. `docs/learning.md` has the arguments, observations and reward."""

    metadata = METADATA

    def __init__(self, render_mode: str | None = None, **settings: Any) -> None:
        circuit = self._open(1, render_mode, settings)
        self.observation_space, self.action_space = circuit.observation_space, circuit.action_space

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Values, Info]:
        super().reset(seed=seed)
        everyone = np.ones(1, np.bool_)
        observations = self._circuit.reset(
            self.np_random, seed is not None, options or {}, everyone
        )
        return observations[0], self._info()

    def step(self, action: Values) -> tuple[Values, float, bool, bool, Info]:
        nobody = np.zeros(1, np.bool_)
        observations, rewards, ended = self._circuit.step(self.np_random, [action], nobody)
        return observations[0], float(rewards[0]), bool(ended[0]), False, self._info()

    def render(self) -> Any:
        return picture(self._circuit, 0) if self.render_mode else None

    def _info(self) -> Info:
        return {"laps": float(self._circuit.laps[0])}


class CircuitVectorEnv(_OnCircuit, VectorEnv[Values, Values, NDArray[Any]]):
    """`num_envs` vehicles in one `Batch`. One whose episode has ended restarts in the next step."""

    metadata = METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        num_envs: int = 1,
        max_episode_steps: int = EPISODE_STEPS,
        render_mode: str | None = None,
        **settings: Any,
    ) -> None:
        self.num_envs = count = checked_whole("num_envs", num_envs, (1, np.inf))
        self._most_steps = checked_whole("max_episode_steps", max_episode_steps, (1, 1e15))
        circuit = self._open(count, render_mode, settings)
        self.single_observation_space = circuit.observation_space
        self.single_action_space = circuit.action_space
        self.observation_space = batch_space(circuit.observation_space, count)
        self.action_space = batch_space(circuit.action_space, count)
        self._steps, self._has_ended = np.zeros(count, np.int64), np.zeros(count, np.bool_)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Values, Info]:
        """The option `reset_mask` picks some members. A seed makes a new track, and resets all."""
        options, where = dict(options or {}), np.zeros(self.num_envs, np.bool_)
        where[chosen(options.pop("reset_mask", None), self.num_envs)] = True
        if seed is not None and not where.all():
            raise InputError("A seed makes a new track for all, so it cannot go with a reset_mask.")
        super().reset(seed=seed)
        observations = self._circuit.reset(self.np_random, seed is not None, options, where)
        self._steps[where], self._has_ended[where] = 0, False
        return observations, self._info()

    def step(self, actions: Values) -> tuple[Values, Floats, Flags, Flags, Info]:
        observations, rewards, ended = self._circuit.step(self.np_random, actions, self._has_ended)
        self._steps = np.where(self._has_ended, 0, self._steps + 1)
        truncated = self._steps >= self._most_steps
        self._has_ended = ended | truncated
        return observations, rewards, ended, truncated, self._info()

    def render(self) -> Any:
        members = range(self.num_envs)
        return tuple(picture(self._circuit, each) for each in members) if self.render_mode else None

    def _info(self) -> Info:
        return {"laps": self._circuit.laps, "_laps": np.ones(self.num_envs, np.bool_)}
