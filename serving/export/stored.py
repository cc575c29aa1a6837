"""A predictor's file, opened without loading the model, which the site never does."""

from dataclasses import dataclass, replace
from typing import IO

import msgspec

from diagnostics import arrays
from diagnostics.columns import Column
from diagnostics.predictor.predictor import FORMAT
from diagnostics.pretrained.backbones import Backbone
from diagnostics.target import Target

_Fields = dict[str, msgspec.Raw]


class _Encoder(msgspec.Struct):
    inputs: tuple[Column, ...]
    categories: dict[str, tuple[str, ...]]
    backbones: dict[str, Backbone] = {}


@dataclass(frozen=True)
class Outline:
    target: Target
    inputs: tuple[Column, ...]
    categories: dict[str, tuple[str, ...]]
    backbones: tuple[Backbone, ...]
    # Whether it is an uploaded ONNX model.
    graph: bool


def copy_predictor(source: IO[bytes], copy: IO[bytes]) -> Outline:
    """Leaves out each column's statistics. No answer uses them, and they cover sealed rows."""
    fields, held = arrays.load(source, "predictor", FORMAT, _Fields)
    encoder = msgspec.json.decode(fields["encoder"], type=_Encoder)
    inputs = tuple(
        replace(column, missing=0, distinct=0, mean=None, spellings=()) for column in encoder.inputs
    )
    bare = {**msgspec.json.decode(fields["encoder"], type=_Fields), "inputs": inputs}
    arrays.save(copy, "predictor", FORMAT, {**fields, "encoder": bare}, held)
    return Outline(
        msgspec.json.decode(fields["target"], type=Target),
        inputs,
        encoder.categories,
        tuple({it.key: it for it in encoder.backbones.values()}.values()),
        # A graph is stored as a list, and a fitted model as an object.
        graph=isinstance(msgspec.json.decode(fields["fitted"]), list),
    )
