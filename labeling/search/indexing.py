"""Adding new rows to the search index, in the background, so that no import or submit waits for it."""

import time
from array import array
from contextlib import suppress

from django.db import IntegrityError, transaction
from django.db.models import Q

from labeling.batches import batched
from labeling.jobs.models import JobState
from labeling.projects.models import Project
from labeling.search.models import Band, Segment
from labeling.search.signatures import ROWS_A_BLOCK, ROWS_A_SEGMENT, make_bands, sign_block
from labeling.search.texts import KINDS

# Fewer new rows than this are quicker to read than to index.
FEWEST_NEW_ROWS = 512
# Less than the time between two runs of the schedule.
SECONDS_A_RUN = 10


def index_new_rows(seconds: float = SECONDS_A_RUN) -> None:
    deadline = time.monotonic() + seconds
    for project in Project.objects.all():
        for kind in KINDS:
            while time.monotonic() < deadline and _extend(project, kind):
                pass


def _extend(project: Project, kind: str) -> bool:
    """Start a segment, or make the last one again with the rows that have come since."""
    rows = KINDS[kind].stored().filter(project=project).order_by("pk")
    last = project.search_segments.filter(kind=kind).defer("ids").order_by("after_id").last()
    if not rows.filter(pk__gt=last.last_id if last else 0)[FEWEST_NEW_ROWS - 1 :].exists():
        return False
    after_id = 0 if last is None else last.after_id if last.size < ROWS_A_SEGMENT else last.last_id
    newest = rows.values_list("pk", flat=True).last()
    # An import may yet commit rows with lower ids. One that starts after this check gets higher ones.
    under_way = Q(job=None) | Q(job__state__in=[JobState.QUEUED, JobState.RUNNING])
    if project.imports.filter(under_way, published_at=None).exists():
        return False
    ids = list(rows.filter(pk__gt=after_id, pk__lte=newest).values_list("pk", flat=True)[:ROWS_A_SEGMENT])
    if not ids:
        return False
    segment = Segment(project=project, kind=kind, after_id=after_id, last_id=ids[-1], size=len(ids))
    segment.ids = array("q", ids).tobytes()
    _store(segment, _sign(project, kind, ids))
    return True


def _sign(project: Project, kind: str, ids: list[int]) -> list[bytes]:
    blocks, rows = [], KINDS[kind].stored().filter(project=project)
    for batch in batched(ids, FEWEST_NEW_ROWS):
        texts = dict(KINDS[kind].texts(rows.filter(pk__range=(batch[0], batch[-1]))))
        blocks += [sign_block([texts.get(pk, "") for pk in block]) for block in batched(batch, ROWS_A_BLOCK)]
    return make_bands(blocks)


def _store(segment: Segment, bands: list[bytes]) -> None:
    same_start = Segment.objects.filter(project=segment.project, kind=segment.kind, after_id=segment.after_id)
    # Another worker may have made the same segment, or a longer one, meanwhile.
    with suppress(IntegrityError), transaction.atomic():
        same_start.filter(last_id__lt=segment.last_id).delete()
        segment.save()
        Band.objects.bulk_create(Band(segment=segment, number=number, slices=band) for number, band in enumerate(bands))
