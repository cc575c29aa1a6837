"""From a row's cells to the tensors that an uploaded graph reads."""

import io
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from diagnostics.columns import plain_number
from diagnostics.errors import Refused
from diagnostics.predictor.compiled import require
from diagnostics.predictor.encoder import Cells, Encoder

Channels = Literal["rgb", "bgr", "grey"]
Resample = Literal["bilinear", "bicubic", "nearest"]
Tensor = NDArray[Any]
# Gives the tensor for the rows from one position up to another.
Filler = Callable[[Cells, slice], Tensor]

NUMBERS = ("float16", "float32", "float64", "uint8", "int8", "int16", "int32", "int64", "bool")
_LONGEST_SIDE = 8_192


class BadRow(Refused):
    """A row that the graph cannot answer. `row` is its position, counted from 0."""

    def __init__(self, row: int, fault: str) -> None:
        super().__init__(f"Row {row}: {fault}", field=f"rows[{row}]")
        self.row, self.fault = row, fault


@dataclass(frozen=True)
class Feature:
    column: str
    # One-hot: 1 where the column has this code, and otherwise 0.
    code: int | None = None


@dataclass(frozen=True)
class Picture:
    height: int
    width: int
    channels: Channels
    channels_first: bool
    resample: Resample
    # The shorter side is brought to this, and the centre is cut out. None squeezes in the whole.
    resize: int | None

    def pixels(self, normalised: bytes) -> Tensor:
        """From 0 to 255, with the channels last."""
        # Imported here so that a server of tables alone never loads the image codecs.
        from PIL import Image

        with Image.open(io.BytesIO(normalised), formats=["JPEG"]) as stored:
            image = stored.convert("L" if self.channels == "grey" else "RGB")
        resample = Image.Resampling[self.resample.upper()]
        if self.resize is None:
            image = image.resize((self.width, self.height), resample)
        else:
            # Rounded as torchvision's Resize and CenterCrop round.
            wide, high = (self.resize * side // min(image.size) for side in image.size)
            left, top = round((wide - self.width) / 2), round((high - self.height) / 2)
            box = (left, top, left + self.width, top + self.height)
            if max(wide, high) <= _LONGEST_SIDE:
                image = image.resize((wide, high), resample).crop(box)
            else:
                # A thin strip, enlarged whole, would take a gigabyte.
                scale = min(image.size) / self.resize
                part = (left * scale, top * scale, box[2] * scale, box[3] * scale)
                within = (*part[:2], min(part[2], image.width), min(part[3], image.height))
                image = image.resize((self.width, self.height), resample, within)
        values = np.atleast_3d(np.asarray(image))
        return values[..., ::-1] if self.channels == "bgr" else values


@dataclass(frozen=True)
class Feed:
    """One input of the graph. A number becomes (number - centre) / spread."""

    name: str
    dtype: str
    # Of one row.
    shape: tuple[int, ...]
    features: tuple[Feature, ...]
    centre: tuple[float, ...] = (0.0,)
    spread: tuple[float, ...] = (1.0,)
    picture: Picture | None = None
    # What stands for a gap. None is NaN.
    missing_number: float | None = None
    missing_code: float | None = None

    def check(self, encoder: Encoder) -> None:
        width = size = len(self.features)
        kinds = ["number", "category", "boolean", *["text"] * (self.dtype == "object")]
        if picture := self.picture:
            sides = picture.height, picture.width
            require(0 < min(sides) <= max(sides) <= (picture.resize or max(sides)), "image size")
            require(max(*sides, picture.resize or 0) <= _LONGEST_SIDE and size == 1, "image size")
            require(picture.resize != 0, "image size")
            width, kinds = 1 if picture.channels == "grey" else 3, ["image"]
            size = width * math.prod(sides)
        require(self.dtype in NUMBERS or (self.dtype == "object" and not picture), "type of input")
        require({it.column for it in self.features} <= set(encoder.names(*kinds)), "input columns")
        require(min(self.shape, default=1) > 0 and math.prod(self.shape) == size, "shape of input")
        require({len(self.centre), len(self.spread)} <= {1, width}, "scaling")

    def filler(self, encoder: Encoder) -> Filler:
        if self.picture:
            place = encoder.names("image").index(self.features[0].column)
            return partial(self._pictures, self.picture, place)
        if self.dtype == "object":
            return partial(self._words, encoder)
        numbers = encoder.names("number")
        place_of = {name: at for at, name in enumerate([*numbers, *encoder.categories])}
        places = np.array([place_of[it.column] for it in self.features])
        hot = np.array([it.code for it in self.features], np.float64)
        # The code that means a gap, for the features that are a category's code.
        counts = {name: len(known) for name, known in encoder.categories.items()}
        gaps = np.array([counts.get(it.column) for it in self.features], np.float64)
        return partial(self._numbers, places, hot, np.where(np.isnan(hot), gaps, np.nan))

    def _numbers(
        self, places: Tensor, hot: Tensor, gaps: Tensor, cells: Cells, rows: slice
    ) -> Tensor:
        raw = np.concatenate([cells.numbers[rows], cells.codes[rows]], axis=1)[:, places]
        values = np.where(np.isnan(hot), raw, raw == hot)
        if self.missing_number is not None:
            values[np.isnan(values)] = self.missing_number
        values[raw == gaps] = np.nan if self.missing_code is None else self.missing_code
        with np.errstate(all="ignore"):
            values = (values - self.centre) / self.spread
            tensor = values.astype(self.dtype)
        unfit = np.isinf(tensor) if tensor.dtype.kind == "f" else tensor != values
        if unfit.any():
            row, at = np.argwhere(unfit)[0].tolist()
            found = "missing" if np.isnan(values[row, at]) else plain_number(values[row, at])
            raise BadRow(
                rows.start + row,
                f"“{self.features[at].column}” is {found}, "
                f"which the model cannot take as {self.dtype}.",
            )
        return tensor.reshape(-1, *self.shape)

    def _words(self, encoder: Encoder, cells: Cells, rows: slice) -> Tensor:
        columns = []
        for name in (it.column for it in self.features):
            if name in encoder.categories:
                codes = cells.codes[rows, list(encoder.categories).index(name)].astype(int)
                columns.append(np.array([*encoder.categories[name], ""], object)[codes].tolist())
            elif name in encoder.vocabularies:
                texts = cells.texts[encoder.names("text").index(name)][rows]
                columns.append([text or "" for text in texts])
            else:
                numbers = cells.numbers[rows, encoder.names("number").index(name)]
                columns.append(["" if np.isnan(it) else plain_number(it) for it in numbers])
        return np.ascontiguousarray(np.array(columns, object).T).reshape(-1, *self.shape)

    def _pictures(self, picture: Picture, place: int, cells: Cells, rows: slice) -> Tensor:
        found = []
        for row, image in enumerate(cells.images[place][rows], rows.start):
            if image is None:
                raise BadRow(
                    row, f"“{self.features[0].column}” is missing, and the model needs it."
                )
            found.append(picture.pixels(image))
        values = (np.stack(found) - np.array(self.centre)) / self.spread
        values = values.transpose(0, 3, 1, 2) if picture.channels_first else values
        return np.ascontiguousarray(values, self.dtype).reshape(-1, *self.shape)
