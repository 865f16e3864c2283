"""Queues of tasks, the slots that tasks want filled, and people's leases on them."""

import uuid

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone

from labeling.corpus.models import Problem, Solution
from labeling.projects.models import Member, Project, User
from labeling.reviews.models import Review, ReviewKind

MOST_REVIEWS = 25


class ReviewRule(models.TextChoices):
    STANDARD = "standard", "One review, and a second on 10% to measure agreement"
    EXACT = "exact", "An exact number of reviews"
    ADAPTIVE = "adaptive", "Adaptive: another review only while the verdict is uncertain"


class Queue(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="queues")
    name = models.CharField(max_length=200)
    priority = models.IntegerField(default=0, help_text="Higher goes first. Among equals, the older queue does.")
    paused = models.BooleanField(default=False)
    review_rule = models.CharField(max_length=10, choices=ReviewRule, default=ReviewRule.EXACT)
    # Adaptive review stops at this confidence.
    target_confidence = models.FloatField(default=0.87, validators=[MinValueValidator(0.6), MaxValueValidator(0.999)])
    reviews_wanted = models.PositiveSmallIntegerField(
        "reviews per solution", default=1, validators=[MinValueValidator(1), MaxValueValidator(MOST_REVIEWS)]
    )
    lease_minutes = models.PositiveIntegerField(
        default=30, validators=[MinValueValidator(1), MaxValueValidator(60 * 24 * 30)]
    )
    # How many of its solutions one person may take in a day. Null for no limit.
    daily_cap = models.PositiveIntegerField(null=True, blank=True, validators=[MinValueValidator(1)])
    # Who may work on it. With nobody here, everyone may.
    members = models.ManyToManyField(Member, blank=True, related_name="reserved_queues")
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    def __str__(self) -> str:
        return self.name


class TaskState(models.TextChoices):
    OPEN = "open"
    REPORTED = "reported", "Waiting for the lead"
    DONE = "done"
    WITHDRAWN = "withdrawn"


class Task(models.Model):
    queue = models.ForeignKey(Queue, models.CASCADE, related_name="tasks", db_index=False)
    solution = models.OneToOneField(Solution, models.CASCADE, related_name="task")
    problem = models.ForeignKey(Problem, models.CASCADE, related_name="tasks")
    position = models.PositiveIntegerField()
    state = models.CharField(max_length=10, choices=TaskState, default=TaskState.OPEN)
    reviews_wanted = models.PositiveSmallIntegerField()
    # Only such tasks say anything about a generator or a scorer: the others are biased by design.
    drawn_at_random = models.BooleanField(default=False)

    class Meta:
        indexes = [
            models.Index(fields=["queue", "state"], name="tasks_by_state"),
            models.Index(fields=["queue", "solution"], name="tasks_in_order"),
        ]

    def __str__(self) -> str:
        return f"Task for solution {self.solution_id}"


class AssignmentState(models.TextChoices):
    HELD = "held"
    # The lease ran out or was taken back. The same assignment resumes if its holder comes to the task again.
    LAPSED = "lapsed"
    SUBMITTED = "submitted"
    SKIPPED = "skip", "Skipped"
    OUTSIDE_FIELD = "outside_field", "Outside their field"
    # Never handed to them: they wrote this claim or one above it, or have seen a claim that came from this solution.
    BARRED = "author", "Author"


class Assignment(models.Model):
    """The lasting record of one person's lease on one solution."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    member = models.ForeignKey(Member, models.PROTECT, related_name="assignments", db_index=False)
    solution = models.ForeignKey(Solution, models.CASCADE, related_name="assignments")
    kind = models.CharField(max_length=15, choices=ReviewKind, default=ReviewKind.WORK)
    state = models.CharField(max_length=15, choices=AssignmentState, default=AssignmentState.HELD)
    # For gold among ordinary work: the queue whose work it passes for.
    mixed_into = models.ForeignKey(Queue, models.SET_NULL, null=True, related_name="+", db_index=False)
    # Unlike `leased_at`, it stays when a lease that lapsed is resumed.
    first_leased_at = models.DateTimeField(default=timezone.now)
    leased_at = models.DateTimeField(default=timezone.now)
    lease_minutes = models.PositiveIntegerField(default=30)
    # Null unless it is held.
    expires_at = models.DateTimeField(null=True, db_index=True)
    # Null while it only waits in the browser, when someone with nothing to do may take its slot.
    started_at = models.DateTimeField(null=True)
    # The latest revision submitted, or 0.
    revision = models.PositiveIntegerField(default=0)
    # They were told of evidence after a submit, so no later revision is blind.
    saw_evidence = models.BooleanField(default=False)
    draft = models.JSONField(null=True)
    draft_version = models.PositiveIntegerField(default=0)
    # For a skip, which leaves no review to hold them.
    reason = models.TextField(blank=True)
    elapsed_ms = models.BigIntegerField(null=True)
    active_ms = models.BigIntegerField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["member", "solution"], name="nobody_gets_a_solution_twice")]
        indexes = [
            models.Index(fields=["member", "state", "leased_at"], name="assignments_by_state"),
            models.Index(fields=["member", "leased_at"], name="assignments_by_time"),
        ]

    def __str__(self) -> str:
        return str(self.pk)


class SlotState(models.TextChoices):
    OPEN = "open"
    LEASED = "leased"
    FILLED = "filled"


class Slot(models.Model):
    """One wanted review. It repeats its task's queue, problem and position, so that one index finds the next."""

    task = models.ForeignKey(Task, models.CASCADE, related_name="slots", db_index=False)
    number = models.PositiveSmallIntegerField()
    queue = models.ForeignKey(Queue, models.CASCADE, related_name="slots", db_index=False)
    problem = models.ForeignKey(Problem, models.CASCADE, related_name="slots", db_index=False)
    position = models.PositiveIntegerField()
    state = models.CharField(max_length=10, choices=SlotState, default=SlotState.OPEN)
    assignment = models.OneToOneField(Assignment, models.PROTECT, null=True, related_name="slot")
    # When it last became open to someone who couldn't take it before. Bookmarks rely on it.
    opened_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["task", "number"], name="one_slot_a_number")]
        indexes = [
            models.Index(fields=["queue", "state", "position"], name="slots_in_order"),
            models.Index(fields=["problem", "state", "queue", "position"], name="slots_by_problem"),
            models.Index(fields=["queue", "state", "opened_at"], name="slots_by_opening"),
        ]

    def __str__(self) -> str:
        return f"Slot {self.number} of task {self.task_id}"


class Bookmark(models.Model):
    """At `made_at`, no open slot before `position` was for this member. Deleting one loses nothing."""

    queue = models.ForeignKey(Queue, models.CASCADE, related_name="bookmarks", db_index=False)
    member = models.ForeignKey(Member, models.CASCADE, related_name="+", db_index=False)
    # The member's fields of expertise at the time.
    fields = models.TextField()
    position = models.PositiveIntegerField()
    made_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["queue", "member"], name="one_bookmark_a_queue")]

    def __str__(self) -> str:
        return f"Position {self.position}"


class Decision(models.TextChoices):
    UPHELD = "upheld"
    DISMISSED = "dismissed"


class Report(models.Model):
    """A reviewer's word that a solution, problem or reference is at fault, for the lead to decide."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="reports")
    review = models.OneToOneField(Review, models.CASCADE, related_name="report")
    problem = models.ForeignKey(Problem, models.CASCADE, related_name="reports")
    # Empty until the lead decides.
    decision = models.CharField(max_length=10, choices=Decision, blank=True)
    decided_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    decided_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"Report {self.pk}"
