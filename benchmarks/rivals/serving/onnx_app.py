"""FastAPI tuned by hand: msgspec, an encoder written for this table, and ONNX Runtime.

It imports neither pandas nor scikit-learn, and checks neither a key nor a cell.
"""

import json
from itertools import chain, cycle, repeat
from operator import itemgetter
from pathlib import Path

import msgspec
import numpy as np
import onnxruntime
from fastapi import FastAPI, Request, Response

options = onnxruntime.SessionOptions()
options.intra_op_num_threads = options.inter_op_num_threads = 1
session = onnxruntime.InferenceSession("model.onnx", options, ["CPUExecutionProvider"])
plan = json.loads(Path("plan.json").read_bytes())
classes, tables = np.array(plan["classes"], object), list(map(dict, plan["codes"].values()))
app = FastAPI()


def encode(rows: list[dict]) -> np.ndarray:
    if not tables:
        return np.array([text.lower() for row in rows for text in row.values()], object)
    count = len(plan["numbers"])
    # The last column takes the categories that were never seen.
    matrix = np.zeros((len(rows), plan["width"] + 1), np.float32)
    matrix[:, :count] = list(map(itemgetter(*plan["numbers"]), rows))
    words = chain.from_iterable(map(itemgetter(*plan["codes"]), rows))
    codes = np.fromiter(map(dict.get, cycle(tables), words, repeat(-1)), np.float32)
    codes = codes.reshape(len(rows), -1)
    if plan["one_hot"]:
        matrix[np.arange(len(rows))[:, None], codes.astype(int)] = 1
    else:
        matrix[:, count:-1] = codes
    return matrix[:, :-1]


async def predict(request: Request) -> Response:
    rows = msgspec.json.decode(await request.body())["rows"]
    (probabilities,) = session.run(["probabilities"], {"x": encode(rows)})
    labels = classes[probabilities.argmax(axis=1)]
    answer = {"predictions": labels.tolist(), "probabilities": probabilities.tolist()}
    return Response(msgspec.json.encode(answer), media_type="application/json")


# A plain route, which skips FastAPI's dependency injection.
app.add_route("/predict", predict, methods=["POST"])
