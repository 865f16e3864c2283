from labeling.admin.jobs import job_url
from labeling.admin.site import page_url
from labeling.jobs.models import Job


def test_a_running_job_reports_progress_until_it_ends(project, as_lead):
    job = Job.objects.create(project=project, kind="import", state="running", stage="Reading", done=1200, total=5000)
    assert "1,200 of 5,000" in as_lead.get(job_url(job), headers={"HX-Request": "true"}).text
    Job.objects.update(state="done", result={"summary": ["Added <b>12</b> solutions."]})
    assert "hx-trigger" not in as_lead.get(job_url(job), headers={"HX-Request": "true"}).text
    for url in (job_url(job), page_url(project, "overview")):
        assert "Added &lt;b&gt;12&lt;/b&gt; solutions." in as_lead.get(url).text


def test_a_lead_cancels_and_resumes_a_job(project, as_lead):
    job = Job.objects.create(project=project, kind="import", state="paused", error="The server is down.")
    assert "The server is down." in as_lead.get(job_url(job)).text
    as_lead.post(page_url(project, "job_cancel", job.pk))
    assert "Cancelled" in as_lead.get(page_url(project, "jobs", state="cancelled", kind="import")).text
    as_lead.post(page_url(project, "job_resume", job.pk))
    assert Job.objects.get().state == "queued"


def test_a_commands_job_is_not_run_again_from_the_admin(project, as_lead):
    job = Job.objects.create(project=project, kind="import", state="failed", in_command=True)
    assert as_lead.post(page_url(project, "job_resume", job.pk)).status_code == 404
