"""Synthetic copies of the training rows, encoded once for all the fits of a run."""

from dataclasses import dataclass, replace
from threading import Lock

import numpy as np
from scipy import sparse

from diagnostics.errors import Refused
from diagnostics.predictor.compiled import Ints
from diagnostics.predictor.encoder import Encoder
from diagnostics.predictor.features import Features, Sparse
from diagnostics.progress import Progress, silent
from diagnostics.recipe import Recipe
from diagnostics.split import Split
from diagnostics.synthesis.copying import Copier
from diagnostics.synthesis.plan import Synthesis, check_suits
from diagnostics.table import Table
from diagnostics.training.encoding import encode_table
from diagnostics.training.layouts import as_scipy, from_scipy


@dataclass(frozen=True)
class Copies:
    copier: Copier
    # The table's own rows, then the first copy of each training row, then the second.
    features: Features
    originals: Ints
    first: int

    def with_copies(self, rows: Ints) -> tuple[Ints, Ints]:
        """`rows` followed by their copies, and for each the place of its original in `rows`.

        A fold may be fitted on dev rows too. They have no copies.
        """
        copied = np.flatnonzero(np.isin(rows, self.originals))
        places, count = np.searchsorted(self.originals, rows[copied]), self.copier.plan.copies
        made = [self.first + number * len(self.originals) + places for number in range(count)]
        return np.concatenate([rows, *made]), np.append(
            np.arange(len(rows)), np.tile(copied, count)
        )


class CopyShop:
    """Makes a recipe's copies once, for all its fits."""

    def __init__(self, table: Table, split: Split, encoder: Encoder, features: Features) -> None:
        self._table, self._split, self._encoder, self._features = table, split, encoder, features
        self._made: dict[tuple[Synthesis, int], Copies] = {}
        self._lock = Lock()

    def make_ahead(self, recipe: Recipe, progress: Progress = silent) -> None:
        """Call it before the fits, whose threads neither report progress nor keep embeddings."""
        if recipe.synthesis:
            rows, has_pool = self._split.sizes["train"], bool(recipe.backgrounds)
            check_suits(recipe.synthesis, self._encoder.inputs, rows, has_pool=has_pool)
            self.copies_for(recipe, progress)

    def copies_for(self, recipe: Recipe, progress: Progress = silent) -> Copies | None:
        if recipe.synthesis is None:
            return None
        with self._lock:
            if (key := (recipe.synthesis, recipe.seed)) not in self._made:
                self._made[key] = self._make(recipe.synthesis, recipe, progress)
            return self._made[key]

    def encode_copy(self, copier: Copier, rows: Ints, number: int) -> Features:
        originals = replace(self._table, frame=self._table.frame.iloc[rows])
        return encode_table(self._encoder, copier.copy(originals, number))

    def _make(self, plan: Synthesis, recipe: Recipe, progress: Progress) -> Copies:
        rows, inputs = self._split.positions("train"), self._encoder.inputs
        pool = recipe.backgrounds
        self._require_no_held_out_image(set(pool))
        copier = Copier.of(plan, recipe.seed, pool, inputs, self._table.frame.iloc[rows])
        blocks = [self._features]
        for number in range(plan.copies):
            progress(number / plan.copies, f"Making copy {number + 1} of each training row")
            blocks.append(self.encode_copy(copier, rows, number))
        dense = np.concatenate([block.dense for block in blocks])
        terms = Sparse.empty(len(dense))
        if width := self._encoder.term_count:
            terms = from_scipy(sparse.vstack([as_scipy(it.terms, width) for it in blocks], "csr"))
        return Copies(copier, Features(dense, terms), rows, len(self._table.frame))

    def _require_no_held_out_image(self, pool: set[bytes]) -> None:
        held_out = self._split.positions("train_dev", "dev", "test")
        for name in self._encoder.names("image"):
            if shared := pool.intersection(self._table.frame[name].iloc[held_out]):
                raise Refused(
                    f"Train-dev, dev or test holds {len(shared):,} of the backgrounds, so training "
                    "would see images that it is judged on. Use a pool without them.",
                    field="synthesis",
                )
