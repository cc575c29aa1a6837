from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import path, re_path, reverse

from projects.accounts.requests import SignedIn
from projects.datasets.current import current_split
from projects.runs.models import Run
from projects.runs.outside.wheel import client_wheel
from projects.runs.pages import run_numbered
from projects.runs.private.actions import PrivateDetails, send_results
from projects.runs.private.forms import ResultsForm
from projects.runs.private.models import Parcel
from projects.runs.private.showing import file_response
from projects.teams.access import require
from projects.teams.pages import project_for, project_page
from projects.web.refusals import shown_on

SNIPPET = """\
%pip install -q {site}{wheel}
import mlrounds_client
project = mlrounds_client.sign_in("{site}").project({project})
project.log(results)  # a DataFrame with the columns above"""


def send(request: SignedIn, pk: int) -> HttpResponse:
    """`?like=` names the run that this one is a change to."""
    project = project_for(request.user, pk)
    require(request.user, project, "edit")
    parent = run_numbered(project, like) if (like := request.GET.get("like")) else None
    form = ResultsForm(request, parent)
    if form.is_valid():
        with shown_on(form):
            file, files = form.cleaned_data["file"], form.cleaned_data["attached"]
            given = form.given(PrivateDetails)
            return redirect(send_results(project, file, files, given, by=request.user))
    site = request.build_absolute_uri("/").rstrip("/")
    wheel = reverse("runs:client", args=[client_wheel().name])
    return project_page(
        request,
        project,
        "runs/private/send.html",
        form=form,
        parent=parent,
        split=current_split(project),
        wheel=wheel,
        snippet=SNIPPET.format(site=site, wheel=wheel, project=project.pk),
    )


def parcel(request: SignedIn, pk: int) -> HttpResponse:
    sent = get_object_or_404(Parcel.objects.visible_to(request.user), pk=pk)
    if sent.run:
        return redirect(sent.run)
    return project_page(request, sent.project, "runs/private/parcel.html", parcel=sent)


def file(request: SignedIn, pk: int, row: str, kind: str) -> HttpResponse:
    run = get_object_or_404(Run.objects.visible_to(request.user), pk=pk)
    return file_response(request, run, int(row), kind)


urlpatterns = [
    path("projects/<int:pk>/results/", send, name="send-results"),
    path("results/<int:pk>/", parcel, name="parcel"),
    re_path(r"^runs/(?P<pk>\d+)/rows/(?P<row>\d{1,12})/(?P<kind>image|sound)$", file, name="file"),
]
