"""Advice, turned into the run that tries it."""

from dataclasses import dataclass, replace

from diagnostics.errors import Refused
from diagnostics.finding import leaking_columns
from diagnostics.pretrained.choice import PRETRAINED
from diagnostics.recipe import Recipe
from diagnostics.report import Advice, Fault, Report
from projects.accounts.models import User
from projects.runs.models import Run
from projects.runs.reports import report_for


@dataclass(frozen=True)
class Trial:
    label: str
    recipe: Recipe
    hypothesis: str = ""
    gap: Fault | None = None


def trial_of(advice: Advice, recipe: Recipe, report: Report) -> Trial | None:
    if recipe.claims:
        return None  # Only the team can train it again.
    if advice.run:
        turned = replace(recipe, model=advice.run.model, params=advice.run.params)
        return Trial(advice.label, turned, advice.hypothesis, advice.gap)
    match advice.step:
        case "threshold":
            return Trial(
                "Try a tuned threshold",
                replace(recipe, tune_threshold=True),
                "A threshold chosen for the metric will lower dev error.",
            )
        case "drop-leaks":
            drop = tuple(dict.fromkeys([*recipe.drop, *leaking_columns(report.findings)]))
            return Trial(
                "Train without the leak",
                replace(recipe, drop=drop),
                "Without the leak, dev error will rise to what can be expected in use.",
            )
        case "pretrained":
            # Hundreds of dense features and few rows suit a linear model best.
            params = recipe.params if recipe.model == "linear" else {}
            return Trial(
                "Try pretrained features",
                replace(recipe, model="linear", params=params, features=PRETRAINED, curve=True),
                "Features learnt from far more data will lower dev error.",
            )
        case "curve":
            return Trial("Draw the learning curve", replace(recipe, curve=True))
    return None


def offers(report: Report, recipe: Recipe) -> list[tuple[Advice, Trial | None]]:
    return [(advice, trial_of(advice, recipe, report)) for advice in report.advice]


def advised_trial(run: Run, place: int, viewer: User) -> Trial:
    """`place` counts the report's advice from 0."""
    report = report_for(run, viewer)
    offered = offers(report, run.recipe) if report else []
    if not (0 <= place < len(offered) and (trial := offered[place][1])):
        raise Refused(f"{run} has no advice at that place which a run can try.", field="advice")
    return trial
