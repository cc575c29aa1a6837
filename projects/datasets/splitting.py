"""Asking for splits. `tasks.split` makes them."""

from collections.abc import Sequence
from contextlib import suppress

import msgspec
from django.db import transaction

from diagnostics.errors import Refused
from diagnostics.split import SplitPlan
from diagnostics.splitting.quotas import check_plan
from diagnostics.table import no_such_column
from diagnostics.target import Task
from diagnostics.truth import describe_target
from projects.accounts.models import User
from projects.datasets.actions import require_read
from projects.datasets.current import current_split
from projects.datasets.models import Dataset, Split, Upload
from projects.datasets.seal import sealing_splits
from projects.datasets.sharing import require_own
from projects.jobs.actions import enqueue
from projects.teams.access import require

# The source of an upload of labelled traffic, which is what dev and test should be like.
LIVE_SOURCE = "live traffic"


def proposed_plan(dataset: Dataset) -> SplitPlan:
    return SplitPlan(split_column=dataset.part_column or None)


def split_dataset(
    dataset: Dataset, plan: SplitPlan, *, reason: str = "", release_seal: bool = False, by: User
) -> Split:
    require(by, dataset.project, "edit")
    require_own(dataset)
    require_read(dataset)
    return _start(dataset, plan, reason=reason, release_seal=release_seal, by=by)


def carry_split_forward(dataset: Dataset) -> None:
    """Gives a new version the split that the team was using, with every old row in its part."""
    earlier = current_split(dataset.project)
    if earlier is None or earlier.dataset.lineage != dataset.lineage:
        return
    # If the new version lacks a column that the old plan needs, the team chooses afresh.
    with suppress(Refused):
        if adds_live_traffic(dataset) and not earlier.plan.source_only:
            source = (dataset.source_column, LIVE_SOURCE)
            plan = SplitPlan(
                group=earlier.plan.group, source=source, dev=0.5, test=0.5, source_only=True
            )
            _start(dataset, plan, reason=dataset.change, by=dataset.by)
        elif dataset.part_column and not earlier.dataset.part_column:
            _start(dataset, proposed_plan(dataset), reason=dataset.change, by=dataset.by)
        else:
            _start(dataset, earlier.plan, earlier=earlier, reason=dataset.change, by=dataset.by)


def adds_live_traffic(dataset: Dataset) -> bool:
    live = Upload.objects.filter(source=LIVE_SOURCE)
    return live.filter(dataset=dataset).count() > live.filter(dataset=dataset.parent_id).count()


def leave_out(split: Split, columns: Sequence[str], *, by: User) -> None:
    require(by, split.project, "edit")
    split.left_out = list(dict.fromkeys(check_columns(split, columns)))
    split.save(update_fields=["left_out"])


def check_columns(split: Split, columns: Sequence[str]) -> Sequence[str]:
    names = [column.name for column in split.dataset.columns]
    for name in columns:
        if name not in names:
            raise Refused(no_such_column(name, names), field="drop")
    return columns


def _start(
    dataset: Dataset,
    plan: SplitPlan,
    *,
    earlier: Split | None = None,
    reason: str,
    release_seal: bool = False,
    by: User | None,
) -> Split:
    project = dataset.project
    if project.goal is None:
        raise Refused("Set the goal first: a split depends on what is predicted.", field="goal")
    wanted = project.goal.value.target
    table = dataset.load([it.name for it in dataset.columns if it.type != "image"])
    # Described afresh, because this version of the data may have other classes.
    task: Task = "multiclass" if wanted.task == "binary" else wanted.task
    target = describe_target(table, wanted.columns, task)
    check_plan(table, target, plan)
    before = sealing_splits(dataset)
    left_out = [*(before[0].left_out if before else ()), dataset.source_column, dataset.part_column]
    inputs = {column.name for column in dataset.columns} - {*target.columns, *plan.not_inputs}
    with transaction.atomic():
        split = dataset.splits.create(
            project=project,
            number=Split.next_number(project),
            stored_target=msgspec.to_builtins(target),
            stored_plan=msgspec.to_builtins(plan),
            earlier=earlier,
            reason=reason,
            releases_seal=bool(before) and (release_seal or _seal_guards_nothing(before, plan)),
            left_out=[name for name in dict.fromkeys(left_out) if name in inputs],
            by=by,
        )
        enqueue("projects.datasets.tasks.split", split, project=project, by=by)
    return split


def _seal_guards_nothing(before: list[Split], plan: SplitPlan) -> bool:
    """The new plan picks test rows by another rule, and no model has met the old split."""
    rules = [
        (it.split_column, it.group, it.time, it.source, it.test == 0)
        for it in (plan, before[0].plan)
    ]
    earlier = Split.objects.filter(pk__in=[it.pk for it in before])
    trained_on = earlier.filter(runs__isnull=False) | earlier.filter(past_dev_uses__isnull=False)
    return rules[0] != rules[1] and not trained_on.exists()
