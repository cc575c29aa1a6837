"""Images that show the same picture, though resized, recompressed, turned or mirrored."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from diagnostics.images import pixels
from diagnostics.splitting.cells import Ints, firsts, numbered
from diagnostics.splitting.linking import linked

SIDE = 16
MOST_DISTANCE = 0.04
SAME_TINT = 8
# Handwritten ones all look alike. So versions must be much nearer to each other than to the
# first picture beyond this many, which is taken to be a stranger.
MOST_VERSIONS = 12
STANDS_OUT = 0.08
BLOCK = 512
# How many numbers stand for a picture while pairs are ruled out.
SKETCH = 32

Pictures = NDArray[np.float32]


def thumbnails(images: "pd.Series[bytes]") -> Pictures:
    """Shaped (images, SIDE, SIDE, 3). A missing image is black."""
    small = np.zeros((len(images), SIDE, SIDE, 3), np.float32)
    for at, image in enumerate(images):
        if isinstance(image, bytes):
            small[at] = pixels(image, SIDE)
    return small


def lookalikes(images: "pd.Series[bytes]") -> Ints:
    """A number for each image that the other versions of its picture share."""
    files = numbered(images)
    small = thumbnails(images.iloc[firsts(files)])
    grey = small.mean(axis=3)
    tints = small.mean(axis=(1, 2)) - grey.mean(axis=(1, 2))[:, None]
    # Both ways, because noise can tip a nearly symmetric picture into another upright position.
    one, other = np.hstack([*_alike(grey), *_alike(_upright(grey))])
    same_tint = np.abs(tints[one] - tints[other]).max(axis=1) <= SAME_TINT
    pictures = linked(len(grey), one[same_tint], other[same_tint])
    return numbered(np.where(images.isna(), -1 - np.arange(len(files)), pictures[files]))


def _upright(grey: Pictures) -> Pictures:
    """Each picture mirrored and turned until its brightness leans the same way."""
    ramp = np.linspace(-1, 1, SIDE)
    down, across = (grey.mean(axis=axis) @ ramp for axis in (2, 1))
    grey = np.where((down < 0)[:, None, None], grey[:, ::-1], grey)
    grey = np.where((across < 0)[:, None, None], grey[:, :, ::-1], grey)
    return np.where((np.abs(down) < np.abs(across))[:, None, None], grey.swapaxes(1, 2), grey)


def _alike(grey: Pictures) -> Iterator[Ints]:
    """Pairs of pictures, as arrays of two rows."""
    # Edges, because photographs on one backdrop have much the same brightness everywhere.
    edges = np.hstack([np.diff(grey, axis=axis).reshape(len(grey), -1) for axis in (1, 2)])
    edges /= np.linalg.norm(edges, axis=1, keepdims=True).clip(1e-6)
    sketches = _sketches(edges)
    for start in range(0, len(edges), BLOCK):
        block = np.arange(start, min(start + BLOCK, len(edges)))
        # With room for rounding, so that the sketches rule out no pair that the edges would keep.
        suspects = _with_a_match(sketches, block, start, MOST_DISTANCE + 1e-3)
        matched = _with_a_match(edges, suspects, start, MOST_DISTANCE)
        distances = 1 - edges[matched] @ edges.T
        allowed = np.full(len(matched), MOST_DISTANCE)
        if len(edges) > MOST_VERSIONS:
            strangers = np.partition(distances, MOST_VERSIONS, axis=1)[:, MOST_VERSIONS]
            allowed = np.minimum(allowed, strangers * STANDS_OUT)
        one, other = np.nonzero(distances < allowed[:, None] - 1e-5)
        yield np.stack([matched[one], other])


def _with_a_match(vectors: Pictures, rows: Ints, start: int, distance: float) -> Ints:
    """Those of `rows` that are within `distance` of another from `start` on."""
    likeness = vectors[rows] @ vectors[start:].T
    likeness[np.arange(len(rows)), rows - start] = 0
    return np.compress(likeness.max(axis=1) >= 1 - distance, rows)


def _sketches(edges: Pictures) -> Pictures:
    """The leading principal components, and the length of the rest.

    By the Cauchy-Schwarz inequality, two sketches are at least as alike as their pictures.
    """
    some = edges[:: len(edges) // 2_000 + 1]
    axes = np.linalg.svd(some, full_matrices=False)[2][: SKETCH - 1]
    leading = edges @ axes.T
    rest = np.einsum("ij,ij->i", edges, edges) - np.einsum("ij,ij->i", leading, leading)
    return np.column_stack([leading, np.sqrt(rest.clip(0))])
