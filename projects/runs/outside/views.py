from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_safe

from diagnostics.outside.matching import id_column
from projects.accounts.requests import SignedIn
from projects.datasets.current import current_split
from projects.datasets.downloads import Format
from projects.datasets.models import Split
from projects.runs.outside import actions, downloads
from projects.runs.outside.details import Details
from projects.runs.outside.forms import FiguresForm, SendForm
from projects.runs.outside.wheel import client_wheel
from projects.runs.pages import run_numbered
from projects.teams.access import require, sees_verdicts
from projects.teams.pages import project_for, project_page
from projects.web.refusals import shown_on

SNIPPET = """\
%pip install -q {site}{wheel}
import mlrounds_client
data = mlrounds_client.sign_in("{site}").split({split})
model.fit(data.X_train, data.y_train)  # any model of yours
data.log(model)"""


def notebook(request: SignedIn, pk: int) -> HttpResponse:
    project = project_for(request.user, pk)
    split, snippet = current_split(project), ""
    wheel = reverse("runs:client", args=[client_wheel().name])
    if split:
        site = request.build_absolute_uri("/").rstrip("/")
        snippet = SNIPPET.format(site=site, wheel=wheel, split=split.pk)
    page = "runs/outside/notebook.html"
    return project_page(request, project, page, split=split, snippet=snippet, wheel=wheel)


def send(request: SignedIn, pk: int) -> HttpResponse:
    """`?like=` names the run that this one is a change to."""
    split = get_object_or_404(Split.objects.visible_to(request.user), pk=pk)
    require(request.user, split.project, "edit")
    parent = run_numbered(split.project, like) if (like := request.GET.get("like")) else None
    if split.dataset.private:
        query = {"like": parent.number} if parent else None
        return redirect(reverse("runs:send-results", args=[split.project_id], query=query))
    form = SendForm(request, split, parent)
    if form.is_valid():
        with shown_on(form):
            file, given = form.cleaned_data["file"], form.given(Details)
            return redirect(actions.send_predictions(split, file, given, by=request.user))
    return project_page(
        request,
        split.project,
        "runs/outside/send.html",
        form=form,
        split=split,
        parent=parent,
        id_column=id_column([column.name for column in split.dataset.columns]),
    )


def download(request: SignedIn, pk: int, format: Format) -> FileResponse:
    split = get_object_or_404(Split.objects.visible_to(request.user), pk=pk)
    return downloads.download(request, split, format)


def figures(request: SignedIn, pk: int) -> HttpResponse:
    """Nothing is stored: the figures are in the address."""
    project, form = project_for(request.user, pk), FiguresForm(request.GET or None)
    withheld = not sees_verdicts(request.user, project)
    report = form.report() if not withheld and form.is_valid() else None
    page = "runs/outside/figures.html"
    return project_page(request, project, page, form=form, report=report, withheld=withheld)


# pip cannot sign in.
@login_not_required
@require_safe
def client(request: HttpRequest, name: str) -> HttpResponse:
    wheel = client_wheel()
    if name != wheel.name:
        raise Http404
    return HttpResponse(wheel.content, content_type="application/zip")


@login_not_required
@require_safe
def example_notebook(request: HttpRequest, name: str) -> FileResponse:
    if name not in ("example", "fine-tune"):
        raise Http404
    file = (settings.CLIENT_DIR / f"{name}.ipynb").open("rb")
    return FileResponse(file, as_attachment=True, content_type="application/x-ipynb+json")
