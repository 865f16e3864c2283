"""Sending an export to a stream, a file or a dataset folder. Each way out is written to the audit log first."""

import io
import shutil
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any, cast

import msgspec

from exports.card import write_card
from exports.columns import Column
from exports.destinations import CARD, durable_file, file_type_of, whole_file, whole_folder
from exports.export import Export
from exports.options import ExportOptions
from exports.writers import WRITERS
from labeling.errors import Refused
from labeling.projects.actions import audit
from labeling.projects.models import Project, User


def plan_export(project: Project, options: ExportOptions, out: str) -> Export:
    """An export that suits the path `out`, whose name tells a folder from a file, and a file's type."""
    named = file_type_of(out)
    if named is None:
        return Export(project, options, as_folder=True)
    if options.file_type not in (None, named):
        raise Refused(f"The name {out} is for {named}, but the file type asked for is {options.file_type}.")
    return Export(project, msgspec.structs.replace(options, file_type=named))


def save_export(export: Export, path: Path) -> None:
    try:
        if export.as_folder:
            _save_folder(export, path, None)
            return
        with whole_file(path) as file:
            file.writelines(stream_export(export))
    except OSError as error:
        raise Refused(f"Can't write {path}: {error.strerror or error}.") from error


def stream_export(export: Export, actor: User | None = None) -> Iterator[bytes]:
    """One file, a piece at a time. `export.summary` is complete after the last."""
    _audit(export, actor)
    return _pieces(export)


def zip_export(export: Export, file: IO[bytes], actor: User | None = None) -> None:
    """A dataset folder as an archive."""
    with TemporaryDirectory() as scratch, zipfile.ZipFile(file, "w") as archive:
        folder = Path(scratch) / export.name
        _save_folder(export, folder, actor)
        for name in [CARD, *_file_names(export).values()]:
            # A ZipInfo has a fixed date, so a snapshot's archive is the same every time.
            member = zipfile.ZipInfo(f"{export.name}/{name}")
            member.compress_type = zipfile.ZIP_DEFLATED
            with (folder / name).open("rb") as source, archive.open(member, "w", force_zip64=True) as packed:
                shutil.copyfileobj(source, packed)


def summarise_export(export: Export) -> list[str]:
    """What an export would say, with nothing written."""
    for _ in export.batches():
        pass
    return export.summary.sentences()


def _audit(export: Export, actor: User | None) -> None:
    audit(export.project.pk, actor, "export", **{"format": export.options.format} | export.options.described())


class _Pipe(io.RawIOBase):
    """Keeps what a writer writes until it is taken."""

    def __init__(self) -> None:
        self._pieces: list[bytes] = []

    def writable(self) -> bool:
        return True

    def write(self, piece: Any) -> int:
        self._pieces.append(bytes(piece))
        return len(self._pieces[-1])

    def take(self) -> list[bytes]:
        taken, self._pieces = self._pieces, []
        return taken


def _pieces(export: Export) -> Iterator[bytes]:
    pipe = _Pipe()
    with WRITERS[export.file_type](cast(IO[bytes], pipe), export.columns) as write:
        for rows in export.batches():
            write(rows)
            yield from pipe.take()
    yield from pipe.take()


def _file_names(export: Export) -> dict[str, str]:
    return {split: f"{split}.{export.file_type}" for split in export.splits}


def _save_folder(export: Export, path: Path, actor: User | None) -> None:
    names = _file_names(export)
    # The card of a JSON Lines folder must name every field that a row has.
    columns = dict(export.columns)
    finds_columns = export.format.open_ended and export.file_type != "parquet"
    with whole_folder(path, [*names.values(), CARD]) as folder, ExitStack() as stack:
        _audit(export, actor)
        files = {split: stack.enter_context(durable_file(folder / name)) for split, name in names.items()}
        writers = {split: stack.enter_context(WRITERS[export.file_type](files[split], columns)) for split in files}
        for rows in export.batches():
            for split, write in writers.items():
                if of_split := [row for row in rows if row["split"] == split]:
                    write(of_split)
            if finds_columns:
                columns |= dict.fromkeys(sorted(set().union(*rows) - columns.keys()), Column.JSON)
        stack.enter_context(durable_file(folder / CARD)).write(write_card(export, names, columns).encode())
