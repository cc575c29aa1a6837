"""Reads an uploaded graph without running it. Call it only in a process that has limits."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import onnx
from google.protobuf.message import DecodeError, Message
from onnx import helper, inliner

from diagnostics.errors import Refused
from diagnostics.onnx.declaration import Port, Signature
from diagnostics.onnx.formats import EXPORTS
from diagnostics.phrases import some
from diagnostics.predictor.feeds import NUMBERS

_STANDARD = {"": "", "ai.onnx": "", "ai.onnx.ml": "ai.onnx.ml"}
# Bytes held for each byte of the file, as measured on a dense layer and on a random forest.
_MEMORY_OF_WEIGHTS, _MEMORY_OF_TREES = 3, 14


@dataclass(frozen=True)
class Vetted:
    # The graph and nothing else of the file. This is what runs.
    model: bytes
    signature: Signature
    # What it takes to hold the graph and a session of it, without a row's working memory.
    memory_bytes: int


def vet(content: bytes) -> Vetted:
    try:
        # From a string, so that no path in the file is ever followed.
        sent = onnx.load_model_from_string(content)
    except DecodeError as error:
        raise _refusal("This is not a whole ONNX model. Was the download cut short?") from error
    if not (sent.graph.input and sent.graph.output and sent.opset_import):
        raise _refusal("This is not a whole ONNX model: it lacks inputs, outputs or operators.")
    _refuse_external_data(sent)
    try:
        # Inlined, so that no function can go by the name of one of ONNX Runtime's own operators.
        graph = (inliner.inline_local_functions(sent) if sent.functions else sent).graph
    except (RuntimeError, onnx.checker.ValidationError) as error:
        raise _refusal(f"The model's functions cannot be read: {error!s:.300}") from error
    _refuse_custom_operators(graph)
    labels = _labels(graph)
    _unzip_maps(graph)
    opsets = {_STANDARD[it.domain]: it.version for it in _opsets(sent) if it.domain in _STANDARD}
    model = helper.make_model(
        graph,
        ir_version=sent.ir_version,
        opset_imports=[helper.make_opsetid(*it) for it in opsets.items()],
    )
    model.DiscardUnknownFields()
    plain, trees = model.SerializeToString(), any("Tree" in it.op_type for it in graph.node)
    memory = len(plain) * (_MEMORY_OF_TREES if trees else _MEMORY_OF_WEIGHTS)
    return Vetted(plain, _signature(graph, labels), memory)


def _refusal(message: str) -> Refused:
    return Refused(message, field="file")


def _opsets(model: onnx.ModelProto) -> list[onnx.OperatorSetIdProto]:
    return [*(it for own in model.functions for it in own.opset_import), *model.opset_import]


def _everything_in(message: Any) -> Iterator[Any]:
    """Subgraphs, functions, attributes and all, without a list of places to keep up to date."""
    yield message
    if isinstance(message, onnx.TensorProto):
        return  # Listing its fields would copy its weights.
    for described, value in message.ListFields():
        if described.message_type is not None:
            for part in [value] if isinstance(value, Message) else value:
                yield from _everything_in(part)


def _refuse_external_data(model: onnx.ModelProto) -> None:
    for part in _everything_in(model):
        if isinstance(part, onnx.TensorProto) and (part.data_location or part.external_data):
            raise _refusal(
                "This model keeps its weights in another file (external data). Save it as one "
                f"file.\nPyTorch: {EXPORTS['PyTorch']}\n"
                'Any other: onnx.save(onnx.load("model.onnx"), "whole.onnx")'
            )


def _refuse_custom_operators(graph: onnx.GraphProto) -> None:
    nodes = (it for it in _everything_in(graph) if isinstance(it, onnx.NodeProto))
    custom = [
        f"{domain}.{name}".lstrip(".")
        for domain, name in sorted({(str(it.domain), str(it.op_type)) for it in nodes})
        if domain not in _STANDARD or not onnx.defs.has(name, _STANDARD[domain])
    ]
    if custom:
        raise _refusal(
            f"This model uses custom operators: {some(custom)}. Only those of standard ONNX are "
            "run here. Export it again without extensions or a runtime's own optimisations."
        )


def _labels(graph: onnx.GraphProto) -> tuple[str, ...]:
    for node in reversed(graph.node):
        for attribute in node.attribute:
            if attribute.name.startswith("classlabels_"):
                words = [word.decode(errors="replace") for word in attribute.strings]
                return _storable(*words, *map(str, attribute.ints))
    return ()


def _unzip_maps(graph: onnx.GraphProto) -> None:
    """skl2onnx wraps its probabilities in a dictionary for each row. The plain array is wanted."""
    outputs = {it.name: it for it in graph.output}
    for node in graph.node:
        if node.op_type == "ZipMap" and node.output and node.output[0] in outputs:
            node.op_type, node.domain = "Identity", ""
            del node.attribute[:]
            plain = helper.make_tensor_type_proto(onnx.TensorProto.FLOAT, None)
            outputs[node.output[0]].type.CopyFrom(plain)


def _signature(graph: onnx.GraphProto, labels: tuple[str, ...]) -> Signature:
    weights = {it.name for it in graph.initializer}
    inputs = tuple(_port(it) for it in graph.input if it.name not in weights)
    if odd := [it.name for it in inputs if it.dtype not in (*NUMBERS, "object")]:
        raise _refusal(f"An input must be a tensor of numbers or text, unlike {some(odd)}.")
    outputs = tuple(it for it in map(_port, graph.output) if it.dtype.startswith("float"))
    if not (inputs and outputs):
        raise _refusal(
            "The model needs an input, and an output of probabilities, scores or a quantity. "
            "If it ends in an argmax, export it without that."
        )
    chosen = [it.name for it in map(_port, graph.output) if it.dtype in ("int64", "object")]
    return Signature(inputs, outputs, labels, chosen[0] if labels and len(chosen) == 1 else "")


def _port(value: onnx.ValueInfoProto) -> Port:
    tensor = value.type.tensor_type
    known = tensor.elem_type in helper.get_all_tensor_dtypes()
    dtype = helper.tensor_dtype_to_np_dtype(tensor.elem_type).name if known else "other"
    shape = tuple(it.dim_value if it.dim_value > 0 else None for it in tensor.shape.dim)
    return Port(_storable(value.name)[0], dtype, shape)


def _storable(*names: object) -> tuple[Any, ...]:
    """protobuf gives bytes for a name that is not UTF-8, and Postgres takes no null character."""
    if not all(isinstance(name, str) and "\0" not in name for name in names):
        raise _refusal("The model is damaged: one of its names is not text.")
    return names
