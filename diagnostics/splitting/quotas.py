"""Checking a plan, and turning its shares into numbers of rows."""

from dataclasses import dataclass

from diagnostics.errors import Refused
from diagnostics.split import SplitPlan
from diagnostics.splitting.sizes import propose_sizes
from diagnostics.table import Table
from diagnostics.target import Target

FEWEST_ROWS = 10


@dataclass(frozen=True)
class Quotas:
    dev: float
    test: float


def check_plan(table: Table, target: Target, plan: SplitPlan) -> None:
    source = plan.source[0] if plan.source else None
    named = {"split_column": plan.split_column, "time": plan.time, "source": source}
    for field, name in {**named, "group": plan.group}.items():
        if name is not None and table.column(name, field=field).name in target.columns:
            raise Refused(f"“{name}” is the target, so it cannot decide the split.", field=field)
    ways = [field for field, name in named.items() if name is not None]
    if len(ways) > 1:
        raise Refused(
            "Choose one of a split column, a time and a source: each decides which rows "
            "are held out. A group can go with any of them.",
            field=ways[-1],
        )
    if plan.seed < 0:
        raise Refused("The seed cannot be negative.", field="seed")
    for field, share in (("dev", plan.dev), ("test", plan.test), ("train_dev", plan.train_dev)):
        if share is not None and not 0 <= share < 1:
            raise Refused(
                f"A size is a share of the rows, at least 0 and under 1, not {share:g}.",
                field=field,
            )
    if plan.dev == 0:
        raise Refused("A split needs a dev part to compare models on.", field="dev")


def quotas_for(plan: SplitPlan, rows: int, *, of_source: int | None = None) -> Quotas:
    """In a split by source, shares are of the `of_source` rows that dev and test may take."""
    proposed = float(propose_sizes(rows).dev)
    if of_source is not None and of_source < rows:
        # Half of a scarce source still goes to training, where it does the most good.
        rows, proposed = of_source, min(proposed, max(of_source / 4, 1))
        room = float(rows)
    else:
        room = rows * (1 - (plan.train_dev or 0)) - 2
    dev, test = (proposed if share is None else share * rows for share in (plan.dev, plan.test))
    for field, share, size in (("dev", plan.dev, dev), ("test", plan.test, test)):
        if share and size < 0.5:
            raise Refused(f"{share:g} of {rows:,} rows is less than one row.", field=field)
    if dev + test > room + 1e-6:
        asked = {"dev": plan.dev, "test": plan.test, "train_dev": plan.train_dev, "source": 1e-9}
        raise Refused(
            f"Of {rows:,} rows, {dev:,.0f} for dev and {test:,.0f} for test"
            f"{', with train-dev as well,' if plan.train_dev else ''} leave too few to train on.",
            field=max(asked, key=lambda field: asked[field] or 0),
        )
    return Quotas(dev, test)
