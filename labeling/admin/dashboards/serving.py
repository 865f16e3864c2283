"""Serving a dashboard, and the solutions behind its numbers: counted now if the project is small, else as stored."""

from array import array
from collections.abc import Callable, Collection
from dataclasses import dataclass
from datetime import date
from typing import Any

import msgspec
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.template.loader import render_to_string

from labeling.admin.counting import COUNTERS
from labeling.admin.dashboards.board import Board
from labeling.admin.pages import render_page
from labeling.admin.site import ProjectRequest, site
from labeling.corpus.models import Solution
from labeling.figures.models import StoredBoard
from labeling.figures.storing import ask_for_board, is_small
from labeling.figures.work import Period
from labeling.pages.timesheets import PeriodForm
from labeling.projects.models import Role

SOLUTIONS_A_PAGE = 50
Fill = Callable[[Board], None]
DASHBOARDS: dict[str, "Dashboard"] = {}


@dataclass(frozen=True)
class Dashboard:
    name: str
    title: str
    intro: str
    # What to do next, while there is nothing to show.
    empty: str
    fill: Fill
    template: str = "admin/dashboards/dashboard.html"
    takes_period: bool = False

    def show(self, request: ProjectRequest) -> HttpResponse:
        form = PeriodForm(request.GET) if self.takes_period else None
        if form and not form.is_valid():
            return render_page(request, self.template, self.title, intro=self.intro, period_form=form)
        period = form.period if form else None
        if "of" in request.GET:
            return self._list_solutions(request, period)
        context: dict[str, Any]
        if is_small(request.project):
            context = {"html": self.render(Board(request.project, period))}
        else:
            stored = ask_for_board(request.project, self.name, str(period or ""))
            context = {"html": stored.html, "stored": stored}
        return render_page(request, self.template, self.title, intro=self.intro, period_form=form, **context)

    def render(self, board: Board) -> str:
        self.fill(board)
        return render_to_string("admin/dashboards/board.html", {"board": board, "empty": self.empty})

    def _list_solutions(self, request: ProjectRequest, period: Period | None) -> HttpResponse:
        project, name = request.project, request.GET["of"]
        if is_small(project):
            self.fill(board := Board(project, period))
            lists = board.solutions
        else:
            stored = project.stored_boards.filter(name=self.name, key=str(period or ""))
            packed = stored.values_list("data", flat=True).first()
            lists = msgspec.msgpack.decode(packed) if packed else {}
        page = Paginator(array("q", lists.get(name, b"")), SOLUTIONS_A_PAGE).get_page(request.GET.get("page"))
        rows = Solution.objects.filter(project=project, pk__in=list(page)).select_related("problem", "verdict")
        return render_page(
            request,
            "admin/dashboards/behind.html",
            name if name in lists else "Solutions",
            dashboard=self,
            page=page,
            solutions=rows.defer("steps", "context", "extras", "problem__reference_solution").order_by("-pk"),
        )


def dashboard(name: str, title: str, roles: Collection[Role], **settings: Any) -> Callable[[Fill], Fill]:
    """Everyone with one of the roles sees the same page, so one that names people is for leads."""

    def register(fill: Fill) -> Fill:
        DASHBOARDS[name] = Dashboard(name, title, fill=fill, **settings)
        COUNTERS[name] = _count_board
        site.page(f"figures/{name}/", f"figures_{name}", roles, nav=("Figures", title))(DASHBOARDS[name].show)
        return fill

    return register


def _count_board(stored: StoredBoard) -> tuple[str, bytes]:
    period = Period(*map(date.fromisoformat, stored.key.split("/"))) if stored.key else None
    board = Board(stored.project, period)
    return DASHBOARDS[stored.name].render(board), msgspec.msgpack.encode(board.solutions)
