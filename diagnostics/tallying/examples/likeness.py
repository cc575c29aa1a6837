"""How one column of the shown rows compares with the same column of the training rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from diagnostics.images import pixels
from diagnostics.metrics.rows import Floats

# A value is unusual when no more than this share of the training rows go as far.
RARE = 0.02


@dataclass(frozen=True)
class Likeness:
    """Each shown row's distance to every training row, and why its value is unusual, if it is."""

    shown: Floats
    training: Floats
    unusual: list[str]
    ordered: bool = True

    def distances(self, at: int) -> Floats:
        if self.training.ndim > 1:
            return np.asarray(np.abs(self.training - self.shown[at]).sum(axis=1))
        if not self.ordered:
            return np.asarray(0.5 * (self.training != self.shown[at]))
        if np.isnan(self.shown[at]):
            return np.asarray(0.5 * ~np.isnan(self.training))
        apart: Floats = np.abs(self.training - self.shown[at])
        apart[np.isnan(apart)] = 0.5
        return apart


def of_numbers(shown: "pd.Series[Any]", training: "pd.Series[Any]") -> Likeness:
    """Numbers and dates are compared by rank, so that neither units nor outliers decide."""
    known = np.sort(training.dropna().to_numpy())
    low, high = ("earlier", "later") if known.dtype.kind == "M" else ("lower", "higher")

    def shares(values: "pd.Series[Any]") -> Floats:
        """The shares of training values that are below each value, and not above it."""
        cells = values.to_numpy()
        # Values that come in order are found several times as fast.
        order, counts = np.argsort(cells), np.empty((2, len(cells)))
        counts[0, order] = np.searchsorted(known, cells[order], "left")
        counts[1, order] = np.searchsorted(known, cells[order], "right")
        return np.where(values.isna(), np.nan, counts / max(len(known), 1))

    def why(below: float, not_above: float) -> str:
        if np.isnan(below) or not len(known):
            return _why_missing(training)
        for side, share in ((high, below), (low, 1 - not_above)):
            if share == 1:
                return f"{side} than in any training row"
            if share >= 1 - RARE:
                return f"{side} than in {int(100 * share)}% of training rows"
        return ""

    ranks = shares(shown)
    return Likeness(ranks.mean(axis=0), shares(training).mean(axis=0), list(map(why, *ranks)))


def of_categories(shown: "pd.Series[Any]", training: "pd.Series[Any]") -> Likeness:
    codes, known = shown.cat.codes.to_numpy(np.intp), training.cat.codes.to_numpy(np.intp)
    counts = np.bincount(known + 1, minlength=len(shown.cat.categories) + 1)
    # Among many categories most are rare, and marking them all would say nothing.
    few = counts[1:] <= RARE * len(known)
    telling = counts[1:][few].sum() <= 5 * RARE * len(known)

    def why(code: int) -> str:
        if code < 0:
            return _why_missing(training)
        if not (telling and few[code]):
            return ""
        count = int(counts[code + 1])
        return f"in only {count:,} training row{'s' * (count != 1)}" if count else "not in training"

    return Likeness(
        codes.astype(float), known.astype(float), list(map(why, codes.tolist())), ordered=False
    )


def of_images(shown: "pd.Series[Any]", training: "pd.Series[Any]") -> Likeness:
    looks = (np.array([_look(image) for image in images]) for images in (shown, training))
    return Likeness(next(looks), next(looks), [""] * len(shown))


def _look(image: object) -> Floats:
    """The layout of an image and its mix of colours, which count about equally."""
    small = pixels(image, 16) if isinstance(image, bytes) else np.zeros((16, 16, 3), np.uint8)
    colours = np.bincount((small // 64 @ [16, 4, 1]).ravel(), minlength=64) / 256
    return np.concatenate([small.ravel() / small.size / 255 * 3, colours / 2]).astype(np.float32)


def _why_missing(training: "pd.Series[Any]") -> str:
    return "rarely missing in training" if training.isna().mean() <= RARE else ""
