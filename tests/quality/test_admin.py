import json
import re
from html import unescape

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection, reset_queries
from django.test.utils import CaptureQueriesContext

import labeling.tasks  # noqa: F401
from labeling.admin.site import page_url
from labeling.jobs.models import Job
from labeling.jobs.running import run_queued_job
from labeling.quality.models import Attempt
from labeling.queues.adjudicating import adjudicate, disputes
from labeling.queues.gold import Answer, add_gold, correct_gold, set_policy
from labeling.queues.settling import settle
from tests.admin.conftest import client_of
from tests.factories import make_member, make_project, make_queue, make_solution, ratings_of, review_next, review_of
from tests.quality.building import WRONG, make_gold, reloaded, work

STEPS = ["First.", "Second.", "Third."]


@pytest.fixture
def as_lead(lead):
    return client_of(lead.user)


@pytest.fixture
def import_gold(project, as_lead, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path

    def upload(name, content, **options):
        as_lead.post(page_url(project, "gold_import"), {"file": SimpleUploadedFile(name, content.encode()), **options})
        run_queued_job(Job.objects.latest("pk").pk)
        return Job.objects.latest("pk")

    return upload


def fair_answers(project):
    return [gold.first_errors for gold in project.gold.order_by("solution")]


def test_a_lead_writes_gold(project, as_lead):
    form = {"problem": "2+2?", "reference_answer": "4", "steps": "Add.\r\n\r\nIt is\r\n5.", "first_errors": "2 or none"}
    as_lead.post(page_url(project, "gold_write"), form)
    gold = project.gold.get()
    assert (gold.solution.steps, gold.first_errors) == (["Add.", "It is\n5."], [1, None])
    assert "gold already" in as_lead.post(page_url(project, "gold_write"), form).text


@pytest.mark.parametrize(("given", "message"), [("3", "no step 3"), ("0", "no step 0"), ("last", "neither")])
def test_written_gold_with_a_bad_answer_stores_nothing(project, as_lead, given, message):
    page = as_lead.post(page_url(project, "gold_write"), {"problem": "2+2?", "steps": "A\n\nB", "first_errors": given})
    assert message in page.text
    assert not project.solutions.exists()


def test_processbench_labels_become_gold_once(project, import_gold):
    rows = [
        {"id": f"m-{n}", "problem": f"Problem {n}", "steps": STEPS, "label": n, "final_answer_correct": True}
        for n in (-1, 0, 2)
    ]
    assert import_gold("bench.json", json.dumps(rows)).result["gold"] == 3
    assert import_gold("bench.json", json.dumps(rows)).result["summary"][:2] == ["New gold: 0.", "Gold already: 3."]
    assert fair_answers(project) == [[None], [0], [2]]


def test_a_file_can_give_several_fair_answers_and_an_explanation(project, import_gold):
    rows = [{"fair_errors": [1, 2], "explanation": "Either."}, {"fair_errors": "2, -1"}, {"fair_errors": 0}, {}]
    lines = [json.dumps({"problem": f"Problem {n}", "steps": STEPS} | row) for n, row in enumerate(rows)]
    job = import_gold("gold.jsonl", "\n".join(lines))
    assert fair_answers(project) == [[1, 2], [2, None], [0]]
    assert project.gold.earliest("solution").explanation == "Either."
    assert "for want of a settled label: 1." in job.result["summary"][1]


def test_a_fair_answer_outside_the_steps_makes_no_gold(project, import_gold):
    job = import_gold("gold.jsonl", json.dumps({"problem": "P", "steps": STEPS, "fair_errors": [3]}))
    assert "must list indexes from 0 to 2" in job.error
    assert not project.gold.exists()


def test_bad_records_can_be_skipped_and_downloaded(project, as_lead, import_gold):
    lines = [json.dumps({"problem": "P", "steps": STEPS, "fair_errors": [0]}), json.dumps({"steps": STEPS})]
    job = import_gold("gold.jsonl", "\n".join(lines), skip_bad="on")
    assert fair_answers(project) == [[0]]
    rejects = page_url(project, "import_rejects", job.pk)
    assert rejects in as_lead.get(page_url(project, "job", job.pk)).text
    assert b"Third." in as_lead.get(rejects).getvalue()


def test_prm800k_flags_choose_the_gold(project, import_gold):
    def line(problem, flagged):
        steps = [{"completions": [{"text": "2+2=5", "rating": -1}]}]
        label = {"steps": steps, "finish_reason": "found_error"}
        return json.dumps({"question": {"problem": problem}, "label": label, "is_quality_control_question": flagged})

    import_gold("phase2.jsonl", f"{line('A', False)}\n{line('B', True)}", only_flagged="on")
    assert project.gold.get().problem.text == "B"


def test_settled_solutions_are_made_gold_from_their_list_and_corrected(project, as_lead, reviewer):
    make_queue(project, 2)
    settled = review_next(reviewer, 1, -1).solution
    as_lead.post(page_url(project, "solutions"), {"action": "make_gold", "select_across": "on"})
    assert fair_answers(project) == [[1]]
    as_lead.post(page_url(project, "gold_solution", settled.pk), {"first_errors": ["2", "1"]})
    as_lead.post(page_url(project, "gold"), {"action": "retire", "select_across": "on"})
    assert fair_answers(project) == [[1, 2]]
    logged = project.audit_entries.filter(action__startswith="gold").order_by("pk")
    assert [entry.action for entry in logged] == ["gold.added", "gold.changed", "gold.retired"]


def test_settings_are_saved_and_audited_or_refused(project, as_lead):
    form = {"screening_size": 30, "practice_size": 5, "pass_percent": 80, "gold_percent": 5, "suspends": "on"}
    assert "Add gold first" in as_lead.post(page_url(project, "quality_settings"), form | {"screens": "on"}).text
    as_lead.post(page_url(project, "quality_settings"), form)
    entry = project.audit_entries.get(action="quality.settings_changed")
    assert entry.details == {"pass_percent": {"old": 75, "new": 80}}


def test_a_lead_suspends_and_reinstates(project, as_lead, reviewer):
    for action, suspended in [("suspend", True), ("reinstate", False)]:
        as_lead.post(page_url(project, "standing_decide", reviewer.pk), {"action": action})
        assert bool(reloaded(reviewer).suspended_at) is suspended


def test_a_queue_is_made_adaptive_from_its_page(project, as_lead):
    queue = make_queue(project)
    form = {"name": "Q", "priority": 0, "lease_minutes": 30, "adaptive": "on", "target_confidence": 0.95}
    as_lead.post(page_url(project, "queue", queue.pk), form)
    queue.refresh_from_db()
    assert (queue.review_rule, queue.target_confidence) == ("adaptive", 0.95)


def test_a_refused_decision_comes_back_with_its_text(project, as_lead):
    solution = make_solution(project)
    marks = json.dumps([{"rating": 1, "critique": "A long thought."}])
    page = as_lead.post(page_url(project, "adjudicate", solution.pk), {"marks": marks, "last_seen": 0}).text
    assert "Step 2 has no rating" in page
    assert "A long thought." in page
    assert ratings_of(solution) is None


def test_a_second_decision_starts_from_the_time_of_the_first(project, as_lead):
    url = page_url(project, "adjudicate", make_solution(project).pk)
    as_lead.post(url, {"marks": json.dumps([{"rating": 1}] * 3), "last_seen": 0, "elapsed_ms": 900, "active_ms": 700})
    assert as_lead.get(url).context["form"].initial == {"elapsed_ms": 900, "active_ms": 700}


def test_the_audit_log_counts_steps_from_one_as_every_page_does(project, lead, as_lead):
    correct_gold(make_gold(project)[0], [0, None], "", False, None)
    adjudicate(lead, make_solution(project), review_of(1, 1, -1), 0)
    page = as_lead.get(page_url(project, "audit")).text
    assert "first errors: step 2 → step 1, or no wrong step" in page
    assert "first error: no verdict → step 3" in page


def test_the_overview_counts_no_gold_among_the_settled(project, reviewer, as_lead):
    make_queue(project, 2)
    promoted, ordinary = (review_next(reviewer, 1, -1).solution for _ in range(2))
    add_gold(project, [Answer(promoted, [1])], None)
    overview = as_lead.get(page_url(project, "overview")).text
    address, count = re.search(r'href="([^"]+)"><strong>(\d+)</strong> settled', overview).groups()
    assert (count, as_lead.get(unescape(address)).context["cl"].result_list) == ("1", [ordinary])


def test_a_page_takes_as_many_queries_with_300_rows_as_with_3(db):
    counts = {3: {}, 300: {}}
    for size, queries_of in counts.items():
        project = make_project()
        set_policy(project, {"gold_percent": 50}, None)
        make_gold(project, size)
        make_queue(project, [make_solution(project, answer_grade="wrong") for _ in range(size + 1)])
        for _ in range(size):
            work(make_member(project), 2, on_work=WRONG)
        assert disputes(project).count() == Attempt.objects.filter(member__project=project).count() == size
        client = client_of(make_member(project, "lead").user)
        for name in ("gold", "attempts", "standings", "adjudication", "overview"):
            reset_queries()
            with CaptureQueriesContext(connection) as queries:
                assert client.get(page_url(project, name)).status_code == 200
            queries_of[name] = len(queries)
    assert counts[3] == counts[300]


def test_a_dispute_stays_listed_while_its_verdict_is_derived_again(project, reviewer, as_lead):
    make_queue(project, 1, reviews=2)
    review_next(reviewer, -1)
    disputed = review_next(make_member(project), 1, 1, 1).solution
    busy = []

    def settle_first(execute, *query):
        """As the schedule does when it has reweighed the reviewers, here before each of the page's queries."""
        if not busy:
            busy.append(True)
            settle([disputed.pk])
            busy.clear()
        return execute(*query)

    with connection.execute_wrapper(settle_first):
        page = as_lead.get(page_url(project, "adjudication"))
    assert [verdict.solution for verdict in page.context["cl"].result_list] == [disputed]
