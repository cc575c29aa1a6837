from django import forms
from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from diagnostics import limits
from diagnostics.charts.ladder import ladder
from diagnostics.charts.traffic import latency_points, request_bars
from diagnostics.drift.detecting import FEWEST_ROWS
from diagnostics.phrases import counted
from projects.accounts.requests import SignedIn
from projects.runs.final_test import final_test, ladder_error
from projects.runs.pages import run_for
from projects.runs.reports import report_for
from projects.web.charts import chart_response
from serving.models import Deployment, Version
from serving.traffic import actions, adding, scoring
from serving.traffic.alerts import check_drift
from serving.traffic.counts import PERIODS, Traffic, traffic_of
from serving.views import deployment_page, find


class KeepingForm(forms.Form):
    keeps_requests = forms.BooleanField(required=False)
    keep_days = forms.IntegerField()


@require_safe
def live(request: SignedIn, pk: int) -> HttpResponse:
    deployment, version = _find(request, pk)
    draws = scoring.scored_draws(version)
    return deployment_page(
        request,
        deployment,
        "traffic/live.html",
        version=version,
        versions=deployment.versions.values_list("number", flat=True),
        report=report_for(version.run, request.user),
        traffic=_traffic(request, deployment),
        periods=PERIODS,
        period=request.GET.get("period", "day"),
        drift=check_drift(version),
        draws=draws,
        sent=scoring.score_sent(version),
        addable=adding.addable_rows(version).count(),
        fewest={"drift": FEWEST_ROWS, "rung": scoring.FEWEST_LABELS, "data": adding.FEWEST_ROWS},
        most_days=limits.LIVE_DAYS,
    )


def chart(request: SignedIn, pk: int, name: str) -> HttpResponse:
    traffic = _traffic(request, _find(request, pk)[0])
    unit, slices = traffic.period.unit, traffic.slices
    if name == "requests":
        drawn = request_bars(unit, [{"answered": it.answered} for it in slices], refused=False)
    elif name == "refusals":
        drawn = request_bars(unit, [it.reasons for it in slices], refused=True)
    elif name == "latency":
        steps = [{"median": it.median_ms, "99th percentile": it.p99_ms} for it in slices]
        drawn = latency_points(unit, steps)
    else:
        raise Http404
    return chart_response(request, drawn)


def ladder_chart(request: SignedIn, pk: int) -> HttpResponse:
    run = run_for(request.user, pk)
    report = report_for(run, request.user)
    if report is None:
        raise Http404
    test, rung = ladder_error(final_test(run)), scoring.rung_of(run)
    return chart_response(request, ladder(report, test, rung.error if rung else None))


@require_POST
def keeping(request: SignedIn, pk: int) -> HttpResponse:
    deployment, _ = _find(request, pk)
    form = KeepingForm(request.POST)
    form.is_valid()
    on = form.cleaned_data["keeps_requests"]
    days = form.cleaned_data.get("keep_days", 0) if on else deployment.keep_days
    actions.set_keeping(deployment, keeps_requests=on, keep_days=days, by=request.user)
    kept = f"A sample of requests is kept for {counted(days, 'day')}."
    messages.success(
        request, kept if on else "No request is kept, and those that were are deleted."
    )
    return redirect(reverse("traffic:live", args=[pk]))


@require_POST
def draw(request: SignedIn, pk: int) -> HttpResponse:
    return redirect(actions.draw_sample(_find(request, pk)[1], by=request.user))


@require_POST
def add_to_data(request: SignedIn, pk: int) -> HttpResponse:
    return redirect(adding.add_to_data(_find(request, pk)[1], by=request.user))


def version_of(deployment: Deployment, number: str | None) -> Version:
    """`number` is as it came in a request. Without one, it is the version that answers."""
    number = number or str(deployment.version)
    if not (number.isdecimal() and len(number) < 10):
        raise Http404
    versions = deployment.versions.select_related(
        "project", "run__split__dataset", "run__evaluation__goal"
    )
    return get_object_or_404(versions, number=number)


def _find(request: SignedIn, pk: int) -> tuple[Deployment, Version]:
    deployment = find(request, pk)
    actions.require_team(request.user, deployment.project)
    return deployment, version_of(deployment, request.GET.get("version"))


def _traffic(request: SignedIn, deployment: Deployment) -> Traffic:
    if (name := request.GET.get("period", "day")) not in PERIODS:
        raise Http404
    return traffic_of(deployment, PERIODS[name])
