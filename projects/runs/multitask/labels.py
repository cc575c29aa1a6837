"""One of a run's several labels, picked by its name."""

from django.http import Http404

from diagnostics.errors import Refused
from diagnostics.goal import Goal
from diagnostics.predictions import Outputs
from diagnostics.report import Report
from projects.runs.models import Run


def narrowed(run: Run, goal: Goal, label: str) -> tuple[Goal, Outputs]:
    """The goal and the run's outputs, as two classes. With no `label`, as they are."""
    if not label:
        return goal, run.load_outputs()
    if not goal.target.labels:
        raise Refused(f"{run} predicts one column, so there is no label to choose.", field="label")
    if label not in goal.target.classes:
        raise Refused(f"“{label}” is not one of the labels: {goal.target.column}.", field="label")
    at = goal.target.classes.index(label)
    own = goal.only(at)
    return own, run.load_outputs().only(at, own.target.classes)


def report_on(label: str, report: Report) -> Report:
    """`label` is as it came in a request."""
    for each in report.labels:
        if each.name == label:
            return each.report
    raise Http404
