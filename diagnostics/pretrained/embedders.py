"""Backbones in memory. Each is loaded once in a process, however many predictors stand on it.

A value is embedded alone and on one thread, so its embedding cannot depend on the values sent
with it, or on the number of cores.
"""

import threading
from collections.abc import Sequence
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray

from diagnostics.pretrained import resnet
from diagnostics.pretrained.backbones import Backbone, read_weights

Vectors = NDArray[np.float32]

# The length that the network was tuned for. The rest of a text is not read.
TOKENS = 256
# Far more than that many tokens can cover, so that a whole book is not tokenised for nothing.
_CHARACTERS = 40 * TOKENS


class Embedder:
    def __init__(self, backbone: Backbone) -> None:
        self.backbone = backbone

    def one(self, value: Any) -> Vectors:
        raise NotImplementedError

    def many(self, values: Sequence[bytes | str]) -> Vectors:
        return np.array([self.one(value) for value in values], np.float32)


class _Pictures(Embedder):
    def __init__(self, backbone: Backbone) -> None:
        super().__init__(backbone)
        self._session = on_one_thread(resnet.graph(resnet_weights(backbone)))

    def one(self, value: bytes) -> Vectors:
        return np.ravel(self._session.run(None, {"image": resnet.standardised(value)})[0])


class _Sentences(Embedder):
    def __init__(self, backbone: Backbone) -> None:
        from tokenizers import Tokenizer, Truncation

        super().__init__(backbone)
        files = read_weights(backbone)
        self._session = on_one_thread(files["onnx/model.onnx"])
        tokenizer = Tokenizer.from_str(files["tokenizer.json"].decode())
        tokenizer.padding, tokenizer.truncation = None, Truncation(max_length=TOKENS)
        self._tokenizer = tokenizer.compile()

    def one(self, value: str) -> Vectors:
        text = value[:_CHARACTERS].encode(errors="replace").decode()
        ids = np.array([self._tokenizer.encode(text).ids], np.int64)
        given = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        mean = self._session.run(None, given)[0][0].mean(axis=0)
        return np.asarray(mean / np.sqrt((mean * mean).sum()), np.float32)


_in_use: WeakValueDictionary[str, Embedder] = WeakValueDictionary()
_loading = threading.Lock()


def embedder_of(backbone: Backbone) -> Embedder:
    """Its memory is given back when the last holder lets go of it."""
    with _loading:
        found = _in_use.get(backbone.key)
        if found is None:
            design = _Pictures if backbone.design == "resnet" else _Sentences
            found = _in_use[backbone.key] = design(backbone)
        return found


def resnet_weights(backbone: Backbone) -> resnet.Weights:
    from safetensors.numpy import load

    return load(read_weights(backbone)["model.safetensors"])


def on_one_thread(graph: bytes) -> Any:
    # Not at the top, because the predictor's package imports this module.
    from diagnostics.predictor.runtime import session

    return session(graph, threads=1)
