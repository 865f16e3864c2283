"""The form behind a download."""

from collections.abc import Iterable
from typing import Any

from django import forms

from exports.benchmark_problems import fingerprints_in
from exports.export import Export
from exports.formats import FORMATS
from exports.options import DEFAULT_MARKER, ExportOptions, parse_options
from labeling.admin.fields import optional_choice
from labeling.corpus.queries import names_in
from labeling.importing.uploads import files_of, keep_upload
from labeling.projects.models import Project

FOLDER = "folder:"
MOST_TICKS = 12
MAIN_FIELDS = ("format", "container", "split", "snapshot")


def _ticks(label: str, **arguments: Any) -> forms.MultipleChoiceField:
    return forms.MultipleChoiceField(label=label, required=False, widget=forms.CheckboxSelectMultiple, **arguments)


def _share(label: str) -> forms.FloatField:
    return forms.FloatField(label=label, required=False, min_value=0, max_value=1, help_text="From 0 to 1.")


def _day(label: str) -> forms.DateField:
    return forms.DateField(label=label, required=False, widget=forms.DateInput({"type": "date"}))


class ExportForm(forms.Form):
    format = optional_choice("Format", {name: f"{name}: {entry.description}" for name, entry in FORMATS.items()})
    container = optional_choice(
        "File",
        {
            "": "JSON Lines, or Excel for the spreadsheet",
            "jsonl.gz": "JSON Lines, gzipped",
            "json": "JSON",
            "parquet": "Parquet",
            f"{FOLDER}jsonl": "Hugging Face dataset of JSON Lines, zipped",
            f"{FOLDER}parquet": "Hugging Face dataset of Parquet, zipped",
            "csv": "CSV, for the spreadsheet",
        },
    )
    split = optional_choice(
        "Split",
        {
            "": "Train for one file of settled verdicts, and otherwise all",
            "train": "Train",
            "validation": "Validation",
            "test": "Test",
            "all": "All",
        },
    )
    snapshot = optional_choice("Verdicts", {})
    include = optional_choice(
        "Solutions",
        {"": "Those with a settled verdict", "queued": "Those that were queued", "all": "All"},
        "Only native and prm800k can hold solutions that have no settled verdict.",
    )
    neutral = optional_choice(
        "A neutral step", {"": "Counts as correct", "wrong": "Counts as wrong", "dropped": "Has no label"}
    )
    after_error = optional_choice(
        "Labels after the first error", {"": "As the project rates", "cut": "Cut", "keep": "Keep"}
    )
    marker = forms.CharField(
        label="Step marker", required=False, help_text=f"For math_shepherd and openrlhf. By default, {DEFAULT_MARKER}."
    )
    sources = _ticks(
        "Label sources",
        choices={"human": "This project's reviewers", "imported": "Imported labels", "model": "A model's labels"},
        help_text="With none ticked, settled verdicts come from the first two.",
    )
    min_reviews = forms.IntegerField(label="Least reviews", required=False, min_value=1, max_value=1000)
    min_agreement = _share("Least agreement")
    min_confidence = _share("Least confidence")
    sound_only = forms.BooleanField(label="Only solutions with no wrong step", required=False)
    rounds = _ticks("Only these rounds")
    domains = _ticks("Only these domains")
    generators = _ticks("Only these generators")
    since = _day("Last reviewed on or after (UTC)")
    until = _day("Last reviewed on or before (UTC)")
    where = forms.CharField(
        label="Metadata", required=False, widget=forms.Textarea({"rows": 2}), help_text="One KEY=VALUE a line."
    )
    exclude = forms.FileField(
        label="Keep out the problems in", required=False, help_text="A benchmark, in any file that can be imported."
    )

    def __init__(self, project: Project, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.project = project
        names = project.snapshots.order_by("-pk").values_list("name", flat=True)
        self.fields["snapshot"] = optional_choice("Verdicts", {"": "As they are now"} | {name: name for name in names})
        self._offer("rounds", project.rounds.order_by("-number").values_list("number", flat=True))
        self._offer("domains", project.problems.order_by("domain").values_list("domain", flat=True).distinct())
        self._offer("generators", names_in(project.solutions.all(), "generator"))
        if self.is_bound:
            self._keep_uploads()

    def _keep_uploads(self) -> None:
        """A browser empties a file field when the page comes back, so each file sent lives on as a ticked box."""
        data = self.data = self.data.copy()  # type: ignore[attr-defined]
        if sent := self.files.getlist("exclude"):
            data.appendlist("uploads", keep_upload(self.project.pk, sent))
        if uploads := data.getlist("uploads"):
            names = {upload: files_of(self.project.pk, upload)[0].name for upload in uploads}
            self.fields["uploads"] = _ticks("Problems kept out", choices=names)

    def _offer(self, name: str, values: Iterable[object]) -> None:
        choices = {str(value): str(value) for value in values if value}
        label = str(self.fields[name].label)
        if not choices:
            del self.fields[name]
        elif len(choices) > MOST_TICKS:
            self.fields[name] = forms.MultipleChoiceField(label=label, choices=choices, required=False)
        else:
            self.fields[name] = _ticks(label, choices=choices)

    def main_fields(self) -> dict[str, Any]:
        return {"visible_fields": [self[name] for name in MAIN_FIELDS], "non_field_errors": self.non_field_errors()}

    def further_fields(self) -> dict[str, Any]:
        fields = [field for field in self.visible_fields() if field.name not in MAIN_FIELDS]
        in_use = self.is_bound and any(field.data for field in fields)
        return {"visible_fields": fields, "hidden_fields": self.hidden_fields(), "in_use": in_use}

    def export(self) -> Export:
        given = {name: self.cleaned_data.get(name) for name in ExportOptions.__struct_fields__}
        container = self.cleaned_data["container"] or ("xlsx" if given["format"] == "spreadsheet" else "jsonl")
        given["file_type"] = container.removeprefix(FOLDER)
        given["where"] = [line.strip() for line in self.cleaned_data["where"].splitlines() if line.strip()]
        files = [file for upload in self.cleaned_data.get("uploads", []) for file in files_of(self.project.pk, upload)]
        given["excluded_problems"] = list(fingerprints_in(files))
        return Export(self.project, parse_options(given), as_folder=container.startswith(FOLDER))


class SnapshotForm(forms.Form):
    name = forms.CharField(max_length=100, help_text="Letters, digits, '.', '_' and '-', such as v1.0 or round-3.")
