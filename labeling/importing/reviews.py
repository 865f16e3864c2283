"""Storing the reviews that come with records, and the verdicts that follow from them."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import UTC
from functools import partial
from operator import attrgetter
from typing import Any

import msgspec
from django.db.models import Exists, OuterRef, QuerySet

from labeling.corpus.actions import Stored
from labeling.corpus.bulk import fields_of, make_row
from labeling.corpus.models import Import
from labeling.corpus.writer import Writer
from labeling.importing.records import Record, ReviewRecord
from labeling.reviews.actions import replace_verdicts
from labeling.reviews.marks import first_error
from labeling.reviews.models import Review
from labeling.reviews.verdicts import Demand, derive_verdict

_FIELDS = fields_of(Review)
_values_of = attrgetter(*_FIELDS)
_encode_sorted = msgspec.json.Encoder(order="sorted").encode
# These say how a review stands today, and not what it is.
_STANDING = ("suspended", "reviews_wanted")


def store_reviews(
    origin: Import, labelled: Sequence[tuple[Stored, Record]], writer: Writer, tally: Counter[str]
) -> None:
    """Verdicts on the import's own solutions are hidden with it. Those on older ones wait for its publication."""
    by_solution: dict[int, list[Review]] = defaultdict(list)
    met_before = [stored.solution_id for stored, _ in labelled if not stored.is_new]
    for review in Review.stored.filter(solution__in=met_before).select_related("member").order_by("pk"):
        by_solution[review.solution_id].append(review)
    new = []
    for stored, record in labelled:
        known = by_solution[stored.solution_id]
        fresh = _leave_out_known([_make(origin, stored, record, given) for given in record.reviews], known)
        known += fresh
        new += fresh
    for review, pk in zip(new, writer.create(Review, _FIELDS, list(map(_values_of, new))), strict=True):
        review.pk = pk
    tally["reviews"] += len(new)

    own = {stored.solution_id: len(record.steps) for stored, record in labelled if not stored.is_older}
    verdicts = [verdict for pk, steps in own.items() if (verdict := derive_verdict(by_solution[pk], steps, Demand()))]
    for verdict in verdicts:
        verdict.origin_id = origin.pk
    writer.write(partial(replace_verdicts, [pk for pk in met_before if pk in own], verdicts))


def other_revisions(reviews: QuerySet[Review], **condition: Any) -> Exists:
    """Whether `reviews` has one by the outer review's reviewer, of the same solution."""
    same = {name: OuterRef(name) for name in ("solution", "reviewer", "kind")}
    return Exists(reviews.filter(**same, **condition).exclude(reviewer=""))


def retire_revised(solution_ids: Sequence[int]) -> None:
    """A later export can bring a new revision of a review that an earlier one brought."""
    imported = Review.objects.filter(member=None)
    is_revised = other_revisions(imported, revision__gt=OuterRef("revision"))
    imported.filter(is_revised, solution__in=solution_ids, is_current=True).update(is_current=False)


def _leave_out_known(reviews: list[Review], known: Sequence[Review]) -> list[Review]:
    if not known:
        return reviews
    # Two people can agree to the letter, so a digest is known only as many times as it is stored.
    unmatched = Counter(review.digest for review in known)
    # The project's own export, coming home.
    by_members = {(review.reviewer, review.kind, review.revision) for review in known if review.member_id}
    fresh = []
    for review in reviews:
        unmatched[review.digest] -= 1
        if unmatched[review.digest] < 0 and (review.reviewer, review.kind, review.revision) not in by_members:
            fresh.append(review)
    return fresh


def _make(origin: Import, stored: Stored, record: Record, given: ReviewRecord) -> Review:
    marks = msgspec.to_builtins(given.marks)
    ratings = [mark.rating for mark in given.marks]
    error = first_error(ratings)
    rates_on = error is not None and any(rating is not None for rating in ratings[error + 1 :])
    details = {name: value for name, value in given.details.items() if name not in _STANDING}
    content = _encode_sorted([given.reviewer, given.kind, given.revision, given.outcome, given.reason, marks, details])
    if given.details.get("suspended"):
        details["suspended"] = True
    if record.reviews_wanted > 1:
        details["reviews_wanted"] = record.reviews_wanted
    made_at = given.created_at or origin.created_at
    fields = msgspec.structs.asdict(given)
    fields |= {
        "project_id": origin.project_id,
        "solution_id": stored.solution_id,
        "origin_id": origin.pk,
        "marks": marks,
        "first_error": error,
        "rating_mode": given.rating_mode or ("every_step" if rates_on else "first_error"),
        "digest": hashlib.sha256(content).hexdigest()[:32],
        "details": details,
        "created_at": made_at if made_at.tzinfo else made_at.replace(tzinfo=UTC),
    }
    return make_row(Review, **fields)
