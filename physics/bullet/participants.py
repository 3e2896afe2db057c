"""Objects outside the library whose state goes into snapshots, such as drivers and lap timers."""

from typing import Any, Protocol
from weakref import ReferenceType, WeakValueDictionary, ref

from physics.core.errors import InputError


class Participant(Protocol):
    def save(self) -> Any:
        """Returns its state, as a value that later changes to the object leave alone."""

    def restore(self, saved: Any, /) -> None:
        """Takes a value that `save` returned. It may be given the same one again."""


Saved = list[tuple[ReferenceType[Participant], Any]]


class Participants:
    """Holds them weakly, in the order in which they joined."""

    def __init__(self) -> None:
        self._by_id: WeakValueDictionary[int, Participant] = WeakValueDictionary()

    def add(self, participant: Participant) -> None:
        if not all(callable(getattr(participant, name, None)) for name in ("save", "restore")):
            raise InputError(
                f"A participant needs save and restore methods, unlike {participant!r}."
            )
        try:
            self._by_id[id(participant)] = participant
        except TypeError:
            name = type(participant).__name__
            raise InputError(
                f"A participant is held weakly, so {name} needs __weakref__."
            ) from None

    def remove(self, participant: Participant) -> None:
        self._by_id.pop(id(participant), None)

    def save(self) -> Saved:
        return [(ref(each), each.save()) for each in list(self._by_id.values())]

    def restore(self, saved: Saved) -> None:
        """Skips those that have gone or left since."""
        for reference, state in saved:
            participant = reference()
            if participant is not None and id(participant) in self._by_id:
                participant.restore(state)
