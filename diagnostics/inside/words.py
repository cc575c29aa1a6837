"""The words that push a model towards each class, found by giving it each word alone.

That works for every model. For a linear one on word counts it ranks words as their weights do.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from diagnostics.inside.results import TopWords, Word
from diagnostics.inside.scores import scores_of
from diagnostics.predictor import Predictor
from diagnostics.predictor.rows import Rows
from diagnostics.predictor.text import terms_in

CANDIDATES = 2_000
SHOWN = 12


def top_words(
    predictor: Predictor, column: str, texts: Sequence[str], contexts: Rows
) -> list[TopWords]:
    """`texts` are of training rows. Each word is tried in all `contexts`, for other inputs."""
    counts = Counter(it for text in texts for it in set(terms_in(text)) if " " not in it)
    common = sorted(counts, key=lambda word: (-counts[word], word))[:CANDIDATES]
    # One row's word says more about that row than about its class.
    words = [word for word in common if counts[word] > 1] or common
    if not words:
        return []
    answers = (predictor.predict_rows([{**row, column: it} for it in words]) for row in contexts)
    scores = np.mean(list(map(scores_of, answers)), axis=0)
    pushes, names = scores - np.median(scores, axis=0), predictor.target.classes
    if not names:
        pushes, names = np.hstack([pushes, -pushes]), ("higher", "lower")
    found = []
    for name, push in zip(names, pushes.T, strict=True):
        best = [at for at in np.argsort(-push, kind="stable")[:SHOWN] if push[at] > 1e-9]
        listed = (Word(words[at], float(f"{push[at]:.3g}"), counts[words[at]]) for at in best)
        found.append(TopWords(column, name, tuple(listed)))
    return found
