"""The one door between a run's diagnosis and a person.

Every page and route gets reports, verdicts and whatever would give a verdict away from here,
so a rule about who may see them is written once. A course may withhold them from a team until it
has made its own diagnosis.
"""

from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from diagnostics.report import Report, Residuals
from diagnostics.withholding import without_verdict
from projects.accounts.models import User
from projects.datasets.seal import sealed_ids
from projects.runs.models import Run, RunQuerySet
from projects.teams.access import sees_verdicts


@dataclass(frozen=True)
class Outcome:
    """How a run did against the run that it was a change to."""

    word: str
    sentence: str


def report_for(run: Run, viewer: User) -> Report | None:
    if run.evaluation is None:
        return None
    report = run.evaluation.report
    if report.residuals:
        report = replace(report, residuals=_unsealed(report.residuals, run))
    return report if _may_see(run, viewer) else without_verdict(report)


def verdict_for(run: Run, viewer: User) -> str | None:
    """Reads only columns, so it suits a run from `Run.objects.listed()`."""
    return run.evaluation.verdict if run.evaluation and _may_see(run, viewer) else None


def outcome_for(run: Run, viewer: User) -> Outcome | None:
    if run.gap and not _may_see(run, viewer):
        return None
    scored = run.evaluation
    return Outcome(scored.outcome, scored.outcome_sentence) if scored and scored.outcome else None


def with_verdict(runs: RunQuerySet, verdict: str, viewer: User) -> RunQuerySet:
    """`runs` are of one project."""
    matching = runs.filter(evaluation__verdict=verdict)
    first = matching.first()
    return matching if first and _may_see(first, viewer) else runs.none()


def _unsealed(residuals: Residuals, run: Run) -> Residuals | None:
    """They name dev rows with their labels, and a later split may have taken some for test."""
    shown = (~np.isin(residuals.ids, sealed_ids(run.split.dataset))).tolist()
    if not any(shown):
        return None
    return Residuals(
        tuple(compress(residuals.ids, shown)),
        tuple(compress(residuals.actual, shown)),
        tuple(compress(residuals.predicted, shown)),
    )


def _may_see(run: Run, viewer: User) -> bool:
    """A table asks for each row, so the answer is kept on the viewer, who lasts one request."""
    known: dict[int, bool] = vars(viewer).setdefault("sees_verdicts_in", {})
    if run.project_id not in known:
        known[run.project_id] = sees_verdicts(viewer, run.project)
    return known[run.project_id]
