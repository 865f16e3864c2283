import csv
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import pytest
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from labeling.figures.free_time import FreeTime
from labeling.figures.models import PayRate
from labeling.figures.pay import set_rate
from labeling.projects.models import User
from labeling.queues.gold import set_policy
from labeling.queues.handout import hand_out
from labeling.queues.leases import release
from labeling.queues.models import Assignment
from labeling.queues.submitting import submit_review
from labeling.queues.team import remove_member
from labeling.reviews.models import Review
from tests.admin.conftest import client_of
from tests.dashboards.building import MINUTE, address, finding, rows_of, submit_next
from tests.factories import make_member, make_project, make_queue, review_of
from tests.quality.building import make_gold

ALWAYS = {"first": "2020-01-01", "last": "2999-01-01"}


def pay(project, amount, basis, member=None, starts_on=date(2020, 1, 1)):
    fields = {"amount": Decimal(amount), "basis": basis, "member": member, "starts_on": starts_on}
    set_rate(PayRate(project=project, currency="USD", **fields), None)


def screen(project, size):
    make_gold(project, size)
    set_policy(project, {"screens": True, "screening_size": size, "practice_size": 0}, None)


def read_csv(response):
    return list(csv.DictReader(response.content.decode("utf-8-sig").splitlines()))


def download(client, project, **days):
    return read_csv(client.get(address(project, "timesheets/csv"), ALWAYS | days))


def move_last_review(*moment):
    Review.objects.filter(pk=Review.objects.latest("pk").pk).update(created_at=datetime(*moment, tzinfo=UTC))


@pytest.mark.parametrize(("amount", "basis", "owed"), [("60", "hour", "30.00"), ("2.5", "review", "7.50")])
def test_every_kind_of_work_counts_and_a_revision_only_adds_its_own_time(
    project, reviewer, as_lead, amount, basis, owed
):
    pay(project, amount, basis)
    screen(project, 1)
    make_queue(project, 3)
    submit_next(reviewer, finding(1, minutes=4))
    submit_review(submit_next(reviewer, finding(0, minutes=10)), finding(1, minutes=13))
    submit_next(reviewer, review_of(outcome="give_up", reason="Too hard.", active_ms=12 * MINUTE))
    submit_next(reviewer, review_of(outcome="skip", active_ms=MINUTE, elapsed_ms=3 * MINUTE))
    remove_member(reviewer, None)
    [row] = download(as_lead, project)
    counts = [row[name] for name in ("Screening", "Reviews", "Revisions", "Give-ups and reports", "Skips", "Gold")]
    assert counts == ["1", "1", "1", "1", "1", "0"]
    assert (row["Active hours"], row["Elapsed hours"], row["Pay"]) == ("0.5000", f"{34 / 60:.4f}", owed)
    assert rows_of(as_lead.get(address(project, "timesheets"), ALWAYS))[1][-1] == f"{owed} USD"


@pytest.mark.parametrize("outcome", ["give_up", "skip"])
def test_nobody_is_paid_for_more_time_than_has_passed_since_the_first_hand_out(project, reviewer, as_lead, outcome):
    pay(project, "1", "hour")
    make_queue(project, 2)
    hand_out(reviewer, ahead=1)
    Assignment.objects.update(first_leased_at=timezone.now() - timedelta(hours=2))
    release(Assignment.objects.all())
    reviewed, left = hand_out(reviewer, ahead=1)
    submit_review(reviewed, finding(0, minutes=600))
    submit_review(reviewed, finding(1, minutes=6000))
    submit_review(left, review_of(outcome=outcome, reason="Too hard.", active_ms=600 * MINUTE))
    assert sum(float(row["Pay"]) for row in download(as_lead, project)) == pytest.approx(2, abs=0.1)


def at(minute):
    return datetime(2024, 1, 1, tzinfo=UTC) + timedelta(minutes=minute)


@given(st.lists(st.tuples(st.integers(1, 9), st.integers(0, 30), st.integers(0, 30)), max_size=12))
def test_work_done_one_piece_at_a_time_is_never_cut_and_no_minute_is_credited_twice(pieces):
    now, spans = 0, []
    for minutes, waited_before, waited_after in pieces:
        spans.append((now + minutes + waited_after, now - waited_before, minutes))
        now += minutes
    honest, greedy, claimed = FreeTime(), FreeTime(), 0
    for until, since, minutes in sorted(spans):
        assert honest.take(minutes * MINUTE, at(since), at(until)) == minutes * MINUTE
        claimed += greedy.take(600 * MINUTE, at(since), at(until))
    assert claimed == MINUTE * len({minute for until, since, _ in spans for minute in range(since, until)})


def test_a_later_revision_or_raise_leaves_a_past_month_as_it_was(project, reviewer, as_lead):
    pay(project, "60", "hour")
    make_queue(project)
    assignment = submit_next(reviewer, finding(0, minutes=10))
    move_last_review(2024, 1, 31, 23, 59)
    january = download(as_lead, project, last="2024-01-31")
    submit_review(assignment, finding(1, minutes=15))
    move_last_review(2024, 2, 1)
    pay(project, "120", "hour", starts_on=date(2024, 2, 1))
    assert download(as_lead, project, last="2024-01-31") == january
    assert [row["Pay"] for row in january + download(as_lead, project, first="2024-02-01")] == ["10.00", "10.00"]


def test_days_are_those_of_the_sites_time_zone(project, reviewer, as_lead, settings):
    settings.TIME_ZONE = "Asia/Tokyo"
    make_queue(project)
    submit_next(reviewer, finding(0))
    move_last_review(2024, 1, 31, 20)
    [row] = download(as_lead, project, first="2024-02-01", last="2024-02-01")
    assert (row["Day"], row["Not timed"], row["Pay"]) == ("2024-02-01", "1", "")


def test_a_persons_own_rate_goes_before_the_teams(project, reviewer, lead, as_lead):
    pay(project, "9", "review", reviewer)
    pay(project, "1", "review", starts_on=date(2021, 1, 1))
    make_queue(project, reviews=2)
    for member in (reviewer, lead):
        submit_next(member, finding(0))
    assert {row["Person"]: row["Pay"] for row in download(as_lead, project)} == {
        str(reviewer): "9.00",
        str(lead): "1.00",
    }


@pytest.mark.parametrize("name", ["@SUM", "+1", "-2", "=1+1"])
def test_no_name_becomes_a_formula(project, reviewer, as_lead, name):
    User.objects.filter(pk=reviewer.user_id).update(username=name)
    make_queue(project)
    submit_next(reviewer, finding(0))
    assert download(as_lead, project)[0]["Person"] == f"'{name}"
    assert project.audit_entries.filter(action="timesheets.exported").count() == 1


def test_reviewers_see_their_own_time_and_no_trace_of_gold(project, reviewer, as_lead):
    pay(project, "2", "review")
    make_gold(project, 10)
    set_policy(project, {"gold_percent": 50, "practice_size": 0}, None)
    make_queue(project, 30)
    submit_next(make_member(project), finding(1, minutes=50))
    kinds = [submit_next(reviewer, finding(1, minutes=1)).kind for _ in range(20)]
    assert set(kinds) == {"gold", "work"}
    client, own = client_of(reviewer.user), f"/projects/{project.slug}/time/"
    page, file = client.get(own, ALWAYS), client.get(own, ALWAYS | {"csv": 1})
    assert rows_of(page)[-1] == ["In all", "20", "40 min 00 s", "20 min 00 s", "40.00 USD"]
    assert sum(int(row["Reviews"]) for row in read_csv(file)) == 20
    assert "gold" not in (page.text + file.text).lower()
    assert sum(int(row["Gold"]) for row in download(as_lead, project) if row["Person"] == str(reviewer)) == kinds.count(
        "gold"
    )


def test_a_lead_sets_replaces_and_removes_a_rate(project, as_lead):
    url, rate = address(project, "timesheets/pay"), {"currency": "eur", "basis": "hour", "starts_on": "2024-01-01"}
    for amount in ("30", "32.5"):
        as_lead.post(url, rate | {"amount": amount})
    assert [str(stored) for stored in project.pay_rates.all()] == ["32.50 EUR for each active hour"]
    refused = [{"amount": "-1"}, {"currency": "=1"}, {"currency": "USD", "starts_on": "2025-01-01"}]
    for change in [*refused, {"member": make_member(make_project()).pk}]:
        assert as_lead.post(url, rate | {"amount": "1"} | change).context["form"].errors
    as_lead.post(f"{url}{project.pay_rates.get().pk}/remove/")
    logged = project.audit_entries.filter(action__startswith="pay.").order_by("pk")
    assert [entry.action for entry in logged] == ["pay.set", "pay.set", "pay.removed"]
    assert not project.pay_rates.exists()


@pytest.mark.parametrize(
    "days", [{"first": "soon"}, {"first": "2024-02-02", "last": "2024-02-01"}, {"last": "9999-12-31"}]
)
def test_days_that_cannot_be_are_explained(project, as_lead, days):
    for url in (address(project, "timesheets"), f"/projects/{project.slug}/time/"):
        assert "errorlist" in as_lead.get(url, days).text
    assert as_lead.get(address(project, "timesheets/csv"), days).status_code == 302
