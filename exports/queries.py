"""Reading a project's solutions for export, in short batches that take no lock."""

from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec
from django.db.models import Exists, F, FilteredRelation, OuterRef, Q, QuerySet, TextField, Value

from exports.entries import Depth, Entry, EntryReview, ProjectFacts
from exports.reading import as_text, decode, read_rows
from exports.records import native_records
from labeling.batches import batched
from labeling.corpus.models import Solution
from labeling.importing.records import ReviewRecord
from labeling.overlapping import read_ahead
from labeling.projects.models import Project, RatingMode
from labeling.queues.models import Decision, Report, TaskState
from labeling.queues.standings import apply_member_changes
from labeling.reviews.models import Outcome, Review, ReviewKind

SOLUTIONS_A_BATCH = 1000

# In the order of Entry's fields.
_PLAIN_COLUMNS = (
    "digest",
    *(f"problem__{name}" for name in ("split", "text", "status", "reference_status", "domain")),
    *("generator", "answer_grade", "pick__round__number"),
    *(f"its_verdict__{name}" for name in ("status", "source", "review_count", "agreement", "confidence")),
)
_JSON_COLUMNS = (
    *("its_verdict__ratings", "steps", "problem__options", "context"),
    *("problem__images", "extras", "its_verdict__review_ids"),
)


def solution_ids(project: Project, include: str) -> QuerySet[Any, int]:
    if include == "settled":
        # Those that nobody reviewed may be millions, and are only counted.
        reviews = Review.objects.filter(project=project)
        return reviews.order_by("solution_id").values_list("solution_id", flat=True).distinct()
    solutions = Solution.objects.filter(project=project)
    if include == "queued":
        solutions = solutions.filter(task__state__in=[state for state in TaskState if state != TaskState.WITHDRAWN])
    return solutions.order_by("pk").values_list("pk", flat=True)


def gold_solution_ids(project: Project) -> set[int]:
    """The project's own gold, and what was gold in the project that it was imported from."""
    tests = Review.objects.filter(project=project, kind__in=[ReviewKind.GOLD, ReviewKind.PRACTICE])
    return {*project.gold.values_list("solution", flat=True), *tests.values_list("solution", flat=True)}


def _badly_split_ids(project: Project) -> set[int]:
    reports = Report.objects.filter(project=project, review__outcome=Outcome.BADLY_SPLIT)
    return set(reports.exclude(decision=Decision.DISMISSED).values_list("review__solution", flat=True))


def facts_of(project: Project) -> ProjectFacts:
    versions = Review.objects.filter(member__in=project.members.all(), is_current=True).exclude(guideline_version=None)
    return ProjectFacts(
        name=project.name,
        rates_every_step=project.rating_mode == RatingMode.EVERY_STEP,
        guideline_version=project.guideline_version,
        guideline_versions_used=sorted(filter(None, versions.values_list("guideline_version", flat=True).distinct())),
        unreviewed=Solution.objects.filter(project=project, verdict=None)
        .exclude(Exists(Review.objects.filter(solution=OuterRef("pk"))))
        .count(),
    )


def read_entries(project: Project, include: str, depth: Depth) -> Iterator[list[Entry]]:
    # A suspension that was cut short has left verdicts that still rest on that reviewer.
    apply_member_changes(project.pk)
    gold, badly_split = gold_solution_ids(project), _badly_split_ids(project)
    ids = array("q", solution_ids(project, include).iterator())
    # Reviews and records are read later, and must agree with verdicts that a slow download would let grow old.
    read = read_ahead if depth < Depth.REVIEWS else map
    for rows in read(lambda batch: _rows_of(batch, depth), batched(ids, SOLUTIONS_A_BATCH)):
        yield _entries_from(rows, depth, gold, badly_split)


def _rows_of(ids: Sequence[int], depth: Depth) -> list[Any]:
    # Not told the range, PostgreSQL scans every verdict for each batch.
    near = FilteredRelation("verdict", condition=Q(verdict__solution__gte=ids[0], verdict__solution__lte=ids[-1]))
    reviewed_at = F("its_verdict__reviewed_at") if depth >= Depth.DATE else Value(None, TextField())
    # Django takes long to prepare a list of ids, and an unbroken run needs none.
    chosen = Q(pk__range=(ids[0], ids[-1])) if ids[-1] - ids[0] + 1 == len(ids) else Q(pk__in=ids)
    solutions = Solution.objects.filter(chosen).annotate(its_verdict=near).order_by("pk")
    return list(solutions.values_list("pk", *_PLAIN_COLUMNS, reviewed_at, *as_text(_JSON_COLUMNS)))


def _entries_from(rows: list[Any], depth: Depth, gold: set[int], badly_split: set[int]) -> list[Entry]:
    entries: dict[int, Entry] = {}
    voter_ids: dict[int, list[int]] = {}
    wants_reviews = depth >= Depth.REVIEWS
    for pk, *plain, ratings, steps, options, context, images, encoded_extras, review_ids in rows:
        extras = () if encoded_extras == "{}" else decode(encoded_extras)
        plain += (
            ratings and decode(ratings),
            decode(steps),
            [] if options == "[]" else decode(options),
            [] if context == "[]" else decode(context),
            images != "{}" or "images" in extras,
            pk in gold,
            pk in badly_split,
        )
        entries[pk] = Entry(*plain)
        if wants_reviews or review_ids is None or "alternatives" in extras:
            voter_ids[pk] = decode(review_ids or "[]")
    if voter_ids:
        for pk, reviews in _reviews_of(voter_ids).items():
            entries[pk].reviews = reviews
    if depth >= Depth.RECORD:
        for pk, record in native_records(list(entries)).items():
            entries[pk].record = record
        # An import that is being undone takes its solutions away between two queries.
        return [entry for entry in entries.values() if entry.record]
    return list(entries.values())


def _reviews_of(voter_ids: dict[int, list[int]]) -> dict[int, list[EntryReview]]:
    rows = Review.objects.filter(solution__in=list(voter_ids)).order_by("solution", "pk")
    reviews = defaultdict(list)
    columns = ["pk", "solution", "member__suspended_at", *ReviewRecord.__struct_fields__]
    for row in read_rows(rows, columns, ["marks", "details"]):
        if row["member__suspended_at"]:
            row["details"]["suspended"] = True
        if row["details"]:
            # PostgreSQL reorders an object's keys, and both databases must give the same bytes.
            row["details"] = msgspec.to_builtins(row["details"], order="deterministic")
        row["voted"] = row["pk"] in voter_ids[row["solution"]]
        reviews[row["solution"]].append(msgspec.convert(row, EntryReview))
    return reviews
