"""Two runs side by side."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from diagnostics.columns import Cell
from diagnostics.comparison import Comparison, compare_runs
from diagnostics.errors import Refused
from diagnostics.knobs import settings_of, spell
from projects.runs.actions import evaluation_of
from projects.runs.models import Run
from projects.runs.rows import Label, PredictedRow, PredictedRows, unsealed
from projects.runs.synthesis.models import Pool

COLUMNS_SHOWN = 12


@dataclass(frozen=True)
class Difference:
    what: str
    first: str
    second: str


@dataclass(frozen=True)
class ChangedRow:
    # As the second run predicts it.
    row: PredictedRow
    before: Label

    @property
    def cells(self) -> list[tuple[str, Cell]]:
        return list(self.row.inputs.items())[:COLUMNS_SHOWN]


def differences(first: Run, second: Run) -> list[Difference]:
    one, other = _choices(first), _choices(second)
    if first.recipe.model != second.recipe.model:
        # Two families' defaults would drown what the team chose.
        one, other = (_choices(run, defaults=False) for run in (first, second))
    pairs = (Difference(what, one.get(what, "–"), other.get(what, "–")) for what in one | other)
    return [pair for pair in pairs if pair.first != pair.second]


def paired_test(first: Run, second: Run) -> Comparison:
    """It speaks of `second`."""
    evaluation_of(first)
    goal = second.aim(evaluation_of(second).goal)
    if first.split_id != second.split_id:
        raise Refused(
            f"{first} and {second} were scored on different dev sets, so their errors "
            "cannot be compared.",
            field="run",
        )
    table, outputs = second.split.dataset.load(goal.columns), second.load_outputs()
    return compare_runs(table, goal, second.split.load(), first.load_outputs(), outputs)


def changed_rows(first: Run, second: Run, ids: Sequence[int]) -> list[ChangedRow]:
    """`ids` come from `paired_test`, so they are dev rows."""
    if not ids:
        return []
    wanted = unsealed(second, np.array(ids, np.int64))
    before, after = ({it.id: it for it in PredictedRows(run, wanted)[:]} for run in (first, second))
    return [ChangedRow(after[at], before[at].predicted) for at in wanted.tolist()]


def _choices(run: Run, *, defaults: bool = True) -> dict[str, str]:
    recipe = run.recipe
    data = {
        "Columns left out": ", ".join(sorted(recipe.drop)) or "none",
        "Data": str(run.split.dataset),
        "Split": str(run.split),
    }
    if recipe.claims:
        claimed = recipe.params | ({"Commit": it} if (it := recipe.claims.commit) else {})
        said = {f"{name} (self-reported)": spell(value) for name, value in claimed.items()}
        return {"Model": run.model_title, **said, **data}
    knobs = settings_of(recipe, run.split.target.task) if defaults else recipe.params
    return {
        "Model": run.model_title,
        **{name: spell(value) for name, value in knobs.items()},
        "Decision threshold": "tuned" if recipe.tune_threshold else "not tuned",
        "Synthesis": str(recipe.synthesis or "none"),
        "Backgrounds": str(pool) if (pool := _pool_of(run)) else "none",
        "Features": recipe.features or "from scratch",
        "Seed": str(recipe.seed),
        **data,
    }


def _pool_of(run: Run) -> Pool | None:
    if not (run.recipe.synthesis and (pk := run.recipe.synthesis.pool)):
        return None
    return Pool.objects.filter(project=run.split.project_id, pk=pk).first()
