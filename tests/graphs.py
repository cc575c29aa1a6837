"""Small ONNX models whose answers can be worked out by hand."""

import io

import numpy as np
from onnx import TensorProto, helper, numpy_helper
from PIL import Image

node = helper.make_node


def port(name, shape, kind=TensorProto.FLOAT):
    return helper.make_tensor_value_info(name, kind, shape)


def model_of(nodes, inputs, outputs=None, functions=(), **weights):
    held = [numpy_helper.from_array(np.asarray(it), name) for name, it in weights.items()]
    graph = helper.make_graph(nodes, "test", inputs, outputs or [port("y", None)], held)
    domains = {"": 18, "ai.onnx.ml": 3} | {it.domain: 1 for it in functions}
    opsets = [helper.make_opsetid(*it) for it in domains.items()]
    return helper.make_model(graph, opset_imports=opsets, ir_version=9, functions=functions)


def linear(weights, bias=0.0, batch=None, then="Identity"):
    weights = np.array(weights, np.float32).reshape(len(weights), -1)
    nodes = [node("Gemm", ["x", "w", "b"], ["z"]), node(then, ["z"], ["y"])]
    bias = np.resize(np.float32(bias), weights.shape[1])
    return model_of(nodes, [port("x", [batch, len(weights)])], w=weights, b=bias)


def by_tenure(batch=None):
    """For `customers`, reading tenure alone: the log odds of “yes” are 5 - tenure / 5."""
    return linear([-0.2], 5, batch).SerializeToString()


def chance_of_yes(tenure):
    return 1 / (1 + np.exp(np.asarray(tenure) / 5 - 5))


def mean_colour(side=16, channels_first=True):
    """Its three logits are the means of the three channels."""
    shape, axes = ([1, 3, side, side], [2, 3]) if channels_first else ([1, side, side, 3], [1, 2])
    mean = node("ReduceMean", ["x", "axes"], ["y"], keepdims=0)
    return model_of([mean], [port("x", shape)], axes=np.array(axes)).SerializeToString()


def photo(colour, size=(40, 30), format="PNG", **options):
    file = io.BytesIO()
    Image.new("RGB", size, tuple(map(int, colour))).save(file, format, **options)
    return file.getvalue()
