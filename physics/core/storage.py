"""The bytes behind a record: a model that can be shared, and a row that is its own."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from physics.core.roles import Role


class Storage:
    """Shared by a record and the views of its parts.

    The model is immutable, and an edit replaces it. Copies of a record therefore share one model
    until one of them is edited. The row starts at `base` in `data`, which is a table's memory
    while the record is in that table.
    """

    __slots__ = ("base", "data", "given", "model", "on_change", "refused", "row")

    def __init__(self, model: bytes, row: bytes, given: frozenset[int] = frozenset()) -> None:
        self.model = model
        self.given = given  # model offsets of the derived settings that the user has set
        self.data, self.base = memoryview(bytearray(row)), 0
        self.row = -1
        self.on_change: Callable[[], None] | None = None  # may raise, to refuse the edit
        self.refused: tuple[Role, ...] = ()  # the public roles that raise, after a removal

    @property
    def is_touched(self) -> bool:
        """Whether the user has changed a control since the last tick: the row's first byte."""
        return bool(self.data[self.base])

    @is_touched.setter
    def is_touched(self, is_touched: bool) -> None:
        self.data[self.base] = is_touched

    def write_model(self, start: int, data: bytes) -> None:
        end = start + len(data)
        if self.model[start:end] != data:
            self.model = b"".join((self.model[:start], data, self.model[end:]))

    @contextmanager
    def editing(self) -> Iterator[None]:
        """Tells the owner of all the edits inside as one, and undoes them if anything raises."""
        model, given, on_change = self.model, self.given, self.on_change
        self.on_change = on_change and _wait
        try:
            yield
            if on_change and (self.model, self.given) != (model, given):
                on_change()
        except BaseException:
            self.model, self.given = model, given
            raise
        finally:
            self.on_change = on_change


def _wait() -> None:
    """Stands in for the owner's listener until the outermost edit ends."""
