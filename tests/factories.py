"""Small builders for tests, and the fixtures that most of them start from."""

import itertools
import math
import secrets

import pytest

from labeling.corpus.models import Problem, Score, Scorer, Solution
from labeling.projects.actions import add_member, create_project, create_user
from labeling.queues.actions import create_queue, enqueue
from labeling.queues.handout import hand_out
from labeling.queues.settling import settle_in_batches
from labeling.queues.submitting import submit_review
from labeling.reviews.marks import Mark, Submission
from labeling.reviews.models import Verdict

PASSWORD = "a long test password"
STEPS = ["Multiply first: $3 \\cdot 4 = 12$.", "Then add: $2 + 12 = 14$.", "The answer is 14."]
_numbers = itertools.count(1)


def make_project(slug=None, **settings):
    project = create_project(slug or f"project-{next(_numbers)}")
    for name, value in settings.items():
        setattr(project, name, value)
    project.save()
    return project


def make_member(project, role="reviewer", name=None):
    return add_member(project, create_user(name or f"{role}-{next(_numbers)}", PASSWORD), role)


def make_problem(project, **fields):
    fields = {"text": f"What is 2+3*4? ({next(_numbers)})", "reference_answer": "14", "split": "train"} | fields
    return Problem.objects.create(project=project, digest=secrets.token_hex(16), **fields)


def make_solution(project, problem=None, steps=STEPS, scores=None, **fields):
    """`scores` maps a scorer's name to its step scores."""
    solution = Solution.objects.create(
        project=project,
        problem=problem or make_problem(project),
        digest=secrets.token_hex(16),
        steps=list(steps),
        step_count=len(steps),
        **fields,
    )
    for name, values in (scores or {}).items():
        scorer, _ = Scorer.objects.get_or_create(project=project, name=name)
        Score.objects.create(
            scorer=scorer, solution=solution, steps=values, total=math.prod(values), lowest=min(values), last=values[-1]
        )
    return solution


def make_queue(project, solutions=1, reviews=1):
    """`solutions` is a list, or how many to make."""
    if isinstance(solutions, int):
        solutions = [make_solution(project) for _ in range(solutions)]
    queue = create_queue(project, f"Queue {next(_numbers)}", reviews)
    enqueue(queue, [solution.pk for solution in solutions])
    return queue


def review_of(*ratings, **fields):
    marks = [Mark(rating, critique="This does not follow." if rating == -1 else "") for rating in ratings]
    return Submission(marks=marks, **fields)


def review_next(member, *ratings, **fields):
    """Take the member's next assignment and submit these ratings."""
    assignment = hand_out(member)[0]
    submit_review(assignment, review_of(*ratings, **fields))
    return assignment


def ratings_of(solution):
    return Verdict.objects.filter(solution=solution).values_list("ratings", flat=True).first()


@pytest.fixture
def project(db):
    return make_project()


@pytest.fixture
def reviewer(project):
    return make_member(project)


@pytest.fixture
def lead(project):
    return make_member(project, "lead")


def rebuild_verdicts(project):
    settle_in_batches(project.pk, Solution.stored.filter(project=project).values_list("pk", flat=True))
