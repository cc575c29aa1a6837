"""Tiny made-up backbones in a models folder, and data with a known answer to find in it."""

import hashlib
import io
import json
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
from onnx import TensorProto, helper, numpy_helper
from PIL import Image
from safetensors.numpy import save

from diagnostics.pretrained.backbones import BACKBONES

GOOD, BAD = ["lovely", "superb", "great"], ["awful", "broken", "poor"]
FILLER = ["the", "phone", "is", "and", "battery", "very", "it", "was", "screen", "case", "my", "so"]


def install(folder, monkeypatch, seed=0):
    """Makes them the default, and keeps embeddings in `folder` too. Nothing can be downloaded."""
    monkeypatch.setenv("MLROUNDS_DATA_DIR", str(folder))
    monkeypatch.delenv("MLROUNDS_MODELS_DIR", raising=False)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    rng = np.random.default_rng(seed)
    for kind, files in (("image", _resnet(rng)), ("text", _sentences(rng))):
        name = f"made-up/{kind}-{seed}"
        for path, content in files.items():
            (folder / "models" / name / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / "models" / name / path).write_bytes(content)
        digests = {path: hashlib.sha256(content).hexdigest() for path, content in files.items()}
        made = replace(BACKBONES[kind], name=name, width=8, files=digests, size_bytes=5_000_000)
        monkeypatch.setitem(BACKBONES, kind, made)
    return folder / "models"


def _resnet(rng):
    weights = {}
    for conv, norm, shape in (
        ("conv1", "bn1", (4, 3, 3, 3)),
        ("layer1.0.conv1", "layer1.0.bn1", (8, 4, 3, 3)),
        ("layer1.0.conv2", "layer1.0.bn2", (8, 8, 3, 3)),
        ("layer1.0.downsample.0", "layer1.0.downsample.1", (8, 4, 1, 1)),
    ):
        weights[f"{conv}.weight"] = rng.normal(0, 0.3, shape).astype(np.float32)
        for name, value in {"weight": 1, "bias": 0.1, "running_mean": 0, "running_var": 1}.items():
            weights[f"{norm}.{name}"] = np.full(shape[0], value, np.float32)
    return {"model.safetensors": save(weights)}


def _sentences(rng):
    """Its first feature knows good words from bad, as if it had been pretrained."""
    words = ["[UNK]", "[CLS]", "[SEP]", *GOOD, *BAD, *FILLER]
    vectors = rng.normal(1, 0.2, (len(words), 8)).astype(np.float32)
    vectors[:, 0] = [3 * ((word in GOOD) - (word in BAD)) for word in words]
    names = ("input_ids", "attention_mask", "token_type_ids")
    graph = helper.make_graph(
        [helper.make_node("Gather", ["vectors", "input_ids"], ["states"])],
        "words",
        [helper.make_tensor_value_info(it, TensorProto.INT64, [1, None]) for it in names],
        [helper.make_tensor_value_info("states", TensorProto.FLOAT, None)],
        [numpy_helper.from_array(vectors, "vectors")],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": {"type": "Whitespace"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
        "model": {
            "type": "WordLevel",
            "unk_token": "[UNK]",
            "vocab": {word: at for at, word in enumerate(words)},
        },
    }
    return {
        "onnx/model.onnx": model.SerializeToString(),
        "tokenizer.json": json.dumps(tokenizer).encode(),
    }


def reviews(rows=200, flipped=0.0):
    """One word of each says whether it was liked."""
    rng = np.random.default_rng(0)
    liked = rng.random(rows) < 0.5
    texts = [
        " ".join(rng.permutation([*rng.choice(FILLER, 9), rng.choice(GOOD if it else BAD)]))
        for it in liked
    ]
    liked ^= rng.random(rows) < flipped
    return pd.DataFrame({"review": texts, "liked": np.where(liked, "yes", "no")})


def marked_photos(each=30):
    """A zip of noise. Only a red or a blue mark at the top left tells the classes apart."""
    rng, packed = np.random.default_rng(0), io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, colour in (("red", (230, 20, 20)), ("blue", (20, 20, 230))):
            for number in range(each):
                blocks = rng.integers(90, 166, (8, 8, 3), np.uint8)
                blocks[:2, :2] = colour
                with archive.open(f"{name}/{number}.png", "w") as file:
                    Image.fromarray(blocks.repeat(8, 0).repeat(8, 1)).save(file, "PNG")
    return packed.getvalue()
