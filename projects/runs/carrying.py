"""A new dev set: each stored predictor is scored on it as a linked run. Only jobs import this."""

from dataclasses import replace
from functools import cache, cached_property

import numpy as np

from diagnostics.carrying import carry, require_unseen
from diagnostics.errors import Refused
from diagnostics.finding import leaking_columns
from diagnostics.goal_setting import check_goal
from diagnostics.predictions import Baselines
from diagnostics.table import Table
from diagnostics.training import fit_baselines
from projects.datasets.fixing import differ_only_in_labels
from projects.datasets.models import Split
from projects.files import store
from projects.runs.models import Evaluation, Run
from projects.runs.scoring import score
from projects.teams.models import Goal


class Carrier:
    def __init__(self, split: Split, goal: Goal) -> None:
        self._split, self._goal = split, goal
        self._parts_of = cache(Split.load)
        self._baselines_without = cache(self._fit_baselines)

    @cached_property
    def _table(self) -> Table:
        return self._split.dataset.load()

    def score(self, origin: Run) -> Evaluation:
        """Neither the evaluation nor its run is saved yet. Refused says why there is none."""
        split = self._split
        relabelled = self._only_labels_changed(origin.split)
        if not (origin.predictor or relabelled):
            raise Refused("It has predictions, but no stored model to predict other rows with.")
        if origin.split.dataset.lineage != split.dataset.lineage:
            raise Refused(
                "That is other data, so nothing shows which of its rows it was trained on."
            )
        trained_on, parts = self._parts_of(origin.split), self._parts_of(split)
        require_unseen(trained_on, parts)  # Before any file is loaded: the usual answer is no.
        run = Run(
            project=split.project,
            split=split,
            origin=origin,
            goal_id=origin.goal_id,
            stored_recipe=origin.stored_recipe,
            predictor=origin.predictor.name,
            starred=origin.starred,
            by_id=origin.by_id,
        )
        check_goal(self._table, run.aim(self._goal))
        outputs = origin.load_outputs()
        if relabelled:
            # The fit to a few rows is judged on labels that it may no longer have been given.
            outputs = replace(outputs, few_rows=None)
        else:
            outputs = carry(origin.load_predictor(), outputs, trained_on, self._table, parts)
            outputs = replace(outputs, baselines=self._baselines_without(origin.recipe.drop))
        evaluation = score(run, self._goal, self._table, outputs)
        run.outputs_file = store.keep(outputs.save, ".outputs")
        return evaluation

    def _only_labels_changed(self, earlier: Split) -> bool:
        """Then the stored predictions still stand, those of the side fits too."""
        return differ_only_in_labels(earlier.dataset, self._split.dataset) and np.array_equal(
            self._parts_of(earlier).parts, self._parts_of(self._split).parts
        )

    def _fit_baselines(self, dropped: tuple[str, ...]) -> Baselines | None:
        """None where the split's own will do, because they read nothing that the run may not."""
        leaks = leaking_columns(self._split.findings)
        beyond = [name for name in dropped if name in self._table.frame and name not in leaks]
        if not beyond:
            return None
        parts = self._parts_of(self._split)
        return fit_baselines(self._table, self._split.target, parts, drop=[*leaks, *beyond])
