"""The one door between a run's diagnosis and a person.

Every page and route gets reports, verdicts and whatever would give a verdict away from here,
so a rule about who may see them is written once. These make no query of their own, because
a table calls them for each row.
"""

from dataclasses import dataclass

from diagnostics.report import Report
from projects.accounts.models import User
from projects.runs.models import Run, RunQuerySet


@dataclass(frozen=True)
class Outcome:
    """How a run did against the run that it was a change to."""

    word: str
    sentence: str


def report_for(run: Run, viewer: User) -> Report | None:
    return run.evaluation.report if run.evaluation else None


def verdict_for(run: Run, viewer: User) -> str | None:
    """Reads only columns, so it suits a run from `Run.objects.listed()`."""
    return run.evaluation.verdict if run.evaluation else None


def outcome_for(run: Run, viewer: User) -> Outcome | None:
    scored = run.evaluation
    return Outcome(scored.outcome, scored.outcome_sentence) if scored and scored.outcome else None


def with_verdict(runs: RunQuerySet, verdict: str, viewer: User) -> RunQuerySet:
    return runs.filter(evaluation__verdict=verdict)
