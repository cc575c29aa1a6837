"""A project as a zip of open formats. It is sent as it is written, one member at a time."""

import io
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from typing import IO

import msgspec
import numpy as np
import pandas as pd
from django.template.loader import render_to_string
from django.utils import timezone
from numpy.typing import NDArray

from diagnostics.predictions import Predicted
from projects.accounts.models import User
from projects.datasets.browsing import parts_of
from projects.datasets.downloads import suffix_of, write_rows
from projects.datasets.models import Split
from projects.datasets.seal import seal_on
from projects.runs.models import Run, RunQuerySet
from projects.runs.reports import report_for, verdict_for
from projects.runs.synthesis.models import Pool
from projects.tallies.sheets import team_sheet
from projects.teams.models import Project
from projects.web.spreadsheets import Cell, to_csv, write_csv

FORMAT = 2
CHUNK = 1 << 20
RUNS_A_QUERY = 25
PACKED_ALREADY = (".zip", ".parquet")
RUN_HEADS = (
    *("run", "split", "status", "model", "settings", "left_out", "hypothesis", "note", "by"),
    *("created", "goal", "metric", "train_error", "dev_error", "dev_low", "dev_high", "verdict"),
)

# A name in the zip, and its content or a function that writes it.
Member = tuple[str, bytes | Callable[[IO[bytes]], object]]


class _Pipe(io.BytesIO):
    """Holds what the zip has written until it is sent. A zip that cannot seek never looks back."""

    def tell(self) -> int:
        raise io.UnsupportedOperation

    def drain(self) -> bytes:
        written = self.getvalue()
        self.seek(0)
        self.truncate()
        return written


def zipped(project: Project, viewer: User) -> Iterator[bytes]:
    pipe = _Pipe()
    with zipfile.ZipFile(pipe, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in _members(project, viewer):
            # Level 0 and not ZIP_STORED, which some readers refuse in a zip that was streamed.
            archive.compresslevel = 0 if name.endswith(PACKED_ALREADY) else 1
            if isinstance(content, bytes):
                archive.writestr(name, content)
            else:
                with tempfile.TemporaryFile() as file:
                    content(file)
                    large = file.tell() > zipfile.ZIP64_LIMIT // 2
                    file.seek(0)
                    with archive.open(name, "w", force_zip64=large) as member:
                        while chunk := file.read(CHUNK):
                            member.write(chunk)
                            yield pipe.drain()
            yield pipe.drain()
    yield pipe.drain()


def _members(project: Project, viewer: User) -> Iterator[Member]:
    yield "README.txt", render_to_string("record/readme.txt", {"project": project}).encode()
    yield "project.json", _as_json(_description(project))
    for dataset in project.datasets.exclude(table_file="").order_by("number"):
        name = f"data/dataset-{dataset.number}.{suffix_of(dataset, 'csv')}"
        yield name, partial(write_rows, dataset, None, "csv")
    runs = Run.objects.filter(project=project).order_by("number")
    listed = runs.listed().select_related("project__course", "split", "by", "evaluation__goal")
    yield "runs.csv", to_csv(RUN_HEADS, (_run_row(run, viewer) for run in listed.iterator()))
    for split in project.splits.exclude(parts_file="").order_by("number"):
        ids = split.load().ids
        parts = pd.Series(parts_of(split, ids), ids)
        frame = pd.DataFrame({"row_id": ids, "part": parts})
        yield f"data/split-{split.number}.csv", partial(write_csv, frame)
        shown = parts[(parts != "test") & ~np.isin(ids, seal_on(split.dataset).ids)]
        for run in _in_batches(runs.filter(split=split).exclude(evaluation=None)):
            run.project = project
            yield from _run_members(run, shown, viewer)
    for pool in project.pools.exclude(file="").order_by("number"):
        yield f"pools/pool-{pool.number}.zip", partial(_write_pool, pool)
    for tally in project.tallies.order_by("number"):
        yield f"tallies/tally-{tally.number}.csv", to_csv(*team_sheet(tally, viewer))


def _in_batches(runs: RunQuerySet) -> Iterator[Run]:
    """Not `iterator`, whose cursor would hold SQLite's lock while a slow client reads."""
    after, ordered = 0, runs.in_full().order_by("number")
    while batch := list(ordered.filter(number__gt=after)[:RUNS_A_QUERY]):
        yield from batch
        after = batch[-1].number


def _run_members(run: Run, shown: "pd.Series[str]", viewer: User) -> Iterator[Member]:
    folder, said = f"runs/{run.number}", _predictions(run, shown)
    yield f"{folder}/recipe.json", _as_json(run.recipe)
    yield f"{folder}/report.json", _as_json(report_for(run, viewer))
    in_train = said["part"] == "train"
    yield f"{folder}/predictions.csv", partial(write_csv, said[~in_train])
    # Most rows are here, and spelling out and deflating their numbers was most of a zip's cost.
    if in_train.any():
        yield f"{folder}/train-predictions.parquet", partial(_write_parquet, said[in_train])


def _description(project: Project) -> dict[str, object]:
    datasets = project.datasets.exclude(table_file="").select_related("parent")
    splits = project.splits.exclude(parts_file="").select_related("dataset")
    looks = project.test_looks.select_related("run", "goal").order_by("id")
    return {
        "format": FORMAT,
        "exported": timezone.now(),
        "name": project.name,
        "about": project.about,
        "goals": [
            {"goal": it.number, "reason": it.reason, **it.stored}
            for it in project.goals.order_by("number")
        ],
        "datasets": [
            {
                "dataset": it.number,
                "name": it.name,
                "made_from": it.parent.number if it.parent else None,
                "change": it.change,
                "rows": it.rows,
                "columns": [{"name": column.name, "type": column.type} for column in it.columns],
            }
            for it in datasets.order_by("number")
        ],
        "splits": [_split_entry(it) for it in splits.order_by("number")],
        "pools": [
            {"pool": it.number, "id": it.pk, "name": it.name, "images": it.images}
            for it in project.pools.exclude(file="").order_by("number")
        ],
        "tallies": [
            {"tally": number, "run": run}
            for number, run in project.tallies.order_by("number").values_list(
                "number", "run__number"
            )
        ],
        "test_looks": [
            {"run": it.run.number, "goal": it.goal.number, "error": it.error, "when": it.created}
            for it in looks
        ],
    }


def _split_entry(split: Split) -> dict[str, object]:
    return {
        "split": split.number,
        "dataset": split.dataset.number,
        "target": split.target.column,
        "plan": split.plan,
        "sizes": split.sizes,
        "findings": split.findings,
    }


def _run_row(run: Run, viewer: User) -> list[Cell]:
    row: list[Cell] = [run.number, run.split.number, run.status, run.recipe.model, run.settings]
    row += [", ".join(run.recipe.drop), run.hypothesis, run.note, str(run.by or "")]
    row.append(run.created.isoformat(timespec="seconds"))
    if scored := run.evaluation:
        row += [scored.goal.number, scored.metric, scored.train_error]
        row += [scored.dev_error, scored.dev_low, scored.dev_high, verdict_for(run, viewer)]
    return row + [None] * (len(RUN_HEADS) - len(row))


def _predictions(run: Run, parts: "pd.Series[str]") -> pd.DataFrame:
    """`parts` has the rows that may be shown, by id."""
    with run.outputs_file.open("rb") as stored:
        outputs = Predicted.load(stored)
    parts = parts[np.isin(parts.index, outputs.predictions.ids)]
    said, classes = outputs.predictions.of(parts.index.to_numpy()), outputs.classes
    columns: dict[str, object] = {"row_id": said.ids, "part": parts.array}
    if labels := run.split.target.labels:
        for label, marks in zip(labels, said.values.T, strict=True):
            columns[f"predicted {label.column}"] = _spelt(marks, label.classes)
    elif run.split.target.task == "loss":
        columns["loss"] = said.values
    else:
        columns["predicted"] = _spelt(said.values, classes) if classes else said.values
    if said.probabilities is not None:
        names = (f"probability of {name}" for name in outputs.classes)
        columns |= zip(names, said.probabilities.T, strict=True)
    return pd.DataFrame(columns)


def _write_parquet(frame: pd.DataFrame, file: IO[bytes]) -> None:
    # Dictionaries and statistics of the numbers would double the time.
    words = frame.select_dtypes("category").columns.tolist()
    frame.to_parquet(
        file, index=False, compression="zstd", use_dictionary=words, write_statistics=False
    )


def _write_pool(pool: Pool, file: IO[bytes]) -> None:
    with zipfile.ZipFile(file, "w") as archive:
        for number, image in enumerate(pool.load(), start=1):
            archive.writestr(f"{number:04}.jpg", image)


def _spelt(codes: NDArray[np.float64], classes: tuple[str, ...]) -> pd.Categorical:
    return pd.Categorical.from_codes(codes.astype(int), pd.Index(classes, dtype="str"))


def _as_json(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value))
