"""Several runs' learning curves on one chart."""

from collections.abc import Sequence
from dataclasses import dataclass

from diagnostics import limits
from diagnostics.crossing import Crossing, Line, crossings
from diagnostics.errors import Refused
from projects.accounts.models import User
from projects.runs.models import Run, RunQuerySet
from projects.runs.reports import report_for
from projects.teams.models import Project


@dataclass(frozen=True)
class Overlay:
    metric: str
    runs: list[Run]
    lines: list[Line]
    crossings: list[Crossing]


def with_curves(project: Project) -> RunQuerySet:
    return Run.objects.filter(project=project, evaluation__stored__curve__has_key="points")


def usual_choice(runs: Sequence[Run]) -> list[Run]:
    """`runs` are best first. The best from scratch, by transfer and from outside, on one split."""
    alike = [run for run in runs if _scored_alike(run, runs[0])]
    kinds = {(run.recipe.features, bool(run.recipe.claims)): run for run in reversed(alike)}
    return list(kinds.values()) if len(kinds) > 1 else alike[:2]


def overlay_of(runs: Sequence[Run], viewer: User) -> Overlay:
    if not 0 < len(runs) <= limits.OVERLAID_CURVES:
        raise Refused(f"Choose from 1 to {limits.OVERLAID_CURVES} runs.", field="runs")
    runs, lines = sorted(runs, key=lambda run: run.number), []
    for run in runs:
        report = report_for(run, viewer)
        if report is None or report.curve is None:
            raise Refused(f"{run} has no learning curve.", field="runs")
        if not _scored_alike(run, runs[0]):
            raise Refused(
                f"{runs[0]} and {run} do not share a dev set and goal, so their errors cannot "
                "be compared.",
                field="runs",
            )
        dev = report.errors.dev
        lines.append(Line(str(run), report.curve, (dev.high - dev.low) / 2 if dev else 0))
        metric = report.metric
    return Overlay(metric, runs, lines, crossings(metric, lines))


def _scored_alike(one: Run, other: Run) -> bool:
    goals = {run.evaluation and run.evaluation.goal_id for run in (one, other)}
    return one.split_id == other.split_id and len(goals) == 1
