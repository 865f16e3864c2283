"""The site's addresses."""

from django.contrib import admin
from django.urls import URLPattern, URLResolver, include, path

from annotator import failures, first_operator, health, metrics
from labeling.admin.site import site

# Here and not at start-up, since commands and workers have no use for the admin.
admin.autodiscover()

handler400 = failures.explain_bad_request
handler500 = failures.explain_failure
urlpatterns: list[URLPattern | URLResolver] = [
    path("healthz", health.report_health, name="health"),
    path("readyz", health.report_readiness, name="readiness"),
    path("metrics", metrics.report_metrics, name="metrics"),
    path("setup/<slug:token>/", first_operator.create_operator, name="first-operator"),
    path("api/v1/", include("labeling.api.urls")),
    path("api/v1/", include("exports.api.urls")),
    path("admin/", site.urls),
    path("accounts/", include("labeling.admin.account")),
    path("", include("labeling.pages.urls")),
]
