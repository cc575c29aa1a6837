from django import forms
from django.http import FileResponse, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import path
from django.views.decorators.http import require_POST

from projects.accounts.requests import SignedIn
from projects.teams.access import require
from projects.web.forms import posted
from projects.web.refusals import shown_on
from serving.batches import actions
from serving.models import Batch
from serving.views import deployment_page, find


class BatchForm(forms.Form):
    file = forms.FileField(
        label="Drop a file here, or choose one",
        help_text="Any file that could be a dataset. It needs the model's columns, and no labels.",
    )


def batches(request: SignedIn, pk: int) -> HttpResponse:
    deployment, form = find(request, pk), BatchForm(posted(request), request.FILES or None)
    if form.is_bound:
        require(request.user, deployment.project, "edit")
    if form.is_valid():
        with shown_on(form):
            actions.score_file(deployment, form.cleaned_data["file"], by=request.user)
            return redirect("serving:batches", pk)
    listed = deployment.batches.select_related("job", "version", "by")
    return deployment_page(request, deployment, "serving/batches.html", form=form, batches=listed)


def download(request: SignedIn, pk: int) -> FileResponse:
    return actions.download(_find(request, pk))


@require_POST
def delete(request: SignedIn, pk: int) -> HttpResponse:
    batch = _find(request, pk)
    actions.delete(batch, by=request.user)
    return redirect("serving:batches", batch.deployment_id)


def _find(request: SignedIn, pk: int) -> Batch:
    return get_object_or_404(Batch.objects.visible_to(request.user), pk=pk)


urlpatterns = [
    path("deployments/<int:pk>/batches/", batches, name="batches"),
    path("batches/<int:pk>/predictions.csv", download, name="batch-predictions"),
    path("batches/<int:pk>/delete/", delete, name="delete-batch"),
]
