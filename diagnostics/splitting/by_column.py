"""Following a column that names each row's part."""

import re

from diagnostics.errors import Refused
from diagnostics.phrases import counted, quoted
from diagnostics.split import Part, SplitPlan
from diagnostics.splitting.cells import Mask
from diagnostics.splitting.dealing import Deal
from diagnostics.splitting.quotas import quotas_for
from diagnostics.table import Table

SPELLINGS: dict[Part, tuple[str, ...]] = {
    "train": ("train", "training", "trn", "tr", "fit", "learn"),
    "train_dev": ("traindev", "trainingdev", "devtrain"),
    "dev": ("dev", "devel", "development", "val", "valid", "validate", "validation", "va", "cv"),
    "test": ("test", "testing", "tst", "te", "holdout", "heldout"),
}


def part_named(value: str) -> Part | None:
    word = re.sub(r"(set|data|split)$", "", re.sub(r"[\W_]", "", value.casefold()))
    return next((part for part, words in SPELLINGS.items() if word in words), None)


def read_parts(table: Table, name: str) -> dict[Part, Mask]:
    labels = table.labels(name)
    meanings = {value: part_named(value) for value in labels.dropna().unique()}
    if unknown := [value for value, part in meanings.items() if part is None]:
        raise Refused(
            f"“{name}” holds {quoted(*unknown)}. A split column may hold only train, train_dev, "
            "dev (or validation) and test.",
            field="split_column",
        )
    return {
        part: labels.isin([value for value in meanings if meanings[value] == part]).to_numpy()
        for part in SPELLINGS
    }


def follow_column(deal: Deal, given: dict[Part, Mask], plan: SplitPlan) -> list[str]:
    """Place dev, test and any train-dev rows. What stays free is for training."""
    dev, test = given["dev"] & deal.labelled, given["test"] & deal.labelled
    rows, notes = int(deal.labelled.sum()), []
    if not (given["train"] & deal.labelled).any():
        raise Refused(
            f"“{plan.split_column}” marks no labelled row as train.", field="split_column"
        )
    blank = deal.free & ~(given["train"] | given["train_dev"] | dev | test)
    if blank.any():
        notes.append(
            f"“{plan.split_column}” is blank in {counted(blank.sum())}, which went to train "
            "unless a copy or group is held out."
        )
    deal.place(given["train_dev"], "train_dev")
    if dev.any():
        deal.place(dev, "dev")
        if plan.dev is not None or plan.test is not None:
            notes.append(f"“{plan.split_column}” sets the sizes of dev and test.")
    elif test.any():
        _take_dev_from_test(deal, test, plan, rows)
        notes.append(
            "No rows were marked as dev, so dev was taken from those marked as test. "
            "That way both come from one distribution."
        )
    else:
        quotas = quotas_for(plan, rows)
        deal.join(deal.labelled)
        deal.draw("dev", quotas.dev - deal.rows_in("dev").sum(), deal.labelled)
        deal.draw("test", quotas.test - deal.rows_in("test").sum(), deal.labelled)
        notes.append("No labelled rows were marked as dev or test, so both were taken from train.")
    deal.place(test, "test")
    deal.join(blank)
    return notes


def _take_dev_from_test(deal: Deal, test: Mask, plan: SplitPlan, rows: int) -> None:
    if plan.test == 0:
        deal.place(test, "dev")
        return
    deal.join(test, ("test", "dev"))
    marked = int(test.sum())
    wanted = marked / 2 if plan.test is None else marked - plan.test * rows
    if plan.dev is not None:
        wanted = plan.dev * rows
    if not 0 < wanted < marked:
        raise Refused(
            f"Dev and test must share the {counted(marked)} marked as test, "
            "and that size leaves one of them none.",
            field="test" if plan.dev is None else "dev",
        )
    deal.draw("dev", wanted - deal.rows_in("dev").sum(), test, spare_classes=False)
