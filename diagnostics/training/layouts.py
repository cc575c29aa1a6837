"""Learns a layout from one fit's own rows: scales, the order of categories, the useful terms."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from diagnostics.predictor.compiled import Floats, Ints
from diagnostics.predictor.encoder import Encoder
from diagnostics.predictor.features import Features, Sparse
from diagnostics.predictor.layout import Layout
from diagnostics.predictor.text import LENGTH

# A category with fewer rows than this is not placed by its labels, which would be mostly luck.
ROWS_TO_RANK = 10


def learn_layout(
    encoder: Encoder,
    features: Features,
    rows: Ints,
    outcomes: sparse.csr_array,
    *,
    for_trees: bool,
    max_terms: int | None,
    without: Sequence[str],
) -> Layout:
    """`outcomes` has a column for each class, or one for a quantity, for `rows` alone.

    Whatever never varies among these rows is left out, so no weight goes untrained.
    """
    skip_dense, skip_terms = encoder.owned_by(without)
    numbers, gaps, categories = list[int](), list[int](), list[int]()
    scaling, tables = list[tuple[float, float]](), list[Ints]()
    # All of an embedding is missing at once, so one mark of the gap is enough.
    repeats = np.zeros(len(skip_dense), bool)
    for name in encoder.backbones:
        repeats[np.flatnonzero(encoder.owned_by([name])[0])[1:]] = True
    for position in np.flatnonzero(~skip_dense).tolist():
        values = features.dense[:, position][rows]
        if levels := encoder.levels[position]:
            codes = values.astype(np.int64)
            counts = np.bincount(codes, minlength=levels)
            if np.count_nonzero(counts) > 1:
                categories.append(position)
                tables.append(_ranks(codes, counts, outcomes) if for_trees else counts)
            continue
        known = values[~np.isnan(values)]
        has_gaps = 0 < len(known) < len(values)
        if has_gaps and not for_trees and not repeats[position]:
            gaps.append(position)
        if len(known) and (known.min() < known.max() or (has_gaps and for_trees)):
            numbers.append(position)
            scaling.append(_robust_scaling(known) if for_trees else standard_scaling(known))

    scales = np.array([scale for _, scale in scaling], np.float64)
    for name in () if for_trees else encoder.backbones:
        # An embedding is scaled as a whole, to weigh as much as a text's terms do. Feature by
        # feature, its faint directions would be blown up and the usual penalty would be too weak.
        own = encoder.owned_by([name])[0][numbers]
        scales[own] = np.sqrt((scales[own] ** 2).sum()) / LENGTH
    width = len(numbers) + len(gaps)
    table = np.concatenate([np.empty(0, np.int64), *tables])
    if for_trees:
        width += len(categories)
    else:
        table, width = _slots(table > 0, width)
    terms, width = _slots(_useful_terms(features, rows, outcomes, ~skip_terms, max_terms), width)
    sizes = encoder.levels[categories]
    return Layout(
        for_trees,
        width,
        np.array(numbers, np.int64),
        np.array(gaps, np.int64),
        np.array(categories, np.int64),
        np.array([centre for centre, _ in scaling], np.float64),
        scales,
        sizes.cumsum() - sizes,
        table,
        terms,
    )


def as_scipy(matrix: Sparse, width: int) -> sparse.csr_array:
    # scikit-learn wants 32-bit indices wherever they are enough.
    starts = matrix.starts.astype(np.int32) if matrix.starts[-1] < 2**31 else matrix.starts
    return sparse.csr_array((matrix.values, matrix.slots, starts), (matrix.rows, width))


def from_scipy(matrix: sparse.csr_array) -> Sparse:
    return Sparse(matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32), matrix.data)


def standard_scaling(values: Floats) -> tuple[float, float]:
    """Mean and standard deviation, worked out so that no square can overflow."""
    largest = float(np.abs(values).max()) or 1.0
    shrunk = values / largest
    return float(shrunk.mean()) * largest, float(shrunk.std()) * largest or 1.0


def _robust_scaling(values: Floats) -> tuple[float, float]:
    """Trees compare float32s and ignore steps under 1e-7, which would lose timestamps and tiny
    units. Medians keep the ordinary values apart however wild the largest one is."""
    sample = np.sort(values[:: 1 + len(values) // 2_000])
    centre = float(sample[len(sample) // 2])
    away = np.abs(values / 2 - centre / 2)
    away = away[away > 0]
    away = np.sort(away[:: 1 + len(away) // 2_000])
    # A power of two divides without rounding.
    return centre, float(2 ** np.floor(np.log2(away[len(away) // 2]))) if len(away) else 1.0


def _slots(kept: NDArray[np.bool_], first: int) -> tuple[Ints, int]:
    return np.where(kept, first + kept.cumsum() - 1, -1), first + int(kept.sum())


def _ranks(codes: Ints, counts: Ints, outcomes: sparse.csr_array) -> Ints:
    """Lines categories up by their labels, so that one cut parts the low from the high.

    When they differ no more than chance would make them, they stay in order of frequency: a tree
    would otherwise be handed noise that looks like its best feature.
    """
    width = outcomes.shape[1]
    cells = codes * width + outcomes.indices
    sums = np.bincount(cells, outcomes.data, len(counts) * width).reshape(-1, width)
    overall = sums.sum(axis=0) / len(codes)
    common = counts >= ROWS_TO_RANK
    lifts = np.where(common[:, None], sums / np.maximum(counts, 1)[:, None] - overall, 0)
    weighted = lifts * np.sqrt(counts)[:, None]
    by_chance = np.mean(outcomes.data**2) - (overall**2).sum()
    groups = int(common.sum())
    if groups < 2 or (weighted**2).sum() <= by_chance * (groups + 3 * np.sqrt(2 * groups)):
        return np.arange(len(counts))
    # With several classes, go along the direction in which the categories differ most.
    direction = np.linalg.svd(weighted, full_matrices=False)[2][0]
    return np.argsort(np.argsort((lifts @ direction).round(12), kind="stable"))


def _useful_terms(
    features: Features,
    rows: Ints,
    outcomes: sparse.csr_array,
    allowed: NDArray[np.bool_],
    most: int | None,
) -> NDArray[np.bool_]:
    """The terms that occur in these rows; if too many, those that go most with the labels."""
    if not allowed.any():
        return allowed
    terms = as_scipy(features.terms, len(allowed))[rows]
    kept: NDArray[np.bool_] = allowed & (terms.sum(axis=0) > 0)
    if most is not None and kept.sum() > most:
        found = terms.astype(bool).astype(np.float64)
        counts = found.sum(axis=0)
        sums = (found.T @ outcomes).toarray()
        lifts = sums - np.outer(counts, outcomes.sum(axis=0) / len(rows))
        # Classes are weighed by rarity, so that a small one gets its telling words too.
        scores = (lifts**2 / (outcomes.power(2).sum(axis=0) + 1e-12)).sum(axis=1) / (counts + 5)
        kept[np.argsort(-np.where(kept, scores, -1), kind="stable")[most:]] = False
    return kept
