"""Judging steps on the review page."""

from datetime import timedelta

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from labeling.corpus.models import Problem
from labeling.projects.actions import publish_guideline
from labeling.queues.models import Assignment, Report
from labeling.reviews.models import Review
from tests.browser.reviewing import (
    error_marks,
    expect_problem,
    expect_saved,
    find_error,
    press,
    queue_numbered,
    shown_ratings,
    stored_marks,
    submit_and_wait,
)
from tests.factories import PASSWORD, make_member, make_problem, make_project, make_queue, make_solution

pytestmark = pytest.mark.django_db(transaction=True)


def send_key(page, key, code, **more):
    """A press as another layout or an input method reports it."""
    event = {"key": key, "code": code, "bubbles": True, "cancelable": True, **more}
    page.evaluate("event => document.activeElement.dispatchEvent(new KeyboardEvent('keydown', event))", event)


def expect_step(page, number):
    expect(page.locator("[aria-current=step] .step-number")).to_have_text(str(number))


def test_a_whole_sitting_needs_no_mouse(page, member, live_server):
    queue_numbered(member.project, 4)
    page.goto(f"{live_server.url}/projects/{member.project.slug}/review/")
    expect(page.locator("[name=username]")).to_be_focused()
    page.keyboard.type(member.user.username)
    press(page, "Tab")
    page.keyboard.type(f"{PASSWORD}\n")

    expect_problem(page, 1)
    press(page, "1", "2", "f", "1", "Control+Enter")
    expect_problem(page, 2)
    find_error(page, "It is $12$, not 13. j k u 1 2 3 ?")
    expect(page.locator(".editor .preview .katex")).to_be_visible()
    press(page, "Tab", "ArrowRight", "Meta+Enter")
    expect_problem(page, 3)
    press(page, "x", "ArrowDown", "Enter")
    expect_problem(page, 4)
    press(page, "1", "x", "ArrowDown", "ArrowDown", "Enter")
    page.keyboard.type("Too long to check.")
    submit_and_wait(page)

    expect(page.get_by_text("Nothing is left to review")).to_be_visible()
    assert stored_marks() == [
        [{"rating": 1}, {"rating": 0}, {"rating": 1, "unsure": True}],
        [{"rating": 1}, {"rating": -1, "critique": "It is $12$, not 13. j k u 1 2 3 ?", "category": "Calculation"}],
        [{"rating": 1}],
    ]
    assert Review.objects.values_list("outcome", "reason").last() == ("give_up", "Too long to check.")
    assert Assignment.objects.get(solution__problem__text="Problem 3.").state == "outside_field"


def test_keys_work_on_every_layout_and_not_during_composition(page, member, open_review):
    make_queue(member.project, [make_solution(member.project, steps=list("abcdefgh"))])
    open_review(page, member)

    send_key(page, "&", "Digit1")  # French
    send_key(page, "é", "Digit2")
    send_key(page, "1", "Digit1", shiftKey=True)
    send_key(page, "2", "Numpad2")
    send_key(page, "End", "Numpad1")  # Num Lock off
    send_key(page, "!", "Digit1", shiftKey=True)
    send_key(page, "1", "Digit1", ctrlKey=True)
    send_key(page, "1", "Digit1", repeat=True)
    send_key(page, "1", "Digit1", isComposing=True)
    assert shown_ratings(page) == ["1", "0", "1", "0", "1", None, None, None]

    for key, code, step in [("j", "KeyC", 7), ("k", "KeyV", 6), ("о", "KeyJ", 7), ("л", "KeyK", 6), ("h", "KeyJ", 6)]:
        send_key(page, key, code)  # Dvorak, then Russian
        expect_step(page, step)

    page.keyboard.down("3")
    page.keyboard.down("3")
    page.keyboard.up("3")
    page.keyboard.type("違う")
    send_key(page, "Escape", "Escape", isComposing=True)
    send_key(page, "Enter", "Enter", ctrlKey=True, keyCode=229)
    expect(page.get_by_label("Critique")).to_have_value("違う")


def test_an_unfinished_review_points_at_what_is_missing_and_undo_loses_nothing(page, member, open_review):
    queue_numbered(member.project, 1)
    open_review(page, member)

    press(page, "j", "3", "Control+Enter")
    expect(page.locator("#hint")).to_have_text("Step 1 has no rating yet.")
    press(page, "1", "Control+Enter")
    expect(page.locator("#hint")).to_have_text("Say what is wrong with step 2.")
    page.keyboard.type("No.")
    press(page, "Escape", "j", "1")
    expect(page.locator("#hint")).to_contain_text("Rating stops at the first wrong step")
    press(page, "u", "u", "u")
    assert shown_ratings(page) == [None, None, None]
    press(page, "Shift+U", "Shift+U", "Shift+U")
    submit_and_wait(page)

    assert stored_marks() == [error_marks("No.")]


def test_a_wrong_step_moves_on_and_its_tools_come_back_to_it(page, member, open_review):
    queue_numbered(member.project, 1)
    open_review(page, member)
    find_error(page, "No.")
    press(page, "Escape")
    expect_step(page, 3)
    press(page, "1", "f")
    expect_step(page, 2)
    submit_and_wait(page)
    assert stored_marks() == [[{"rating": 1}, {"rating": -1, "critique": "No.", "unsure": True}]]


def test_marks_after_an_earlier_error_are_not_sent(page, member, open_review):
    queue_numbered(member.project, 1)
    open_review(page, member)
    for step in range(3):
        page.locator(".step").nth(step).get_by_role("button", name="Correct").click()
    page.locator(".step").first.get_by_role("button", name="Wrong").click()
    page.get_by_label("Critique").fill("Wrong from the start.")
    page.get_by_role("button", name="Submit").click()
    expect_saved(page)
    assert stored_marks() == [error_marks("Wrong from the start.", after=0)]


def test_every_step_with_rubric_span_and_correction(page, open_review):
    member = make_member(make_project(rating_mode="every_step", critique_required=False, rubric=["Safe", "Polite"]))
    steps = ["😀\r\n7 is even", "😀 **So** $x^2$ is odd here.", "Done."]
    make_queue(member.project, [make_solution(member.project, steps=steps)])
    open_review(page, member)

    press(page, "m", "ArrowRight", "ArrowRight", "Shift+ArrowRight", "q", "Enter", "Escape", "e", "Control+a")
    page.keyboard.type("8 is even")
    press(page, "Escape", "3")
    page.get_by_label("Polite").check()
    press(page, "Escape")
    expect_step(page, 2)
    page.locator(".step").nth(1).locator("strong").dblclick()
    press(page, "m", "3", "Escape", "1")
    submit_and_wait(page)

    assert stored_marks() == [
        [
            {"rating": -1, "criteria": ["Polite"], "span": [3, 4], "correction": "8 is even"},
            {"rating": -1, "span": [4, 6]},
            {"rating": 1},
        ]
    ]


def test_alternatives_are_rated_and_one_is_preferred(page, member, open_review):
    extras = {"alternatives": {"0": ["Add first.", "Multiply."]}}
    make_queue(member.project, [make_solution(member.project, steps=["Guess."], extras=extras)])
    open_review(page, member)

    press(page, "a", "3", "k", "Enter")
    expect(page.locator("#hint")).to_contain_text("before you prefer it")
    press(page, "j", "1", "Enter", "Escape", "2")
    submit_and_wait(page)

    alternatives = [{"rating": -1, "text": "Add first."}, {"rating": 1, "text": "Multiply."}]
    assert stored_marks() == [[{"rating": 0, "alternatives": alternatives, "chosen": 1}]]


def test_a_report_goes_to_the_lead_and_leaves_the_problem(page, member, open_review):
    project = member.project
    broken, sound = make_problem(project, text="Problem 1."), make_problem(project, text="Problem 2.")
    make_queue(project, [make_solution(project, problem) for problem in (broken, broken, sound)])
    open_review(page, member)

    page.get_by_role("button", name="Can’t judge").click()
    page.get_by_label("The problem is broken").check()
    page.get_by_label("Reason").fill("The figure is missing.")
    page.get_by_role("button", name="Leave and go on").click()

    expect_problem(page, 2)
    expect(page.locator("#notices")).to_contain_text("Your report has gone to the lead.")
    assert Report.objects.get().review.reason == "The figure is missing."


def test_a_corrected_reference_reaches_sheets_that_are_already_in_the_browser(page, member, open_review):
    queue_numbered(member.project, 2)
    open_review(page, member)
    press(page, "1")
    Problem.objects.update(reference_answer="20")
    page.evaluate("dispatchEvent(new Event('visibilitychange'))")

    expect(page.locator(".reference")).to_contain_text("20")
    page.context.set_offline(True)
    press(page, "1", "1", "Control+Enter")
    expect_problem(page, 2)
    expect(page.locator(".reference")).to_contain_text("20")


def test_a_long_trace_is_reached_by_its_outline(page, member, open_review):
    steps = [f"Thought {number} is $x_{{{number}}}$." for number in range(1, 1001)]
    make_queue(member.project, [make_solution(member.project, steps=steps)])
    open_review(page, member)
    current = page.locator("[aria-current=step]")

    for query, step in [("750", 750), ("thought 31 is", 31)]:
        press(page, "o")
        page.keyboard.type(f"{query}\n")
        expect_step(page, step)
        expect(current).to_be_in_viewport(ratio=1)
        expect(current.locator(".katex")).to_be_visible()
    press(page, "r")
    expect(current.locator(".raw")).to_have_text("Thought 31 is $x_{31}$.")
    expect(current).to_be_in_viewport()


def test_idle_and_paused_time_is_not_active(page, member, open_review):
    queue_numbered(member.project, 1)
    page.clock.install()
    open_review(page, member)
    Assignment.objects.update(first_leased_at=timezone.now() - timedelta(hours=1))

    for keys, minutes in [([], 8), (["1"], 25), (["1", "z"], 5)]:
        press(page, *keys)
        page.clock.fast_forward(minutes * 60_000)
    press(page, "z", "1")
    submit_and_wait(page)

    review = Review.objects.get()
    times = [(round(mark["elapsed_ms"] / 60_000), round(mark["active_ms"] / 60_000)) for mark in review.marks]
    assert times == [(8, 8), (25, 10), (5, 0)]
    assert (round(review.elapsed_ms / 60_000), round(review.active_ms / 60_000)) == (38, 18)


def test_a_changed_guideline_is_pointed_out_and_recorded(page, member, open_review):
    queue_numbered(member.project, 1)
    member.guideline_seen = publish_guideline(member.project, "Rounding is wrong.").version
    member.save()
    publish_guideline(member.project, "Rounding is fine.")
    open_review(page, member)

    expect(page.locator("#notices")).to_contain_text("The guideline has changed.")
    with page.expect_response("**/seen/"):
        press(page, "g")
    expect(page.locator("#guideline ins")).to_contain_text("fine.")
    press(page, "1", "g", "1", "1", "1")
    submit_and_wait(page)

    member.refresh_from_db()
    assert (member.guideline_seen, Review.objects.get().guideline_version) == (3, 3)


def test_unfolding_messages_keeps_the_current_step_in_sight(page, member, open_review):
    context = [{"before": 1, "role": "tool", "content": "A line.\n" * 200}] * 3
    make_queue(member.project, [make_solution(member.project, context=context)])
    open_review(page, member)
    press(page, "1", "t")
    expect(page.locator("[aria-current=step]")).to_be_in_viewport()
