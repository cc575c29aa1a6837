"""An image as a few hundred numbers read from its pixels."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from diagnostics.predictor.compiled import Floats

SIDE = 48
GREY_GRID, COARSE_GRID, TONES = 12, 4, 4
WIDTH = GREY_GRID**2 + (3 + 4) * COARSE_GRID**2 + TONES**3


def picture_features(pictures: Sequence[bytes | None]) -> Floats:
    # Imported here so that a server of tables alone never loads the image codecs.
    from diagnostics.images import pixels

    features = np.full((len(pictures), WIDTH), np.nan)
    for row, picture in enumerate(pictures):
        if picture is not None:
            features[row] = _describe(pixels(picture, SIDE).astype(np.int64))
    return features


def _describe(colour: NDArray[np.int64]) -> Floats:
    """Brightness and colour by region, edges in four directions, and the share of each colour."""
    grey = colour.sum(axis=2)
    tones = (colour * TONES // 256 * [TONES**2, TONES, 1]).sum(axis=2)
    shares = np.bincount(tones.ravel(), minlength=TONES**3)
    # Square roots keep one busy region or one rare colour from outweighing the rest.
    return np.concatenate(
        [
            _pooled(grey, GREY_GRID),
            _pooled(colour, COARSE_GRID),
            np.sqrt(_pooled(edges_of(grey), COARSE_GRID)),
            np.sqrt(shares),
        ]
    )


def edges_of(grey: NDArray[np.int64]) -> NDArray[np.int64]:
    padded = np.pad(grey, 1, mode="edge")
    neighbours = (padded[1:-1, 2:], padded[2:, 1:-1], padded[2:, 2:], padded[2:, :-2])
    return np.stack([np.abs(grey - other) for other in neighbours], axis=2)


def _pooled(values: NDArray[np.int64], grid: int) -> NDArray[Any]:
    step = SIDE // grid
    return np.ravel(values.reshape(grid, step, grid, step, -1).sum(axis=(1, 3)))
