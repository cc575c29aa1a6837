"""From a run's stored predictions to its evaluation."""

from diagnostics.evaluation import evaluate
from diagnostics.predictions import Outputs
from diagnostics.table import Table
from projects.runs.models import Evaluation, Run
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
    return Evaluation(
        run=run,
        goal=goal,
        stored=report.as_dict(),
        metric=report.metric,
        verdict=report.verdict,
        train_error=train.value if train else None,
        dev_error=dev.value if dev else None,
        dev_low=dev.low if dev else None,
        dev_high=dev.high if dev else None,
    )


def adopt(evaluation: Evaluation) -> None:
    evaluation.save()
    Run.objects.filter(pk=evaluation.run_id).update(evaluation=evaluation)
