"""The work that waits in a project's queues, for the overview and the queues' pages."""

from dataclasses import dataclass

from labeling.admin.counting import Counted, Figure
from labeling.admin.lists import count_some
from labeling.admin.site import ProjectRequest
from labeling.figures.models import StoredBoard
from labeling.projects.models import Project
from labeling.queues.eligibility import stranded_tasks
from labeling.queues.forecast import Backlog, Outlook, count_backlog, outlooks
from labeling.queues.models import Task

MOST_TASKS_FORECAST_LIVE = 50_000


@dataclass(frozen=True)
class Workload:
    backlog: Backlog
    stranded: int


def _count(project: Project, key: str) -> Workload:
    return Workload(count_backlog(project), count_some(stranded_tasks(project)))


WORKLOAD = Figure("workload", Workload, _count)


def read_outlooks(request: ProjectRequest) -> tuple[list[Outlook], StoredBoard | None]:
    counted = _read(request)
    found = outlooks(request.project, counted.value.backlog if counted.value else Backlog({}, {}))
    if counted.stored and not counted.stored.wanted and any(outlook.reviews_left is None for outlook in found):
        WORKLOAD.ask_again(request.project)
        counted.stored.wanted = True
    return found, counted.stored


def read_stranded(request: ProjectRequest) -> int:
    workload = _read(request).value
    return workload.stranded if workload else 0


def _read(request: ProjectRequest) -> Counted[Workload]:
    """Once for each request."""
    if "workload" not in vars(request):
        is_large = Task.objects.filter(queue__in=request.project.queues.all())[MOST_TASKS_FORECAST_LIVE:].exists()
        vars(request)["workload"] = WORKLOAD.read(request.project, is_large=is_large)
    counted: Counted[Workload] = vars(request)["workload"]
    return counted
