"""What drove an image's prediction: hide one patch after another, and see what the answer loses."""

import base64
import io
from collections.abc import Mapping
from itertools import product
from typing import Any

import numpy as np
from PIL import Image

from diagnostics.columns import Cell
from diagnostics.inside.results import HeatMap
from diagnostics.inside.scores import scores_of
from diagnostics.predictor import Answer, Predictor
from diagnostics.predictor.compiled import Floats

# A patch covers two cells each way, and moves by one.
GRID = 8
_PATCHES = list(product(range(GRID - 1), repeat=2))
_FOR, _AGAINST = np.array([255, 96, 0]), np.array([0, 130, 255])
# Losses under this many log-odds are drawn faintly, even where they are an image's largest.
_SLIGHT = 0.5
_PLACES = (
    ("top left", "top", "top right"),
    ("left", "centre", "right"),
    ("bottom left", "bottom", "bottom right"),
)


def heat_map(
    predictor: Predictor, row_id: int, row: Mapping[str, Cell], column: str, actual: str
) -> HeatMap:
    picture = base64.b64decode(str(row[column]))
    with Image.open(io.BytesIO(picture)) as image:
        colours = np.asarray(image)
    own = predictor.predict_rows([row])
    # The whole image goes the same way as the patched ones, so that compression changes all alike.
    variants = [colours, *(_hidden(colours, *patch) for patch in _PATCHES)]
    answer = _one_by_one(predictor, [{**row, column: _as_cell(it)} for it in variants])
    place, explained = _explained(predictor, own)
    scores = scores_of(answer)[:, place]
    losses = (
        scores[0] - scores[1:] if own.probabilities is not None else abs(scores[0] - scores[1:])
    )
    sums, counts = np.zeros((2, GRID, GRID))
    for (down, across), loss in zip(_PATCHES, losses, strict=True):
        sums[down : down + 2, across : across + 2] += loss
        counts[down : down + 2, across : across + 2] += 1
    grid = sums / counts
    return HeatMap(
        row_id,
        column,
        actual,
        in_words(said) if isinstance(said := own.predictions[0], dict) else explained,
        _tell(answer, place, explained, losses),
        picture,
        _overlay(colours, grid, _SLIGHT if own.probabilities is not None else 1e-12),
        tuple(tuple(float(f"{it:.3g}") for it in line) for line in grid),
    )


def in_words(labels: Mapping[str, Cell]) -> str:
    """A row's known labels, each after its name if there are several."""
    return ", ".join(
        f"{name}: {value}" if len(labels) > 1 else str(value)
        for name, value in labels.items()
        if value is not None
    )


def _one_by_one(predictor: Predictor, rows: list[dict[str, Cell]]) -> Answer:
    """An uploaded model has a time limit for each request, which fifty images could pass."""
    answers = [predictor.predict_rows([row]) for row in rows]
    shares = [it.probabilities for it in answers if it.probabilities is not None]
    said: list[Any] = [it.predictions[0] for it in answers]
    return Answer(said, np.concatenate(shares) if shares else None, [])


def _explained(predictor: Predictor, own: Answer) -> tuple[int, str]:
    """Which column of the scores, and its name. Of several labels it is the likeliest."""
    said, classes = own.predictions[0], predictor.target.classes
    if own.probabilities is None:
        return 0, f"{said:.4g}"
    place = classes.index(said) if isinstance(said, str) else int(own.probabilities[0].argmax())
    return place, classes[place]


def _hidden(colours: np.ndarray, down: int, across: int) -> np.ndarray:
    """In the image's mean colour, which adds less of its own than black or grey would."""
    patched, (height, width) = colours.copy(), colours.shape[:2]
    rows = slice(down * height // GRID, -(-(down + 2) * height // GRID))
    columns = slice(across * width // GRID, -(-(across + 2) * width // GRID))
    patched[rows, columns] = colours.mean(axis=(0, 1))
    return patched


def _as_cell(colours: np.ndarray) -> str:
    file = io.BytesIO()
    Image.fromarray(colours).save(file, "BMP")
    return base64.b64encode(file.getvalue()).decode()


def _tell(hidden: Answer, place: int, predicted: str, losses: Floats) -> str:
    worst = int(losses.argmax())
    down, across = (round(2 * at / (GRID - 2)) for at in _PATCHES[worst])
    patch = f"Hiding a patch at the {_PLACES[down][across]}"
    if hidden.probabilities is None:
        if not losses[worst]:
            return "Hiding any one patch changes nothing."
        return f"{patch} moves the prediction most, to {hidden.predictions[worst + 1]:.4g}."
    before, after = (f"{it:.0%}" for it in hidden.probabilities[[0, worst + 1], place])
    if losses[worst] <= 0 or before == after:
        return f"No one patch decides it: whichever is hidden, “{predicted}” keeps its {before}."
    return f"{patch} takes “{predicted}” from {before} to {after}."


def _overlay(colours: np.ndarray, grid: Floats, slight: float) -> bytes:
    heat = (grid / max(np.abs(grid).max(), slight)).astype(np.float32)
    smooth = Image.fromarray(heat).resize(colours.shape[1::-1], Image.Resampling.BICUBIC)
    signed = np.asarray(smooth).clip(-1, 1)[..., None]
    weight, glow = 0.75 * np.abs(signed), np.where(signed > 0, _FOR, _AGAINST)
    # On grey, so that the glow cannot be taken for the image's own colour.
    mixed = colours.mean(axis=2, keepdims=True) * 0.8 * (1 - weight) + glow * weight
    file = io.BytesIO()
    Image.fromarray(mixed.astype(np.uint8)).save(file, "JPEG", quality=85)
    return file.getvalue()
