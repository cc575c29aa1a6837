from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404

from diagnostics.analyses.results import Ablation, Sweep
from diagnostics.charts.analyses import effect_bars, validation_curve
from diagnostics.charts.curve import learning_curve, loss_curve
from diagnostics.charts.ladder import ladder
from diagnostics.charts.mistakes import confusion_matrix, residual_plot
from diagnostics.charts.probabilities import calibration, precision_recall, roc
from projects.accounts.requests import SignedIn
from projects.runs.final_test import final_test, ladder_error
from projects.runs.models import Analysis
from projects.runs.multitask.labels import report_on
from projects.runs.pages import run_for
from projects.runs.reports import report_for
from projects.runs.rows import curves_of
from projects.web.charts import chart_response

_OF_PROBABILITIES = {"roc": roc, "precision-recall": precision_recall, "calibration": calibration}


def chart(request: SignedIn, pk: int, name: str) -> HttpResponse:
    run = run_for(request.user, pk)
    report = report_for(run, request.user)
    if report is None:
        raise Http404
    if label := request.GET.get("label"):
        report = report_on(label, report)
    if name == "ladder":
        final = None if label else final_test(run)
        drawn = ladder(report, ladder_error(final))
    elif name == "curve" and report.curve:
        reference = report.errors.reference.value if report.errors.reference else None
        drawn = learning_curve(report.curve, report.metric, reference)
    elif name == "loss" and report.losses:
        drawn = loss_curve(report.losses)
    elif name == "confusion" and report.confusion:
        drawn = confusion_matrix(report.confusion)
    elif name == "residuals" and report.residuals:
        drawn = residual_plot(report.residuals)
    elif name in _OF_PROBABILITIES and (curves := curves_of(run, request.GET.get("positive"))):
        drawn = _OF_PROBABILITIES[name](curves)
    else:
        raise Http404
    return chart_response(request, drawn)


def analysis_chart(request: SignedIn, pk: int, name: str) -> HttpResponse:
    analysis = get_object_or_404(Analysis.objects.visible_to(request.user), pk=pk)
    result, metric = analysis.result, analysis.goal.value.metric.name
    if isinstance(result, Sweep):
        return chart_response(request, validation_curve(result, metric))
    if isinstance(result, Ablation) and name == "cumulative":
        return chart_response(request, effect_bars(result.cumulative, metric))
    if result is None:
        raise Http404
    return chart_response(request, effect_bars(result.alone, metric))
