"""A large project in mid-life. A small one is made through the site's own actions, and then copied in SQL.

Every solution has a grade, two scorers' scores and a check's evidence. Six rounds took a fifth of them. Fifty simulated
reviewers have done half of that over a month. Two queues ahead of the open work are the worst case for a hand-out.
"""

import uuid
from datetime import timedelta
from io import StringIO
from random import Random

from django.conf import settings
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.models import Max
from django.utils import timezone

from benchmarks.databases import PROJECT
from benchmarks.workload import SOLUTIONS_A_PROBLEM, STEPS, draw_marks, make_records, write_file
from labeling.corpus.bulk import insert_rows
from labeling.corpus.models import Problem, Score, Solution
from labeling.evidence.models import Evidence
from labeling.projects.actions import add_member, create_user
from labeling.projects.models import Project
from labeling.quality.models import Gold
from labeling.queues.actions import create_queue, enqueue
from labeling.queues.models import Assignment, Slot, Task
from labeling.queues.reweighing import keep_weights_current
from labeling.queues.settling import settle_in_batches
from labeling.reviews.marks import first_error
from labeling.reviews.models import Review, Verdict
from labeling.search.indexing import index_new_rows
from labeling.selection.models import Pick

LARGEST_ORIGINAL, REVIEWERS, DAYS, GOLD = 10_000, 50, 30, 200
COPIED = (Problem, Solution, Score, Evidence, Task, Slot, Pick, Review, Verdict)
# Each round's share of the solutions, its options, and how many reviews of each pick are done.
ROUNDS = [
    (0.04, [], 1),
    (0.03, ["--strategy=random"], 1),
    (0.01, ["--strategy=evaluation"], 1),
    (0.01, ["--reviews=2"], 2),
    (0.01, ["--strategy=random", "--reviews=2"], "one, all by the first reviewer"),
    (0.10, ["--strategy=random"], 0),
]


def fill(size):
    original = min(size, LARGEST_ORIGINAL)
    assert size % original == 0, f"A size above {LARGEST_ORIGINAL:,} must be a multiple of it."
    project = make_original(original, Random(0))
    with transaction.atomic():
        copy_rows(size // original)
        add_assignments()
        unqueued = Solution.objects.filter(task=None).values_list("pk", "problem")[: min(GOLD, size // 100)]
        insert_rows(Gold, ["project", "solution", "problem", "first_errors"], [(1, *row, [4]) for row in unqueued])
        for round_ in project.rounds.all():
            project.rounds.filter(pk=round_.pk).update(picked=round_.picks.count())
    if connection.vendor == "postgresql":
        connection.cursor().execute("VACUUM ANALYZE")
    # What the schedule would have done by now.
    keep_weights_current()
    index_new_rows(seconds=3600)


def manage(*arguments):
    call_command(*map(str, arguments), "--project", PROJECT, stderr=StringIO())


def describe(records, dice):
    for index, record in enumerate(records):
        problem = index // SOLUTIONS_A_PROBLEM
        record["scores"]["second"] = [dice.random() for _ in range(STEPS)]
        domain = "law" if problem % 20 == 0 else ""
        yield record | {"generator": f"model-{index % 3}", "level": problem % 5, "domain": domain}


def make_original(size, dice):
    file = write_file(settings.DATA_DIR / "original.jsonl", describe(make_records(size, "answers"), dice))
    manage("import_solutions", file)
    project = Project.objects.get()
    add_member(project, create_user("lead", None), "lead")
    team = [add_member(project, create_user(f"reviewer-{n}", None), "reviewer") for n in range(REVIEWERS)]
    project.pay_rates.create(amount=45, currency="USD", starts_on="2020-01-01")
    add_evidence(dice)
    in_law = Solution.objects.filter(problem__domain="law").values_list("pk", flat=True)
    enqueue(create_queue(project, "In nobody's field"), list(in_law))
    for share, options, reviews in ROUNDS:
        manage("select_round", "--size", int(share * size), "--scorer=prm", "--seed=0", *options)
        ids = list(project.rounds.latest("pk").picks.values_list("solution", flat=True))
        pairs = [(pk, it) for pk in ids for it in (dice.sample(team, reviews) if reviews in (0, 1, 2) else team[:1])]
        add_reviews(pairs, dice)
        settle_in_batches(project.pk, ids)
    return project


def add_evidence(dice):
    def row(pk, outcome):
        items = [{"check": "arithmetic", "step": 1, "outcome": outcome}]
        return 1, pk, "arithmetic", items, outcome, 1 if outcome == "fail" else None

    ids = Solution.objects.values_list("pk", flat=True)
    rows = map(row, ids, dice.choices(["pass", "unknown", "fail"], [60, 38, 2], k=len(ids)))
    insert_rows(Evidence, ["project", "solution", "check_name", "items", "outcome", "first_failure"], rows)


def add_reviews(pairs, dice):
    def row(pk, member):
        marks = draw_marks(Random(pk) if dice.random() < 0.85 else dice)
        active, made = dice.randrange(60_000, 900_000), timezone.now() - timedelta(dice.uniform(0, DAYS))
        found = first_error([mark["rating"] for mark in marks])
        return 1, pk, member.pk, member.pseudonym, marks, found, active, active + 45_000, made, ""

    fields = ["project", "solution", "member", "reviewer", "marks", "first_error", "active_ms", "elapsed_ms"]
    insert_rows(Review, [*fields, "created_at", "digest"], [row(*pair) for pair in pairs])


def copy_rows(times):
    """Each copy's ids and positions follow on from the last's."""
    highest = {model: model._base_manager.aggregate(last=Max("pk"))["last"] for model in COPIED}
    with connection.cursor() as cursor:
        for model in COPIED:
            table, fields = model._meta.db_table, model._meta.concrete_fields
            names = ", ".join(f'"{field.column}"' for field in fields)
            for copy in range(1, times):
                values = ", ".join(copied_value(field, copy, highest) for field in fields)
                original = f"FROM {table} WHERE id <= {highest[model]} ORDER BY id"
                cursor.execute(f"INSERT INTO {table} ({names}) SELECT {values} {original}")
        for statement in connection.ops.sequence_reset_sql(no_style(), COPIED):
            cursor.execute(statement)


def copied_value(field, copy, highest):
    column, target = f'"{field.column}"', field.model if field.primary_key else field.related_model
    if field.name == "position":
        target = Task
    if target in highest:
        return f"{column} + {copy * highest[target]}"
    if field.model is Problem and field.name in ("digest", "key"):
        return f"'{copy}-' || substr({column}, 1, 24)"
    if field.name == "review_ids":
        shifted = f"CAST(value AS bigint) + {copy * highest[Review]}"
        if connection.vendor == "sqlite":
            return f"(SELECT json_group_array({shifted}) FROM json_each({column}))"
        return f"(SELECT jsonb_agg({shifted}) FROM jsonb_array_elements_text({column}))"
    return column


def add_assignments():
    """What each review would have left behind: a submitted assignment in a filled slot."""
    task = [f"solution__task{name}" for name in ("", "__queue", "__problem", "__position")]
    rows = [(uuid.uuid4(), *row) for row in Review.objects.values_list("member", "solution", "created_at", *task)]
    insert_rows(
        Assignment,
        ["id", "member", "solution", "leased_at", "first_leased_at", "state", "revision"],
        ((*row[:4], row[3] - timedelta(minutes=20), "submitted", 1) for row in rows),
    )
    insert_rows(
        Slot,
        ["assignment", "task", "queue", "problem", "position", "number", "state"],
        ((row[0].hex, *row[4:], 100 + row[1], "filled") for row in rows),
    )
