"""What a look at test says about a run, given how much dev was leaned on before it."""

from dataclasses import dataclass

from django.db.models import Sum

from diagnostics.estimate import Estimate, PartError
from diagnostics.holdout import judge_test
from diagnostics.report import Stage
from projects.datasets.models import Split
from projects.runs.models import Analysis, Run, TestLook


@dataclass(frozen=True)
class FinalTest:
    look: TestLook
    # The models that had been scored on this dev set by then: runs, sweeps and ablations.
    dev_uses: int
    gap: Estimate | None
    stage: Stage
    # Whether the look was taken in the metric that the run's report is now in.
    same_metric: bool
    # Splits that gave up the seal on earlier test rows before the look.
    released: list[Split]


def final_test(run: Run) -> FinalTest | None:
    look = TestLook.objects.select_related("goal", "by").filter(run=run).first()
    if look is None or run.evaluation is None:
        return None
    same_metric = look.goal.value.metric == run.evaluation.goal.value.metric
    then = run.evaluation if same_metric else run.evaluations.filter(goal=look.goal).latest("id")
    before = {"created__lte": look.created}
    runs = run.split.runs.filter(evaluation__isnull=False, **before)
    analyses = Analysis.objects.filter(run__split=run.split, **before)
    uses = runs.count() + sum(
        rows.aggregate(uses=Sum("dev_uses", default=0))["uses"]
        for rows in (analyses, run.split.past_dev_uses.filter(**before))
    )
    judged = judge_test(then.report, look.error, dev_uses=uses)
    lineage = run.project.splits.filter(dataset__lineage=run.split.dataset.lineage, **before)
    released = lineage.filter(releases_seal=True).exclude(parts_file="").order_by("number")
    return FinalTest(look, uses, judged.gap, judged.stage, same_metric, list(released))


def ladder_error(final: FinalTest | None) -> PartError | None:
    """The test error, if it is in the metric of the report's other errors."""
    return final.look.error if final and final.same_metric else None
