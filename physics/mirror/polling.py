"""Asks many bodies one question at a time, with no Python run for each body."""

from collections.abc import Callable
from itertools import compress
from operator import ne
from typing import Any

from physics.mirror.reflection import Reflection

Getter = Callable[[Any], Any]


class Roll:
    """A set of bodies, with the answer that each last gave to each of some getters."""

    def __init__(
        self, often: tuple[Getter, ...], seldom: tuple[Getter, ...] = (), asks_paths: bool = False
    ) -> None:
        self.members: list[Reflection] = []
        self.nodes: list[Any] = []
        self.paths: list[Any] = []
        self._asked = self.paths if asks_paths else self.nodes
        self._all: list[tuple[Getter, list[Any]]] = [(getter, []) for getter in often + seldom]
        self._often = self._all[: len(often)]
        self._places: dict[Reflection, int] = {}

    def __contains__(self, body: Reflection) -> bool:
        return body in self._places

    def put(self, body: Reflection) -> int:
        """Adds a body, or notes its answers anew. Returns its place."""
        place = self._places.setdefault(body, len(self.members))
        here = slice(place, place + 1)
        self.members[here], self.nodes[here], self.paths[here] = [body], [body.node], [body.path]
        for getter, answers in self._all:
            answers[here] = [getter(self._asked[place])]
        return place

    def discard(self, body: Reflection) -> None:
        """Removes a body, if it is here. The last one takes its place."""
        place = self._places.pop(body, None)
        if place is None:
            return
        for column in (self.members, self.nodes, self.paths, *(known for _, known in self._all)):
            column[place] = column[-1]
            column.pop()
        if place < len(self.members):
            self._places[self.members[place]] = place

    def poll(self, changed: list[Reflection], is_thorough: bool = False) -> None:
        """Adds to `changed` the bodies that now answer otherwise."""
        for getter, known in self._all if is_thorough else self._often:
            answers = list(map(getter, self._asked))
            if answers != known:
                changed += compress(self.members, map(ne, answers, known))
