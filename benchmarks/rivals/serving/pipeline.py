"""The scikit-learn pipeline that every rival serves. `python pipeline.py MODEL` fits it.

All files are in the current folder.
"""

import json
import pickle
import sys
from pathlib import Path

import pandas as pd
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, StandardScaler

STORED = Path("pipeline.pickle")
TREES = {"boosting": HistGradientBoostingClassifier, "forest": RandomForestClassifier}


def unfitted(model: str) -> Pipeline:
    if model == "text":
        terms = TfidfVectorizer(ngram_range=(1, 2), min_df=2, max_features=20_000)
        return make_pipeline(terms, LogisticRegression())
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
    return make_pipeline(encoder, TREES.get(model, LogisticRegression)(random_state=0))


def inputs(rows: list[dict]) -> pd.DataFrame | list[str]:
    """A lone column of text needs no frame, which would cost more than the model."""
    if len(rows[0]) == 1:
        return [text for row in rows for text in row.values()]
    return pd.DataFrame(rows)


def load() -> Pipeline:
    return pickle.loads(STORED.read_bytes())


if __name__ == "__main__":
    train, dev = (json.loads(Path(f"{part}.json").read_bytes()) for part in ("train", "dev"))
    pipeline = unfitted(sys.argv[1])
    pipeline.fit(inputs([row["inputs"] for row in train]), [row["actual"] for row in train])
    STORED.write_bytes(pickle.dumps(pipeline))
    expected = pipeline.predict_proba(inputs([row["inputs"] for row in dev]))
    Path("expected.json").write_text(json.dumps(expected.tolist()))
