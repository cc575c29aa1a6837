from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from projects.accounts.requests import SignedIn
from projects.runs.models import Run
from projects.runs.rows import predicted_rows
from projects.teams.pages import project_page
from serving import actions, keys
from serving.curl import curl_line
from serving.models import Deployment

KEY_COOKIE = "new_key"


@require_POST
def deploy(request: SignedIn, pk: int) -> HttpResponse:
    run = get_object_or_404(Run.objects.visible_to(request.user), pk=pk)
    return _show_key(request, *actions.deploy(run, by=request.user))


@never_cache
def detail(request: SignedIn, pk: int) -> HttpResponse:
    deployment = _find(request, pk)
    key = request.COOKIES.get(KEY_COOKIE, "")
    if keys.digest(key) != deployment.key_digest:
        key = ""
    run = deployment.run
    example = predicted_rows(run, "dev")[0]
    columns = {column.name: column for column in run.split.dataset.columns}
    response = project_page(
        request,
        deployment.project,
        "serving/detail.html",
        deployment=deployment,
        run=run,
        key=key,
        example=example,
        curl=curl_line(deployment.predict_url, key or "YOUR_KEY", example.inputs),
        inputs=[(columns[name], cell) for name, cell in example.inputs.items()],
    )
    response.delete_cookie(KEY_COOKIE, path=deployment.get_absolute_url())
    return response


@require_POST
def replace_key(request: SignedIn, pk: int) -> HttpResponse:
    deployment = _find(request, pk)
    return _show_key(request, deployment, actions.replace_key(deployment, by=request.user))


@require_POST
def switch(request: SignedIn, pk: int, stopped: bool) -> HttpResponse:
    deployment = _find(request, pk)
    actions.set_stopped(deployment, stopped, by=request.user)
    change = "stop answering" if stopped else "answer again"
    messages.success(request, f"{deployment} will {change} within five seconds.")
    return redirect(deployment)


def _find(request: SignedIn, pk: int) -> Deployment:
    visible = Deployment.objects.visible_to(request.user)
    return get_object_or_404(visible.select_related("run__split__dataset"), pk=pk)


def _show_key(request: SignedIn, deployment: Deployment, key: str) -> HttpResponse:
    """After a redirect, so that a reload does not replace the key again.

    A cookie carries the key across, because the session would write it to the database.
    """
    response = redirect(deployment)
    response.set_cookie(
        KEY_COOKIE,
        key,
        max_age=60,
        path=deployment.get_absolute_url(),
        secure=request.is_secure(),
        httponly=True,
        samesite="Strict",
    )
    return response
