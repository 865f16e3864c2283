from datetime import timedelta

import pytest
from django.utils import timezone

from labeling.admin.site import page_url
from labeling.projects.actions import set_fields
from labeling.quality.actions import move_to
from labeling.quality.models import Standing
from labeling.queues.actions import empty_queue, enqueue
from labeling.queues.eligibility import stranded_tasks
from labeling.queues.forecast import count_backlog, outlooks
from labeling.queues.handout import hand_out
from labeling.queues.models import Assignment, Task
from tests.factories import make_member, make_problem, make_project, make_queue, make_solution, review_next

SETTINGS = {"name": "Algebra", "priority": 0, "reviews_wanted": 1, "lease_minutes": 30}


@pytest.fixture
def configure(project, as_lead):
    return lambda queue, **values: as_lead.post(page_url(project, "queue", queue.pk), SETTINGS | values)


def queues_of(member, ahead=0):
    return [assignment.solution.task.queue for assignment in hand_out(member, ahead)]


def test_a_lead_reorders_pauses_and_empties_queues(project, as_lead):
    older, newer = make_queue(project, 3), make_queue(project, 3)
    for queue, action, expected in [(newer, "first", [newer]), (newer, "pause", [older]), (older, "empty", [])]:
        as_lead.post(page_url(project, "queue_steer", queue.pk), {"action": action})
        assert queues_of(make_member(project)) == expected


def test_settings_reach_the_hand_out_and_the_audit_log(project, reviewer, configure):
    queue = make_queue(project)
    configure(queue, reviews_wanted=2, lease_minutes=90)
    assert [hand_out(member)[0].lease_minutes for member in (reviewer, make_member(project))] == [90, 90]
    logged = project.audit_entries.get(action="queue.settings_changed")
    assert logged.details["lease_minutes"] == {"old": 30, "new": 90}


def test_a_reserved_queue_goes_only_to_its_people(project, reviewer, configure):
    queue, other = make_queue(project, 4), make_member(project)
    configure(queue, members=[reviewer.pk])
    assert queues_of(reviewer, ahead=3) == [queue] * 4
    assert queues_of(other) == []
    assert Assignment.objects.filter(member=reviewer, state="held").count() == 4


def test_another_projects_member_cant_be_chosen(project, configure):
    queue, outsider = make_queue(project), make_member(make_project(), name="outsider")
    page = configure(queue, members=[outsider.pk]).text
    assert "Select a valid choice" in page
    assert "outsider" not in page
    assert not queue.members.exists()


def test_a_daily_cap_holds_until_the_next_day(project, reviewer, configure):
    capped, free = make_queue(project, 6), make_queue(project, 1)
    configure(capped, daily_cap=2)
    assert queues_of(reviewer, ahead=5) == [capped, capped, free]
    for _ in range(3):
        review_next(reviewer, 1, 1, 1)
    assert queues_of(reviewer) == []
    Assignment.objects.update(leased_at=timezone.now() - timedelta(days=1))
    assert queues_of(reviewer) == [capped]


def test_a_domain_goes_only_to_those_who_have_it(project, reviewer, lead, as_lead):
    medical = make_solution(project, make_problem(project, domain="Medicine"))
    general = make_solution(project)
    make_queue(project, [medical, general])
    assert [assignment.solution for assignment in hand_out(reviewer, 5)] == [general]
    assert list(stranded_tasks(project)) == [medical.task]
    assert "nobody on the team may take" in as_lead.get(page_url(project, "overview")).text
    assert as_lead.get(page_url(project, "solutions", needs="reviewer")).context["cl"].result_list == [medical]
    set_fields(reviewer, ["law", "medicine"], None)
    assert not stranded_tasks(project).exists()
    assert hand_out(lead) == []
    assert [assignment.solution for assignment in hand_out(reviewer, 5)] == [general, medical]


def test_a_task_that_wants_more_people_than_there_are_is_stranded(project, reviewer):
    queue = make_queue(project, reviews=2)
    review_next(reviewer, 1, 1, 1)
    assert stranded_tasks(project).count() == 1
    make_member(project)
    assert stranded_tasks(project).count() == 0
    queue.members.add(reviewer)
    assert stranded_tasks(project).count() == 1


def test_someone_who_failed_the_screening_is_not_counted_as_eligible(project, reviewer):
    make_queue(project)
    standing = Standing.objects.create(member=reviewer, stage="screening")
    assert not stranded_tasks(project).exists()
    move_to(standing, "failed")
    assert stranded_tasks(project).count() == 1


def test_the_forecast_follows_pace_order_and_caps(project, reviewer):
    first, second, paused = make_queue(project, 12), make_queue(project, 8), make_queue(project)
    paused.paused, second.daily_cap = True, 2
    paused.save(), second.save()
    assert [outlook.finish for outlook in outlooks(project, count_backlog(project))] == [None, None, None]
    for _ in range(4):
        review_next(reviewer, 1, 1, 1)
    found = outlooks(project, count_backlog(project))
    today = timezone.localdate()
    assert [outlook.finish for outlook in found] == [today + timedelta(2), today + timedelta(6), None]
    assert (found[0].queue, found[0].done, found[0].reviews_left) == (first, 4, 8)


def test_the_forecast_leaves_a_field_to_those_who_have_it(project, reviewer):
    doctor, today = make_member(project), timezone.localdate()
    set_fields(doctor, ["medicine"], None)
    queue = make_queue(project, 30)
    for member in [doctor, *[reviewer] * 9]:
        review_next(member, 1, 1, 1)

    def finish_with(domain, count):
        enqueue(queue, [make_solution(project, make_problem(project, domain=domain)).pk for _ in range(count)])
        return outlooks(project, count_backlog(project))[0].finish

    assert finish_with("", 0) == today + timedelta(2)
    assert finish_with("Medicine", 7) == today + timedelta(7)
    assert finish_with("Law", 1) is None


def test_no_finish_is_promised_while_fewer_people_work_than_reviews_are_wanted(project, reviewer, lead):
    make_queue(project, 2, reviews=2)
    review_next(reviewer, 1, 1, 1)
    assert outlooks(project, count_backlog(project))[0].finish is None
    review_next(lead, 1, 1, 1)
    assert outlooks(project, count_backlog(project))[0].finish == timezone.localdate() + timedelta(1)


def test_a_lone_reviewer_finishes_a_queue_and_its_second_reviews_stay_on_offer(project, reviewer, as_lead):
    queue = make_queue(project, 20, reviews=None)
    queue.members.add(reviewer)
    for _ in range(20):
        review_next(reviewer, 1, 1, 1)
    [outlook] = outlooks(project, count_backlog(project))
    assert (outlook.done, outlook.total, outlook.reviews_left, outlook.seconds) == (20, 20, 0, 2)
    assert not stranded_tasks(project).exists()
    assert "Finished" in as_lead.get(page_url(project, "queues")).text

    queue.members.clear()
    review_next(make_member(project), 1, 1, 1)
    assert outlooks(project, count_backlog(project))[0].seconds == 1
    empty_queue(queue, None)
    assert hand_out(make_member(project)) == []


def test_a_filtered_list_is_added_to_a_queue_in_its_order(project, as_lead):
    low, high = (make_solution(project, answer_grade="wrong", scores={"prm": [n, 1, 1]}) for n in (0.2, 0.9))
    make_solution(project, answer_grade="right")
    url = page_url(project, "solutions", answer_grade="wrong", o="-6")
    as_lead.post(url, {"action": "add_to_queue", "select_across": "on"})
    assert [task.solution for task in Task.objects.order_by("position")] == [high, low]


def test_a_bulk_action_reaches_no_other_project(project, as_lead):
    other = make_project()
    foreign, own, queue = make_solution(other), make_solution(project), make_queue(other, [])
    url = page_url(project, "solutions")
    assert (
        as_lead.post(url, {"action": "add_to_queue", "_selected_action": own.pk, "queue": queue.pk}).status_code == 404
    )
    as_lead.post(url, {"action": "add_to_queue", "_selected_action": [own.pk, foreign.pk]})
    assert [task.solution for task in Task.objects.all()] == [own]
    assert as_lead.post(url, {"action": "delete_selected", "_selected_action": own.pk}).status_code == 400
