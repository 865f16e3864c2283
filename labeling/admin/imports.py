"""Uploading files, previewing them, and looking at or undoing past imports."""

from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import FileResponse, Http404, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from labeling.access import LEADS, READERS
from labeling.admin.fields import optional_choice
from labeling.admin.jobs import RESULT_TEMPLATES, job_url
from labeling.admin.lists import ProjectAdmin, project_list
from labeling.admin.pages import posted, render_page
from labeling.admin.site import ProjectRequest, site
from labeling.corpus.models import Import, Split
from labeling.errors import Refused
from labeling.evidence.checks import CHECKS
from labeling.importing.actions import import_upload, preview_upload
from labeling.importing.formats import FORMATS
from labeling.importing.options import CHECKS_ON_IMPORT, Options, parse_mapping, parse_options
from labeling.importing.rejects import rejects_path
from labeling.importing.summary import list_counts
from labeling.importing.undoing import check_undoable, start_undo
from labeling.importing.uploads import files_of, keep_upload
from labeling.reviews.models import Source

RESULT_TEMPLATES["import"] = "admin/imports/result.html"

_SPLIT_METHODS = {"": "Automatic", "paragraph": "Paragraph", "line": "Line", "step": '"Step N"', "code": "Code block"}


class SeveralFiles(forms.FileInput):
    allow_multiple_selected = True


class FilesField(forms.FileField):
    widget = SeveralFiles

    def clean(self, data: Any, initial: Any = None) -> list[Any]:
        return [super(FilesField, self).clean(file) for file in data or []]


def _text(label: str, help_text: str, **options: Any) -> forms.CharField:
    return forms.CharField(label=label, required=False, max_length=2000, help_text=help_text, **options)


class ImportForm(forms.Form):
    """Help texts give each option's name in the command, because that is the name that refusals use."""

    files: Any = FilesField(required=False, help_text="JSON Lines, JSON, CSV, TSV, Excel or Parquet, plain or gzipped.")
    # Files that were previewed wait on the server.
    upload = forms.CharField(required=False, widget=forms.HiddenInput)
    mapping = _text(
        "Columns",
        "Only where a column's name doesn't say what it holds: one FIELD=COLUMN a line, such as "
        "reference_answer=answer (--map).",
        widget=forms.Textarea({"rows": 2}),
    )
    skip_bad = forms.BooleanField(label="Skip bad records, and keep them in a file to download", required=False)
    format = optional_choice(
        "Format",
        {"": "Recognise it"} | {name: shape.title for name, shape in FORMATS.items()},
        "Told from the fields unless chosen (--format).",
    )
    split = optional_choice("Split", [("", "By problem: 90% train"), *Split.choices], "For new problems (--split).")
    split_by = optional_choice("Cut text into steps by", _SPLIT_METHODS, "Steps that come as a list stay (--split-by).")
    separator = _text("Or at this separator", r"\n stands for a line break (--separator).", strip=False)
    generator = _text("Generator", "The model, for records that name none (--generator).")
    scorer = _text("Scorer", "For scores that name none (--scorer).")
    label_source = optional_choice(
        "Labels come from",
        [("", "As the file says"), *Source.choices],
        "For labels that name no source (--label-source).",
    )
    check = optional_choice(
        "Then run a check",
        {"": "None"} | {name: CHECKS[name].label for name in CHECKS_ON_IMPORT},
        "On the solutions, once they are in (--check).",
    )
    encoding = _text("Encoding", "Of a text file that isn't UTF-8, such as cp1252 (--encoding).")
    sheet = _text("Sheet", "Of a workbook that has several (--sheet).")

    main_fields = ("files", "mapping", "skip_bad")

    def options(self) -> Options:
        given = {name: self.cleaned_data[name] for name in Options.__struct_fields__}
        # A refusal's advice can be pasted in as it is.
        pairs = given["mapping"].replace("--map ", "\n").splitlines()
        return parse_options(given | {"mapping": parse_mapping(filter(str.strip, pairs))})

    def main_part(self) -> dict[str, Any]:
        return {"visible_fields": [self[name] for name in self.main_fields]}

    def other_part(self) -> dict[str, Any]:
        return {"visible_fields": [field for field in self.visible_fields() if field.name not in self.main_fields]}

    def has_more_options(self) -> bool:
        return self.is_bound and not {"upload", *self.main_fields}.issuperset(self.changed_data)


@project_list(Import, "imports/", "imports", group="Data")
class ImportList(ProjectAdmin[Import]):
    title = "Imports"
    empty = "Upload a file of problems, solutions, scores or labels to begin."
    buttons = [("Upload a file", "import_new")]
    row_page = "import"
    list_display = ["name", "added", "published_at"]

    def get_queryset(self, request: Any) -> QuerySet[Import]:
        return super().get_queryset(request).exclude(published_at=None)

    @admin.display(description="Added")
    def added(self, origin: Import) -> str:
        return list_counts(origin.summary.get("counts", {}))


@site.page("imports/new/", "import_new", LEADS, shortcut="Upload a file")
def upload_files(request: ProjectRequest) -> HttpResponseBase:
    form = ImportForm(label_suffix="", **posted(request))
    context: dict[str, Any] = {}
    if form.is_valid():
        project, upload = request.project, form.cleaned_data["upload"]
        try:
            if form.cleaned_data["files"] or not upload:
                upload = keep_upload(project.pk, form.cleaned_data["files"])
            context |= {"kept": files_of(project.pk, upload), "upload": upload}
            options = form.options()
            # Also before an import, so that what the first records get wrong can be put right on this page.
            context["preview"] = preview_upload(project, upload, options)
            if "preview" not in request.POST:
                return redirect(job_url(import_upload(project, upload, options, request.user)))
        except Refused as refusal:
            form.add_error(None, str(refusal))
    return render_page(request, "admin/imports/new.html", "Upload a file", form=form, **context)


@site.page("imports/<int:import_id>/", "import", READERS)
def show_import(request: ProjectRequest, import_id: int) -> HttpResponse:
    origin = _published(request, import_id)
    try:
        check_undoable(origin)
        obstacle = ""
    except Refused as refusal:
        obstacle = str(refusal)
    return render_page(request, "admin/imports/import.html", origin.name, origin=origin, obstacle=obstacle)


@site.page("imports/<int:import_id>/undo/", "import_undo", LEADS)
@require_POST
def undo(request: ProjectRequest, import_id: int) -> HttpResponse:
    return redirect(job_url(start_undo(_published(request, import_id), request.user)))


@site.page("jobs/<int:job_id>/rejects/", "import_rejects", LEADS)
def download_rejects(request: ProjectRequest, job_id: int) -> FileResponse:
    path = rejects_path(get_object_or_404(request.project.jobs, pk=job_id).pk)
    if not path.exists():
        raise Http404
    return FileResponse(path.open("rb"), as_attachment=True, filename="rejects.jsonl", content_type="application/jsonl")


def _published(request: ProjectRequest, import_id: int) -> Import:
    return get_object_or_404(request.project.imports.exclude(published_at=None), pk=import_id)
