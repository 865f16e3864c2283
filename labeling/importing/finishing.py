"""What follows an import's publication. Every part can be repeated, and the next import does so after a crash."""

from django.db.models import F, OuterRef, Subquery
from django.db.models.functions import Greatest
from django.utils import timezone

from labeling.corpus.intake import in_batches
from labeling.corpus.merging import merge_offer, save_changes
from labeling.corpus.models import Import, RepeatedProblem, RepeatedSolution, Solution
from labeling.importing.reviews import retire_revised
from labeling.projects.locking import turn
from labeling.queues.settling import settle
from labeling.reviews.models import Review


def finish_imports(project_id: int) -> None:
    """Needs `intake`."""
    unfinished = Import.objects.filter(project=project_id, published_at__isnull=False, finished_at=None)
    for origin in unfinished.order_by("pk"):
        _amend_problems(origin)
        _raise_counts(origin)
        _settle_older_solutions(origin)
        Import.objects.filter(pk=origin.pk).update(finished_at=timezone.now())


def _amend_problems(origin: Import) -> None:
    for batch in in_batches(RepeatedProblem.objects.filter(origin=origin, changed__isnull=True).exclude(offered=[])):
        with turn(origin.project_id):
            # Each fetches its problem only now, since two of them can be about the same one.
            for repeat in RepeatedProblem.objects.filter(pk__in=batch).order_by("pk"):
                problem = repeat.problem
                before: dict[str, object] = {}
                for offer in repeat.offered:
                    before = merge_offer(problem, offer) | before
                save_changes(problem, before)
                repeat.changed = {name: [value, getattr(problem, name)] for name, value in before.items()}
                repeat.save(update_fields=["changed"])


def _raise_counts(origin: Import) -> None:
    """The higher count stands, not the sum, so a file that comes again in any form adds nothing."""
    repeats = RepeatedSolution.objects.filter(origin=origin)
    count = Subquery(repeats.filter(solution=OuterRef("pk")).values("sample_count"))
    for batch in in_batches(repeats.filter(sample_count__gt=F("count_before")), "solution"):
        with turn(origin.project_id):
            Solution.stored.filter(pk__in=batch).update(sample_count=Greatest("sample_count", count))


def _settle_older_solutions(origin: Import) -> None:
    for batch in in_batches(RepeatedSolution.objects.filter(origin=origin), "solution"):
        origins = Review.stored.filter(solution__in=batch).values_list("solution", "origin")
        if reviewed := sorted({solution_id for solution_id, origin_id in origins if origin_id == origin.pk}):
            with turn(origin.project_id):
                retire_revised(reviewed)
                settle(reviewed)
