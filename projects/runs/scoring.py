"""From a run's stored predictions to its evaluation."""

from typing import cast

import msgspec

from diagnostics.comparison import compare_runs, judge_treatment
from diagnostics.evaluation import evaluate
from diagnostics.predictions import Outputs
from diagnostics.report import Fault
from diagnostics.table import Table
from projects.runs.models import Evaluation, Run
from projects.runs.standings import rerank
from projects.teams.models import Goal


def score(run: Run, goal: Goal, table: Table, outputs: Outputs) -> Evaluation:
    """The evaluation is not saved yet; `adopt` does that."""
    split = run.split
    report = evaluate(
        table,
        run.aim(goal),
        split.load(),
        run.recipe,
        outputs,
        split.load_baselines(),
        split.findings,
    )
    train, dev = report.errors.train, report.errors.dev
    outcome, sentence = _against_parent(run, goal, table, outputs)
    return Evaluation(
        run=run,
        goal=goal,
        stored=report.as_dict(),
        metric=report.metric,
        verdict=report.verdict,
        train_error=train.value if train else None,
        train_sent=report.train_sent,
        dev_error=dev.value if dev else None,
        dev_low=dev.low if dev else None,
        dev_high=dev.high if dev else None,
        stored_unmet=msgspec.to_builtins([limit for limit in report.limits if not limit.met]),
        outcome=outcome,
        outcome_sentence=sentence,
    )


def adopt(*evaluations: Evaluation) -> None:
    """Makes each its run's newest, and ranks again. Call it in a transaction, for one project."""
    if not evaluations:
        return
    project = evaluations[0].run.project
    project.lock()
    for evaluation in evaluations:
        evaluation.save()
        Run.objects.filter(pk=evaluation.run_id).update(evaluation=evaluation, why_not_rescored="")
    for split_id in {evaluation.run.split_id for evaluation in evaluations}:
        rerank(split_id, project.goal)


def _against_parent(run: Run, goal: Goal, table: Table, outputs: Outputs) -> tuple[str, str]:
    parent = run.parent
    if parent is None or parent.split_id != run.split_id or not parent.outputs_file:
        return "", ""
    both = table, run.aim(goal), run.split.load(), parent.load_outputs(), outputs
    judged = judge_treatment(*both, cast(Fault, run.gap)) if run.gap else compare_runs(*both)
    return judged.outcome, judged.sentence
