"""Lists of one project's rows, with search, filters and bulk actions."""

from collections.abc import Callable, Collection, Sequence
from typing import Any, ClassVar, TypeVar

from django.contrib import admin, messages
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.contrib.admin.options import IncorrectLookupParameters
from django.contrib.admin.views.main import ChangeList
from django.core.exceptions import BadRequest, ValidationError
from django.db import models
from django.db.models import QuerySet
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import redirect
from django.utils.html import format_html

from labeling import access
from labeling.admin.changelist import MOST_COUNTED, ProjectChangeList
from labeling.admin.filters import filter_on
from labeling.admin.pages import render_page
from labeling.admin.site import ProjectRequest, page_url, site
from labeling.errors import Refused
from labeling.pages.rendering import render_text
from labeling.projects.models import Role

Row = TypeVar("Row", bound=models.Model)
EXCERPT_LENGTH = 400


def count_some(rows: QuerySet[Any]) -> int:
    """Exact up to MOST_COUNTED, and one more than that beyond it."""
    return rows.order_by().values("pk")[: MOST_COUNTED + 1].count()


def badge(value: str, label: object = "") -> str:
    """A state as a pill. admin.css colours the known values."""
    return format_html('<span class="badge {}">{}</span>', value, label or value)


def excerpt(text: str) -> str:
    """The start of a text, on two lines at most. The list's template must extend admin/typeset_list.html."""
    return format_html('<div class="excerpt">{}</div>', render_text(text[:EXCERPT_LENGTH]))


class ProjectAdmin(admin.ModelAdmin[Row]):
    """A read-only list, sealed to the request's project. Register it with `project_list`."""

    title = ""
    intro = ""
    # What to do next, when there are no rows.
    empty = "Nothing here yet."
    # The lookup from the model to its project.
    project_path = "project"
    # What a row is known by from one query to the next.
    row_key = "pk"
    # The page that takes a row's id. Without one, rows aren't links.
    row_page = ""
    # Pages offered to a lead above the list, as (label, page name).
    buttons: Sequence[tuple[str, str]] = ()
    # Lookups that links may use in the query string, besides those of the filters. All others are refused.
    lookups: Collection[str] = ()
    # The kind of the search index that covers all that this list's search reads, if there is one.
    search_index = ""
    # Where no index helps, a search reads this many of the newest rows, and offers the rest. With 0 it reads all.
    most_searched = 0
    change_list_template = "admin/list.html"
    list_per_page = 50
    list_select_related: ClassVar[tuple[str, ...]] = ()
    ordering = ["-pk"]
    preserve_filters = False
    show_facets = admin.ShowFacets.NEVER
    # Sorting by a column without an index reads every row.
    sortable_by: ClassVar[list[str]] = []

    def get_queryset(self, request: Any) -> QuerySet[Row]:
        return super().get_queryset(request).filter(**{self.project_path: request.project})

    def get_changelist(self, request: HttpRequest, **kwargs: Any) -> type[ChangeList]:
        return ProjectChangeList

    def get_list_display_links(self, request: HttpRequest, list_display: Any) -> Any:
        return super().get_list_display_links(request, list_display) if self.row_page else None

    def get_list_filter(self, request: HttpRequest) -> list[Any]:
        return [filter_on(self.model, entry) if isinstance(entry, str) else entry for entry in self.list_filter]

    def lookup_allowed(self, lookup: str, value: str, request: Any = None) -> bool:
        return lookup in self.lookups or any(lookup == entry.parameter_name for entry in self.get_list_filter(request))

    def get_actions(self, request: Any) -> dict[str, Any]:
        names = self.actions if request.is_lead and self.actions else ()
        return {str(name): self.get_action(name) for name in names}

    def has_change_permission(self, request: HttpRequest, obj: Row | None = None) -> bool:
        return False

    def find_page(self, request: ProjectRequest, rows: QuerySet[Row], page: slice, most: int) -> tuple[list[Any], int]:
        """Its keys, and the rows counted as far as `most`. In one pass, as a rare match means reading every row."""
        keys = list(rows.values_list(self.row_key, flat=True)[page.start : most])
        return keys[: self.list_per_page], page.start + len(keys)

    def row_url(self, project: Any, row: Row) -> str:
        return page_url(project, self.row_page, row.pk)

    def list_context(self, request: ProjectRequest) -> dict[str, Any]:
        """More for a template that extends admin/list.html."""
        return {}

    def show_list(self, request: ProjectRequest) -> HttpResponseBase:
        try:
            changes = self.get_changelist_instance(request)
        except (IncorrectLookupParameters, OverflowError, Refused) as error:
            unreadable = "That address has a filter or a page that can't be read, so here is the full list."
            messages.error(request, str(error) if isinstance(error, Refused) else unreadable)
            return redirect(request.path)
        if request.method == "POST":
            return self._run_action(request, changes.queryset) or redirect(request.get_full_path())
        buttons = self.buttons if request.is_lead else ()
        return render_page(
            request,
            str(self.change_list_template),
            self.title,
            cl=changes,
            opts=self.opts,
            intro=self.intro,
            empty=self.empty,
            narrowed_by=[(name.replace("_", " "), request.GET[name]) for name in self.lookups if name in request.GET],
            buttons=[(label, page_url(request.project, name)) for label, name in buttons],
            actions=[(name, label) for _, name, label in self.get_actions(request).values()],
            **self.list_context(request),
        )

    def _run_action(self, request: ProjectRequest, rows: QuerySet[Row]) -> HttpResponseBase | None:
        action = self.get_actions(request).get(request.POST.get("action", ""))
        if action is None:
            raise BadRequest("This list has no such action.")
        if not request.POST.get("select_across"):
            if not (ticked := request.POST.getlist(ACTION_CHECKBOX_NAME)):
                raise Refused("Tick some rows first.")
            try:
                rows = rows.filter(pk__in=ticked)
            except (ValueError, ValidationError) as error:
                raise BadRequest("Those are not ids of rows.") from error
        response: HttpResponseBase | None = action[0](self, request, rows)
        return response


Admin = TypeVar("Admin", bound=type[ProjectAdmin[Any]])


def project_list(
    model: type[models.Model], route: str, name: str, roles: Collection[Role] = access.READERS, *, group: str | None
) -> Callable[[Admin], Admin]:
    """Serve a list, and put its title in a group of the navigation unless that is None."""

    def register(list_class: Admin) -> Admin:
        nav = None if group is None else (group, list_class.title)
        site.page(route, name, roles, nav=nav)(list_class(model, site).show_list)
        return list_class

    return register
