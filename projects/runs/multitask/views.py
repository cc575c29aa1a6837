from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect

from projects.accounts.requests import SignedIn
from projects.runs.multitask.labels import report_on
from projects.runs.pages import run_for, run_page
from projects.runs.reports import report_for


def label(request: SignedIn, pk: int) -> HttpResponse:
    """The diagnosis of the label in `?label=`."""
    run = run_for(request.user, pk)
    report = report_for(run, request.user)
    if report is None or not report.labels:
        return redirect(run)
    name, query = request.GET.get("label", report.labels[0].name), QueryDict(mutable=True)
    query["label"] = name
    return run_page(
        request,
        run,
        "runs/multitask/label.html",
        label=name,
        own=report_on(name, report),
        chart_query=f"?{query.urlencode()}",
    )
