# /// script
# requires-python = ">=3.11"
# dependencies = ["fastapi", "pandas", "scikit-learn", "uvicorn[standard]"]
# ///
"""The usual way to serve a course model: a scikit-learn pipeline behind FastAPI, with no key.

uv run fastapi_pipeline.py ROWS.json MODEL PORT WORKERS
"""

import json
import os
import pickle
import sys
from contextlib import asynccontextmanager
from pathlib import Path

import pandas as pd
import uvicorn
from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, StandardScaler

ESTIMATORS = {
    "linear": LogisticRegression,
    "boosting": HistGradientBoostingClassifier,
    "forest": RandomForestClassifier,
}


def fit(rows: list[dict], model: str) -> Pipeline:
    if model == "linear":
        numbers = make_pipeline(SimpleImputer(), StandardScaler())
        categories = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    else:
        numbers = "passthrough"
        categories = OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1)
    encoder = make_column_transformer(
        (numbers, make_column_selector(dtype_include="number")),
        (categories, make_column_selector(dtype_exclude="number")),
    )
    pipeline = make_pipeline(encoder, ESTIMATORS[model](random_state=0))
    return pipeline.fit(
        pd.DataFrame(row["inputs"] for row in rows), [row["actual"] for row in rows]
    )


@asynccontextmanager
async def load(app: FastAPI):
    app.state.pipeline = pickle.loads(Path(os.environ["PIPELINE"]).read_bytes())
    yield


app = FastAPI(lifespan=load)


@app.post("/predict")
async def predict(request: Request) -> JSONResponse:
    """Skips pydantic, the thread pool and a second pass for the labels, as a careful team would."""
    pipeline = app.state.pipeline
    probabilities = pipeline.predict_proba(pd.DataFrame((await request.json())["rows"]))
    labels = pipeline.classes_[probabilities.argmax(axis=1)]
    return JSONResponse({"predictions": labels.tolist(), "probabilities": probabilities.tolist()})


if __name__ == "__main__":
    source, model, port, workers = sys.argv[1:]
    stored = Path(source).with_name(f"{model}.pickle")
    stored.write_bytes(pickle.dumps(fit(json.loads(Path(source).read_bytes()), model)))
    os.environ["PIPELINE"] = str(stored)
    # Without it, each worker's threads fight the other's for the cores.
    os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
    uvicorn.run(
        f"{Path(__file__).stem}:app",
        app_dir=str(Path(__file__).parent),
        port=int(port),
        workers=int(workers),
        access_log=False,
        timeout_worker_healthcheck=60,
    )
