"""Rounds of selection, and why each of their solutions was picked."""

from django.db import models
from django.utils import timezone

from labeling.corpus.models import Scorer, Solution
from labeling.jobs.models import Job
from labeling.projects.models import Project
from labeling.queues.models import Queue


class Round(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="rounds", db_index=False)
    number = models.PositiveIntegerField()
    job = models.OneToOneField(Job, models.SET_NULL, null=True, related_name="round")
    queue = models.OneToOneField(Queue, models.PROTECT, null=True, related_name="round")
    scorer = models.ForeignKey(Scorer, models.PROTECT, null=True, related_name="rounds")
    # One unbiased draw from validation and test problems.
    is_evaluation = models.BooleanField(default=False)
    # A labeling.selection.plan.Plan, with its seed filled in.
    settings = models.JSONField()
    picked = models.PositiveIntegerField()
    # The picks are recorded at once, and queued in many transactions.
    awaits_queueing = models.BooleanField(default=False)
    # What the lead should know about the picks, in sentences.
    notes = models.JSONField(default=list)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "number"], name="one_round_a_number")]

    def __str__(self) -> str:
        return f"Round {self.number}"


class Pick(models.Model):
    round = models.ForeignKey(Round, models.CASCADE, related_name="picks")
    solution = models.OneToOneField(Solution, models.CASCADE, related_name="pick")
    position = models.PositiveIntegerField()
    # The name of the strategy that took it.
    reason = models.CharField(max_length=40)
    score = models.FloatField(null=True)
    # Whether the round's scorer had every step above the pass mark. Null with no score.
    passed = models.BooleanField(null=True)
    # Its problem has no reference, so the samples' majority answer stood in.
    graded_by_majority = models.BooleanField(default=False)
    # How many of the problem's samples gave its answer, and how many there were.
    sharing = models.PositiveIntegerField()
    samples = models.PositiveIntegerField()
    # It belongs to the round's control. Its task says so too, unless the round was filtered.
    drawn_at_random = models.BooleanField(default=False)

    class Meta:
        indexes = [models.Index(fields=["round", "position"], name="picks_in_order")]

    def __str__(self) -> str:
        return f"Pick {self.position}"
