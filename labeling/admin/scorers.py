"""Listing scorers, adding one, and running it."""

from django import forms
from django.db.models import Count
from django.http import Http404, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404

from labeling.access import LEADS, READERS
from labeling.admin.counting import Figure
from labeling.admin.jobs import RESULT_TEMPLATES, job_url
from labeling.admin.pages import form_page, posted, render_page
from labeling.admin.settings_form import SettingsForm
from labeling.admin.site import ProjectRequest, page_url, site
from labeling.corpus.models import Score, Solution
from labeling.corpus.queries import count_published
from labeling.endpoints.servers import served_models
from labeling.projects.models import Project
from labeling.scoring.actions import JOB_KIND, ScoringRun, start_scoring
from labeling.scoring.kinds import KINDS
from labeling.scoring.scorers import add_scorer

RESULT_TEMPLATES[JOB_KIND] = "admin/scoring/scored.html"
MOST_SCORES_COUNTED_LIVE = 300_000


def _count_scores(project: Project, key: str) -> dict[int, int]:
    scorers = dict.fromkeys(project.scorers.values_list("pk", flat=True), 0)
    return scorers | dict(Score.stored.filter(scorer__in=scorers).values_list("scorer").annotate(count=Count("*")))


COVERAGE = Figure("coverage", dict[int, int], _count_scores)


@site.page("scorers/", "scorers", READERS, nav=("Data", "Scorers"))
def list_scorers(request: ProjectRequest) -> HttpResponse:
    scorers = list(request.project.scorers.defer("settings").order_by("name", "-version"))
    is_large = Score.stored.filter(scorer__in=scorers)[MOST_SCORES_COUNTED_LIVE:].exists()
    counted = COVERAGE.read(request.project, is_large=is_large)
    scored = counted.value or {}
    return render_page(
        request,
        "admin/scoring/scorers.html",
        "Scorers",
        intro="A scorer gives each step a probability of being correct. Rounds use it to find convincing mistakes.",
        rows=[(scorer, KINDS[scorer.kind].label, scored.get(scorer.pk)) for scorer in scorers],
        solutions=count_published(Solution, request.project),
        stored=counted.stored,
        kinds={name: kind.label for name, kind in KINDS.items() if kind.open_to_leads},
    )


@site.page("scorers/new/<slug:kind>/", "scorer_new", LEADS)
def new_scorer(request: ProjectRequest, kind: str) -> HttpResponseBase:
    def save(form: SettingsForm) -> str:
        scorer = add_scorer(request.project, form.cleaned_data["name"], kind, form.settings(), request.user)
        return page_url(request.project, "scorer", scorer.pk)

    if kind not in KINDS or not KINDS[kind].open_to_leads:
        raise Http404
    models = list(served_models(request.project))
    form = SettingsForm(KINDS[kind].settings, models, **posted(request))
    form.fields["name"] = forms.CharField(help_text="A name that is in use gets its next version.")
    form.order_fields(["name"])
    title, template = f"Add a scorer: {KINDS[kind].label}", "admin/scoring/model_form.html"
    return form_page(request, title, form, save, template=template, submit="Add", models=models)


@site.page("scorers/<int:scorer_id>/", "scorer", READERS)
def show_scorer(request: ProjectRequest, scorer_id: int) -> HttpResponseBase:
    def start(form: SettingsForm) -> str:
        return job_url(start_scoring(scorer, ScoringRun(**form.settings()), request.user))

    scorer = get_object_or_404(request.project.scorers, pk=scorer_id)
    kind = KINDS[scorer.kind]
    # The other kinds' settings hold paths on the server.
    shown = scorer.settings if kind.open_to_leads or scorer.kind == "learner" else scorer.settings.get("training", {})
    return form_page(
        request,
        str(scorer),
        SettingsForm(ScoringRun, **posted(request)),
        start,
        template="admin/scoring/scorer.html",
        submit="Score",
        scorer=scorer,
        kind=kind.label,
        facts=[
            (name.replace("_", " ").capitalize(), value) for name, value in shown.items() if value not in ("", None)
        ],
        scored=Score.stored.filter(scorer=scorer).count(),
        abstentions=scorer.abstentions.values("cause").annotate(count=Count("*")).order_by("-count")[:5],
    )
