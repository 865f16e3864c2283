"""New gold: written by a lead, or imported from a labelled file."""

import re

from django import forms
from django.http.response import HttpResponseBase

from labeling.access import LEADS
from labeling.admin.gold_editing import ExplainedGoldForm
from labeling.admin.imports import ImportForm
from labeling.admin.jobs import RESULT_TEMPLATES, job_url
from labeling.admin.pages import form_page, posted
from labeling.admin.site import ProjectRequest, page_url, site
from labeling.corpus.drafts import Draft
from labeling.importing.gold import start_gold_import, write_gold
from labeling.quality.wording import read_errors
from labeling.reviews.marks import LONGEST_TEXT

RESULT_TEMPLATES["gold_import"] = "admin/quality/import_result.html"


class WrittenGoldForm(ExplainedGoldForm):
    problem = forms.CharField(max_length=LONGEST_TEXT, widget=forms.Textarea({"rows": 3}))
    reference_answer = forms.CharField(
        required=False,
        max_length=2000,
        help_text="Give one if ordinary problems have one, or it can't be mixed among them.",
    )
    domain = forms.CharField(required=False, max_length=100, help_text="It then goes only to those with that field.")
    steps = forms.CharField(
        max_length=LONGEST_TEXT,
        widget=forms.Textarea({"rows": 8}),
        help_text="Leave an empty line between steps. Write as your models do.",
    )
    first_errors = forms.CharField(
        label="First error",
        max_length=200,
        help_text="The number of each step that may fairly be called so, such as “2, 3”, or “none”.",
    )

    field_order = ["problem", "reference_answer", "domain", "steps", "first_errors"]

    def draft(self) -> Draft:
        # A browser sends line breaks as CR LF.
        text = {name: self.cleaned_data[name].replace("\r\n", "\n") for name in self.field_order}
        steps = re.split(r"\n\s*\n", text["steps"])
        return Draft(
            problem=text["problem"], reference_answer=text["reference_answer"], domain=text["domain"], steps=steps
        )


@site.page("gold/new/", "gold_write", LEADS)
def write(request: ProjectRequest) -> HttpResponseBase:
    def save(form: WrittenGoldForm) -> str:
        values = form.cleaned_data
        first_errors = read_errors(values["first_errors"])
        solution_id = write_gold(
            request.project, form.draft(), first_errors, values["explanation"], values["for_practice"], request.user
        )
        return page_url(request.project, "gold_solution", solution_id)

    return form_page(request, "Write gold", WrittenGoldForm(**posted(request)), save, submit="Add it")


class GoldFileForm(forms.Form):
    file = forms.FileField(help_text="Any labelled file that an import reads, such as ProcessBench or PRM800K.")
    only_flagged = forms.BooleanField(
        label="Only what PRM800K flags as quality control or screening",
        required=False,
        help_text="The rest of the file is imported as ordinary labelled solutions.",
    )
    for_practice = ExplainedGoldForm.base_fields["for_practice"]
    skip_bad = ImportForm.base_fields["skip_bad"]


@site.page("gold/import/", "gold_import", LEADS)
def upload(request: ProjectRequest) -> HttpResponseBase:
    def save(form: GoldFileForm) -> str:
        return job_url(start_gold_import(request.project, actor=request.user, **form.cleaned_data))

    intro = "Each solution that has a settled label becomes gold, and so stays out of every export."
    return form_page(request, "Import gold", GoldFileForm(**posted(request)), save, submit="Import", intro=intro)
