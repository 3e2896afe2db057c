"""One result of a benchmark."""

from typing import NamedTuple


class Figure(NamedTuple):
    case: str
    value: float
    unit: str
    limit: float | None = None  # what the project holds itself to
    goal: float | None = None
    note: str = ""
    is_more_better: bool = False

    @property
    def is_within_limit(self) -> bool:
        if self.limit is None:
            return True
        return self.value >= self.limit if self.is_more_better else self.value <= self.limit
