"""Rows that hold every term, newest first. The index rules most rows out, and the rest are read."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from labeling.batches import batched
from labeling.projects.models import Project
from labeling.search.models import Band
from labeling.search.signatures import SLICES_A_BAND, possible_rows, slices_to_read
from labeling.search.texts import KINDS

ROWS_A_READ = 512
# A search stops here and says where to go on, so that no page waits for a million rows.
MOST_ROWS_READ = 6 * ROWS_A_READ
# A common word fills its page from the newest segments, and the others' bands are then never fetched.
SEGMENTS_A_READ = 16
NO_BOUND = 2**63 - 1


@dataclass(frozen=True)
class Found:
    # Each row's id and text.
    hits: list[tuple[int, str]]
    # The id below which nothing has been searched yet, or None at the end.
    resume_below: int | None


def find(project: Project, kind: str, terms: Sequence[str], wanted: int, below: int = NO_BOUND) -> Found:
    folded = [term.casefold() for term in terms]
    remaining, hits = candidates(project, kind, terms, below), []
    for _ in range(MOST_ROWS_READ // ROWS_A_READ):
        batch = list(islice(remaining, ROWS_A_READ))
        rows = KINDS[kind].shown().filter(project=project, pk__in=batch)
        for pk, text in sorted(KINDS[kind].texts(rows), reverse=True):
            if all(map(text.casefold().__contains__, folded)):
                hits.append((pk, text))
            if len(hits) > wanted:
                return Found(hits[:wanted], hits[wanted - 1][0])
        if len(batch) < ROWS_A_READ:
            return Found(hits, None)
    return Found(hits, batch[-1])


def candidates(project: Project, kind: str, terms: Sequence[str], below: int = NO_BOUND) -> Iterator[int]:
    """Ids, from the highest down, among which are all the rows that hold the terms."""
    segments = project.search_segments.filter(kind=kind)
    spans = list(segments.order_by("-after_id").values_list("pk", "after_id", "last_id"))
    yield from _ids_between(project, kind, spans[0][2] if spans else 0, below)
    slices, spans = slices_to_read(terms), [span for span in spans if span[1] < below]
    for some in batched(spans, SEGMENTS_A_READ):
        yield from _possible_ids(project, kind, some, slices, below)


def _possible_ids(
    project: Project, kind: str, spans: Sequence[tuple[int, int, int]], slices: Sequence[int], below: int
) -> Iterator[int]:
    bands: defaultdict[int, dict[int, bytes]] = defaultdict(dict)
    wanted = Band.objects.filter(
        segment__in=[pk for pk, _, _ in spans],
        number__in={number // SLICES_A_BAND for number in slices},
    )
    for segment_id, number, band in wanted.values_list("segment", "number", "slices"):
        bands[segment_id][number] = bytes(band)
    for segment_id, after_id, last_id in spans:
        if not (possible := possible_rows(bands[segment_id], slices)).any():
            continue
        if stored := project.search_segments.filter(pk=segment_id).values_list("ids", flat=True).first():
            ids = np.frombuffer(stored, np.int64)
            yield from ids[possible[: len(ids)] & (ids < below)][::-1].tolist()
        else:
            # A worker has just replaced it.
            yield from _ids_between(project, kind, after_id, min(last_id + 1, below))


def _ids_between(project: Project, kind: str, above: int, below: int) -> Iterator[int]:
    ids = KINDS[kind].stored().filter(project=project, pk__gt=above).order_by("-pk").values_list("pk", flat=True)
    while True:
        batch = list(ids.filter(pk__lt=below)[:MOST_ROWS_READ])
        yield from batch
        if len(batch) < MOST_ROWS_READ:
            return
        below = batch[-1]
