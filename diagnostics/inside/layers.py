"""First-layer filters, and the maps of where in an image they fire."""

import io
import math
from collections.abc import Sequence

import numpy as np
from PIL import Image

from diagnostics.images import pixels
from diagnostics.inside.results import Sheet
from diagnostics.predictor import Predictor, pictures
from diagnostics.predictor.network import Network
from diagnostics.pretrained import resnet
from diagnostics.pretrained.backbones import Backbone
from diagnostics.pretrained.embedders import on_one_thread, resnet_weights

_MAPS = 8
_TEMPLATES = 32
_GAP = 3


def filters_of(predictor: Predictor, column: str) -> list[Sheet]:
    if backbone := predictor.encoder.backbones.get(column):
        filters = resnet_weights(backbone)["conv1.weight"].transpose(0, 2, 3, 1)
        # Some filters died in training, and stretching those would show only their noise.
        least = 0.1 * np.abs(filters).max()
        tiles = [0.5 + it / (2 * max(np.abs(it).max(), least)) for it in filters]
        about = (
            f"The {len(tiles)} filters that {backbone.title} slides over an image. Each looks for "
            "an edge or a patch of colour. They were learnt from other photos, not from yours."
        )
        return [Sheet("First-layer filters", about, _sheet(tiles, 42, across=8))]
    return _templates(predictor, column)


def activations_of(predictor: Predictor, column: str, row: int, picture: bytes) -> list[Sheet]:
    if backbone := predictor.encoder.backbones.get(column):
        return _stages(backbone, row, picture)
    grey = pixels(picture, pictures.SIDE).astype(np.int64).sum(axis=2)
    maps = [grey, *pictures.edges_of(grey).transpose(2, 0, 1)]
    about = (
        "From scratch, the first layer is fixed: brightness, then the change in it across, down "
        "and along both diagonals. The model gets their averages by region, and the colours."
    )
    return [Sheet("First layer", about, _sheet(list(map(_stretched, maps)), 96, across=5), row)]


def _stages(backbone: Backbone, row: int, picture: bytes) -> list[Sheet]:
    session = on_one_thread(resnet.graph(resnet_weights(backbone), maps=True))
    first, *stages = session.run(None, {"image": resnet.standardised(picture)})
    shown = (
        ("First layer", first, "Edges and colours."),
        ("Halfway", stages[(len(stages) - 1) // 2], "Textures and simple parts."),
        ("Last layer", stages[-1], "Whole things. Your model gets each map's average."),
    )
    sheets = []
    for title, (maps,), sees in shown:
        liveliest = np.argsort(-maps.std(axis=(1, 2)), kind="stable")[:_MAPS]
        about = f"{sees} The {len(liveliest)} of {len(maps)} maps that vary most; bright is active."
        tiles = [_stretched(maps[at]) for at in liveliest]
        sheets.append(Sheet(title, about, _sheet(tiles, 112, across=4), row))
    return sheets


def _templates(predictor: Predictor, column: str) -> list[Sheet]:
    """A linear model's or a network's first weights on the grid of brightness. Trees have none."""
    fitted, side = predictor.fitted, pictures.GREY_GRID
    if not isinstance(fitted.model, Network) or not fitted.layout.width:
        return []
    numbers, first = fitted.layout.numbers, fitted.model.weights[0]
    owned = predictor.encoder.owned_by([column])[0]
    weights = np.zeros((len(owned), first.shape[1]))
    weights[numbers] = first[: len(numbers)]
    grids = weights[owned][: side**2].T[:_TEMPLATES].reshape(-1, side, side, 1)
    signed = grids / (np.abs(grids).max() or 1)
    tiles = 1 - signed.clip(0) * [0.16, 0.63, 1] + signed.clip(None, 0) * [1, 0.55, 0.3]
    if len(fitted.model.weights) > 1:
        whose = f"the first {len(tiles)} units of the hidden layer"
    elif fitted.link == "quantity":
        whose = "the prediction"
    else:
        present = fitted.present[-first.shape[1] :][:_TEMPLATES]
        whose = ", ".join(f"“{predictor.target.classes[at]}”" for at in present)
    about = (
        f"The weights on brightness, region by region, for {whose}. Orange counts for it and "
        "blue against. Speckle with no shape means that it has learnt little from where things are."
    )
    return [Sheet("First-layer weights", about, _sheet(list(tiles), 72, across=4))]


def _stretched(values: np.ndarray) -> np.ndarray:
    return np.asarray((values - values.min()) / (np.ptp(values) or 1))


def _sheet(tiles: Sequence[np.ndarray], side: int, *, across: int) -> bytes:
    """`tiles` are grey or in colour, from 0 to 1."""
    across, step = min(across, len(tiles)), side + _GAP
    sheet = Image.new("RGBA", (across * step - _GAP, math.ceil(len(tiles) / across) * step - _GAP))
    for at, tile in enumerate(tiles):
        small = Image.fromarray((255 * tile).round().astype(np.uint8))
        corner = (at % across * step, at // across * step)
        sheet.paste(small.resize((side, side), Image.Resampling.NEAREST), corner)
    file = io.BytesIO()
    sheet.save(file, "PNG")
    return file.getvalue()
