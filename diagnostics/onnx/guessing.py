"""Fills in what a team has not declared, from the graph and the data."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace

from diagnostics.onnx.declaration import Declaration, Port, Signature
from diagnostics.outside.answers import ClassNames
from diagnostics.table import Table
from diagnostics.target import Target

WORDY = ("category", "boolean")


def complete(
    given: Declaration, signature: Signature, table: Table, columns: Sequence[str], target: Target
) -> Declaration:
    """`columns` are the inputs that the client hands to a notebook."""
    inputs = {it.name: _features(it, table, columns) for it in signature.inputs}
    likeliest = [it for it in signature.outputs if "prob" in it.name.lower()] or signature.outputs
    first = signature.inputs[0].name
    filled = replace(
        given,
        inputs=inputs | {name or first: listed for name, listed in given.inputs.items() if listed},
        output=given.output or likeliest[0].name,
        classes=given.classes or _classes(signature.labels, target),
    )
    if (port := next(filter(is_image, signature.inputs), None)) is None:
        return filled
    _, count, height, width = image_shape(port)
    return replace(
        filled,
        size=given.size or ((height, width) if height and width else None),
        channels=given.channels or ("grey" if count == 1 else "rgb"),
        pixels=given.pixels or ("0..1" if port.dtype.startswith("float") else "0..255"),
    )


def is_image(port: Port) -> bool:
    return len(port.shape) == 4 or (len(port.shape) == 3 and 1 not in port.shape[1:])


def image_shape(port: Port) -> tuple[bool, int | None, int | None, int | None]:
    """Whether the channels come first, then their number, the height and the width."""
    if len(port.shape) == 3:
        return False, 1, port.shape[1], port.shape[2]
    _, first, second, third = port.shape
    if third in (1, 3) and first not in (1, 3):
        return False, third, first, second
    return True, first, second, third


def row_width(port: Port) -> int | None:
    lengths = [it for it in port.shape[1:] if it]
    return math.prod(lengths) if len(lengths) == len(port.shape) - 1 else None


def categories_of(table: Table, name: str) -> tuple[str, ...]:
    """Sorted, as pandas and scikit-learn number them."""
    return tuple(sorted(table.frame[name].cat.categories))


def _features(port: Port, table: Table, columns: Sequence[str]) -> tuple[str, ...]:
    def of_type(*types: str) -> list[str]:
        return [name for name in columns if table.column(name).type in types]

    # skl2onnx gives each column of a DataFrame an input, named as far as an identifier allows.
    named = [it for it in columns if port.name in (it, re.sub(r"\W", "_", it))]
    if is_image(port) or not of_type("number", "text", *WORDY):
        return tuple(of_type("image")[:1])
    if named and row_width(port) == 1:
        return (named[0],)
    if port.dtype == "object":
        return tuple(of_type("text", *WORDY))
    # In the order of pandas.get_dummies.
    hot = [f"{name}={it}" for name in of_type(*WORDY) for it in categories_of(table, name)]
    ways = [of_type("number", *WORDY), of_type("number") + hot, of_type("number")]
    return tuple(next((it for it in ways if len(it) == row_width(port)), ways[0]))


def _classes(labels: Sequence[str], target: Target) -> tuple[str, ...]:
    places = [ClassNames(target.classes).find(label) for label in labels]
    known = tuple(target.classes[at] for at in places if at is not None)
    # Labels that are no classes are a label encoder's 0, 1, 2.
    return known if len(known) == len(labels) > 0 else target.classes
