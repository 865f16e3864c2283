"""Reads CSV, TSV and workbooks as people save them. Every cell is text, so all give the same records."""

import csv
import re
import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date, time, timedelta
from decimal import Decimal
from itertools import chain, islice
from typing import IO, Any, TextIO

from labeling.errors import Refused
from labeling.importing.files.rows import Hints, Row, check_decoded, make_storable
from labeling.importing.limits import LARGEST_UNPACKED_WORKBOOK, LONGEST_RECORD, MOST_COLUMNS, RECORD_TOO_LONG

_DELIMITERS = ",;\t|"
_ROWS_ABOVE_HEADER = 50
_LONGEST_HEADER = 2**20
_NO_HEADER = "no row names a problem column (such as problem, question or prompt). Name it: --map problem=COLUMN"

Numbered = tuple[str, Sequence[str]]


class DateCell(str):
    """A cell that a spreadsheet holds as a date or a time, which is what becomes of 1/2 or 3:4 typed into one."""


def read_delimited(text: TextIO, hints: Hints) -> Iterator[Row]:
    lines = _decoded_lines(text, hints)
    head = list(islice(lines, _ROWS_ABOVE_HEADER))
    delimiter = max(_DELIMITERS, key=lambda it: max((_rate_line(line, it, hints) for line in head), default=0))
    if head and not any(_rate_line(line, delimiter, hints) for line in head):
        raise Refused(f"{_NO_HEADER}. The file begins with {head[0].strip()[:200]!r}")
    return _under_header(_split_lines(chain(head, lines), delimiter), hints)


def read_workbook(file: IO[bytes], hints: Hints) -> Iterator[Row]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        _check_unpacked_size(file)
        workbook = CalamineWorkbook.from_filelike(file)
        if hints.sheet and hints.sheet not in workbook.sheet_names:
            raise Refused(f"there is no sheet {hints.sheet!r}. The sheets are: {', '.join(workbook.sheet_names)}")
        names = [hints.sheet] if hints.sheet else workbook.sheet_names
        sheets = [_open_sheet(workbook, name) for name in names]
    except (CalamineError, zipfile.BadZipFile) as error:
        if "Cell limit" in str(error):
            raise Refused(f"a sheet is too large ({error}). Delete any stray cell far outside the table") from error
        raise Refused(f"this can't be read as a workbook ({error}). If it is a zip archive, unpack it") from error
    tables = [sheet for sheet in sheets if _has_header(sheet, hints)]
    if not tables:
        raise Refused(_NO_HEADER)
    if len(tables) > 1:
        raise Refused(f"several sheets hold problems ({', '.join(it.name for it in tables)}). Choose one with --sheet")
    return _under_header(_cells_of(tables[0]), hints)


def number_text(value: float) -> str:
    """As a spreadsheet shows it: 18 and not 18.0, 0.3 and not 0.30000000000000004, 0.00001 and not 1e-05."""
    return format(Decimal(f"{value:.15g}" if abs(value) < 1e15 else repr(value)).normalize(), "f")


def _decoded_lines(text: TextIO, hints: Hints) -> Iterator[str]:
    for number, line in enumerate(iter(lambda: text.readline(LONGEST_RECORD + 1), ""), 1):
        try:
            check_decoded(line, hints.encoding)
            if len(line) > LONGEST_RECORD:
                raise Refused(RECORD_TOO_LONG)
        except Refused as refusal:
            raise Refused(f"line {number}: {refusal}") from None
        yield line.replace("\0", "\ufffd")


def _rate_line(line: str, delimiter: str, hints: Hints) -> int:
    csv.field_size_limit(LONGEST_RECORD)
    return hints.rate_header(next(csv.reader([line[:_LONGEST_HEADER]], delimiter=delimiter, skipinitialspace=True), []))


def _split_lines(lines: Iterable[str], delimiter: str) -> Iterator[Numbered]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    number = 1
    try:
        for cells in reader:
            yield f"line {number}", cells
            number = reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error):
            raise Refused(f"line {number}: {RECORD_TOO_LONG}, or a quotation mark in it is never closed") from error
        raise Refused(
            f"line {number}: the quotation marks don't pair up ({error}). Inside a quoted cell, write each one twice"
        ) from error


def _check_unpacked_size(file: IO[bytes]) -> None:
    if zipfile.is_zipfile(file):
        with zipfile.ZipFile(file) as archive:
            if sum(member.file_size for member in archive.infolist()) > LARGEST_UNPACKED_WORKBOOK:
                raise Refused(f"the workbook unpacks to more than {LARGEST_UNPACKED_WORKBOOK >> 20} MB. Save it as CSV")
    file.seek(0)


def _open_sheet(workbook: Any, name: str) -> Any:
    from python_calamine import MergedCellsNotSupported

    try:
        return workbook.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:
        # As in .ods, where the rows under a merged cell then have an empty one.
        return workbook.get_sheet_by_name(name, load_merged_cells=False)


def _has_header(sheet: Any, hints: Hints) -> bool:
    return any(hints.rate_header(cells) for _, cells in islice(_cells_of(sheet), _ROWS_ABOVE_HEADER))


def _cells_of(sheet: Any) -> Iterator[Numbered]:
    """A cell that is merged down several rows, as a problem is beside its solutions, counts in each."""
    from python_calamine import MergedCellsNotSupported

    merged: dict[int, list[tuple[int, int]]] = defaultdict(list)
    with suppress(MergedCellsNotSupported):
        for (top, left), (bottom, _) in sheet.merged_cell_ranges:
            merged[top].append((left, bottom))
    held: dict[int, tuple[str, int]] = {}
    for index, values in enumerate(sheet.iter_rows() if sheet.height else []):
        cells = list(map(_cell_text, values))
        # Rows start at the first column in use.
        first_column = sheet.end[1] + 1 - len(cells)
        for left, bottom in merged.get(index, []):
            if 0 <= left - first_column < len(cells):
                held[left - first_column] = cells[left - first_column], bottom
        for column, (text, bottom) in held.items():
            if index <= bottom:
                cells[column] = text
        yield f"row {index + 1}", cells


def _cell_text(value: object) -> str:
    if isinstance(value, str):
        return str(make_storable(re.sub(r"\r\n?", "\n", value) if "\r" in value else value))
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, date | time | timedelta):
        return DateCell(value)
    return number_text(value) if isinstance(value, float) else str(value)


def _under_header(rows: Iterator[Numbered], hints: Hints) -> Iterator[Row]:
    head = list(islice(rows, _ROWS_ABOVE_HEADER))
    if not head:
        return
    # A title can be a column's name too ("Problems"), so the header is the row that holds the most of them.
    start = max(range(len(head)), key=lambda index: hints.rate_header(head[index][1][:MOST_COLUMNS]))
    header_place, header = head[start]
    if len(header) > MOST_COLUMNS:
        raise Refused(f"{header_place}: there are {len(header):,} columns, and the limit is {MOST_COLUMNS:,}")
    names = [name.strip() for name in header]
    if twice := [name for name, count in Counter(names).items() if name and count > 1]:
        raise Refused(f"{header_place}: two columns are called {twice[0]!r}. Rename one")
    width, labels = len(names), list(filter(None, names))
    for place, cells in chain(head[start + 1 :], rows):
        filled = [cell.strip() for cell in cells if cell.strip()]
        if not filled or filled == labels:
            continue
        padded = chain(cells, [""] * (width - len(cells)))
        values = {name: cell if cell.strip() else None for name, cell in zip(names, padded, strict=False) if name}
        row = Row(place, values, sum(map(len, cells)))
        if len(cells) > width and any(map(str.strip, cells[width:])):
            row.values = list(cells)
            row.fault = (
                f"{len(cells)} cells under {width} column names. Put quotes around a cell that holds the separator"
            )
        if row.fault or any(values.values()):
            yield row
