"""Problems, the solutions that models wrote for them, and the scores of those solutions' steps."""

from typing import Any, TypeVar

from django.db import models
from django.db.models import Q
from django.utils import timezone

from labeling.jobs.models import Job
from labeling.projects.models import Project

Row = TypeVar("Row", bound=models.Model)


class ImportManager(models.Manager["Import"]):
    def get_queryset(self) -> models.QuerySet["Import"]:
        return super().get_queryset().filter(holds_claims=False)


class Import(models.Model):
    """One arrival of data. Its rows are written in short transactions, and unseen until it is published."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="imports")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="imports")
    name = models.TextField()
    summary = models.JSONField(default=dict)
    created_at = models.DateTimeField(default=timezone.now)
    published_at = models.DateTimeField(null=True, db_index=True)
    # Set once what follows publication is done too: changes to older rows, and verdicts.
    finished_at = models.DateTimeField(null=True)
    # A project's one import that is no arrival, and is never published. The claims of breakdowns are stored under it,
    # so they can be handed out as solutions are, and no list, round, figure or export ever takes them for solutions.
    holds_claims = models.BooleanField(default=False)

    objects = ImportManager()
    stored = models.Manager["Import"]()

    def __str__(self) -> str:
        return self.name


class PublishedManager(models.Manager[Row]):
    """Hides the rows of imports that are under way or were cut short."""

    def get_queryset(self) -> models.QuerySet[Row]:
        return super().get_queryset().filter(is_published())


def is_published() -> Q:
    return ~Q(origin__in=Import.stored.filter(published_at=None).values("pk"))


class Split(models.TextChoices):
    TRAIN = "train"
    VALIDATION = "validation"
    TEST = "test"


class ProblemStatus(models.TextChoices):
    OPEN = "open"
    HELD = "held", "Held for the lead"
    BROKEN = "broken"


class ReferenceStatus(models.TextChoices):
    GIVEN = "given"
    DOUBTFUL = "doubtful"
    CONFLICTING = "conflicting"
    CONFIRMED = "confirmed"


class AnswerGrade(models.TextChoices):
    RIGHT = "right"
    WRONG = "wrong"
    UNKNOWN = "unknown"


class Image(models.Model):
    """A picture in a problem or a step. Those name it by digest, in their `images`."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    origin = models.ForeignKey(Import, models.CASCADE, null=True, related_name="+")
    digest = models.CharField(max_length=64)
    content_type = models.CharField(max_length=30)
    content = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "digest"], name="one_copy_of_an_image")]

    def __str__(self) -> str:
        return self.digest


class Problem(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="problems")
    origin = models.ForeignKey(Import, models.CASCADE, null=True, related_name="+")
    digest = models.CharField(max_length=32)
    key = models.TextField(blank=True)
    text = models.TextField()
    # One string for each choice, with its letter: "A: 4".
    options = models.JSONField(default=list)
    # Name, as the text refers to it, to Image.digest.
    images = models.JSONField(default=dict)
    # Empty when there is none.
    reference_answer = models.TextField(blank=True)
    reference_status = models.CharField(max_length=12, choices=ReferenceStatus, default=ReferenceStatus.GIVEN)
    # What casts doubt on the reference: another file's reference, or the answer that most samples give.
    rival_answers = models.JSONField(default=list)
    reference_solution = models.TextField(blank=True)
    tests = models.TextField(blank=True)
    domain = models.CharField(max_length=100, blank=True)
    metadata = models.JSONField(default=dict)
    split = models.CharField(max_length=10, choices=Split)
    status = models.CharField(max_length=10, choices=ProblemStatus, default=ProblemStatus.OPEN)

    objects = PublishedManager["Problem"]()
    stored = models.Manager["Problem"]()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["digest", "project"], name="one_copy_of_a_problem")]

    def __str__(self) -> str:
        return self.text[:80]


class Solution(models.Model):
    """One model's attempt. Its text is never edited."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="solutions", db_index=False)
    problem = models.ForeignKey(Problem, models.CASCADE, related_name="solutions", db_index=False)
    origin = models.ForeignKey(Import, models.CASCADE, null=True, related_name="+")
    digest = models.CharField(max_length=32)
    generator = models.CharField(max_length=200, blank=True)
    steps = models.JSONField()
    step_count = models.PositiveIntegerField()
    # Unrated messages: {"before": step index, or step_count for the end, "role", "content", "name" for a tool}.
    context = models.JSONField(default=list)
    # What few solutions have: see the properties below.
    extras = models.JSONField(default=dict)
    metadata = models.JSONField(default=dict)
    sample_count = models.PositiveIntegerField(default=1)
    cut_off = models.BooleanField(default=False)
    # The answer as the file gave it, where it gave one apart from the steps.
    stated_answer = models.TextField(blank=True)
    final_answer = models.TextField(blank=True)
    canonical_answer = models.CharField(max_length=200, blank=True)
    answer_grade = models.CharField(max_length=10, choices=AnswerGrade, default=AnswerGrade.UNKNOWN)
    # Null until the grader has seen it.
    grader_version = models.PositiveSmallIntegerField(null=True)

    objects = PublishedManager["Solution"]()
    stored = models.Manager["Solution"]()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["problem", "digest"], name="one_copy_of_a_solution")]
        # With all that lists filter by, so that they needn't read the steps that lie between those columns.
        indexes = [
            models.Index(
                fields=["project", "id", "origin", "problem", "generator", "answer_grade", "grader_version"],
                name="solutions_in_order",
            ),
            models.Index(fields=["project", "generator"], name="solutions_by_generator"),
        ]

    def __str__(self) -> str:
        return f"Solution {self.pk}"

    @property
    def images(self) -> dict[str, str]:
        """Name, as a step refers to it, to Image.digest."""
        return dict(self.extras.get("images", {}))

    def alternatives_to(self, step: int) -> list[str]:
        """Other texts that were offered in this step's place."""
        return list(self._of_step("alternatives", step) or [])

    def author_of(self, step: int) -> str:
        """Who wrote the step, where that isn't the generator: "human" for a labeller's own step."""
        return str(self._of_step("authors", step) or "")

    def _of_step(self, name: str, step: int) -> Any:
        return self.extras.get(name, {}).get(str(step))


class Scorer(models.Model):
    """One version of something that gives each step a probability of being correct."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="scorers", db_index=False)
    origin = models.ForeignKey(Import, models.CASCADE, null=True, editable=False, related_name="+")
    name = models.CharField(max_length=200)
    version = models.PositiveIntegerField(default=1)
    kind = models.CharField(max_length=20, default="imported")
    settings = models.JSONField(default=dict)
    created_at = models.DateTimeField(default=timezone.now)

    objects = PublishedManager["Scorer"]()
    stored = models.Manager["Scorer"]()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "name", "version"], name="one_scorer_a_version")]

    def __str__(self) -> str:
        return self.name if self.version == 1 else f"{self.name} v{self.version}"


class Score(models.Model):
    scorer = models.ForeignKey(Scorer, models.CASCADE, related_name="scores", db_index=False)
    solution = models.ForeignKey(Solution, models.CASCADE, related_name="scores", db_index=False)
    origin = models.ForeignKey(Import, models.CASCADE, null=True, related_name="+")
    steps = models.JSONField()
    # The product, the minimum and the last of the step scores.
    total = models.FloatField()
    lowest = models.FloatField()
    last = models.FloatField()

    objects = PublishedManager["Score"]()
    stored = models.Manager["Score"]()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["solution", "scorer"], name="one_score_a_scorer")]
        indexes = [
            models.Index(fields=["scorer", "-total"], name="scores_by_total"),
            models.Index(fields=["scorer", "solution"], name="scores_in_order"),
        ]

    def __str__(self) -> str:
        return f"{self.total:.3f}"


class RepeatedProblem(models.Model):
    """What an import says of a problem that was there before it. The problem changes once the import is published."""

    origin = models.ForeignKey(Import, models.CASCADE, related_name="+", db_index=False)
    problem = models.ForeignKey(Problem, models.CASCADE, related_name="+")
    offered = models.JSONField()
    # Each field that changed, to its values before and after. Null until the offer has been applied.
    changed = models.JSONField(null=True)

    class Meta:
        indexes = [models.Index(fields=["origin", "problem"], name="repeated_problems")]

    def __str__(self) -> str:
        return f"Problem {self.problem_id} again"


class RepeatedSolution(models.Model):
    """How often an import holds a solution that was there before it."""

    origin = models.ForeignKey(Import, models.CASCADE, related_name="+", db_index=False)
    solution = models.ForeignKey(Solution, models.CASCADE, related_name="+")
    sample_count = models.PositiveIntegerField()
    count_before = models.PositiveIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["origin", "solution"], name="one_repeat_an_import")]

    def __str__(self) -> str:
        return f"Solution {self.solution_id} again"
