import json

import pytest
from django.urls import reverse

from labeling.admin.site import page_url
from labeling.corpus.intake import intake
from labeling.evidence.assistance.actions import set_assistance
from labeling.evidence.breakdowns.models import Claim
from labeling.figures.labels import generator_records, settled_labels
from labeling.projects.models import Project
from labeling.queues.handout import hand_out
from labeling.queues.leases import release
from labeling.queues.standings import suspend
from labeling.tasks import keep_evidence_current
from tests.admin.conftest import client_of
from tests.factories import STEPS, make_member, make_queue, make_solution, ratings_of
from tests.machines.support import export_native, import_again, run_jobs, send, submit, take
from tests.quality.building import reloaded
from tests.support.model_server import MODEL


def split(assignment, step, *texts, domain="*"):
    return send(assignment, "breakdown", step=step, claims=[{"text": text, "domain": domain} for text in texts])


def evidence_on(solution):
    return [(it.step, it.outcome) for it in solution.evidence.get(check_name="breakdown").findings]


@pytest.fixture
def work(project, reviewer):
    make_queue(project, [make_solution(project, generator="some-model")])
    assignment = take(reviewer)
    assert split(assignment, 1, "First claim.", "Second claim.").status_code == 200
    return assignment


@pytest.fixture
def colleague(project):
    return make_member(project)


def test_claims_go_to_others_with_the_earlier_steps_alone(work, reviewer, colleague):
    assert split(work, 1, "First claim.", "Second claim.").json() == {"claims": 2}
    submit(work, 1, 1, 1)
    assert (take(reviewer), Claim.objects.count()) == (None, 2)
    claim = take(colleague).solution
    assert (claim.steps, [step in claim.problem.text for step in STEPS]) == (["First claim."], [True, False, False])


def texts_held_by(member):
    return [assignment.solution.steps[0] for assignment in hand_out(reloaded(member), ahead=8)]


def test_whoever_can_review_the_solution_does_so_before_they_see_its_claims(project, reviewer, colleague):
    make_queue(project, [make_solution(project)], reviews=2)
    split(take(reviewer), 1, "First claim.", "Second claim.")
    assert texts_held_by(colleague) == texts_held_by(colleague) == [STEPS[0]]
    submit(take(colleague), 1, 1, 1)
    assert texts_held_by(colleague) == ["First claim.", "Second claim."]


@pytest.mark.parametrize("depth", [1, 2])
def test_whoever_saw_a_claim_is_never_handed_the_solution(project, work, colleague, depth):
    if depth == 2:
        for claim in hand_out(make_member(project), ahead=1):
            split(claim, 0, "Part one.", "Part two.")
    while claim := take(colleague):
        submit(claim, 1)
    submit(work, outcome="give_up", reason="Too hard.")
    assert (take(colleague), take(make_member(project)).solution) == (None, work.solution)


def test_a_late_review_by_someone_who_has_since_seen_a_claim_counts_but_not_as_blind(project, reviewer, colleague):
    make_queue(project, [make_solution(project)])
    lapsed = take(colleague)
    release(colleague.assignments.all())
    split(take(reviewer), 1, "First claim.", "Second claim.")
    assert take(colleague).solution.steps == ["First claim."]
    submit(lapsed, 1, 1, 1)
    assert (lapsed.solution.reviews.get().blind, ratings_of(lapsed.solution)) == (False, [1, 1, 1])


def test_a_false_claim_comes_back_as_evidence_and_a_second_look(work, colleague):
    submit(work, 1, 1, 1)
    submit(take(colleague), 1)
    assert (evidence_on(work.solution), work.second_looks.count()) == ([(1, "unknown")], 0)
    submit(take(colleague), -1)
    assert evidence_on(work.solution) == [(1, "fail")]
    assert "Second claim." in work.second_looks.get().items[0]["explanation"]

    suspend(colleague, None)
    keep_evidence_current()
    assert evidence_on(work.solution) == [(1, "unknown")]


def test_verdicts_on_claims_wait_for_the_authors_own_submit(work, reviewer, colleague):
    submit(take(colleague), -1)
    page = client_of(reviewer.user).get(reverse("assignment", args=[work.pk]))
    assert b"First claim" not in page.content + send(work, "breakdown_options", step=1).content
    assert "second look" in submit(work, 1, 1, 1)


@pytest.mark.parametrize("gives_up_first", [True, False])
def test_someone_who_gave_up_hears_what_came_of_their_claims(work, colleague, gives_up_first):
    claims = hand_out(colleague, ahead=1)
    acts = [
        lambda: submit(work, outcome="give_up", reason="Too hard."),
        lambda: [submit(claim, 1) for claim in claims],
    ]
    for act in acts if gives_up_first else acts[::-1]:
        act()
    assert [item["outcome"] for item in work.second_looks.get().items] == ["pass"]


def test_a_claim_is_split_again_to_the_set_depth(project, work, reviewer, colleague):
    first = take(colleague)
    split(first, 0, "Part one.", "Part two.")
    submit(first, 1, unsure=True)
    submit(take(colleague), 1)
    submit(work, 1, 1, 1)
    assert (take(colleague), take(reviewer), evidence_on(work.solution)) == (None, None, [(1, "unknown")])
    part = take(make_member(project))
    assert "any further" in split(part, 0, "Smaller.", "Still smaller.").json()["detail"]
    submit(part, -1)
    assert evidence_on(work.solution) == [(1, "fail")]


def test_a_claim_goes_to_the_field_that_it_names(project, reviewer, colleague):
    make_queue(project)
    chemist = make_member(project)
    chemist.fields = ["chemistry"]
    chemist.save()
    split(take(reviewer), 0, "One.", "Two.", domain="chemistry")
    assert (take(colleague), take(chemist).solution.steps) == (None, ["One."])


@pytest.mark.parametrize(
    ("step", "texts", "domain", "cause"),
    [
        (3, "ab", "", "no step 4"),
        (0, ["a", " a", ""], "", "from 2 to 8"),
        (0, "abcdefghi", "", "from 2 to 8"),
        (0, "ab", "alchemy", "Nobody on the team"),
        (0, "a\0", "", "can't be read"),
        (1, "ab", "", "already"),
    ],
)
def test_bad_claims_are_refused(work, step, texts, domain, cause):
    assert cause in split(work, step, *texts, domain=domain).json()["detail"]
    assert Claim.objects.count() == 2


def test_claims_are_never_taken_for_solutions(project, work, colleague, as_lead, tmp_path):
    submit(work, 1, 1, 1)
    claim = take(colleague)
    submit(claim, -1)
    with intake(project.pk):
        assert (Claim.objects.count(), project.imports.count()) == (2, 0)
    assert [project.solutions.count(), project.problems.count(), settled_labels(project).count()] == [1, 1, 1]
    assert (project.verdicts.count(), generator_records(project)) == (1, {})
    for include in ("settled", "queued", "all"):
        assert [it["steps"] for it in export_native(project, tmp_path / f"{include}.jsonl", "--include", include)] == [
            STEPS
        ]
    page = as_lead.get(page_url(project, "solution", claim.solution_id), follow=True)
    assert (page.context["solution"], b"First claim." in page.content) == (work.solution, True)
    for name, *arguments in [("overview",), ("reviews",), ("queues",), ("queue", claim.solution.task.queue_id)]:
        assert as_lead.get(page_url(project, name, *arguments)).status_code == 200


def test_a_breakdown_survives_export_and_import(project, work, colleague, tmp_path):
    submit(work, 1, 1, 1)
    submit(take(colleague), -1)
    [breakdown] = export_native(project, tmp_path / "one.jsonl")[0]["breakdowns"]
    assert [(it["text"], it["rating"]) for it in breakdown["claims"]] == [("First claim.", -1), ("Second claim.", None)]
    import_again(tmp_path / "one.jsonl")
    copy = Project.objects.get(slug="copy")
    assert export_native(copy, tmp_path / "two.jsonl")[0]["breakdowns"] == [breakdown]
    page = client_of(make_member(copy, "lead").user).get(page_url(copy, "solution", copy.solutions.get().pk))
    assert b"Step 2, broken down" in page.content


def test_a_proposal_needs_the_leads_model_and_is_made_once_in_a_job(project, work, model_server):
    model_server.write = lambda request: json.dumps({"claims": ["One.", "Two."]})
    assert "no model" in send(work, "breakdown_options", step=0, propose=True).json()["detail"]
    set_assistance(project, {"model": MODEL}, None)
    assert send(work, "breakdown_options", step=0, propose=True).json()["proposing"]
    assert model_server.requests == []
    run_jobs()
    assert send(work, "breakdown_options", step=0, propose=True).json()["proposal"] == ["One.", "Two."]
    assert (project.jobs.count(), STEPS[1] in model_server.requests[0].text) == (1, False)


def test_a_lead_can_drop_a_claim_that_was_reported(project, work, colleague, as_lead):
    submit(take(colleague), outcome="badly_split", reason="This is two claims.")
    page = as_lead.get(page_url(project, "reports")).content
    assert (b"Drop the claim" in page, b"re-split" in page) == (True, False)
    as_lead.post(page_url(project, "report_decide", project.reports.get().pk), {"action": "broken"})
    assert (take(make_member(project)).solution.steps, project.problems.get().status) == (["Second claim."], "open")
