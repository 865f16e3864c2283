"""What every kind of file is read into."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from msgspec import Struct

from labeling.errors import Refused
from labeling.importing.limits import DEEPEST_NESTING

# PostgreSQL can store neither a NUL nor half of a surrogate pair.
UNSTORABLE = re.compile("[\0\ud800-\udfff]")
# What the "surrogateescape" handler makes of bytes that don't decode.
_UNDECODED = re.compile("[\udc80-\udcff]")


class Row(Struct, gc=False):
    """One record of a file, or the `fault` that kept it from being read."""

    # "line 41", "row 7" or "record 3".
    place: str
    values: Any
    size: int
    fault: str = ""


@dataclass(frozen=True)
class Hints:
    """What a reader needs to know beyond the bytes."""

    encoding: str
    sheet: str
    # How many of a table row's cells are names of known columns; 0 if they can't be the header.
    rate_header: Callable[[Sequence[str]], int]


def check_decoded(text: str, encoding: str) -> None:
    if not text.isascii() and _UNDECODED.search(text):
        raise Refused(
            f"this is not {encoding} text. Save the file as UTF-8, or give --encoding (such as cp1252, utf-16)"
        )


def make_storable(value: Any, depth: int = 0) -> Any:
    """The value with U+FFFD for what a database can't hold, and null for NaN."""
    if isinstance(value, str):
        return UNSTORABLE.sub("\ufffd", value) if "\0" in value or not value.isascii() else value
    if isinstance(value, float):
        return value if value - value == 0 else None
    if isinstance(value, dict | list | tuple):
        if depth >= DEEPEST_NESTING:
            raise too_deep()
        if isinstance(value, dict):
            return {make_storable(str(key)): make_storable(item, depth + 1) for key, item in value.items()}
        return [make_storable(item, depth + 1) for item in value]
    return value


def too_deep() -> Refused:
    return Refused(f"the record is nested more than {DEEPEST_NESTING} levels deep")
