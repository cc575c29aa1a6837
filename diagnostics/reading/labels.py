"""Type a column of words: categories, yes and no, free text or identifiers."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from diagnostics.columns import Column, ColumnType
from diagnostics.errors import Refused
from diagnostics.phrases import listed, quoted
from diagnostics.reading import kinds
from diagnostics.reading.options import ColumnOptions
from diagnostics.reading.result import Answer, Question
from diagnostics.reading.typed import Piece, Typed
from diagnostics.reading.words import joined, sample

Codes = NDArray[np.int32]
_MOST_TO_COMPARE = 20_000


def type_words(name: str, pieces: Sequence[Piece], kind: ColumnType | None) -> Typed:
    words, codes, decided = _pool(name, pieces)
    notes = []
    asked = [piece.options.merges for piece in pieces if piece.options.merges is not None]
    merges = dict(pair for pairs in asked for pair in pairs)
    if (
        kind in (None, "boolean")
        and not asked
        and len(words) <= 8
        and kinds.false_and_true(words.to_pylist())
    ):
        merges = _lookalikes(words, codes)
    if merges:
        words, codes = _merge(words, codes, merges)
        notes.append(f"In “{name}”, {_described(merges)}.")

    missing = int(np.count_nonzero(codes < 0))
    pair = (
        _boolean_words(name, words, forced=kind == "boolean") if kind in (None, "boolean") else None
    )
    if kind is None:
        some = sample(words).to_pylist()
        present = len(codes) - missing
        kind = (
            "boolean" if pair else kinds.kind_of_words(name, some, len(words), present, len(codes))
        )
    column = Column(name, kind, missing, len(words), words=pair)
    if kind in ("text", "id"):
        cells = words.cast(pa.large_string()).take(pa.array(codes, mask=codes < 0))
        return Typed(column, pd.array(cells, dtype="str"), decided, notes)

    question = None
    if not asked and len(words) <= _MOST_TO_COMPARE and (alike := _lookalikes(words, codes)):
        question = _offer_merge(name, alike, len(pieces))
    # Sorted with each word once, not once a row. The gap goes last, where the code -1 finds it.
    order = pc.sort_indices(words)
    ranks = np.append(order.to_numpy().argsort(), -1).astype(np.min_scalar_type(-1 - len(words)))
    values = pd.Categorical.from_codes(ranks[codes], pd.Index(words.take(order), dtype="str"))
    decided = [replace(each, merges=tuple(merges.items()) or None) for each in decided]
    return Typed(column, values, decided, notes, question)


def _pool(name: str, pieces: Sequence[Piece]) -> tuple[pa.Array, Codes, list[ColumnOptions]]:
    """The different words of all the pieces, and each row's place among them: -1 for a gap."""
    texts = [piece.words.as_text() for piece in pieces]
    usual = [piece.gaps(among_values=False) for piece in pieces]
    if any(pc.equal(text.values, "NA").true_count for text in texts):
        some = pc.unique(pa.concat_arrays([sample(text.values) for text in texts])).to_pylist()
        others = [word for word in some if word != "NA" and word not in usual[0]]
        if not kinds.na_is_a_value(name, others):
            usual = [
                gaps | {"NA"}.difference(piece.options.not_missing or ())
                for gaps, piece in zip(usual, pieces, strict=True)
            ]
    found = [text.without(gaps) for text, gaps in zip(texts, usual, strict=True)]
    values = pa.concat_arrays([values for values, _ in found])
    if not pc.all(pc.string_is_ascii(values), min_count=0).as_py():
        # A Mac stores an accent apart from its letter, and web pages use no-break spaces.
        cells = [cell and unicodedata.normalize("NFC", cell) for cell in values.to_pylist()]
        values = pc.replace_substring(pa.array(cells, pa.string()), "\xa0", " ")
    encoded = values.dictionary_encode()
    starts = np.cumsum([len(text.values) for text in texts])[:-1]
    shares = np.split(encoded.indices.fill_null(-1).to_numpy(), starts)
    codes = joined([text.for_rows(each) for text, each in zip(texts, shares, strict=True)])
    decided = [ColumnOptions(name, missing=tuple(marks) or None) for _, marks in found]
    return encoded.dictionary, codes, decided


def _boolean_words(name: str, words: pa.Array, *, forced: bool) -> tuple[str, str] | None:
    if len(words) != 2:
        if forced:
            message = f"“{name}” has {len(words):,} different values, so it cannot be yes or no."
            raise Refused(message, field="columns")
        return None
    first, second = sorted(words.to_pylist())
    if pair := kinds.false_and_true([first, second]):
        return (first, second) if first.casefold() == pair[0] else (second, first)
    return (first, second) if forced else None


def likeness(word: str) -> str:
    """The same for words that differ only by case, spaces or a full stop."""
    return "".join(unicodedata.normalize("NFKC", word).casefold().split()).removesuffix(".")


def _lookalikes(words: pa.Array, codes: Codes) -> dict[str, str]:
    """From each word to the commonest one that differs only by case, spaces or a full stop."""
    groups: dict[str, list[int]] = defaultdict(list)
    texts = words.to_pylist()
    for code, word in enumerate(texts):
        groups[likeness(word)].append(code)
    if len(groups) == len(texts):
        return {}
    rows = np.bincount(codes + 1, minlength=len(texts) + 1)[1:]
    merges: dict[str, str] = {}
    for group in groups.values():
        usual = min(group, key=lambda code: (texts[code].endswith("."), -rows[code], texts[code]))
        merges |= {texts[code]: texts[usual] for code in group if code != usual}
    return dict(sorted(merges.items()))


def _merge(words: pa.Array, codes: Codes, merges: dict[str, str]) -> tuple[pa.Array, Codes]:
    renamed = [merges.get(word, word) for word in words.to_pylist()]
    encoded = pa.array(renamed, pa.string()).dictionary_encode()
    return encoded.dictionary, np.append(encoded.indices.to_numpy(), np.int32(-1))[codes]


def _described(merges: dict[str, str]) -> str:
    return listed([f"{quoted(old)} is read as {quoted(new)}" for old, new in merges.items()])


def _offer_merge(name: str, merges: dict[str, str], uploads: int) -> Question:
    pairs = listed([f"{quoted(old)} beside {quoted(new)}" for old, new in merges.items()])
    return Question(
        "merge-labels",
        name,
        f"“{name}” has {pairs}. They differ only by case, spaces or a full stop. Merge them?",
        (
            Answer.setting("Merge them", ColumnOptions(name, merges=tuple(merges.items()))),
            Answer.setting("Keep them apart", ColumnOptions(name, merges=())),
        ),
        tuple(range(uploads)),
    )
