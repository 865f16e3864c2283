"""Past a size, pages show figures as a worker counted them, and lists take other routes to the same rows."""

import pytest

from labeling.admin.counting import count_board
from labeling.admin.site import page_url
from labeling.corpus.models import Import
from labeling.corpus.queries import names_in
from labeling.evidence.models import Evidence
from labeling.figures.storing import count_wanted_boards
from labeling.queues.actions import create_queue, enqueue
from labeling.selection.models import Pick, Round
from labeling.tasks import count_dashboards
from tests.dashboards.building import rows_of
from tests.factories import make_member, make_problem, make_project, make_queue, make_solution, review_next

LIMITS = [
    "workload.MOST_TASKS_FORECAST_LIVE",
    "rounds.MOST_PICKS_COUNTED_LIVE",
    "scorers.MOST_SCORES_COUNTED_LIVE",
    "evidence.COMMON_OUTCOME",
    "filters.FEW_PROBLEMS",
]


@pytest.fixture
def grow(monkeypatch):
    return lambda: [monkeypatch.setattr(f"labeling.admin.{limit}", 0) for limit in LIMITS]


@pytest.fixture
def queue(project, reviewer):
    """Of three solutions, one is reviewed and one is in nobody's field."""
    problems = [make_problem(project, domain=domain) for domain in ("", "", "law")]
    solutions = [make_solution(project, problem, scores={"prm": [0.9, 0.8, 0.7]}) for problem in problems]
    enqueue(queue := create_queue(project, "Algebra"), [solution.pk for solution in solutions])
    round_ = Round.objects.create(project=project, number=1, queue=queue, picked=3, settings={"strategy": "random"})
    for position, solution in enumerate(solutions):
        Pick.objects.create(round=round_, solution=solution, position=position, reason="random", sharing=1, samples=1)
    review_next(reviewer, 1, -1)
    return queue


@pytest.mark.parametrize("page", [["overview"], ["queues"], ["round", 1], ["scorers"]], ids=lambda page: page[0])
def test_a_worker_counts_what_the_page_would(project, queue, as_lead, grow, page):
    live = as_lead.get(page_url(project, *page))
    grow()
    waiting = as_lead.get(page_url(project, *page))
    assert "so a worker counts" in waiting.text
    assert 'hx-select="#stored"' in waiting.text
    assert rows_of(waiting) != rows_of(live)
    count_dashboards()
    stored = as_lead.get(page_url(project, *page))
    assert rows_of(stored) == rows_of(live)
    assert 'hx-select="#stored"' not in stored.text
    assert stored.text.count("nobody on the team may take") == live.text.count("nobody on the team may take")


def outlook_of(as_lead, queue):
    return as_lead.get(page_url(queue.project, "queue", queue.pk)).context["outlook"]


def test_progress_is_of_this_moment_while_the_reviews_left_are_stored(project, queue, as_lead, grow):
    grow()
    assert outlook_of(as_lead, queue).reviews_left is None
    count_dashboards()
    review_next(make_member(project), 1, -1)
    outlook = outlook_of(as_lead, queue)
    assert (outlook.done, outlook.reviews_left) == (2, 2)


def test_a_new_queue_and_an_emptied_one_are_right_without_the_usual_wait(project, queue, as_lead, grow):
    grow()
    outlook_of(as_lead, queue)
    count_dashboards()
    newer = make_queue(project, 4)
    assert outlook_of(as_lead, newer).reviews_left is None
    count_dashboards()
    assert outlook_of(as_lead, newer).reviews_left == 4
    as_lead.post(page_url(project, "queue_steer", newer.pk), {"action": "empty"})
    emptied = outlook_of(as_lead, newer)
    assert (emptied.finish, emptied.reviews_left) == (None, 0)


def test_a_queue_that_is_emptied_during_a_count_is_counted_again(project, queue, as_lead, grow):
    def count_and_empty(stored):
        counted = count_board(stored)
        as_lead.post(page_url(project, "queue_steer", queue.pk), {"action": "empty"})
        return counted

    grow()
    outlook_of(as_lead, queue)
    count_wanted_boards(count_and_empty)
    count_dashboards()
    assert "nobody on the team may take" not in as_lead.get(page_url(project, "queues")).text


@pytest.mark.parametrize("query", [{"evidence": "arithmetic:pass"}, {"problem__domain": "law"}], ids=str)
def test_a_filter_finds_the_same_rows_whether_they_are_rare_or_common(project, queue, as_lead, grow, query):
    def listed():
        return [row.pk for row in as_lead.get(page_url(project, "solutions", **query)).context["cl"].result_list]

    for solution, outcome in zip(project.solutions.order_by("pk"), ["fail", "unknown", "pass"], strict=True):
        Evidence.objects.create(project=project, solution=solution, check_name="arithmetic", outcome=outcome)
    assert listed() == [solution.pk]
    grow()
    assert listed() == [solution.pk]


def test_generators_are_offered_once_each_and_only_the_projects_published_ones(project):
    for name in ["b", "", "a", "b", "c"]:
        make_solution(project, generator=name)
    make_solution(project, generator="hidden", origin=Import.objects.create(project=project))
    make_solution(make_project(), generator="another's")
    assert names_in(project.solutions.all(), "generator") == ["a", "b", "c"]
    assert names_in(project.solutions.all(), "generator", 2) == ["a", "b"]
