"""A version's kept rows against its run's dev set."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

import numpy as np
from django.core.cache import cache

from diagnostics import limits
from diagnostics.drift import watching
from diagnostics.drift.detecting import FEWEST_ROWS, Drift, Sample, Watch
from diagnostics.drift.sampling import latest
from projects.runs.models import Run
from serving.fitness import input_columns
from serving.models import Version
from serving.traffic.actions import kept_rows, random_sample
from serving.traffic.models import KeptRow, read_said

CACHE_FORMAT = 2
SMALL_DEV = 300


@dataclass(frozen=True)
class Window:
    rows: int
    drifts: list[Drift]


@dataclass(frozen=True)
class DriftReport:
    recent: Window
    # The random sample of all that is kept.
    overall: Window
    # How many rows or groups dev has, if so few that only a large shift would show.
    small_dev: int | None

    @property
    def status(self) -> str:
        if self.recent.drifts or self.overall.drifts:
            return "drifted"
        return "steady" if self.recent.rows >= FEWEST_ROWS else "too-few"

    @property
    def columns(self) -> list[str]:
        drifts = (*self.recent.drifts, *self.overall.drifts)
        return list(dict.fromkeys(it.column for it in drifts if it.kind != "prediction"))


def drift_of(version: Version) -> DriftReport:
    kept = kept_rows(version)
    newest = list(kept.order_by("-id").values_list("id", "answer_id")[: 4 * limits.LIVE_SAMPLE])
    newest.reverse()
    recent = [newest[at][0] for at in latest([it for _, it in newest], limits.LIVE_RECENT)]
    overall = sorted(random_sample(kept).values_list("id", flat=True))
    first = _window(version.run, recent)
    second = first if overall == recent else _window(version.run, overall)
    units = watch_of(version.run).dev_units if first.rows >= FEWEST_ROWS else SMALL_DEV
    return DriftReport(first, second, units if units < SMALL_DEV else None)


def watch_of(run: Run) -> Watch:
    """A run never changes, so this is worked out once."""

    def make() -> Watch:
        inputs, dataset = input_columns(run), run.split.dataset
        split, outputs = run.split.load(), run.load_outputs()
        worded = [it.name for it in inputs if it.type in ("category", "boolean", "text")]
        train = dataset.load(worded, split.ids_in("train"))
        ids = np.union1d(
            watching.dev_ids(inputs, split, outputs), watching.alike_ids(inputs, split)
        )
        table = dataset.load([it.name for it in inputs], ids)
        reader = watching.reader_for(inputs, run.split.target, train)
        return watching.watch_for(reader, table, split, outputs)

    key = f"watch:{run.outputs_file.name}"
    return cast(Watch, cache.get_or_set(key, make, timeout=None, version=CACHE_FORMAT))


def _window(run: Run, ids: Sequence[int]) -> Window:
    if len(ids) < FEWEST_ROWS:
        return Window(len(ids), [])
    rows = list(KeptRow.objects.filter(id__in=ids).only("inputs", "said", "answer_id"))
    sample = Sample(
        [row.cells for row in rows],
        [read_said(row.said) for row in rows],
        watching.units_of([row.answer_id for row in rows]),
    )
    return Window(len(rows), watch_of(run).compare(sample))
