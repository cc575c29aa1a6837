"""Joins a graph to a table's columns as declared, giving an ordinary predictor."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from diagnostics import limits
from diagnostics.errors import Refused
from diagnostics.onnx.declaration import LARGEST_SIDE, Declaration, Port
from diagnostics.onnx.guessing import WORDY, categories_of, image_shape, is_image, row_width
from diagnostics.onnx.vetting import Vetted
from diagnostics.outside.answers import ClassNames
from diagnostics.phrases import some
from diagnostics.predictor import Predictor
from diagnostics.predictor.encoder import Encoder
from diagnostics.predictor.feeds import Feature, Feed, Picture
from diagnostics.predictor.graph import LARGEST_BATCH, Graph
from diagnostics.predictor.keeper import Keeper
from diagnostics.predictor.text import Vocabulary
from diagnostics.table import Table, no_such_column
from diagnostics.target import Target
from diagnostics.training.threads import cores

_MOST_PROCESSES = 4
# What is taken from a pixel of 0 to 255, and what it is then divided by.
_PIXELS = {"0..255": (0.0, 1.0), "0..1": (0.0, 255.0), "-1..1": (127.5, 127.5)}


@dataclass(frozen=True)
class Binder:
    """`columns` are those that a model may read: neither the target, nor ids that tell it."""

    vetted: Vetted
    table: Table
    columns: Sequence[str]
    target: Target

    @cached_property
    def _model(self) -> NDArray[np.uint8]:
        return np.frombuffer(self.vetted.model, np.uint8)

    @cached_property
    def _keeper(self) -> Keeper:
        return Keeper(self._model, min(cores(), _MOST_PROCESSES))

    def load(self) -> int:
        """Refuses a graph that no declaration could make work. Gives the bytes that it holds."""
        with self._keeper.process() as process:
            # A small file can unfold into large constants as it loads.
            return max(self.vetted.memory_bytes, process.loaded_bytes - limits.ONNX_PROCESS_BYTES)

    def bind(self, declared: Declaration) -> Predictor:
        """Takes a declaration that `complete` has filled in."""
        ports, outputs = self.vetted.signature.inputs, self.vetted.signature.outputs
        _require_among(list(declared.inputs), [it.name for it in ports], "input", "inputs")
        _require_among([declared.output], [it.name for it in outputs], "output", "output")
        categories = self._categories(declared)
        feeds = _scaled([self._feed(it, declared, categories) for it in ports], declared)
        read = {feature.column for feed in feeds for feature in feed.features}
        inputs = tuple(it for it in self.table.columns if it.name in read)
        encoder = Encoder(
            inputs,
            {name: known for name, known in categories.items() if name in read},
            {it.name: Vocabulary((), np.ones(1)) for it in inputs if it.type == "text"},
        )
        classes = len(self.target.classes)
        scores = (declared.scores or "logits") if classes else "quantity"
        order = self._order(declared.classes)
        graph = Graph(self._model, feeds, _batch(ports), declared.output, scores, order, classes)
        # One keeper serves every declaration that is tried.
        vars(graph)["keeper"] = self._keeper
        ignored = tuple(it.name for it in self.table.columns if it.name not in read)
        return Predictor(self.target, encoder, graph, ignored)

    def _categories(self, declared: Declaration) -> dict[str, tuple[str, ...]]:
        wordy = [it.name for it in self.table.columns if it.type in WORDY]
        wordy = [name for name in wordy if name in self.columns]
        own = {name: categories_of(self.table, name) for name in wordy}
        for name, listed in declared.categories.items():
            if name not in own:
                raise Refused(f"“{name}” is not an input with categories.", field="categories")
            if len(set(listed)) < len(listed) or set(listed).isdisjoint(own[name]):
                raise Refused(
                    f"List each category of “{name}” once. They are {some(own[name])}.",
                    field="categories",
                )
        return own | declared.categories

    def _order(self, classes: Sequence[str]) -> tuple[int, ...]:
        if classes and not self.target.classes:
            raise Refused(
                f"“{self.target.column}” is a quantity, with no classes.", field="classes"
            )
        names = ClassNames(self.target.classes)
        order = tuple(at for at in map(names.find, classes) if at is not None)
        if unknown := [it for it in classes if names.find(it) is None]:
            raise Refused(
                f"These are no classes of “{self.target.column}”: {some(unknown)}. "
                f"The classes are {some(self.target.classes)}.",
                field="classes",
            )
        if len(set(order)) < len(order) or len(order) == 1:
            raise Refused("List each of the model's classes once, two at least.", field="classes")
        return order

    def _feed(
        self, port: Port, declared: Declaration, categories: dict[str, tuple[str, ...]]
    ) -> Feed:
        features = tuple(self._feature(it, categories) for it in declared.inputs[port.name])
        types = [self.table.column(it.column).type for it in features]
        if types == ["image"] and port.dtype != "object":
            return _image_feed(port, features, declared)
        if not features or (is_image(port) and row_width(port) != len(features)):
            wanted = "one image column" if is_image(port) else "its columns"
            raise Refused(f"“{port.name}” ({port}) needs {wanted}.", field="inputs")
        takes = ("number", *WORDY, *["text"] * (port.dtype == "object"))
        for feature, kind in zip(features, types, strict=True):
            if kind not in takes or (port.dtype == "object" and feature.code is not None):
                raise Refused(
                    f"“{port.name}” ({port}) cannot take “{feature.column}”, "
                    f"which is {kind if feature.code is None else 'one-hot'}.",
                    field="inputs",
                )
        if (width := row_width(port)) not in (None, len(features)):
            raise Refused(
                f"“{port.name}” takes {width:,} features for a row, but {len(features):,} are "
                "listed. List them as the model was trained, with a one-hot one as "
                "column=category.",
                field="inputs",
            )
        shape = tuple(it or 1 for it in port.shape[1:]) if width else (len(features),)
        feed = Feed(port.name, port.dtype, shape, features, missing_code=declared.missing_code)
        return replace(feed, missing_number=declared.missing_number)

    def _feature(self, written: str, categories: dict[str, tuple[str, ...]]) -> Feature:
        """Also as pandas.get_dummies and scikit-learn's get_feature_names_out write it."""
        for text in (written, written.partition("__")[2]):
            if text in self.columns:
                return Feature(text)
            for name in filter(text.startswith, categories):
                rest, known = text.removeprefix(name).lstrip(), [*categories[name], "nan"]
                if rest[:1] in ("=", "_") and rest[1:].strip() in known:
                    return Feature(name, known.index(rest[1:].strip()))
        name = written.partition("=")[0].strip()
        if name in categories:
            message = f"“{written}” is no category of “{name}”, which has {some(categories[name])}."
        elif name in self.table.frame and name not in self.columns:
            message = f"A model may not read “{name}”: it is a label or an id, or made the split."
        else:
            message = no_such_column(written, self.columns)
        raise Refused(message, field="inputs")


def _require_among(names: Sequence[str], known: Sequence[str], what: str, field: str) -> None:
    if unknown := [name for name in names if name not in known]:
        raise Refused(f"The model has no {what} {some(unknown)}, only {some(known)}.", field=field)


def _batch(ports: Sequence[Port]) -> int | None:
    batch = max((port.shape[0] or 0 for port in ports if port.shape), default=0)
    if batch > LARGEST_BATCH:
        raise Refused(
            f"The model takes exactly {batch:,} rows at once; the limit is {LARGEST_BATCH:,}. "
            "Export it with an example of one row."
        )
    return batch or None


def _image_feed(port: Port, features: tuple[Feature, ...], declared: Declaration) -> Feed:
    if declared.size is None or max(declared.size) > LARGEST_SIDE:
        message = f"Give the height and width that the model takes, up to {LARGEST_SIDE:,}."
        raise Refused(message, field="size")
    channels, pixels = declared.channels or "rgb", declared.pixels or "0..1"
    count, (height, width) = 1 if channels == "grey" else 3, declared.size
    first = is_image(port) and image_shape(port)[0]
    shape = {
        2: (count * height * width,),
        3: (height, width) if count == 1 else (height, width, count),
    }.get(len(port.shape), (count, height, width) if first else (height, width, count))
    fixed = port.shape[1:] or shape
    if any(wanted not in (None, found) for wanted, found in zip(fixed, shape, strict=False)):
        raise Refused(
            f"“{port.name}” ({port}) cannot take a {channels} image of {height} × {width}.",
            field="size",
        )
    if declared.resize is not None and declared.resize < max(declared.size):
        raise Refused(f"That is too small to cut {height} × {width} from.", field="resize")
    if not port.dtype.startswith("float") and (pixels != "0..255" or declared.mean or declared.std):
        raise Refused(f"“{port.name}” takes whole numbers, from 0 to 255.", field="pixels")
    picture = Picture(height, width, channels, first, declared.resample, declared.resize)
    centre, spread = ((it,) for it in _PIXELS[pixels])
    return Feed(port.name, port.dtype, shape, features, centre, spread, picture)


def scaled_feeds(feeds: Sequence[Feed]) -> dict[str, int]:
    """The inputs that `mean` and `std` are for, and how many values each takes."""
    images = {it.name: 1 if it.picture.channels == "grey" else 3 for it in feeds if it.picture}
    numeric = {it.name: len(it.features) for it in feeds if it.dtype.startswith("float")}
    return dict(list(images.items())[:1]) or numeric


def _scaled(feeds: Sequence[Feed], declared: Declaration) -> tuple[Feed, ...]:
    widths = scaled_feeds(feeds)
    count = sum(widths.values())
    for field, values in (("mean", declared.mean), ("std", declared.std)):
        if len(values) not in (0, 1, count):
            each = "channel" if any(it.picture for it in feeds) else "feature"
            raise Refused(f"Give one number, or {count:,}: one for each {each}.", field=field)
    if not all(0 < it < math.inf for it in declared.std):
        raise Refused("A standard deviation must be above zero.", field="std")
    mean, std = np.resize(declared.mean or 0.0, count), np.resize(declared.std or 1.0, count)
    done, start = [], 0
    for feed in feeds:
        if width := widths.get(feed.name):
            own, start = slice(start, start + width), start + width
            centre, spread = feed.centre + mean[own] * feed.spread, std[own] * feed.spread
            feed = replace(feed, centre=tuple(centre.tolist()), spread=tuple(spread.tolist()))
        done.append(feed)
    return tuple(done)
