"""Images that show the same picture, though resized, compressed again or a little brighter."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from diagnostics.images import pixels
from diagnostics.splitting.cells import Ints, firsts, numbered
from diagnostics.splitting.linking import linked

SIDE = 16
SAME_EDGES = 0.97
SAME_TINT = 8
# More different files than this that all look alike are a style of picture, not one picture.
MOST_VERSIONS = 12
BLOCK = 512


def thumbnails(images: "pd.Series[bytes]") -> NDArray[np.float32]:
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
    # Edges, because photographs on one backdrop have much the same brightness everywhere.
    edges = np.hstack([np.diff(grey, axis=axis).reshape(len(grey), -1) for axis in (1, 2)])
    edges /= np.linalg.norm(edges, axis=1, keepdims=True).clip(1e-6)
    tints = small.mean(axis=(1, 2)) - grey.mean(axis=(1, 2))[:, None]
    pairs = []
    for start in range(0, len(edges), BLOCK):
        alike = edges[start : start + BLOCK] @ edges.T >= SAME_EDGES
        alike[alike.sum(axis=1) > MOST_VERSIONS] = False
        one, other = np.nonzero(alike)
        same_tint = np.abs(tints[start + one] - tints[other]).max(axis=1) <= SAME_TINT
        pairs.append(np.stack([start + one, other])[:, same_tint])
    one, other = np.hstack(pairs)
    pictures = linked(len(edges), one, other)
    style = np.bincount(pictures)[pictures] > MOST_VERSIONS
    pictures = np.where(style, len(edges) + np.arange(len(edges)), pictures)
    return numbered(np.where(images.isna(), -1 - np.arange(len(files)), pictures[files]))
