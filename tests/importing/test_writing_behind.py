"""On PostgreSQL an import reads on while earlier batches are written. Here the writes lag far behind."""

import random
import time

import pytest
from django.db import DataError, connection
from django.db.backends.signals import connection_created

from labeling.corpus import writer
from labeling.corpus.models import Score, Solution
from labeling.evidence.models import Evidence
from labeling.projects.actions import create_project
from labeling.reviews.models import Review, Verdict
from tests.importing.conftest import dump_database, record

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.usefixtures("small_batches")]


@pytest.fixture(autouse=True)
def slow_writes(monkeypatch):
    write = writer._in_transaction
    monkeypatch.setattr(writer, "_in_transaction", lambda work: (time.sleep(0.01), write(work)))


def mixed_records(seed):
    """Eight solutions, each met several times, near and far apart."""
    dice = random.Random(seed)
    for number in range(24):
        extras = {
            "scores": {dice.choice("ab"): [0.5, 0.5, number / 100]},
            "reviews": [{"reviewer": f"r-{number}", "marks": [{"rating": dice.choice([0, 1])}, {"rating": -1}]}],
            "evidence": [{"check": "arithmetic", "step": 1, "outcome": "pass"}],
        }
        chosen = {name: value for name, value in extras.items() if dice.random() < (0.1 if name == "evidence" else 0.6)}
        yield record(dice.randrange(4), generator=dice.choice("xy"), **chosen)


def contents_of(slug):
    def rows(model, *fields):
        found = model.objects.filter(solution__project__slug=slug).values_list("solution__digest", *fields)
        return sorted(found, key=str)

    return [
        sorted(Solution.objects.filter(project__slug=slug).values_list("digest", flat=True)),
        rows(Score, "scorer__name", "steps"),
        rows(Review, "reviewer", "marks"),
        rows(Verdict, "ratings", "review_count"),
        rows(Evidence, "items"),
    ]


@pytest.mark.parametrize("seed", range(3))
def test_many_batches_store_what_one_does(run, monkeypatch, seed):
    records = list(mixed_records(seed))
    run(records, project="many")
    monkeypatch.setattr("labeling.importing.running._RECORDS_A_BATCH", 1000)
    run(records, project="one")
    assert all(contents_of("one")[:4])
    assert contents_of("many") == contents_of("one")


@pytest.mark.parametrize(("references", "grade"), [(["", "14"], "right"), (["15", "14"], "unknown")])
def test_a_later_batchs_reference_regrades_the_solutions_before_it(run, monkeypatch, references, grade):
    write = writer._in_transaction
    monkeypatch.setattr(writer, "_in_transaction", lambda work: (time.sleep(0.2), write(work)))
    solution = {"problem": "What is 2+3*4?", "steps": ["The answer is 14."]}
    run([solution | {"reference_answer": it, "generator": f"{name}{it}"} for it in references for name in "ab"])
    assert list(Solution.objects.values_list("answer_grade", flat=True)) == [grade] * 4


def test_each_verdict_names_its_own_reviews(run):
    run([record(number, ratings=[1, 1, -1]) for number in range(7)])
    named = {verdict.solution_id: verdict.review_ids for verdict in Verdict.objects.all()}
    assert named == {review.solution_id: [review.pk] for review in Review.objects.all()}
    assert len(named) == 7


def test_a_later_file_scores_the_last_solution_of_an_earlier_one(run, write):
    scores = write([{"id": "s4", "scores": [0.1, 0.2, 0.3]}], "scores.jsonl")
    run([record(number, id=f"s{number}") for number in range(5)], scores, "--scorer", "prm")
    assert Score.objects.get().solution.metadata == {"id": "s4"}


@pytest.mark.parametrize("failing", [0, 2])
def test_a_write_that_fails_leaves_nothing(run, monkeypatch, failing):
    create_project("p")
    before, insert, calls = dump_database(), writer.insert_rows, iter(range(3))

    def insert_or_fail(*arguments):
        if next(calls) == failing:
            raise DataError("no room")
        insert(*arguments)

    monkeypatch.setattr(writer, "insert_rows", insert_or_fail)
    with pytest.raises(DataError, match="no room"):
        run([record(number) for number in range(6)])
    assert dump_database() == before


def test_every_connection_that_an_import_opens_is_closed(run):
    opened = []

    def note(connection, **_):
        opened.append(connection)

    connection.ensure_connection()
    connection_created.connect(note)
    run([record(number) for number in range(3)])
    assert [it.connection for it in opened] == ([None] if connection.vendor == "postgresql" else [])
