"""Drawing a sample, extending it, and dividing it among reviewers."""

import secrets
from collections.abc import Sequence

import msgspec
import numpy as np
from django.db import transaction

from diagnostics import goal as science
from diagnostics import limits, packing
from diagnostics.errors import Refused
from diagnostics.metrics.rows import Rows
from diagnostics.predictions import Outputs
from diagnostics.progress import Progress, silent
from diagnostics.scoring import Scorer
from diagnostics.split import Part
from diagnostics.tallying.agreement import deal
from diagnostics.tallying.population import Ints, population_of
from projects.accounts.models import User
from projects.files import store
from projects.jobs.actions import enqueue
from projects.runs.actions import evaluation_of
from projects.runs.models import Run
from projects.runs.multitask.labels import narrowed
from projects.tallies.categories import clean_names
from projects.tallies.examples import examples_of, require_unsealed
from projects.tallies.models import FORMAT, Category, Item, Tally
from projects.teams.access import require
from projects.teams.models import Goal

DEFAULT_SIZE = 100
TALLIED: tuple[Part, ...] = ("dev", "train_dev")
# Up to here, examples are prepared at once instead of waiting behind the team's training runs.
QUICK_CELLS = 500_000
QUICK_BYTES = 10 * limits.MB
QUICK_EXAMPLES = 200


def start_tally(
    run: Run, *, size: int = DEFAULT_SIZE, categories: Sequence[str] = (), label: str = "", by: User
) -> Tally:
    """Anyone on the project may. With fewer errors than `size`, the sample is all of them."""
    require(by, run.project, "review")
    goal, names = evaluation_of(run).goal, clean_names(categories, field="categories")
    _check_size(size, 0)
    require_unsealed(run, *TALLIED)
    aim, outputs = narrowed(run, run.aim(goal), label)
    populations = {
        part: population_of(aim.metric, rows, ids, seed=secrets.randbits(32))
        for part, (rows, ids) in _scored_rows(run, aim, outputs).items()
    }
    if not populations.get("dev"):
        raise Refused(f"{run} makes no errors on dev, so there is nothing to tally.", field="run")
    stored = store.keep(lambda file: packing.save(file, "tally", FORMAT, populations), ".tally")
    with transaction.atomic():
        number = Tally.next_number(run.project)
        tally = run.tallies.create(
            project=run.project,
            number=number,
            goal=goal,
            label=label,
            populations_file=stored,
            by=by,
        )
        Category.objects.bulk_create(Category(tally=tally, name=name) for name in names)
        _draw(tally, "dev", size, by)
    _prepare_unless_queued(tally)
    return tally


def extend_tally(tally: Tally, size: int, *, part: str = "dev", by: User) -> list[Item]:
    """Carries the same random draw on, so that old and new examples are one sample."""
    require(by, tally.project, "review")
    if part not in tally.populations:
        raise Refused(f"This split has no {part.replace('_', '-')} part to tally.", field="part")
    require_unsealed(tally.run, *TALLIED)
    with transaction.atomic():
        tally.project.lock()
        tally.refresh_from_db()
        items = _draw(tally, part, size, by)
        _deal(tally, items)
    _prepare_unless_queued(tally)
    return items


@transaction.atomic
def divide(tally: Tally, reviewers: Sequence[User], overlap: float, *, by: User) -> None:
    """Deals out the examples that nobody has marked. With no reviewers, everyone sees them all."""
    require(by, tally.project, "review")
    if len(reviewers) == 1:
        raise Refused("Choose at least two people, or none to stop dividing.", field="reviewers")
    if tally.project.memberships.filter(user__in=reviewers).count() != len(reviewers):
        raise Refused("Only people on this project can review.", field="reviewers")
    if not 0 <= overlap <= 1:
        raise Refused("The overlap is a share, from none of the sample to all.", field="overlap")
    tally.project.lock()
    tally.overlap = overlap
    tally.save(update_fields=["overlap"])
    tally.reviewers.set(reviewers)
    Item.reviewers.through.objects.filter(item__tally=tally).delete()
    _deal(tally, list(tally.items.filter(marks__isnull=True).only("id", "tally")))


def scored_rows(run: Run, goal: Goal, label: str = "") -> dict[str, tuple[Rows, Ints]]:
    """The labels and predictions of each part that can be tallied, with their row ids."""
    return _scored_rows(run, *narrowed(run, run.aim(goal), label))


def _scored_rows(run: Run, aim: science.Goal, outputs: Outputs) -> dict[str, tuple[Rows, Ints]]:
    scorer = Scorer.of(run.split.dataset.load(aim.columns), aim, run.split.load(), TALLIED)
    parts = {part: scorer.on(part).covered_by(outputs.predictions) for part in TALLIED}
    return {
        part: (held.rows(outputs.predictions, outputs.classes), held.ids)
        for part, held in parts.items()
        if len(held.ids)
    }


def prepared(tally: Tally, progress: Progress = silent) -> list[Item]:
    """The items that lacked an example, each with one now. `keep_examples` saves them."""
    items = list(tally.items.filter(stored_example__isnull=True))
    ids = np.array([item.row for item in items], np.int64)
    for item, example in zip(
        items, examples_of(tally.run, ids, progress, tally.label), strict=True
    ):
        item.stored_example = msgspec.to_builtins(example)
    return items


def keep_examples(items: list[Item]) -> None:
    Item.objects.bulk_update(items, ["stored_example"], batch_size=100)


def _check_size(size: int, drawn: int) -> None:
    if size < 1:
        raise Refused("Draw at least one example.", field="size")
    if drawn + size > limits.TALLY_EXAMPLES:
        raise Refused(f"The limit is {limits.TALLY_EXAMPLES:,} examples in a tally.", field="size")


def _draw(tally: Tally, part: str, size: int, by: User) -> list[Item]:
    drawn, start = tally.items.count(), tally.items.filter(part=part).count()
    _check_size(size, drawn)
    rows = tally.populations[part].ids[start : start + size].tolist()
    if not rows:
        raise Refused(f"There are no more {part.replace('_', '-')} errors to draw.", field="size")
    items = Item.objects.bulk_create(
        Item(tally=tally, number=drawn + at + 1, part=part, place=start + at, row=row)
        for at, row in enumerate(rows)
    )
    dataset = tally.run.split.dataset
    cells = (dataset.rows or 0) * len(dataset.columns)
    large = cells > QUICK_CELLS or dataset.table_file.size > QUICK_BYTES
    # A job that is under way has listed its items already, so these need one of their own.
    if large or len(rows) > QUICK_EXAMPLES or (tally.job and not tally.done):
        enqueue("projects.tallies.tasks.prepare", tally, project=tally.project, by=by)
    return items


def _prepare_unless_queued(tally: Tally) -> None:
    if tally.done:
        keep_examples(prepared(tally))


def _deal(tally: Tally, items: list[Item]) -> None:
    reviewers = list(tally.reviewers.filter(memberships__project=tally.project_id).order_by("id"))
    if reviewers:
        hands, through = deal(len(items), len(reviewers), tally.overlap), Item.reviewers.through
        through.objects.bulk_create(
            through(item=item, user=reviewers[who])
            for item, hand in zip(items, hands, strict=True)
            for who in hand
        )
