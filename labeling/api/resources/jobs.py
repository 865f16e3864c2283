"""Background work: what imports, rounds and snapshots answer with."""

from datetime import datetime
from typing import Annotated, Any

from msgspec import Meta, Struct
from rest_framework.request import Request
from rest_framework.views import APIView

from labeling import access
from labeling.api.listing import Page, Paging, read_page, read_row
from labeling.api.operations import operation
from labeling.api.wording import in_form_terms
from labeling.jobs.actions import cancel_job, resume_job
from labeling.jobs.models import Job, JobState, TokenCount
from labeling.projects.models import Project


class JobRow(Struct):
    id: int
    kind: str
    state: JobState
    stage: str
    done: int
    total: int | None
    tokens_used: int
    token_budget: int | None
    result: Annotated[dict[str, Any], Meta(description="Filled in when it is done. `summary` is a list of sentences.")]
    error: str
    created_at: datetime
    finished_at: datetime | None

    def __post_init__(self) -> None:
        if self.kind == "import":
            self.error = in_form_terms(self.error)
            if "summary" in self.result:
                self.result["summary"] = list(map(in_form_terms, self.result["summary"]))


class JobFilters(Paging, kw_only=True):
    kind: str | None = None
    state: JobState | None = None


class Resumption(Struct):
    token_budget: TokenCount | None = None


def describe_job(job: Job) -> JobRow:
    return read_row(Job.objects.all(), job.pk, JobRow)


class JobList(APIView):
    @operation(access.READERS)
    def get(self, request: Request, project: Project, query: JobFilters) -> Page[JobRow]:
        """List jobs."""
        return read_page(request, project.jobs.all(), query, JobRow)


class JobDetail(APIView):
    @operation(access.READERS)
    def get(self, project: Project, job_id: int) -> JobRow:
        """Read a job. Ask again while its state is `queued` or `running`."""
        return read_row(project.jobs.all(), job_id, JobRow)


class JobCancel(APIView):
    @operation(access.LEADS)
    def post(self, project: Project, job_id: int) -> JobRow:
        """Cancel a job. One that has ended stays as it is."""
        job = access.row(project.jobs.all(), job_id)
        cancel_job(job)
        return describe_job(job)


class JobResume(APIView):
    @operation(access.LEADS)
    def post(self, project: Project, job_id: int, query: Resumption) -> JobRow:
        """Queue a paused, failed or cancelled job again."""
        job = access.row(project.jobs.all(), job_id)
        resume_job(job, query.token_budget)
        return describe_job(job)
