from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest
from django.urls import URLPattern, URLResolver, include, path, re_path
from django.views.defaults import bad_request
from drf_spectacular.views import SpectacularSwaggerSplitView

from projects.web import views as web
from projects.web.schema import SchemaView


def handler400(request: HttpRequest, exception: Exception) -> HttpResponse:
    if not isinstance(exception, DisallowedHost):
        return bad_request(request, exception)
    return HttpResponseBadRequest(
        "ML Rounds does not answer to this name. If you run it, set MLROUNDS_SITE_URL to the "
        "address that people type.\n",
        content_type="text/plain",
    )


handler500 = "projects.web.outages.server_error"

api: list[URLPattern | URLResolver] = [
    path("", include("projects.courses.api")),
    path("", include("projects.teams.api")),
    path("", include("projects.jobs.api")),
    path("", include("projects.datasets.api")),
    path("", include("projects.runs.synthesis.api")),
    path("", include("projects.runs.api")),
    path("", include("projects.runs.outside.api")),
    path("", include("projects.runs.onnx.api")),
    path("", include("projects.runs.private.api")),
    path("", include("projects.tallies.api")),
    path("", include("projects.reviews.api")),
    path("", include("projects.semester.api")),
    path("", include("projects.overview.record.api")),
    path("", include("projects.overview.storage.api")),
    path("", include("projects.keeping.api")),
    path("", include("serving.api")),
    path("", include("serving.traffic.api")),
    path("schema/", SchemaView.as_view(), name="api-schema"),
    path("docs/", SpectacularSwaggerSplitView.as_view(url_name="api-schema"), name="api-docs"),
    re_path("", web.no_such_route),
]

urlpatterns = [
    path("healthz", web.healthz),
    path("manual/", web.manual, name="manual-index"),
    path("manual/<slug:page>/", web.manual, name="manual"),
    path("api/v1/", include(api)),
    path("accounts/", include("projects.accounts.sign_in")),
    path("", include("projects.accounts.urls")),
    path("", include("projects.courses.urls")),
    path("", include("projects.teams.urls")),
    path("", include("projects.jobs.urls")),
    path("", include("projects.datasets.urls")),
    path("", include("projects.runs.urls")),
    path("", include("projects.tallies.urls")),
    path("", include("projects.reviews.urls")),
    path("", include("projects.semester.urls")),
    path("", include("projects.overview.urls")),
    path("", include("projects.overview.record.urls")),
    path("", include("projects.overview.storage.views")),
    path("", include("projects.keeping.urls")),
    path("", include("serving.urls")),
    path("", include("serving.traffic.urls")),
]
