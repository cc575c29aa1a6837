from functools import partial

import numpy as np
import pandas as pd

from diagnostics.errors import Refused
from diagnostics.predictor import Answer, Predictor
from diagnostics.predictor.feeds import BadRow
from diagnostics.progress import Progress, between
from diagnostics.reading.sheet import unused_name
from diagnostics.table import Table
from diagnostics.target import Target
from projects.files import store
from projects.jobs.work import Work
from projects.web.outages import outage_behind
from projects.web.spreadsheets import write_csv
from serving.batches.reading import read_like
from serving.models import Batch

WARNINGS = 20


def score(batch_id: int, work: Work) -> None:
    batch = Batch.objects.select_related("version__run__split__dataset").get(pk=batch_id)
    run = batch.version.run
    predictor, trained = run.load_predictor(), run.split.dataset
    with store.local_path(batch.file) as path:
        progress = between(work.progress, 0, 0.3)
        try:
            reading = read_like(path, batch.name, predictor.inputs, trained, progress)
        except Refused as refusal:
            if not outage_behind(refusal):
                Batch.objects.filter(pk=batch_id).update(rows=0)
            raise
    answers = _answers(predictor, reading.table, between(work.progress, 0.3, 0.9))
    work.progress(0.9, "Saving the predictions")
    scored = _beside(reading.table, predictor.target, answers)
    warnings = [warning for answer in answers for warning in answer.warnings]
    result = store.keep(partial(write_csv, scored), ".csv")
    with work.committing():
        Batch.objects.filter(pk=batch_id).update(
            result=result,
            file="",
            rows=len(scored),
            warnings=[*list(dict.fromkeys(warnings))[:WARNINGS], *reading.notes],
        )


def _answers(predictor: Predictor, table: Table, progress: Progress) -> list[Answer]:
    ids, names = table.frame.index.to_numpy(np.int64), [it.name for it in predictor.inputs]
    step, answers = predictor.rows_at_once, []
    for start in range(0, len(ids), step):
        progress(start / len(ids), "Predicting")
        try:
            answers.append(predictor.predict_rows(table.rows(ids[start : start + step], names)))
        except BadRow as bad:
            raise Refused(f"In row {start + bad.row + 1:,} of the file, {bad.fault}") from bad
    return answers


def _beside(table: Table, target: Target, answers: list[Answer]) -> pd.DataFrame:
    """The file's own columns, but for pictures, and then the answers."""
    said = pd.DataFrame([it for answer in answers for it in answer.predictions])
    said.columns = pd.Index([f"predicted {it.column}" for it in target.labels or [target]])
    if chances := [it.probabilities for it in answers if it.probabilities is not None]:
        heads = [f"probability of {name}" for name in target.classes]
        said = said.join(pd.DataFrame(np.concatenate(chances), columns=heads))
    own = table.frame[[column.name for column in table.columns if column.type != "image"]]
    # A file that was scored before keeps its earlier answers too.
    said = said.rename(columns=partial(unused_name, taken=set(own.columns)))
    return own.join(said.set_axis(own.index))
