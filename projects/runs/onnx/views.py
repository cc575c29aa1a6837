from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import path
from django.views.decorators.http import require_POST

from diagnostics import limits
from diagnostics.errors import Refused
from diagnostics.onnx.formats import EXPORTS
from projects.accounts.requests import SignedIn
from projects.datasets.models import Split
from projects.runs.onnx import actions
from projects.runs.onnx.forms import DeclareForm, UploadForm
from projects.runs.onnx.models import OnnxModel
from projects.teams.access import require
from projects.teams.pages import project_page
from projects.web.forms import posted
from projects.web.refusals import shown_on


def upload(request: SignedIn, pk: int) -> HttpResponse:
    split = get_object_or_404(Split.objects.visible_to(request.user), pk=pk)
    require(request.user, split.project, "edit")
    form = UploadForm(posted(request), request.FILES or None)
    if form.is_valid():
        with shown_on(form):
            return redirect(actions.upload_model(split, **form.cleaned_data, by=request.user))
    return project_page(
        request,
        split.project,
        "runs/onnx/upload.html",
        form=form,
        split=split,
        exports=EXPORTS,
        limit=limits.ONNX_BYTES // limits.MB,
        waiting=split.onnx_models.filter(run=None, job__status="done")[:5],
    )


def declare(request: SignedIn, pk: int) -> HttpResponse:
    model, form = _model(request, pk), None
    if model.run and model.accepted:
        return redirect(model.run)
    if model.signature:
        form = DeclareForm(request, model, model.signature)
        if form.is_valid():
            with shown_on(form):
                own = form.cleaned_data["own"]
                actions.declare(model, form.declaration(), own=own, by=request.user)
                return redirect(model)
    return project_page(request, model.project, "runs/onnx/declare.html", model=model, form=form)


@require_POST
def remedy(request: SignedIn, pk: int) -> HttpResponse:
    model = _model(request, pk)
    agreement = model.trial.agreement if model.trial else None
    if agreement is None or agreement.remedy is None:
        raise Refused("No change has been found that would make the predictions agree.")
    return redirect(actions.declare(model, agreement.remedy, by=request.user))


@require_POST
def accept(request: SignedIn, pk: int) -> HttpResponse:
    model, disagreeing = _model(request, pk), "disagreeing" in request.POST
    given = {"hypothesis": request.POST.get("hypothesis", "")}
    return redirect(actions.accept(model, given, disagreeing=disagreeing, by=request.user))


def _model(request: SignedIn, pk: int) -> OnnxModel:
    model = get_object_or_404(OnnxModel.objects.visible_to(request.user), pk=pk)
    require(request.user, model.project, "edit")
    return model


urlpatterns = [
    path("splits/<int:pk>/onnx/", upload, name="onnx"),
    path("onnx-models/<int:pk>/", declare, name="onnx-model"),
    path("onnx-models/<int:pk>/remedy/", remedy, name="onnx-remedy"),
    path("onnx-models/<int:pk>/accept/", accept, name="onnx-accept"),
]
