"""From a run's stored predictions to its report. No model is fitted, and no test label is read."""

from collections.abc import Iterable
from dataclasses import replace
from typing import get_args

import numpy as np

from diagnostics import breakdowns, suspicions, yardsticks
from diagnostics.advice import Adviser
from diagnostics.climbing import climb, climb_out_of_fold, needs_folds
from diagnostics.curves import learning_curve
from diagnostics.estimate import PartError
from diagnostics.finding import Finding, Severity, leaking_columns
from diagnostics.findings import about_label, check_predictions
from diagnostics.gaps import Ladder
from diagnostics.goal import Goal
from diagnostics.predictions import Baselines, Outputs
from diagnostics.recipe import Recipe
from diagnostics.report import LabelReport, Report
from diagnostics.scoring import UNSEALED, Scorer
from diagnostics.sharing import judge_sharing
from diagnostics.slices.weak import weak_slices
from diagnostics.split import Part, Split
from diagnostics.synthesis.effect import effect_of, memorised_pool
from diagnostics.table import Table
from diagnostics.verdict import judge
from diagnostics.wording import Teller, first_flaw


def evaluate(
    table: Table,
    goal: Goal,
    split: Split,
    recipe: Recipe,
    outputs: Outputs,
    baselines: Baselines,
    findings: Iterable[Finding],
) -> Report:
    """`table` needs all its columns, since weak slices are looked for in each."""
    scorer, metric = Scorer.of(table, goal, split), goal.metric
    baselines = outputs.baselines or baselines
    guesses = yardsticks.guessers(scorer, "dev")
    guessing = min((rival.measured.error.value for rival in guesses), default=0.0)
    ladder = climb(scorer, goal, outputs, baselines, guessing)
    small = needs_folds(scorer, split)
    pooled = None
    if small and outputs.folds:
        pooled = climb_out_of_fold(ladder, scorer, outputs, baselines)
    weighed = pooled or ladder

    synthesis = effect_of(table, goal, split, scorer, outputs)
    findings = tuple(findings)
    labels = tuple(
        _evaluate_label(at, table, goal, split, recipe, outputs, baselines, findings)
        for at in range(len(goal.target.labels))
    )
    found = [
        *_flaws_of(labels, findings),
        *memorised_pool(metric.name, synthesis),
        *suspicions.still_relevant(findings, metric, recipe.drop, goal.target.column),
        *check_predictions(table, goal.target, split, outputs, baselines),
        *suspicions.cannot_fit_a_few_rows(scorer, outputs),
        *suspicions.no_better_than_guessing(
            metric, weighed.dev, yardsticks.guessers(scorer, "train", "dev") if pooled else guesses
        ),
    ]
    ordered = tuple(sorted(found, key=lambda it: get_args(Severity).index(it.severity)))
    judgement = judge(weighed)
    if judgement.verdict == "healthy" and first_flaw(ordered):
        judgement = replace(judgement, verdict="unclear")
    teller = Teller(metric, weighed, judgement, out_of_fold=pooled is not None)
    notes = [*teller.notes(), *_scoring_notes(scorer, outputs)]
    if small:
        notes.append(_small_dev_note(pooled, outputs, recipe))
    errors, dev = ladder.errors(judgement.floor), scorer.on("dev")
    dev_rows = dev.rows(outputs.predictions, outputs.classes)
    has_classes = bool(goal.target.classes)
    curve = learning_curve(scorer, outputs, judgement, ladder)
    trained_on = scorer.on("train").labelled
    limits = yardsticks.check_limits(table, goal, split, outputs, recipe.claims)
    too_big = any(
        check.met is False and not limit.metric
        for limit, check in zip(goal.limits, limits, strict=True)
    )
    unsliced = (*goal.target.columns, split.plan.split_column, *leaking_columns(ordered))
    adviser = Adviser(
        teller, recipe, goal.target.task, trained_on, outputs, curve, too_big, table.columns
    )
    dev_ids = dev.covered_by(outputs.predictions).ids
    return Report(
        task=goal.target.task,
        metric=metric.name,
        metric_title=metric.title,
        summary=teller.summary(ordered),
        verdict=judgement.verdict,
        also=judgement.also,
        errors=errors,
        gaps=ladder.gaps(judgement.floor),
        winnable=judgement.winnable,
        floor=judgement.floor.floor if judgement.floor else None,
        out_of_fold=pooled.errors(judgement.floor) if pooled else None,
        stages=teller.stages(),
        advice=adviser.advise(ordered),
        findings=ordered,
        notes=(*notes, *outputs.notes, *split.notes),
        baselines=yardsticks.list_baselines(scorer, goal, baselines, guesses, ladder.dev),
        limits=limits,
        confusion=breakdowns.confusion_of(dev_rows) if has_classes and not labels else None,
        residuals=None
        if has_classes or metric.name == "loss"
        else breakdowns.residual_sample(dev, outputs),
        classes=breakdowns.class_table(dev_rows) if has_classes else (),
        sources=breakdowns.source_table(table, goal, split, scorer, outputs, errors),
        slices=weak_slices(table, metric, dev_rows, dev_ids, unsliced),
        curve=curve,
        train_sent=not recipe.claims
        or bool(len(scorer.on("train").covered_by(outputs.predictions).ids)),
        synthesis=synthesis,
        losses=tuple(loss for loss in outputs.losses if np.isfinite(loss)),
        labels=labels,
        sharing=judge_sharing(scorer, outputs),
    )


def _evaluate_label(
    at: int,
    table: Table,
    goal: Goal,
    split: Split,
    recipe: Recipe,
    outputs: Outputs,
    baselines: Baselines,
    findings: tuple[Finding, ...],
) -> LabelReport:
    own = goal.only(at)
    name, classes = own.target.column, own.target.classes
    report = evaluate(
        table,
        own,
        replace(split, notes=()),
        recipe,
        outputs.only(at, classes),
        baselines.only(at, classes),
        [finding for finding in findings if finding.label in ("", name)],
    )
    # One label has no threshold, level or test of its own to set or look at.
    advice = tuple(it for it in report.advice if it.step not in ("threshold", "reference"))
    return LabelReport(name, replace(report, advice=advice, stages=report.stages[:2]))


def _flaws_of(labels: Iterable[LabelReport], known: tuple[Finding, ...]) -> list[Finding]:
    """What one label's predictions show to be broken, which spoils the overall score too."""
    codes = {finding.code for finding in known}
    return [
        about_label(label.name, finding)
        for label in labels
        for finding in label.report.findings
        if finding.code not in codes
        and (finding.severity == "fault" or finding.code == "suspect-a-bug")
    ]


def error_on(
    table: Table, goal: Goal, split: Split, outputs: Outputs, part: Part
) -> PartError | None:
    """None when the part is empty or the metric is undefined on it. For "test", this is a look."""
    measured = Scorer.of(table, goal, split, (part,)).measure(outputs.predictions, outputs.classes)
    return measured.error if measured else None


def _scoring_notes(scorer: Scorer, outputs: Outputs) -> list[str]:
    notes, metric = [], scorer.metric
    for part in UNSEALED:
        rows, name = scorer.on(part).covered_by(outputs.predictions), part.replace("_", "-")
        if not len(rows.ids):
            continue
        if reason := rows.why_undefined(outputs.predictions, outputs.classes):
            notes.append(f"{metric.title} is undefined on {name}, because {reason}.")
        elif len(rows.ids) > 1 and np.ptp(rows.labelled.units) == 0:
            notes.append(
                f"All of {name} is one group, so its interval says nothing about other groups."
            )
        elif part == "dev" and (left_out := rows.left_out(outputs.predictions, outputs.classes)):
            notes.append(f"{metric.title} leaves out {left_out} on which it is undefined in dev.")
    if outputs.early_stopping:
        notes.append(
            "Early stopping is on. It trades fit to the training rows for less overfitting, so "
            "it moves bias and variance together."
        )
    return notes


def _small_dev_note(pooled: Ladder | None, outputs: Outputs, recipe: Recipe) -> str:
    small = "Dev has too few rows, or too few of a class, to settle much alone"
    if pooled and pooled.dev:
        return (
            f"{small}. The verdict was reached out of fold: on all {pooled.dev.error.n:,} train "
            "and dev rows, each predicted by a fit that had not seen it."
        )
    if outputs.folds:
        return f"{small}, but it could not be pooled with train, which proved easier or unscored."
    if recipe.claims:
        return f"{small}, and a model trained elsewhere cannot be fitted again out of fold."
    return f"{small}. A run trained under this goal would be diagnosed out of fold."
