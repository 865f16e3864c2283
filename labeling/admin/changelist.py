"""Finding one page of a list, at a cost that doesn't grow with the project."""

from typing import Any

from django.contrib.admin.options import IncorrectLookupParameters
from django.contrib.admin.views.main import PAGE_VAR, ChangeList
from django.db import models
from django.db.models import QuerySet

from labeling.admin.searching import MOST_CANDIDATES, MetadataFilter, ids_by_index

MOST_COUNTED = 10_000
LAST_PAGE = 1_000_000
# In the query string, it asks for every row to be searched, however long that takes.
WHOLE_VAR = "whole"
MOST_READ_FOR_METADATA = 50_000


class ProjectChangeList(ChangeList):
    model_admin: Any

    def get_filters_params(self, params: Any = None) -> Any:
        return {name: value for name, value in super().get_filters_params(params).items() if name != WHOLE_VAR}

    def get_ordering(self, request: Any, queryset: QuerySet[Any]) -> list[Any]:
        """Rows without the value come last, whichever way it is sorted."""
        ordering: list[Any] = super().get_ordering(request, queryset)
        return [
            models.OrderBy(it.expression, it.descending, nulls_last=True) if isinstance(it, models.OrderBy) else it
            for it in ordering
        ]

    def get_results(self, request: Any) -> None:
        """Django counts every row to number the pages. This stops early, and offers only the next page."""
        self.project = request.project
        if not 1 <= self.page_num <= LAST_PAGE:
            raise IncorrectLookupParameters
        start = (self.page_num - 1) * self.list_per_page
        end = start + self.list_per_page
        furthest = max(end, MOST_COUNTED)
        searched, has_older = self._rows_to_search()
        shown, count = self.model_admin.find_page(request, searched, slice(start, end), furthest + 1)
        key = self.model_admin.row_key
        found = self.apply_select_related(self.root_queryset).filter(**{f"{key}__in": shown}).order_by()
        rows = {getattr(row, key): row for row in found}
        self.result_list = [rows[each] for each in shown if each in rows]
        self.result_count = min(count, furthest)
        self.has_more = count > furthest
        self.previous_url = self.get_query_string({PAGE_VAR: self.page_num - 1}) if start else ""
        self.next_url = self.get_query_string({PAGE_VAR: self.page_num + 1}) if count > end else ""
        is_cut_short = has_older and not self.has_more
        self.rest_url = self.get_query_string({WHOLE_VAR: "yes", PAGE_VAR: self.page_num}) if is_cut_short else ""
        self.formset = None

    def url_for_result(self, result: models.Model) -> str:
        return str(self.model_admin.row_url(self.project, result))

    def _rows_to_search(self) -> tuple[QuerySet[Any], bool]:
        """And whether older ones are left unread. Only a list with the newest first leaves any."""
        rows, most = self.queryset, self.model_admin.most_searched
        may_stop = WHOLE_VAR not in self.params and rows.query.order_by[:1] == ("-pk",)
        if self.query and (ids := ids_by_index(self.project, self.model_admin.search_index, self.query)) is not None:
            if len(ids) <= MOST_CANDIDATES:
                return rows.filter(pk__in=ids), False
        elif not self.query:
            by_metadata = any(isinstance(it, MetadataFilter) and it.value() for it in self.filter_specs)
            most = most and by_metadata and MOST_READ_FOR_METADATA
        if not most or not may_stop or self.params.keys() & self.model_admin.lookups:
            return rows, False
        newest = self.model._base_manager.filter(project=self.project).order_by("-pk").values_list("pk", flat=True)
        if len(edge := list(newest[most - 1 : most + 1])) < 2:
            return rows, False
        return rows.filter(pk__gte=edge[0]), True
