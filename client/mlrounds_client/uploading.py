"""Sending a folder of images as a dataset, and a model in ONNX as a run."""

import json
import os
import uuid
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from mlrounds_client.connection import Connection, Refused, Show
from mlrounds_client.images import pack_folder
from mlrounds_client.results import Diagnosis, await_diagnosis, await_job, progress_line


def upload_images(connection: Connection, project: int, folder: str | os.PathLike[str]) -> str:
    path = Path(folder).expanduser().resolve()
    with progress_line() as show:
        file = (f"{path.name}.zip", pack_folder(path, show))
        route = f"/api/v1/projects/{project}/datasets/"
        made = connection.upload(route, {"file": file}, show, key=uuid.uuid4().hex)
        await_job(connection, made["job"], show)
    return f"{connection.url}/datasets/{made['id']}/"


def log_onnx(
    connection: Connection,
    split: int,
    fields: Mapping[str, Any],
    details: Mapping[str, object],
    show: Show,
) -> Diagnosis:
    route = f"/api/v1/splits/{split}/onnx-models/"
    made = connection.upload(route, fields, show, key=uuid.uuid4().hex)
    await_job(connection, made["job"], show)
    own = f"/onnx-models/{made['id']}/"
    tried = connection.ask("GET", f"/api/v1{own}").json()
    trial, page = tried["trial"], f"You can also put it right at {connection.url}{own}"
    if trial["problem"]:
        raise Refused(f"{trial['problem']}\n{page}")
    if (agreement := trial["agreement"]) and not agreement["agrees"]:
        remedy = (agreement["remedy"] or {}).items()
        changes = [f"{name}={it!r}" for name, it in remedy if it != tried["declaration"][name]]
        advice = f" Pass {', '.join(changes)}." if changes else ""
        raise Refused(f"{agreement['sentence']}{advice}\n{page}")
    run = connection.ask("POST", f"/api/v1{own}runs/", json=details).json()
    return await_diagnosis(connection, run["id"], run["job"], show)


def onnx_file(model: Any) -> tuple[str, bytes]:
    """From a path, from bytes, or from what an exporter returns."""
    if isinstance(model, str | os.PathLike):
        return Path(model).name, Path(model).expanduser().read_bytes()
    model = getattr(model, "model_proto", model)
    if hasattr(model, "SerializeToString"):
        model = model.SerializeToString()
    if not isinstance(model, bytes):
        raise Refused(
            f"A {type(model).__name__} is not an ONNX model. Export it first, as with "
            'torch.onnx.export(model.eval(), (example_batch,), "model.onnx", external_data=False).'
        )
    return "model.onnx", model


def declaration_of(declared: Mapping[str, Any]) -> str:
    """Arrays, tensors and indexes count as lists, and a lone number stands for all."""
    shaped = dict(declared)
    for name in {"mean", "std"} & shaped.keys():
        shaped[name] = np.ravel(shaped[name])
    if isinstance(shaped.get("size"), int):
        shaped["size"] = [shaped["size"]] * 2
    if not isinstance(shaped.get("inputs", {}), Mapping):
        shaped["inputs"] = {"": shaped["inputs"]}
    if "classes" in shaped:
        shaped["classes"] = [str(it) for it in shaped["classes"]]
    return json.dumps(shaped, default=lambda it: np.asarray(it).tolist())
