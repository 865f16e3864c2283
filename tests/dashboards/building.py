"""Reviews for the dashboards' tests, and ways to read a page."""

import re
from datetime import UTC, datetime
from html import unescape

from labeling.queues.handout import hand_out
from labeling.queues.submitting import submit_review
from tests.factories import make_queue, make_solution, review_of
from tests.quality.building import reloaded

MINUTE = 60_000
DASHBOARDS = ["progress", "agreement", "reviewers", "errors", "generators", "cost", "timesheets"]


def finding(step, steps=3, category="", minutes=None, **fields):
    """A review that finds its first error at `step`, or none. A minute more elapses than is active."""
    times = {} if minutes is None else {"active_ms": minutes * MINUTE, "elapsed_ms": (minutes + 1) * MINUTE}
    submission = review_of(*([1] * steps if step is None else [1] * step + [-1]), **times, **fields)
    submission.marks[-1].category = category
    return submission


def submit_next(member, submission):
    """As if it had been handed out long ago, so that the time it claims is possible on any day."""
    assignment = hand_out(reloaded(member))[0]
    assignment.first_leased_at = datetime(2020, 1, 1, tzinfo=UTC)
    assignment.save(update_fields=["first_leased_at"])
    submit_review(assignment, submission)
    return assignment


def reviewed(team, first_errors, **fields):
    """A new solution, in which the first people of `team` find these first errors."""
    solution = make_solution(team[0].project, **fields)
    make_queue(solution.project, [solution], reviews=len(first_errors))
    for member, step in zip(team, first_errors, strict=False):
        submit_next(member, finding(step, solution.step_count, minutes=6))
    return solution


def address(project, name):
    return f"/admin/projects/{project.slug}/figures/{name}/"


def text_of(html):
    return " ".join(unescape(re.sub("<[^>]+>", " ", html)).split())


def rows_of(response):
    """Each row of the page's tables, as the texts of its cells."""
    rows = re.findall("<tr>(.*?)</tr>", response.text, re.DOTALL)
    return [[text_of(cell) for cell in re.findall("<t[hd][^>]*>(.*?)</t[hd]>", row, re.DOTALL)] for row in rows]


def solutions_behind(client, project, dashboard, name):
    return {solution.pk for solution in client.get(address(project, dashboard), {"of": name}).context["solutions"]}
