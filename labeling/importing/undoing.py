"""Taking an import back. What later imports hold too passes to them."""

from typing import Any

from django.db.models import Exists, F, Max, Min, OuterRef, Q, QuerySet, Subquery

from labeling.corpus.grading import grade_solutions, still_to_grade
from labeling.corpus.intake import erase, in_batches, intake
from labeling.corpus.merging import save_changes
from labeling.corpus.models import Image, Import, Problem, RepeatedProblem, RepeatedSolution, Score, Scorer, Solution
from labeling.errors import Refused
from labeling.importing.finishing import finish_imports
from labeling.importing.reviews import other_revisions
from labeling.jobs.actions import start_job
from labeling.jobs.models import Job
from labeling.jobs.running import Progress
from labeling.projects.actions import audit
from labeling.projects.locking import project_transaction, turn
from labeling.projects.models import User
from labeling.queues.bookmarks import drop_bookmarks
from labeling.queues.models import Assignment, AssignmentState, Task
from labeling.queues.regrading import settle_regraded
from labeling.queues.settling import settle
from labeling.reviews.models import Review, Verdict
from labeling.wording import counted


def start_undo(origin: Import, actor: User | None = None) -> Job:
    check_undoable(origin)
    return start_job(origin.project, "undo_import", {"import": origin.pk}, actor)


def check_undoable(origin: Import) -> None:
    refusal = f"The import of {origin.name} can't be undone"
    ids = Solution.stored.filter(origin=origin).order_by("pk").values_list("pk", flat=True)
    # The range spares a look at the solution of every other review in the project.
    its_own = Q(solution__gte=ids.first() or 0, solution__lte=ids.last() or 0, solution__origin=origin)
    if Review.stored.filter(its_own, origin=None).exists():
        raise Refused(f"{refusal}: the team has reviewed some of its solutions.")
    begun = Q(state=AssignmentState.HELD, started_at__isnull=False) | Q(draft__isnull=False)
    if Assignment.objects.filter(begun, its_own).exists():
        raise Refused(f"{refusal}: someone has begun to review one of its solutions.")
    for relation in Solution._meta.get_fields(include_hidden=True):
        link: Any = relation
        if getattr(getattr(link, "on_delete", None), "__name__", "") in ("PROTECT", "RESTRICT"):
            holders = link.related_model._base_manager.filter(**{f"{link.field.name}__origin": origin})
            if holders.exists():
                raise Refused(f"{refusal}: {link.related_model._meta.verbose_name_plural} refer to its solutions.")


def run_undo(job: Job, progress: Progress) -> dict[str, Any]:
    """The "undo_import" job. Every step can be repeated, and once the import is hidden the next one erases it too."""
    with intake(job.project_id, lambda: progress.begin("Waiting for another import into this project")):
        finish_imports(job.project_id)
        origin = Import.objects.filter(project=job.project_id, pk=job.arguments["import"]).first()
        if origin is None:
            return {"summary": ["The import is undone already."]}
        progress.begin("Undoing the import")
        check_undoable(origin)
        _pass_on_shared_rows(origin)
        _leave_queues(origin)
        _restore_problems(origin)
        _restore_counts(origin)
        _remove_reviews_of_older_solutions(origin)
        with project_transaction(origin.project_id):
            check_undoable(origin)
            Verdict.stored.filter(solution__origin=origin, origin=None).update(origin=origin)
            Import.objects.filter(pk=origin.pk).update(published_at=None)
            audit(origin.project_id, job.started_by, "import.undone", name=origin.name)
        removed = [counted(rows.filter(origin=origin).count(), name) for name, rows in _REMOVED.items()]
        erase(origin)
    grading = grade_solutions(still_to_grade(Solution.objects.filter(project=job.project_id)))
    settle_regraded(job.project)
    lines = [f"Undid the import of {origin.name}, which removed {' and '.join(removed)}."]
    return {"summary": lines + (grading.sentences() if grading.ungraded else [])}


_REMOVED: dict[str, Any] = {"problems": Problem.stored, "solutions": Solution.stored}


def _pass_on_shared_rows(origin: Import) -> None:
    later = RepeatedSolution.objects.filter(solution=OuterRef("pk")).exclude(origin=origin)
    for batch in in_batches(Solution.stored.filter(Exists(later), origin=origin)):
        with turn(origin.project_id):
            heir, count = _one(later, "solution", Min("origin")), _one(later, "solution", Max("sample_count"))
            Solution.stored.filter(pk__in=batch).update(origin=heir, sample_count=count)
            # The heir's own counts now stand for the solution.
            RepeatedSolution.objects.filter(solution__in=batch).update(count_before=0)
    _pass_on_problems(origin)
    kept_scores = Score.stored.filter(scorer=OuterRef("pk")).exclude(origin=origin).exclude(solution__origin=origin)
    Scorer.stored.filter(Exists(kept_scores), origin=origin).update(origin=None)


def _pass_on_problems(origin: Import) -> None:
    later = RepeatedProblem.objects.filter(problem=OuterRef("pk")).exclude(origin=origin)
    staying = Solution.stored.filter(problem=OuterRef("pk")).exclude(origin=origin)
    for batch in in_batches(Problem.stored.filter(Exists(later) | Exists(staying), origin=origin)):
        with turn(origin.project_id):
            problems = Problem.stored.filter(pk__in=batch)
            digests = [digest for images in problems.values_list("images", flat=True) for digest in images.values()]
            Image.objects.filter(origin=origin, digest__in=digests).update(origin=None)
            problems.update(origin=_one(later, "problem", Min("origin")))


def _one(rows: QuerySet[Any], group: str, aggregate: Max | Min) -> Subquery:
    return Subquery(rows.order_by().values(group).annotate(value=aggregate).values("value"))


def _leave_queues(origin: Import) -> None:
    """From here on no reviewer can come upon its solutions, so the undoing won't be refused half-way."""
    with project_transaction(origin.project_id):
        check_undoable(origin)
        Task.objects.filter(solution__origin=origin).delete()
        Assignment.objects.filter(solution__origin=origin).delete()


def _restore_problems(origin: Import) -> None:
    repeats = RepeatedProblem.objects.filter(origin=origin, changed__isnull=False)
    for batch in reversed(list(in_batches(repeats))):
        with turn(origin.project_id):
            for repeat in repeats.filter(pk__in=batch).order_by("-pk"):
                problem, changed = repeat.problem, repeat.changed or {}
                # What a lead or a later import has changed since is theirs.
                if all(getattr(problem, name) == after for name, (_, after) in changed.items()):
                    for name, (before, _) in changed.items():
                        setattr(problem, name, before)
                    save_changes(problem, changed)
            # A problem that loses its domain is open to more people.
            drop_bookmarks(origin.project_id)


def _restore_counts(origin: Import) -> None:
    repeats = RepeatedSolution.objects.filter(origin=origin, sample_count__gt=F("count_before"))
    for batch in in_batches(repeats):
        with turn(origin.project_id):
            for repeat in repeats.filter(pk__in=batch):
                others = RepeatedSolution.objects.filter(solution=repeat.solution_id).exclude(origin=origin)
                others.filter(count_before=repeat.sample_count).update(count_before=repeat.count_before)
                count = max(repeat.count_before, *others.values_list("sample_count", flat=True), 1)
                raised = Solution.stored.filter(pk=repeat.solution_id, sample_count=repeat.sample_count)
                raised.update(sample_count=count)


def _remove_reviews_of_older_solutions(origin: Import) -> None:
    undone, kept = Review.stored.filter(origin=origin), Review.stored.exclude(origin=origin)
    is_revived = other_revisions(undone, is_current=True, revision__gt=OuterRef("revision"))
    is_latest = ~other_revisions(kept, revision__gt=OuterRef("revision"))
    for batch in in_batches(undone.exclude(solution__origin=origin), "solution"):
        with turn(origin.project_id):
            kept.filter(is_revived, is_latest, solution__in=batch, member=None).update(is_current=True)
            undone.filter(solution__in=batch).delete()
            settle(batch)
