"""Saves the pipeline for MLflow, with no signature: enforcing one slows each request."""

import mlflow.sklearn
from pipeline import load

mlflow.sklearn.save_model(
    load(),
    "mlflow-model",
    pyfunc_predict_fn="predict_proba",
    serialization_format="cloudpickle",
    pip_requirements=["scikit-learn"],
)
