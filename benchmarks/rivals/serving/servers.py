"""How each rival is installed, started and called."""

import os
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from operator import itemgetter
from pathlib import Path
from typing import Any

WORKERS = 2
HERE = Path(__file__).parent
ENVIRONMENTS = HERE.parents[2] / ".tools" / "rivals"
UVICORN = f"-m uvicorn --workers={WORKERS} --port={{port}} --host=127.0.0.1"
BENTOML = "-m bentoml serve --port={port} --host=127.0.0.1 bento_service:"
VARIABLES = {
    # Without these, each worker's threads fight the other's for the cores.
    **dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1"),
    # As scikit-learn advises for low latency.
    "SKLEARN_ASSUME_FINITE": "1",
    "UVICORN_ACCESS_LOG": "false",
    "UVICORN_TIMEOUT_WORKER_HEALTHCHECK": "60",
    **dict.fromkeys(["DO_NOT_TRACK", "BENTOML_DO_NOT_TRACK", "MLFLOW_DISABLE_TELEMETRY"], "true"),
    "ORT_DISABLE_TELEMETRY": "1",
    "PYTHONPATH": str(HERE),
    "WORKERS": str(WORKERS),
}


def as_rows(rows: list[dict]) -> object:
    return {"rows": rows}


def for_mlflow(rows: list[dict]) -> object:
    """Its most compact formats."""
    values = [list(row.values()) for row in rows]
    if len(rows[0]) == 1:
        return {"inputs": [text for (text,) in values]}
    return {"dataframe_split": {"columns": list(rows[0]), "data": values}}


@dataclass(frozen=True)
class Rival:
    title: str
    # The first also names its environment.
    packages: str
    arguments: str
    probabilities: Callable[[Any], list[list[float]]] = itemgetter("probabilities")
    body: Callable[[list[dict]], object] = as_rows
    path: str = "/predict"
    converter: str | None = None

    @cached_property
    def python(self) -> Path:
        """Its environment is kept for the next run, and has our release of scikit-learn."""
        folder = ENVIRONMENTS / self.packages.split()[0]
        if not folder.exists():
            subprocess.run(["uv", "venv", "-q", "--python", sys.executable, folder], check=True)
        wanted = [*self.packages.split(), "uvicorn[standard]", "pandas"]
        wanted.append(f"scikit-learn=={version('scikit-learn')}")
        install = ["uv", "pip", "install", "-q", "--compile-bytecode", "--python", folder]
        subprocess.run([*install, *wanted], check=True)
        return folder / "bin" / "python"

    @property
    def release(self) -> str:
        name = self.packages.split()[0]
        script = f"import importlib.metadata as m; print('{name}', m.version('{name}'))"
        return subprocess.check_output([self.python, "-c", script], text=True).strip()

    def environment(self, folder: Path) -> dict[str, str]:
        path = f"{self.python.parent}{os.pathsep}{os.environ['PATH']}"
        return {**os.environ, **VARIABLES, "PATH": path, "BENTOML_HOME": str(folder / "bentoml")}

    def run(self, folder: Path, script: str, *arguments: str) -> None:
        command = [self.python, HERE / script, *arguments]
        done = subprocess.run(
            command, cwd=folder, env=self.environment(folder), capture_output=True, text=True
        )
        if done.returncode:
            sys.exit(done.stderr)

    def command(self, port: int) -> list[str]:
        return [str(self.python), *self.arguments.format(port=port).split()]


RIVALS = {
    "fastapi": Rival("FastAPI", "fastapi orjson", f"{UVICORN} fastapi_app:app"),
    "mlflow": Rival(
        "MLflow",
        "mlflow",
        f"-m mlflow models serve --model-uri=mlflow-model --env-manager=local --workers={WORKERS} "
        "--port={port} --host=127.0.0.1",
        itemgetter("predictions"),
        for_mlflow,
        "/invocations",
        "mlflow_model.py",
    ),
    "bentoml": Rival("BentoML", "bentoml", f"{BENTOML}Plain", list),
    "batching": Rival("BentoML, batching", "bentoml", f"{BENTOML}Batching", list),
    "onnx": Rival(
        "FastAPI and ONNX Runtime",
        "onnxruntime skl2onnx fastapi msgspec",
        f"{UVICORN} onnx_app:app",
        converter="onnx_model.py",
    ),
}
