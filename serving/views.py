from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from projects.accounts.requests import SignedIn
from projects.runs.models import Run
from projects.runs.rows import example_rows
from projects.teams.access import require
from projects.teams.pages import project_page
from projects.web.forms import posted
from projects.web.refusals import shown_on
from serving import actions, keys
from serving.fitness import (
    CATEGORIES_LISTED,
    Objected,
    document_of,
    input_columns,
    known_categories,
)
from serving.forms import KeyForm, PromotionForm, SettingsForm
from serving.models import Deployment, Key
from serving.snippets import snippets

KEY_COOKIE = "new_key"


def find(request: SignedIn, pk: int) -> Deployment:
    visible = Deployment.objects.visible_to(request.user)
    return get_object_or_404(visible.select_related("run__split__dataset"), pk=pk)


def deployment_page(
    request: SignedIn, deployment: Deployment, template: str, /, **context: object
) -> HttpResponse:
    """Renders a template that extends "serving/base.html"."""
    return project_page(request, deployment.project, template, deployment=deployment, **context)


@require_POST
def deploy(request: SignedIn, pk: int) -> HttpResponse:
    run = get_object_or_404(Run.objects.visible_to(request.user), pk=pk)
    try:
        made = actions.deploy(run, by=request.user, anyway="anyway" in request.POST)
    except Objected as objected:
        return _ask_again(request, run, objected)
    return _show_key(request, *made)


@never_cache
def detail(request: SignedIn, pk: int) -> HttpResponse:
    deployment = find(request, pk)
    key = request.COOKIES.get(KEY_COOKIE, "")
    if key and not deployment.keys.filter(digest=keys.digest(key)).exists():
        key = ""
    example, inputs = example_rows(deployment.run)[0], input_columns(deployment.run)
    known = known_categories(deployment.run, inputs)
    response = deployment_page(
        request,
        deployment,
        "serving/detail.html",
        version=deployment.current,
        key=key,
        example=example,
        snippets=snippets(deployment.predict_url, key or "YOUR_KEY", inputs, example.inputs),
        inputs=[(it, example.inputs[it.name], known.get(it.name)) for it in inputs],
        most_listed=CATEGORIES_LISTED,
        takes_files=any(column.type == "image" for column in inputs),
    )
    response.delete_cookie(KEY_COOKIE, path=deployment.get_absolute_url())
    return response


def openapi(request: SignedIn, pk: int) -> JsonResponse:
    readable = {"indent": 2, "ensure_ascii": False}
    return JsonResponse(document_of(find(request, pk)), json_dumps_params=readable)


def versions(request: SignedIn, pk: int) -> HttpResponse:
    deployment = find(request, pk)
    form = PromotionForm(posted(request)).offer(deployment)
    if form.is_bound:
        require(request.user, deployment.project, "edit")
    if form.is_valid():
        with shown_on(form):
            try:
                actions.promote(deployment, by=request.user, **form.cleaned_data)
            except Objected as objected:
                return _ask_again(request, form.cleaned_data["run"], objected)
            return redirect("serving:versions", pk)
    listed = list(deployment.versions.select_related("job", "run", "by"))
    return deployment_page(request, deployment, "serving/versions.html", form=form, versions=listed)


@require_POST
def switch(request: SignedIn, pk: int, number: int) -> HttpResponse:
    actions.switch(find(request, pk), number, by=request.user)
    messages.success(request, f"Version {number} takes over as soon as it is loaded.")
    return redirect("serving:versions", pk)


def access(request: SignedIn, pk: int) -> HttpResponse:
    """Keys, the rate limit and origins. The button that was pressed says which form came."""
    deployment, sent = find(request, pk), posted(request)
    if sent is not None:
        require(request.user, deployment.project, "edit")
    adding = "add-key" in request.POST
    now = {"rate_limit": deployment.rate_limit, "allowed_origins": deployment.origins}
    key_form = KeyForm(sent if adding else None)
    form = SettingsForm(None if adding else sent, initial=now)
    if key_form.is_valid():
        with shown_on(key_form):
            _, key = actions.add_key(deployment, by=request.user, **key_form.cleaned_data)
            return _show_key(request, deployment, key)
    if form.is_valid():
        with shown_on(form):
            actions.configure(deployment, by=request.user, **form.cleaned_data)
            messages.success(request, "Saved. It applies within five seconds.")
            return redirect("serving:access", pk)
    return deployment_page(
        request,
        deployment,
        "serving/access.html",
        keys=deployment.keys.select_related("by"),
        key_form=key_form,
        form=form,
        cap=settings.PREDICT_RATE_CAP,
    )


@require_POST
def revoke_key(request: SignedIn, pk: int) -> HttpResponse:
    key = get_object_or_404(Key.objects.visible_to(request.user), pk=pk)
    actions.revoke_key(key, by=request.user)
    messages.success(request, f"“{key}” will stop working within five seconds.")
    return redirect("serving:access", key.deployment_id)


@require_POST
def set_stopped(request: SignedIn, pk: int, stopped: bool) -> HttpResponse:
    deployment = find(request, pk)
    actions.set_stopped(deployment, stopped, by=request.user)
    change = "stop answering" if stopped else "answer again"
    messages.success(request, f"{deployment} will {change} within five seconds.")
    return redirect(deployment)


def _ask_again(request: SignedIn, run: Run, objected: Objected) -> HttpResponse:
    template = "serving/objections.html"
    return project_page(request, run.project, template, run=run, objections=objected.objections)


def _show_key(request: SignedIn, deployment: Deployment, key: str) -> HttpResponse:
    """After a redirect, so that a reload does not make another key.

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
