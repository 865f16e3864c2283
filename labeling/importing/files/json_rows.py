"""Reads JSON Lines, and JSON arrays without holding them whole."""

import json
import re
from collections.abc import Iterator
from itertools import chain
from typing import Any, TextIO

import msgspec

from labeling.errors import Refused
from labeling.importing.files.rows import Hints, Row, check_decoded, make_storable, too_deep
from labeling.importing.limits import LONGEST_RECORD, RECORD_TOO_LONG

_CHUNK = 2**20
_BETWEEN_RECORDS = re.compile(r"[\s,\ufeff]*+")
_ADVICE = {
    "escape": r". In JSON, a backslash is written twice: \\sqrt",
    "Extra data": ". Each record needs a line of its own, which ends in a line feed",
}
_WRAPPERS = ("data", "records", "rows", "items", "examples", "results")

_decode_quickly = msgspec.json.Decoder().decode
# Python's own reader takes what Python's own writer makes: NaN, and halves of surrogate pairs.
_LENIENT = json.JSONDecoder(strict=False)


def read_json(text: TextIO, hints: Hints) -> Iterator[Row]:
    number, first = 1, text.readline(_CHUNK)
    while first and not first.strip():
        number, first = number + 1, text.readline(_CHUNK)
    if first.lstrip().startswith("[") or first.rstrip().endswith(("{", "[", ",")):
        return _Document(text, first, number, hints).rows()
    if not first.endswith("\n"):
        first += text.readline(LONGEST_RECORD)
    return _read_lines(chain([first], iter(lambda: text.readline(LONGEST_RECORD + 1), "")), number, hints)


def _read_lines(lines: Iterator[str], first_number: int, hints: Hints) -> Iterator[Row]:
    for number, line in enumerate(lines, first_number):
        place = f"line {number}"
        if len(line) > LONGEST_RECORD:
            raise Refused(f"{place}: {RECORD_TOO_LONG}")
        try:
            values = _decode_line(line, hints)
        except Refused as refusal:
            yield Row(place, make_storable(line.rstrip()), len(line), str(refusal))
            continue
        if number == first_number and (inner := _unwrap(values)):
            yield from inner
        elif values is not None:
            yield Row(place, values, len(line))


def _decode_line(line: str, hints: Hints) -> Any:
    try:
        try:
            values = _decode_quickly(line)
        except (msgspec.MsgspecError, UnicodeError):
            check_decoded(line, hints.encoding)
            # Joining files leaves a byte-order mark at the start of each.
            line = line.strip().lstrip("\ufeff")
            return make_storable(_LENIENT.decode(line)) if line else None
        return make_storable(values) if "\\u0000" in line else values
    except RecursionError:
        raise too_deep() from None
    except ValueError as error:
        raise Refused(_explain(error)) from None


def _explain(error: ValueError) -> str:
    if not isinstance(error, json.JSONDecodeError):
        return f"this is not valid JSON: {error}"
    hint = next((advice for sign, advice in _ADVICE.items() if sign in error.msg), "")
    return f"this is not valid JSON: {error.msg.removesuffix(' at')} at column {error.colno}{hint}"


def _unwrap(values: Any) -> list[Row]:
    """The records of a file that is one object around them all."""
    records = _records_in(values) if isinstance(values, dict) and values else []
    return [Row(f"record {number}", record, 0) for number, record in enumerate(records, 1)]


def _records_in(whole: dict[str, Any]) -> list[dict[str, Any]]:
    parts = list(whole.values())
    if _has_problem(whole):
        # What pandas writes by default: each column maps the rows' numbers to their values.
        is_by_column = all(isinstance(part, dict) and part.keys() == parts[0].keys() for part in parts)
        rows = parts[0] if is_by_column and all(map(str.isdecimal, parts[0])) else []
        return [{name: column[row] for name, column in whole.items()} for row in rows]
    for name in _WRAPPERS:
        if isinstance(inner := whole.get(name), list) and all(isinstance(item, dict) for item in inner):
            return inner
    is_by_id = len(parts) > 1 and all(isinstance(part, dict) and _has_problem(part) for part in parts)
    return [{"id": key} | record for key, record in whole.items()] if is_by_id else []


def _has_problem(values: dict[str, Any]) -> bool:
    return any(key.lower() in ("problem", "question", "prompt") for key in values)


class _Document:
    """An array of records, or records that each take several lines."""

    def __init__(self, text: TextIO, start: str, line: int, hints: Hints) -> None:
        self._text, self._hints = text, hints
        self._buffer, self._position, self._line = start, 0, line

    def rows(self) -> Iterator[Row]:
        in_array, number = False, 0
        while character := self._peek():
            if character == ("]" if in_array else "["):
                in_array = not in_array
                self._position += 1
                continue
            number += 1
            row = self._read_record(number)
            yield from (not in_array and _unwrap(row.values)) or [row]
        if in_array:
            raise Refused(f"line {self._line}: the file ends before its array does, so it was probably cut short")

    def _peek(self) -> str:
        while True:
            gap = _BETWEEN_RECORDS.match(self._buffer, self._position)
            self._move_to(gap.end() if gap else self._position)
            if self._position < len(self._buffer) or not self._read_more():
                return self._buffer[self._position : self._position + 1]

    def _read_record(self, number: int) -> Row:
        place = f"record {number} (line {self._line})"
        try:
            values, end = self._decode()
            source = self._buffer[self._position : end]
            self._move_to(end)
            check_decoded(source, self._hints.encoding)
        except Refused as refusal:
            raise Refused(f"{place}: {refusal}") from None
        try:
            return Row(place, make_storable(values), len(source))
        except Refused as refusal:
            return Row(place, make_storable(source), len(source), str(refusal))

    def _decode(self) -> tuple[Any, int]:
        while True:
            try:
                return _LENIENT.raw_decode(self._buffer, self._position)
            except RecursionError:
                raise too_deep() from None
            except json.JSONDecodeError as error:
                may_go_on = error.msg.startswith("Unterminated") or error.pos > len(self._buffer) - 16
                if not may_go_on or not self._read_more():
                    raise Refused(_explain(error)) from None
            except ValueError as error:
                raise Refused(_explain(error)) from None

    def _read_more(self) -> bool:
        pending = len(self._buffer) - self._position
        if pending > LONGEST_RECORD:
            raise Refused(RECORD_TOO_LONG)
        if more := self._text.read(max(_CHUNK, pending)):
            self._buffer, self._position = self._buffer[self._position :] + more, 0
        return bool(more)

    def _move_to(self, position: int) -> None:
        self._line += self._buffer.count("\n", self._position, position)
        self._position = position
