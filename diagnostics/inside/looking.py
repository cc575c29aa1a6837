"""One look inside a predictor: which rows it uses, and all that it shows."""

import numpy as np
from numpy.typing import NDArray

from diagnostics.errors import Refused
from diagnostics.inside.layers import activations_of, filters_of
from diagnostics.inside.occlusion import heat_map, in_words
from diagnostics.inside.results import HeatMap, Inside, Sheet, TopWords
from diagnostics.inside.words import top_words
from diagnostics.predictions import Predictions
from diagnostics.predictor import Predictor
from diagnostics.predictor.graph import Graph
from diagnostics.progress import Progress, silent
from diagnostics.split import Split
from diagnostics.table import Table
from diagnostics.training.subsets import sample
from diagnostics.truth import truth

EXAMPLES = 6
_TEXTS = 20_000
_CONTEXTS = 3


def look_inside(
    table: Table,
    split: Split,
    predictor: Predictor,
    said: Predictions,
    *,
    sealed: NDArray[np.int64],
    row: int | None = None,
    progress: Progress = silent,
) -> Inside:
    """Neither test rows nor `sealed` ones are read. With `row`, only its image is explained."""
    names = [column.name for column in predictor.inputs]
    # Of an uploaded model only the answers are known, not the layers or how it reads words.
    ours = not isinstance(predictor.fitted, Graph)
    closed = np.union1d(sealed, split.ids_in("test"))
    if row is not None and (row in closed or row not in split.ids):
        raise Refused(f"Row {row} is sealed, or is not in this split.", field="row")
    maps, filters, activations, words = (
        list[HeatMap](),
        list[Sheet](),
        list[Sheet](),
        list[TopWords](),
    )
    for column in (it.name for it in predictor.inputs if it.type == "image"):
        pictured = np.setdiff1d(table.frame[column].dropna().index, closed)
        if row is None:
            ids = _examples(table, predictor, said, np.intersect1d(split.ids_in("dev"), pictured))
            filters += filters_of(predictor, column) if ours else []
        else:
            ids = np.intersect1d(pictured, row)
        labels = table.rows(ids, predictor.target.columns)
        for at, (cells, label) in enumerate(zip(table.rows(ids, names), labels, strict=True)):
            progress(0.9 * at / len(ids), f"Hiding patches of image {at + 1} of {len(ids)}")
            maps.append(heat_map(predictor, int(ids[at]), cells, column, in_words(label)))
        for first in ids[:1].tolist() if ours else []:
            activations += activations_of(predictor, column, first, table.frame[column].loc[first])
    if row is not None and not maps:
        raise Refused(f"Row {row} has no image that this model reads.", field="row")
    training = np.setdiff1d(split.ids_in("train"), closed)
    worded = [it.name for it in predictor.inputs if it.type == "text"]
    for column in worded if ours and row is None else []:
        progress(0.9 if maps else 0.3, f"Trying each word of “{column}”")
        texts = table.frame[column].loc[sample(training, _TEXTS).tolist()].dropna().tolist()
        contexts = table.rows(sample(training, _CONTEXTS if names[1:] else 1), names)
        # Left in, an image would be read again for every word.
        blank = dict.fromkeys(it.name for it in predictor.inputs if it.type == "image")
        words += top_words(predictor, column, texts, [it | blank for it in contexts])
    return Inside(tuple(maps), tuple(filters), tuple(activations), tuple(words))


def _examples(
    table: Table, predictor: Predictor, said: Predictions, ids: NDArray[np.int64]
) -> NDArray[np.int64]:
    """Half that it gets right and half that it gets wrong, as far as there are both."""
    said = said.of(np.intersect1d(ids, said.ids))
    if not len(said.ids):
        return said.ids
    actual = truth(table, predictor.target)[table.frame.index.get_indexer(said.ids.tolist())]
    misses = np.nan_to_num(np.abs(said.values - actual)).reshape(len(said.ids), -1).sum(axis=1)
    wrong = misses > (0 if predictor.target.classes else np.median(misses))
    # At random, since the surest examples would flatter the model and the worst would slander it.
    rights, wrongs = (np.random.default_rng(0).permutation(said.ids[it]) for it in (~wrong, wrong))
    wrongs = wrongs[: max(EXAMPLES // 2, EXAMPLES - len(rights))]
    return np.concatenate([rights[: EXAMPLES - len(wrongs)], wrongs])
