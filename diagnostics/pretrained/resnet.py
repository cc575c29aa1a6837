"""A ResNet's weights as an ONNX graph, so that running it needs no PyTorch."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

Weights = Mapping[str, NDArray[Any]]

SIDE = 224
# Of ImageNet's red, green and blue, which the network was trained to see standardised.
_MEAN = np.array([0.485, 0.456, 0.406], np.float32)
_SPREAD = np.array([0.229, 0.224, 0.225], np.float32)
_EPSILON = 1e-5


def standardised(picture: bytes) -> NDArray[np.float32]:
    """A normalised image as a batch of one. It is squeezed, since a crop could lose the subject."""
    from diagnostics.images import pixels

    colours = (pixels(picture, SIDE).astype(np.float32) / 255 - _MEAN) / _SPREAD
    return np.ascontiguousarray(colours.transpose(2, 0, 1)[None], np.float32)


def graph(weights: Weights, *, maps: bool = False) -> bytes:
    """From "image" to its embedding; with `maps`, to the first layer's and each stage's output.

    The depth and the widths are read from the weights, which have timm's and torchvision's names.
    """
    from onnx import NodeProto, TensorProto, helper, numpy_helper

    nodes, constants = list[NodeProto](), list[TensorProto]()

    def node(kind: str, *inputs: str, **attributes: Any) -> str:
        output = f"value{len(nodes)}"
        nodes.append(helper.make_node(kind, inputs, [output], **attributes))
        return output

    def convolved(value: str, name: str, norm: str, stride: int) -> str:
        # Batch normalisation is a fixed scale and shift by now, so it folds into the filters.
        scale = weights[f"{norm}.weight"] / np.sqrt(weights[f"{norm}.running_var"] + _EPSILON)
        shift = weights[f"{norm}.bias"] - weights[f"{norm}.running_mean"] * scale
        filters = weights[f"{name}.weight"] * scale[:, None, None, None]
        constants.append(numpy_helper.from_array(filters, name))
        constants.append(numpy_helper.from_array(shift, norm))
        pad = filters.shape[-1] // 2
        return node("Conv", value, name, norm, strides=[stride] * 2, pads=[pad] * 4)

    first = node("Relu", convolved("image", "conv1", "bn1", 2))
    value = node("MaxPool", first, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
    stages = {"first": first}
    for block in sorted(it.removesuffix(".conv2.weight") for it in weights if ".conv2." in it):
        halves = f"{block}.downsample.0.weight" in weights
        inner = node("Relu", convolved(value, f"{block}.conv1", f"{block}.bn1", 1 + halves))
        inner = convolved(inner, f"{block}.conv2", f"{block}.bn2", 1)
        if halves:
            value = convolved(value, f"{block}.downsample.0", f"{block}.downsample.1", 2)
        value = stages[block.partition(".")[0]] = node("Relu", node("Add", inner, value))
    outputs = list(stages.values()) if maps else [node("GlobalAveragePool", value)]
    whole = helper.make_graph(
        nodes,
        "resnet",
        [helper.make_tensor_value_info("image", TensorProto.FLOAT, [1, 3, SIDE, SIDE])],
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs],
        constants,
    )
    model = helper.make_model(whole, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    return bytes(model.SerializeToString())
