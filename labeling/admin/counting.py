"""Figures that a page counts itself while there is little to count, and otherwise shows as a worker last did."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import msgspec

from labeling.figures.models import StoredBoard
from labeling.figures.storing import ask_for_board
from labeling.projects.models import Project

Value = TypeVar("Value")
# What a worker runs for a stored row of each name. It returns the row's `html` and `data`.
COUNTERS: dict[str, Callable[[StoredBoard], tuple[str, bytes]]] = {}


@dataclass(frozen=True)
class Counted(Generic[Value]):
    # None until a worker's first count.
    value: Value | None
    # For admin/counted.html. None if the value is of this moment.
    stored: StoredBoard | None = None


class Figure(Generic[Value]):
    """`count` takes a project and a key, which tells several figures of one name apart. It returns a `shape`."""

    def __init__(self, name: str, shape: Any, count: Callable[[Project, str], Value]) -> None:
        self._name, self._shape, self._count = name, shape, count
        COUNTERS[name] = lambda stored: ("", msgspec.msgpack.encode(count(stored.project, stored.key)))

    def read(self, project: Project, key: str = "", *, is_large: bool) -> Counted[Value]:
        if not is_large:
            return Counted(self._count(project, key))
        stored = ask_for_board(project, self._name, key)
        return Counted(msgspec.msgpack.decode(stored.data, type=self._shape) if stored.counted_at else None, stored)

    def ask_again(self, project: Project) -> None:
        """A count that is under way began too early, and doesn't answer this."""
        project.stored_boards.filter(name=self._name).update(wanted=True, started_at=None)


def count_board(stored: StoredBoard) -> tuple[str, bytes]:
    return COUNTERS[stored.name](stored)
