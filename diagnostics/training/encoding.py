"""Learns the encoder from a table's training rows, and passes tables through it."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from diagnostics.columns import Column
from diagnostics.errors import Refused
from diagnostics.phrases import listed
from diagnostics.predictions import Outputs, Predictions
from diagnostics.predictor import Predictor
from diagnostics.predictor.compiled import Floats, Ints
from diagnostics.predictor.encoder import Cells, Encoder
from diagnostics.predictor.features import Features
from diagnostics.predictor.fitted import Fitted
from diagnostics.predictor.text import Vocabulary, terms_in
from diagnostics.pretrained.backbones import BACKBONES, Backbone
from diagnostics.pretrained.choice import PRETRAINED
from diagnostics.pretrained.memory import embed
from diagnostics.split import Split
from diagnostics.table import Table
from diagnostics.target import Target

MAX_CATEGORIES = 1_000
MAX_TERMS = 20_000
# Counting every pair of words in more text than this costs much memory and finds little more.
VOCABULARY_CHARACTERS = 20_000_000


def learn_encoder(
    table: Table,
    target: Target,
    split: Split,
    rows: Ints,
    drop: Sequence[str],
    features: str | None = None,
) -> tuple[Encoder, list[str]]:
    """The encoder, and notes on each column that it leaves out or cuts down."""
    for name in drop:
        table.column(name, field="drop")
    inputs, notes = list[Column](), list[str]()
    categories, vocabularies = dict[str, tuple[str, ...]](), dict[str, Vocabulary]()
    backbones = dict[str, Backbone]()
    left_out: dict[str, list[str]] = {}
    for column in table.columns:
        name = column.name
        if name in target.columns:
            continue
        if reason := _reason_to_leave_out(table, column, split, rows, drop):
            left_out.setdefault(reason, []).append(f"“{name}”")
            continue
        inputs.append(column)
        if column.type in ("category", "boolean"):
            counts = table.frame[name].iloc[rows].value_counts(sort=False)
            # Ties go by name, so that the order of a file's rows or categories cannot matter.
            seen = sorted((-count, str(word)) for word, count in counts.items() if count)
            categories[name] = tuple(word for _, word in seen[:MAX_CATEGORIES])
            if len(seen) > MAX_CATEGORIES:
                notes.append(
                    f"“{name}” has {len(seen):,} categories. The {MAX_CATEGORIES:,} commonest "
                    "are learnt, and the rest are treated as missing."
                )
        elif features == PRETRAINED and column.type in BACKBONES:
            backbone = backbones[name] = BACKBONES[column.type]
            notes.append(
                f"“{name}” is read by {backbone.title} ({backbone.name}), whose weights stay "
                f"fixed. The model learns from the {backbone.width} features that it gives."
            )
        elif column.type == "text":
            vocabularies[name] = _learn_vocabulary(table.frame[name].iloc[rows].dropna())
    reasons = [f"Left out {why}: {listed(names)}." for why, names in left_out.items()]
    if not inputs:
        message = " ".join(["No column is left for a model to learn from.", *reasons])
        raise Refused(message, field="drop" if drop else None)
    return Encoder(tuple(inputs), categories, vocabularies, backbones), reasons + notes


def encode_table(encoder: Encoder, table: Table) -> Features:
    frame = table.frame
    codes = np.empty((len(frame), len(encoder.categories)))
    for place, (name, known) in enumerate(encoder.categories.items()):
        codes[:, place] = _codes(table.labels(name), known)
    cells = Cells(
        frame[encoder.names("number")].to_numpy(np.float64),
        codes,
        [frame[name].to_numpy("datetime64[us]") for name in encoder.names("date")],
        [[v if isinstance(v, bytes) else None for v in frame[n]] for n in encoder.names("image")],
        [
            [v if isinstance(v, str) else None for v in frame[n].tolist()]
            for n in encoder.names("text")
        ],
    )
    return encoder.encode(cells, embed)


def predict_table(predictor: Predictor, table: Table) -> Outputs:
    """A stored predictor's answers for every row, to score it again on another split."""
    wordy = {"category", "boolean", "text", "id"}
    for wanted in predictor.inputs:
        found = table.column(wanted.name).type
        if found != wanted.type and not {found, wanted.type} <= wordy:
            raise Refused(
                f"The model was trained with “{wanted.name}” as {wanted.type}, "
                f"but this table has it as {found}."
            )
    assert isinstance(predictor.fitted, Fitted)
    ids = table.frame.index.to_numpy(np.int64)
    answers = predictor.fitted.predict(encode_table(predictor.encoder, table), np.arange(len(ids)))
    return Outputs(
        predictor.target.classes,
        Predictions(ids, *answers),
        tuple(column.name for column in predictor.inputs),
        threshold=predictor.fitted.threshold,
    )


def _reason_to_leave_out(
    table: Table, column: Column, split: Split, rows: Ints, drop: Sequence[str]
) -> str | None:
    if column.name in drop:
        return "by choice"
    if column.name in split.plan.not_inputs:
        return "because the split is made by it"
    if column.type == "id":
        return "because an identifier says nothing about a new row"
    cells = table.frame[column.name]
    # Numbers go without pandas, whose cost for each call adds up in a wide table.
    values = cells.to_numpy()[rows] if column.type == "number" else cells.array[rows]
    if pd.isna(values).all() or np.all(values == values[0]):
        return "because it is the same in every training row"
    return None


def _codes(labels: "pd.Series[str]", known: tuple[str, ...]) -> Floats:
    code_of = {word: code for code, word in enumerate(known)}
    # pandas codes a gap as -1, which picks the entry added at the end.
    recoded = [code_of.get(word, len(known)) for word in labels.cat.categories] + [len(known)]
    return np.array(recoded, np.float64)[labels.cat.codes.to_numpy(np.int64)]


def _learn_vocabulary(column: "pd.Series[str]") -> Vocabulary:
    texts = column.iloc[:: 1 + int(column.str.len().sum()) // VOCABULARY_CHARACTERS].tolist()
    counts = Counter(term for text in texts for term in set(terms_in(text)))
    # A term in one text can only help to memorise it, unless there are very few texts.
    least = 2 if len(texts) >= 100 else 1
    common = sorted((-count, term) for term, count in counts.items() if count >= least)[:MAX_TERMS]
    found_in = np.array([-count for count, _ in common] + [0])
    idf = 1 + np.log((1 + len(texts)) / (1 + found_in))
    return Vocabulary(tuple(term for _, term in common), idf)
