"""Results for several yes/no labels, which have a column for each."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from mlrounds_client.connection import Refused
from mlrounds_client.predicting import PROBABILITY, Translator, _array

PREDICTED = "predicted "


class LabelTranslator(Translator):
    """`classes` are the labels' columns. `order` is the model's own order of them."""

    def _ask(self, model: Any, part: str, rows: pd.DataFrame) -> pd.DataFrame:
        table = super()._ask(model, part, rows)
        if not hasattr(model, "predict_proba"):
            return table
        chances = model.predict_proba(rows)
        if isinstance(chances, list):
            # scikit-learn's forests give a table for each label, with yes last.
            chances = np.column_stack([it[:, -1] for it in chances])
        answers = table.rename(columns=lambda name: name.replace(PROBABILITY, PREDICTED, 1))
        return answers.join(self._table(chances, part, rows.index))

    def _table(
        self, said: Any, part: str, ids: "pd.Index[int]", names: Sequence[str] | None = None
    ) -> pd.DataFrame:
        names = self._order or self._classes
        if isinstance(said, pd.DataFrame):
            ids = said.index if said.index.name == ids.name else ids
            names = names if isinstance(said.columns, pd.RangeIndex) else [*map(str, said.columns)]
        values = _array(said)
        if values.shape != (len(ids), len(self._classes)) or {*names} != {*self._classes}:
            raise Refused(
                f"{part} needs {len(ids):,} rows of results, with a column for each of "
                f"{list(self._classes)}. These are {values.shape}, for {list(names)}."
            )
        # Labels may be written -1 and 1, which are no probabilities.
        signs = values.dtype.kind == "f" and values.min() < 0 and (np.abs(values) == 1).all()
        is_chance = values.dtype.kind == "f" and not signs
        titles = [(PROBABILITY if is_chance else PREDICTED) + name for name in names]
        return pd.DataFrame(values, ids, titles)
