from playwright.sync_api import expect

from labeling.admin.jobs import job_url
from labeling.admin.site import page_url
from labeling.jobs.models import Job
from labeling.queues.models import Task
from labeling.tasks import count_dashboards
from tests.factories import make_queue, make_solution
from tests.support.site import wait_until


def test_a_lead_fills_a_queue_follows_a_job_and_invites_someone(live_server, new_page, sign_in_as, project, lead):
    for grade in ("wrong", "wrong", "right"):
        make_solution(project, answer_grade=grade)
    page = new_page()
    sign_in_as(page, lead.user)

    page.goto(live_server.url + page_url(project, "solutions"))
    with page.expect_navigation():
        page.select_option("[name=answer_grade]", "wrong")
    page.get_by_label("All 2").check()
    page.locator(".action-select").first.uncheck()
    expect(page.get_by_label("All 2")).not_to_be_checked()
    page.get_by_role("button", name="Add to the queue").click()
    expect(page.get_by_text("0 of 1")).to_be_visible()
    page.once("dialog", lambda question: question.dismiss())
    page.get_by_role("button", name="Empty the queue").click()
    page.get_by_role("button", name="Pause").click()
    expect(page.get_by_role("button", name="Resume")).to_be_visible()
    assert [(task.state, task.solution.answer_grade) for task in Task.objects.all()] == [("open", "wrong")]

    page.goto(live_server.url + job_url(Job.objects.create(project=project, kind="grade", state="running")))
    Job.objects.update(stage="Grading answers", done=3, total=8)
    expect(page.get_by_text("3 of 8")).to_be_visible()
    Job.objects.update(state="done", result={"summary": ["All are graded."]})
    expect(page.get_by_text("All are graded.")).to_be_visible()
    expect(page.get_by_role("heading", level=1)).to_contain_text("Done")

    page.get_by_role("link", name="People").click()
    page.get_by_role("link", name="Invite someone").click()
    page.get_by_label("Who is it for?").fill("A colleague")
    page.get_by_role("button", name="Make the link").click()
    newcomer = new_page()
    newcomer.goto(page.get_by_label("Copy the link").input_value())
    newcomer.get_by_label("User name").fill("colleague")
    for label in ("New password", "The same again"):
        newcomer.get_by_label(label).fill("seven green kettles")
    newcomer.get_by_role("button", name="Join").click()
    expect(newcomer.get_by_text("You have joined")).to_be_visible()


def test_a_job_that_ends_does_not_stop_the_lead_from_leaving_its_page(live_server, page, sign_in_as, project, lead):
    job = Job.objects.create(project=project, kind="grade", state="running")
    polls, clicks = [], []
    sign_in_as(page, lead.user)
    page.route(
        f"**{job_url(job)}", lambda it: it.continue_() if it.request.is_navigation_request() else polls.append(it)
    )
    page.route(f"**{page_url(project, 'people')}", lambda it: clicks.append(it))
    page.goto(live_server.url + job_url(job))
    wait_until(lambda: page.title() and polls)
    page.evaluate("addEventListener('htmx:afterRequest', () => console.log('answered'))")
    Job.objects.update(state="done")

    with page.expect_navigation():
        with page.expect_request(f"**{page_url(project, 'people')}"):
            page.get_by_role("link", name="People").click(no_wait_after=True)
        with page.expect_console_message(lambda line: line.text == "answered"):
            polls[0].continue_()
        clicks[0].continue_()
    expect(page.get_by_role("heading", level=1)).to_have_text("People")


def test_waiting_for_a_count_keeps_the_focus(live_server, page, sign_in_as, project, lead, monkeypatch):
    monkeypatch.setattr("labeling.admin.workload.MOST_TASKS_FORECAST_LIVE", 0)
    make_queue(project, 2)
    sign_in_as(page, lead.user)
    page.clock.install()
    page.goto(live_server.url + page_url(project, "queues"))
    page.evaluate("addEventListener('htmx:afterRequest', () => console.log('answered'))")
    (pause := page.get_by_role("button", name="Pause")).focus()
    with page.expect_console_message(lambda line: line.text == "answered"):
        page.clock.run_for(5000)
    assert pause.evaluate("button => button === document.activeElement")

    count_dashboards()
    page.clock.run_for(5000)
    expect(page.get_by_text("No pace yet")).to_be_visible()
