"""The evidence that a native record brings with it."""

from collections.abc import Sequence

from labeling.corpus.actions import Store, Stored
from labeling.corpus.models import Import
from labeling.errors import Refused
from labeling.evidence.actions import Items, store_imported
from labeling.evidence.findings import Finding
from labeling.importing.records import Record
from labeling.importing.values import as_type
from labeling.wording import counted

_LONGEST_NAME = 50


def check_evidence(record: Record) -> None:
    """A column that only shares the name, such as a claim's supporting passages, is metadata like any other."""
    given = record.carried.pop("evidence")
    if not given:
        return
    if not isinstance(given, list) or not all(isinstance(item, dict) and "check" in item for item in given):
        record.metadata = record.metadata | {"evidence": given}
        return
    for index, finding in enumerate(as_type(given, list[Finding], "evidence")):
        place, step, span = f"evidence[{index}]", finding.step, finding.span
        if not 0 < len(finding.check) <= _LONGEST_NAME:
            raise Refused(f"{place}: a check's name has from 1 to {_LONGEST_NAME} characters")
        if step is not None and step >= len(record.steps):
            raise Refused(f"{place}: {step} is not the index of one of the {counted(len(record.steps), 'steps')}")
        if span and (step is None or not span[0] <= span[1] <= len(record.steps[step])):
            raise Refused(f"{place}: the span {list(span)} does not lie within a step")
        # A spreadsheet may have made text of the numbers.
        given[index] |= {name: value for name, value in (("step", step), ("span", span)) if value is not None}
    record.carried["evidence"] = given


def take_evidence(records: Sequence[Record]) -> list[Items]:
    """Before the records are stored, which would keep it among their other carried fields."""
    return [record.carried.pop("evidence", []) if record.carried else [] for record in records]


def store_evidence_of(origin: Import, placed: Sequence[Stored | None], evidence: Sequence[Items], store: Store) -> None:
    if brought := [(it.solution_id, items) for it, items in zip(placed, evidence, strict=True) if it and items]:
        store.writer.wait()
        store.tally["evidence"] += store_imported(origin, brought)
