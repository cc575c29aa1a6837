"""The order in which a split is decided: seal, history, plan, then train-dev."""

from collections.abc import Iterable

import numpy as np

from diagnostics.errors import Refused
from diagnostics.phrases import counted, quoted
from diagnostics.split import Split, SplitPlan
from diagnostics.splitting.by_column import follow_column, read_parts
from diagnostics.splitting.by_source import target_rows
from diagnostics.splitting.by_time import hold_out_latest
from diagnostics.splitting.cells import Mask, input_columns
from diagnostics.splitting.dealing import Deal
from diagnostics.splitting.keeping import SealInTheWay, keep_earlier, keep_sealed, set_aside
from diagnostics.splitting.quotas import FEWEST_ROWS, Quotas, check_plan, quotas_for
from diagnostics.splitting.shift import compare
from diagnostics.splitting.units import find_units
from diagnostics.table import Table
from diagnostics.target import Target
from diagnostics.truth import strata_of, truth

FEW_GROUPS = 10


def make_split(
    table: Table,
    target: Target,
    plan: SplitPlan,
    *,
    earlier: Split | None = None,
    sealed: Iterable[int] | None = None,
) -> Split:
    """`earlier` is this plan's split of an earlier version; `sealed` are ids that stay in test."""
    check_plan(table, target, plan)
    ids, labels = table.frame.index.to_numpy(np.int64), strata_of(truth(table, target))
    unlabelled = int(np.isnan(labels).sum())
    if len(ids) - unlabelled < FEWEST_ROWS:
        raise Refused(
            f"“{target.column}” has a value in only {counted(len(ids) - unlabelled)}; "
            f"a split needs at least {FEWEST_ROWS}.",
            field="target",
        )
    units, notes = find_units(table, target, plan, labels)
    if unlabelled:
        blank = "Every label" if target.labels else f"“{target.column}”"
        notes.append(
            f"{blank} is blank in {counted(unlabelled)}, set aside as unlabelled: "
            "neither trained on nor scored."
        )
    held = np.isin(ids, np.fromiter(() if sealed is None else sealed, np.int64))
    if plan.source and plan.source_only:
        foreign = (table.labels(plan.source[0]) != plan.source[1]).to_numpy()
        labels = labels.copy()
        notes += set_aside(labels, units, held & foreign)
    deal = Deal(units, labels, target, plan.seed)
    notes += keep_sealed(deal, held, plan)
    under_seal = deal.rows_in("test")
    if earlier is not None:
        notes += keep_earlier(deal, ids, earlier, plan)
    growing = bool(deal.rows_in("train").any())

    notes += _hold_out(deal, table, plan, growing)
    _require_dev_and_train(deal, plan, under_seal)
    if not growing:
        notes += _carve_train_dev(deal, table, target, plan)
    elif not (plan.split_column and read_parts(table, plan.split_column)["train_dev"].any()):
        share = deal.rows_in("train_dev").sum() / deal.rows_in("train", "train_dev").sum()
        deal.draw("train_dev", share * deal.free.sum(), deal.labelled)
    deal.place(deal.labelled, "train")
    _require_dev_and_train(deal, plan, under_seal)

    if (
        plan.group is not None
        and (groups := len(np.unique(units[deal.rows_in("dev")]))) < FEW_GROUPS
    ):
        notes.append(
            f"Dev holds only {counted(groups, 'group')}, so its error depends much on which."
        )
    if plan.test != 0 and plan.split_column is None and not deal.rows_in("test").any():
        notes.append("There was too little left over for a test part.")
    return Split(plan, ids, deal.parts, units, tuple(notes))


def _hold_out(deal: Deal, table: Table, plan: SplitPlan, growing: bool) -> list[str]:
    rows = int(deal.labelled.sum())
    if plan.split_column is not None:
        return follow_column(deal, read_parts(table, plan.split_column), plan)
    if plan.time is not None:
        return hold_out_latest(deal, table, plan.time, quotas_for(plan, rows))
    if plan.source is None:
        _draw_dev_and_test(deal, deal.labelled, quotas_for(plan, rows), growing)
        return []
    pool = target_rows(deal, table, *plan.source)
    _draw_dev_and_test(deal, pool, quotas_for(plan, rows, of_source=int(pool.sum())), growing)
    return [f"Only rows where “{plan.source[0]}” is “{plan.source[1]}” are drawn for dev and test."]


def _draw_dev_and_test(deal: Deal, pool: Mask, quotas: Quotas, growing: bool) -> None:
    # New rows are shared out like the old, so that every part sees what is new about them.
    new = (pool & deal.free).sum() / pool.sum() if growing else 0
    deal.draw("dev", max(quotas.dev - deal.rows_in("dev").sum(), int(quotas.dev * new)), pool)
    sealed = (pool & deal.rows_in("test")).sum()
    deal.draw("test", max(quotas.test - sealed, int(quotas.test * new)), pool)


def _carve_train_dev(deal: Deal, table: Table, target: Target, plan: SplitPlan) -> list[str]:
    if plan.train_dev == 0 or deal.rows_in("train_dev").any():
        return []
    dev, training = deal.rows_in("dev"), deal.free
    if plan.train_dev is not None:
        wanted = plan.train_dev * deal.labelled.sum()
        if wanted > training.sum() - 2:
            raise Refused("That train-dev part leaves too few rows to train on.", field="train_dev")
        deal.draw("train_dev", wanted, deal.labelled)
        return []
    if plan.time is not None:
        reason = "Dev is later than train"
    elif plan.source is not None:
        reason = "Dev has another mix of sources than train"
    elif plan.split_column is not None:
        inputs = input_columns(table, target, plan)
        shifts = compare(table, inputs, deal.units, training.nonzero()[0], dev.nonzero()[0]).shifts
        if not shifts:
            return []
        reason = f"Train differs from dev in {quoted(*[shift.column for shift in shifts])}"
    else:
        # Dev was drawn at random from the same rows as train.
        return []
    deal.draw("train_dev", min(dev.sum(), training.sum() / 5), deal.labelled)
    if not (carved := deal.rows_in("train_dev").sum()):
        return []
    return [
        f"{reason}, so a train-dev part ({counted(carved)}) is set aside from train. "
        "It tells variance from data mismatch."
    ]


def _require_dev_and_train(deal: Deal, plan: SplitPlan, under_seal: Mask) -> None:
    has_train = (deal.rows_in("train") | deal.free).any()
    if has_train and deal.rows_in("dev").any():
        return
    lacking = "dev" if has_train else "train"
    ways = ("group", "time", "source", "split_column")
    field = next((way for way in ways if getattr(plan, way) is not None), "target")
    if under_seal.any():
        raise SealInTheWay(
            f"With {counted(under_seal.sum())} sealed in test, this plan leaves none for "
            f"{lacking}. Release the sealed rows or change the plan.",
            field=field,
        )
    raise Refused(
        f"No rows are left for {lacking}: there are only {deal.units.max() + 1:,} separate "
        f"{'groups' if plan.group else 'examples'}, and every class needs one in train.",
        field=field,
    )
