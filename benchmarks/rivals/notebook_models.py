"""What a team's notebook does, in an environment that has PyTorch, XGBoost and the client.

python notebook_models.py SITE pytorch|xgboost SPLIT

MLROUNDS_TOKEN signs it in. Its last line is JSON, with a line of figures for each run that it made.
"""

import json
import os
import sys
import tempfile
import time
from pathlib import Path

import mlrounds_client
import numpy as np
import pandas as pd
import requests

SIDE, EPOCHS = 64, 15
MEAN, STD = np.float32([0.485, 0.456, 0.406]), np.float32([0.229, 0.224, 0.225])


def api(route: str, body: object = None) -> dict:
    headers = {"Authorization": f"Bearer {os.environ['MLROUNDS_TOKEN']}"}
    method = "GET" if body is None else "POST"
    reply = requests.request(method, f"{site}/api/v1/{route}", json=body, headers=headers)
    assert reply.ok, reply.text
    return reply.json()


def logged(title: str, log, own: np.ndarray) -> dict:
    """`own` are the model's probabilities for the dev rows, worked out here."""
    began = time.perf_counter()
    result = log()
    seconds = time.perf_counter() - began
    wrong = np.array(data.classes)[own.argmax(axis=1)] != data.y_dev
    figures = {"run": result.id, "verdict": result.verdict, "dev": result.errors["dev"]}
    return {"title": title, **figures, "own": float(wrong.mean()), "seconds": seconds}


def served(run: dict, own: np.ndarray) -> dict:
    made = api(f"runs/{run['run']}/deployments/", {})
    while api(f"deployments/{made['id']}/")["version"] is None:
        time.sleep(0.2)
    answer = mlrounds_client.Deployed(made["predict_url"], made["key"]).predict(data.X_dev)
    same = answer.predictions == np.array(data.classes)[own.argmax(axis=1)]
    gap = np.abs(answer.probabilities[data.classes].to_numpy() - own).max()
    return run | {"same": f"{same.sum():,} of {len(same):,}", "gap": float(gap)}


def pytorch() -> list[dict]:
    import torch
    from torch import nn

    def tensor(rows: pd.DataFrame) -> torch.Tensor:
        scaled = (mlrounds_client.pixels(rows, SIDE).astype(np.float32) / 255 - MEAN) / STD
        return torch.from_numpy(scaled).permute(0, 3, 1, 2)

    def block(into: int, out: int) -> nn.Module:
        convolution = nn.Conv2d(into, out, 3, padding=1)
        return nn.Sequential(convolution, nn.BatchNorm2d(out), nn.ReLU(), nn.MaxPool2d(2))

    torch.manual_seed(0)
    head = nn.AdaptiveAvgPool2d(2), nn.Flatten(), nn.Dropout(0.2), nn.Linear(256, len(data.classes))
    net = nn.Sequential(block(3, 16), block(16, 32), block(32, 64), *head)
    X, y = tensor(data.X_train), torch.tensor(list(map(data.classes.index, data.y_train)))
    optimiser, losses = torch.optim.Adam(net.parameters(), 1e-3), []
    for _ in range(EPOCHS):
        losses.append(0.0)
        for batch in torch.randperm(len(X)).split(32):
            loss = nn.functional.cross_entropy(net(X[batch]), y[batch])
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            losses[-1] += loss.item() * len(batch) / len(X)
    net.eval()

    @torch.no_grad()
    def predict(rows: pd.DataFrame) -> torch.Tensor:
        return net(tensor(rows)).softmax(1)

    own = predict(data.X_dev).numpy()
    sent = logged("PyTorch CNN, predictions", lambda: data.log(predict, "CNN", losses=losses), own)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "cnn.onnx")
        torch.onnx.export(net, (X[:1],), file, external_data=False, verbose=False)
        try:
            data.log_onnx(file, check=predict)
            raise AssertionError("It was accepted without its mean and deviation.")
        except mlrounds_client.Refused as refusal:
            assert "standardised with ImageNet's mean" in str(refusal), refusal
        uploaded = logged(
            "PyTorch CNN, ONNX",
            lambda: data.log_onnx(file, "CNN", check=predict, mean=MEAN, std=STD),
            own,
        )
    return [sent, served(uploaded, own)]


def xgboost() -> list[dict]:
    import onnxmltools
    from onnxmltools.convert.common.data_types import FloatTensorType
    from xgboost import XGBClassifier

    y = data.y_train.map(data.classes.index).astype(int)
    native = XGBClassifier(enable_categorical=True).fit(data.X_train, y)
    sent = logged(
        "XGBoost, predictions",
        lambda: data.log(native, "XGBoost", classes=data.classes),
        native.predict_proba(data.X_dev),
    )

    def one_hot(rows: pd.DataFrame) -> np.ndarray:
        return pd.get_dummies(rows).to_numpy(np.float32)

    X = one_hot(data.X_train)
    model = XGBClassifier().fit(X, y)
    graph = onnxmltools.convert_xgboost(
        model, initial_types=[("X", FloatTensorType([None, X.shape[1]]))]
    )
    own = model.predict_proba(one_hot(data.X_dev))
    uploaded = logged(
        "XGBoost, ONNX", lambda: data.log_onnx(graph, "XGBoost", check={"dev": own}), own
    )
    return [sent, served(uploaded, own)]


site, library, split = sys.argv[1:]
data = mlrounds_client.sign_in(site).split(int(split))
print(json.dumps({"pytorch": pytorch, "xgboost": xgboost}[library]()))
