"""The try-it page. Its script calls the real address from the browser, as an app would."""

from dataclasses import dataclass

from django.conf import settings
from django.http import HttpResponse, JsonResponse
from django.views.decorators.http import require_POST

from diagnostics.columns import Cell, Column
from projects.accounts.requests import SignedIn
from projects.runs.rows import example_rows
from projects.teams.access import may, require
from projects.web.middleware import POLICY
from serving import keys
from serving.fitness import input_columns, known_categories
from serving.origins import as_origin
from serving.views import deployment_page, find


@dataclass(frozen=True)
class Entry:
    column: Column
    example: Cell
    suggestions: list[str]


def page(request: SignedIn, pk: int) -> HttpResponse:
    deployment = find(request, pk)
    inputs = input_columns(deployment.run)
    example = example_rows(deployment.run)[0]
    known = known_categories(deployment.run, inputs)
    response = deployment_page(
        request,
        deployment,
        "serving/try.html",
        entries=[
            Entry(it, example.inputs[it.name], sorted(known.get(it.name, ()))) for it in inputs
        ],
        can_try=may(request.user, deployment.project, "review"),
    )
    reach = f"connect-src 'self' {as_origin(settings.PREDICT_URL)}"
    response["Content-Security-Policy"] = f"{POLICY}; {reach}"
    return response


@require_POST
def ticket(request: SignedIn, pk: int) -> JsonResponse:
    deployment = find(request, pk)
    require(request.user, deployment.project, "review")
    return JsonResponse({"ticket": keys.new_ticket(deployment.slug)})
