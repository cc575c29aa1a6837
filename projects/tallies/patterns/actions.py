"""Looking through a run's dev rows, and making a tally category of some."""

from collections.abc import Sequence

import numpy as np
from django.utils.text import Truncator

from diagnostics.errors import Refused
from diagnostics.slices.browsing import Selected, Selection, select
from diagnostics.slices.condition import Condition, rule_of
from diagnostics.slices.matching import rows_meeting
from diagnostics.table import Table, no_such_column
from diagnostics.tallying.examples.describing import describe
from diagnostics.tallying.examples.example import Example
from diagnostics.tallying.population import Ints
from projects.accounts.models import User
from projects.runs.actions import evaluation_of
from projects.runs.models import Run
from projects.runs.private.showing import furnished
from projects.runs.rows import unsealed
from projects.tallies.categories import Scheme, add_category_of_rows
from projects.tallies.models import NAME_LENGTH, Category
from projects.tallies.sampling import TALLIED, scored_rows, start_tally
from projects.teams.access import require

# Enough training rows to describe a glance, which shows neither neighbours nor marked words.
_FEW_TRAINING_ROWS = 10


def browse(run: Run, selection: Selection) -> Selected:
    scored = scored_rows(run, evaluation_of(run).goal)
    if "dev" not in scored:
        raise Refused("This split has no dev rows to look through.")
    table, (rows, ids) = _columns_of(run, selection.conditions), scored["dev"]
    return select(table, rows, ids, selection, among=unsealed(run, ids))


def glances(run: Run, ids: Ints) -> list[Example]:
    """Reads only these rows, so that a page of images does not load them all."""
    training = run.split.load().ids_in("train")[:_FEW_TRAINING_ROWS]
    table = run.split.dataset.load(ids=np.union1d(ids, training))
    return furnished(run, describe(table, run.split.target, run.load_outputs(), ids, training))


def make_category(run: Run, conditions: Sequence[Condition], *, by: User) -> Category:
    """In the run's newest tally, which is started if there is none. Asking twice makes one."""
    require(by, run.project, "review")
    if not conditions:
        raise Refused("A category needs at least one condition.", field="conditions")
    ids = run.split.load().ids_in(*TALLIED)
    rows = ids[rows_meeting(_columns_of(run, conditions), ids, tuple(conditions))].tolist()
    tally = run.tallies.filter(label="").first() or start_tally(run, by=by)
    scheme, rule = Scheme.of(tally), rule_of(conditions)
    errors = {row for part in tally.populations.values() for row in part.ids.tolist()}
    name, count = Truncator(rule).chars(NAME_LENGTH), 1
    while taken := scheme.find(name):
        if taken.by_rule and set(taken.rows) == errors.intersection(rows):
            return taken
        count += 1
        name = f"{Truncator(rule).chars(NAME_LENGTH - 5)} ({count})"
    return add_category_of_rows(tally, name, rows, by=by)


def _columns_of(run: Run, conditions: Sequence[Condition]) -> Table:
    dataset = run.split.dataset
    known = [column.name for column in dataset.columns]
    for condition in conditions:
        if condition.column not in known:
            raise Refused(no_such_column(condition.column, known), field="conditions")
    return dataset.load([*run.split.target.columns, *(it.column for it in conditions)])
