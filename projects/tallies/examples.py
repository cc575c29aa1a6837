"""A run's rows, ready for the template "tallies/_example.html"."""

from diagnostics.errors import Refused
from diagnostics.progress import Progress, silent
from diagnostics.split import Part
from diagnostics.tallying.examples.describing import describe
from diagnostics.tallying.examples.example import Example
from diagnostics.tallying.population import Ints
from projects.runs.models import Run
from projects.runs.multitask.labels import narrowed
from projects.runs.private.showing import furnished
from projects.runs.rows import unsealed


def require_unsealed(run: Run, *parts: Part) -> None:
    """Before a sample is drawn. One that skipped sealed rows would not stand for the part."""
    ids = run.split.load().ids_in(*parts)
    if len(unsealed(run, ids)) < len(ids):
        raise Refused(
            f"A later split has sealed some of {str(run).lower()}'s rows as test rows, so no "
            "sample can be drawn from it. Use a run on the newest split."
        )


def examples_of(run: Run, ids: Ints, progress: Progress = silent, label: str = "") -> list[Example]:
    """It reads the whole table, so ask for many rows at once. Test rows are never described."""
    split = run.split.load()
    if not set(ids.tolist()) <= set(split.ids_in("train", "train_dev", "dev").tolist()):
        raise ValueError("Only rows of train, train-dev and dev can be shown with their labels.")
    table, training = run.split.dataset.load(), unsealed(run, split.ids_in("train"))
    goal, outputs = narrowed(run, run.aim(run.goal), label)
    if label:
        training = training[table.frame[label].reindex(training).notna().to_numpy()]
    return furnished(run, describe(table, goal.target, outputs, ids, training, progress))
