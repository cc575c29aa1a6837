"""From whatever a model returns to the table of predictions that the site reads."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from mlrounds_client.connection import Refused

PROBABILITY = "probability of "


class Translator:
    """`classes` are the target's. `order` is what the model's numbers 0, 1, 2 stand for."""

    def __init__(self, classes: Sequence[str], order: Sequence[object] | None) -> None:
        self._classes = classes
        self._order = None if order is None else [str(name) for name in order]

    def predict(self, model: Any, parts: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
        """Indexed by row id. `model` is a model, a function, or its results by part."""
        if not isinstance(model, Mapping):
            return pd.concat([self._ask(model, part, rows) for part, rows in parts.items()])
        if not model or any(part not in parts for part in model):
            raise Refused(f"Give results for some of {list(parts)}, not for {list(model)}.")
        return pd.concat([self._table(model[part], part, parts[part].index) for part in model])

    def _ask(self, model: Any, part: str, rows: pd.DataFrame) -> pd.DataFrame:
        predict = getattr(model, "predict", model)
        if not callable(predict):
            raise Refused('Pass a model, a function, or arrays by part: {"train": …, "dev": …}.')
        try:
            said = predict(rows)
        except (TypeError, AttributeError) as error:
            if not hasattr(predict, "forward"):
                raise
            raise Refused(
                "A PyTorch network takes tensors, but was given the rows as a DataFrame. Pass a "
                "function that encodes them as in training, such as "
                "lambda X: net.eval()(encode(X)).softmax(1)."
            ) from error
        table = self._table(said, part, rows.index)
        if not (self._classes and hasattr(model, "predict_proba") and "predicted" in table):
            return table
        own = getattr(model, "classes_", None)
        names = None if own is None else self._named(_array(own))
        return table.join(self._table(model.predict_proba(rows), part, rows.index, names))

    def _table(
        self, said: Any, part: str, ids: "pd.Index[int]", names: Sequence[str] | None = None
    ) -> pd.DataFrame:
        # Only an index taken from the split holds ids: 0, 1, 2 may just count the results.
        if isinstance(said, pd.Series | pd.DataFrame) and said.index.name == ids.name:
            ids = said.index
        if isinstance(said, pd.DataFrame) and "predicted" in said and said.shape[1] > 1:
            return said.set_axis(ids)
        if isinstance(said, pd.DataFrame) and not isinstance(said.columns, pd.RangeIndex):
            names = [str(name).removeprefix(PROBABILITY) for name in said.columns]
        values = _array(said)
        if values.ndim not in (1, 2) or len(values) != len(ids):
            raise Refused(f"{part} has {len(ids):,} rows, but its results are {values.shape}.")
        if values.ndim == 2 and values.shape[1] > 1:
            return self._probabilities(values, ids, names)
        values = values.ravel()
        if not self._classes:
            return pd.DataFrame({"predicted": values.astype(np.float64)}, ids)
        if len(self._classes) == 2 and self._is_score(values):
            named = names[0] if names and names[0] in self._classes else None
            positive = named or (self._order or self._classes)[-1]
            return pd.DataFrame({PROBABILITY + positive: values.astype(np.float64)}, ids)
        words = pd.Series(self._named(values), ids, dtype="string")
        return pd.DataFrame({"predicted": words.mask(pd.isna(values))})

    def _is_score(self, values: np.ndarray[Any, Any]) -> bool:
        if values.dtype.kind != "f" or (values % 1 == 0).all():
            return False
        return not np.isin(values, pd.to_numeric(pd.Series(self._classes), errors="coerce")).all()

    def _probabilities(
        self, values: np.ndarray[Any, Any], ids: "pd.Index[int]", names: Sequence[str] | None
    ) -> pd.DataFrame:
        names = names or self._order or self._classes
        if values.shape[1] != len(names) or not self._classes:
            wanted = f"one for each of {list(names)}" if self._classes else "one number for a row"
            raise Refused(f"The results have {values.shape[1]} columns. Give {wanted}.")
        return pd.DataFrame(values.astype(np.float64), ids, [PROBABILITY + it for it in names])

    def _named(self, values: np.ndarray[Any, Any]) -> list[str]:
        if self._order is None or values.dtype.kind not in "biuf":
            return [str(value) for value in values.tolist()]
        if not np.isin(values, np.arange(len(self._order))).all():
            raise Refused(f"With classes=, predictions are from 0 to {len(self._order) - 1}.")
        return [self._order[at] for at in values.astype(int).tolist()]


def _array(said: Any) -> np.ndarray[Any, Any]:
    # A PyTorch tensor may be on a GPU, or be tracking gradients.
    return np.asarray(said.detach().cpu() if hasattr(said, "detach") else said)
