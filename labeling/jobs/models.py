"""A piece of background work. Its state lives here, because a broker can lose a message."""

from typing import Annotated

from django.db import models
from django.utils import timezone
from msgspec import Meta

from labeling.projects.models import Project, User

LARGEST_TOKEN_BUDGET = 10**12
TokenCount = Annotated[int, Meta(ge=1, le=LARGEST_TOKEN_BUDGET)]


class JobState(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    PAUSED = "paused"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


class Job(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="jobs")
    kind = models.CharField(max_length=30)
    arguments = models.JSONField(default=dict)
    started_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    state = models.CharField(max_length=10, choices=JobState, default=JobState.QUEUED, db_index=True)
    # A command runs its job in its own process, and no worker takes that over.
    in_command = models.BooleanField(default=False)
    attempt = models.PositiveIntegerField(default=0)
    crashes = models.PositiveIntegerField(default=0)
    stage = models.CharField(max_length=200, blank=True)
    done = models.BigIntegerField(default=0)
    total = models.BigIntegerField(null=True)
    # Over all attempts. The budget is null until the job first calls a model server.
    tokens_used = models.BigIntegerField(default=0)
    token_budget = models.BigIntegerField(null=True)
    result = models.JSONField(default=dict)
    error = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    heard_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"{self.kind.replace('_', ' ').capitalize()} job {self.pk}"

    @property
    def is_active(self) -> bool:
        return self.state in (JobState.QUEUED, JobState.RUNNING)
