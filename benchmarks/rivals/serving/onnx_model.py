"""Converts the pipeline for `onnx_app.py`.

For a table only the estimator is converted, since ONNX's own encoders change some answers.
"""

import json
from pathlib import Path

from pipeline import load
from skl2onnx import to_onnx
from skl2onnx.common.data_types import FloatTensorType, StringTensorType
from sklearn.preprocessing import OneHotEncoder

pipeline = load()
encoder, estimator = pipeline
plan = {"classes": pipeline.classes_.tolist(), "numbers": [], "codes": {}, "one_hot": False}
if hasattr(encoder, "vocabulary_"):
    # The app lowers the case itself, because ONNX Runtime needs a system locale for that.
    encoder.lowercase = False
    converted, kind = pipeline, StringTensorType([None])
else:
    (_, numbers, plan["numbers"]), (_, categories, names) = encoder.transformers_
    plan["one_hot"], slot = isinstance(categories, OneHotEncoder), len(plan["numbers"])
    for name, known in zip(names, categories.categories_, strict=True):
        first = slot if plan["one_hot"] else 0
        # pandas holds a gap as NaN.
        plan["codes"][name] = [(w if w == w else None, first + at) for at, w in enumerate(known)]
        if not plan["one_hot"]:
            plan["codes"][name].append((None, float("nan")))
        slot += len(known)
    if plan["one_hot"]:
        # Scaling folds into the weights.
        scaler, count = numbers[-1], len(plan["numbers"])
        estimator.coef_[:, :count] /= scaler.scale_
        estimator.intercept_ -= estimator.coef_[:, :count] @ scaler.mean_
    plan["width"] = estimator.n_features_in_
    converted, kind = estimator, FloatTensorType([None, plan["width"]])
model = to_onnx(converted, initial_types=[("x", kind)], options={id(estimator): {"zipmap": False}})
Path("model.onnx").write_bytes(model.SerializeToString())
Path("plan.json").write_text(json.dumps(plan))
