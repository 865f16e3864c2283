"""Revising a review that was submitted."""

import pytest
from playwright.sync_api import expect

from labeling.queues.models import Assignment
from tests.browser.reviewing import (
    error_marks,
    find_error,
    press,
    queue_numbered,
    shown_ratings,
    stored_marks,
    submit_and_wait,
)

pytestmark = pytest.mark.django_db(transaction=True)


def test_a_review_is_revised_from_my_reviews(page, member, open_review):
    queue_numbered(member.project, 1)
    open_review(page, member)
    find_error(page, "Too hasty.")
    submit_and_wait(page)

    page.get_by_role("link", name="My reviews").click()
    expect(page.get_by_text("Step 2 of 3")).to_be_visible()
    page.get_by_role("link", name="Revise").click()
    expect(page.locator(".note")).to_have_text("Too hasty.")
    press(page, "2", "1", "Control+Enter")

    expect(page.get_by_text("revision 2")).to_be_visible()
    revised = [{"rating": 1}, {"rating": 0, "critique": "Too hasty."}, {"rating": 1}]
    assert stored_marks() == [error_marks("Too hasty."), revised]


def test_a_revisions_changes_can_be_discarded(page, member, open_review, live_server):
    queue_numbered(member.project, 1)
    open_review(page, member)
    find_error(page, "Too hasty.")
    submit_and_wait(page)
    page.goto(f"{live_server.url}/assignments/{Assignment.objects.get().pk}/")
    discard = page.get_by_role("button", name="Discard changes")
    expect(page.locator(".note")).to_have_text("Too hasty.")
    expect(discard).to_be_hidden()

    press(page, "1", "1")
    page.once("dialog", lambda question: question.dismiss())
    press(page, "d")
    assert shown_ratings(page) == ["1", "1", "1"]
    page.once("dialog", lambda question: question.accept())
    discard.click()

    expect(page.locator("#hint")).to_have_text("Your changes are discarded.")
    expect(discard).to_be_hidden()
    assert (shown_ratings(page), Assignment.objects.get().draft) == (["1", "-1", None], None)
    press(page, "2", "2", "Control+Enter")
    expect(page.get_by_text("revision 2")).to_be_visible()
