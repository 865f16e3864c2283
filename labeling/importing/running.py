"""An import from start to end: hidden rows in short transactions, one update to publish them, then the grader."""

import gc
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from typing import Any

from django.db import DatabaseError, transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from labeling.corpus.actions import Store
from labeling.corpus.bulk import refresh_statistics
from labeling.corpus.grading import grade_solutions, still_to_grade
from labeling.corpus.intake import erase, intake
from labeling.corpus.models import Import, Problem, RepeatedSolution, Score, Solution
from labeling.corpus.writer import writing_behind
from labeling.errors import Refused
from labeling.evidence.code.categories import offer_code_categories
from labeling.evidence.running import CheckPlan, prepare_check, run_check
from labeling.importing import summary
from labeling.importing.evidence import store_evidence_of, take_evidence
from labeling.importing.files import DataFile
from labeling.importing.finishing import finish_imports
from labeling.importing.formats.base import ScoresFor
from labeling.importing.options import Options
from labeling.importing.reading import Entry, Reader, stop_at_bad_record
from labeling.importing.records import Record
from labeling.importing.rejects import Rejects, rejects_path
from labeling.importing.reviews import store_reviews
from labeling.jobs.models import Job
from labeling.jobs.running import Progress
from labeling.projects.actions import audit
from labeling.queues.regrading import settle_regraded
from labeling.wording import counted

_RECORDS_A_BATCH = 1000
_BYTES_A_BATCH = 4 * 2**20


def import_files(
    job: Job, progress: Progress, files: Sequence[DataFile], options: Options, keep_if_empty: bool = False
) -> dict[str, Any]:
    """Returns the job's result: a summary, the counts, and the import's id.

    An import that has nothing to add leaves no trace and has no id, unless `keep_if_empty`.
    """
    if options.check:
        prepare_check(job.project, CheckPlan(check=options.check))
    with intake(job.project_id, lambda: progress.begin("Waiting for another import into this project")):
        finish_imports(job.project_id)
        # It is there if an earlier attempt got as far as publishing.
        origin = Import.objects.filter(job=job).first()
        origin = origin or _write_and_publish(job, progress, files, options, keep_if_empty)
        finish_imports(job.project_id)
    ungraded = still_to_grade(Solution.objects.filter(project=job.project_id))
    try:
        progress.begin("Imported. Grading answers")
        grading = grade_solutions(ungraded, progress.advance)
    finally:
        settle_regraded(job.project)
    result = dict(origin.summary)
    if origin.pk:
        result["summary"] += summary.describe_grades(origin, grading) + summary.describe_conflicts(origin)
    elif grading.counts or grading.ungraded:
        result["summary"] += grading.sentences()
    if origin.pk:
        result["summary"] += offer_code_categories(job.project, origin.pk)
    if options.check:
        # An import that added nothing has left no record of which solutions it held.
        solutions = solutions_in(origin.pk) if origin.pk else Solution.objects.filter(project=job.project_id)
        result["summary"] += run_check(CheckPlan(check=options.check), solutions, progress)["summary"]
    Import.objects.filter(pk=origin.pk).update(summary=result)
    return result | {"import": origin.pk}


def solutions_in(import_id: int) -> QuerySet[Solution]:
    """Those that the import brought, and those that it held again."""
    repeated = RepeatedSolution.objects.filter(origin=import_id).values("solution")
    return Solution.objects.filter(Q(origin=import_id) | Q(pk__in=repeated))


def _write_and_publish(
    job: Job, progress: Progress, files: Sequence[DataFile], options: Options, keep_if_empty: bool
) -> Import:
    origin = Import.objects.create(project_id=job.project_id, job=job, name=_name_of(files))
    try:
        origin.summary = _write(origin, progress, files, options)
        changes = [
            origin.summary["counts"].get(name) for name in (*summary.ADDITIONS, "amended", "recounted", "evidence")
        ]
        if keep_if_empty or any(changes):
            _publish(origin, progress)
            refresh_statistics(Problem, Solution, Score)
    except BaseException:
        rejects_path(job.pk).unlink(missing_ok=True)
        raise
    finally:
        # If this fails too, the rows stay hidden, and the next import clears them.
        with suppress(DatabaseError):
            if Import.objects.filter(pk=origin.pk, published_at=None).exists():
                erase(origin)
    return origin


@transaction.atomic
def _publish(origin: Import, progress: Progress) -> None:
    # Raises if the job was cancelled, and holds its row so that it can't be until this commits.
    progress.begin("Publishing")
    Import.objects.filter(pk=origin.pk).update(published_at=timezone.now(), summary=origin.summary)
    actor = progress.job.started_by
    audit(origin.project_id, actor, "import.published", name=origin.name, **origin.summary["counts"])


@contextmanager
def _seldom_collecting() -> Iterator[None]:
    """A batch's many objects all go at once, and searching them for cycles costs up to a quarter of the time."""
    usual = gc.get_threshold()
    gc.set_threshold(200_000)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


@_seldom_collecting()
def _write(origin: Import, progress: Progress, files: Sequence[DataFile], options: Options) -> dict[str, Any]:
    with closing(Rejects(rejects_path(progress.job.pk))) as rejects, writing_behind() as writer:
        store = Store(origin.project_id, origin, writer)
        reader = Reader(options, origin.project_id, rejects if options.skip_bad else stop_at_bad_record)
        progress.begin("Importing", sum(file.path.stat().st_size for file in files))
        read = 0
        for file in reader.in_order(files):
            for batch in _in_batches(reader.read(file, progress.advance)):
                _store(batch, store, origin, reader)
                read += len(batch)
                progress.advance(0)
            # The next file may name this one's solutions.
            writer.wait()
    if not read:
        raise Refused(" ".join([f"{origin.name} holds no record that can be imported.", *rejects.first]))
    tally: Counter[str] = store.tally
    tally["recounted"] = RepeatedSolution.objects.filter(origin=origin, sample_count__gt=F("count_before")).count()
    tally["rejects"] = rejects.count
    return {
        "summary": summary.describe_reading(reader, rejects) + summary.describe_storing(tally),
        "counts": dict.fromkeys((*summary.ADDITIONS, "rejects"), 0) | +tally | reader.notes,
    }


def _in_batches(entries: Iterable[Entry]) -> Iterator[list[Entry]]:
    batch, records, size = [], 0, 0
    for entry in entries:
        batch.append(entry)
        records += len(entry.items)
        size += entry.row.size
        for item in entry.items:
            if isinstance(item, Record) and (item.images or item.step_images):
                size += sum(map(len, [*item.images.values(), *item.step_images.values()]))
        if records >= _RECORDS_A_BATCH or size >= _BYTES_A_BATCH:
            yield batch
            batch, records, size = [], 0, 0
    if batch:
        yield batch


def _store(batch: Sequence[Entry], store: Store, origin: Import, reader: Reader) -> None:
    owners = [entry for entry in batch for item in entry.items if isinstance(item, Record)]
    records = [item for entry in batch for item in entry.items if isinstance(item, Record)]

    def refuse(index: int, cause: str) -> None:
        if not index or owners[index] is not owners[index - 1]:
            reader.reject(owners[index].file, owners[index].row, cause)

    evidence = take_evidence(records)
    placed = store.add(records, refuse)
    store_evidence_of(origin, placed, evidence, store)
    if labelled := [(stored, it) for stored, it in zip(placed, records, strict=True) if stored and it.reviews]:
        store_reviews(origin, labelled, store.writer, store.tally)
    if not records:
        scores = [item for entry in batch for item in entry.items if isinstance(item, ScoresFor)]
        store.add_scores([(item.solution_id, item.scores) for item in scores])


def _name_of(files: Sequence[DataFile]) -> str:
    first = files[0].name.rpartition("/")[2]
    return first if len(files) == 1 else f"{first} and {counted(len(files) - 1, 'more files')}"
