"""The advice that can be run. Each trial changes one thing about the model."""

from dataclasses import dataclass

import numpy as np

from diagnostics.dials import Fit, Turn, turns
from diagnostics.knobs import MODELS, settings_of, spell
from diagnostics.metrics.draws import Draws
from diagnostics.metrics.rows import Rows
from diagnostics.predictions import Outputs
from diagnostics.recipe import Param, Recipe
from diagnostics.report import Advice, AdvisedRun
from diagnostics.target import Task
from diagnostics.verdict import MATTERS
from diagnostics.wording import Teller

TURNS_SHOWN = 2
EXPECTED: dict[Fit, str] = {
    "bias": "will fit the training rows better, so training error falls and dev error follows.",
    "variance": "will memorise less, so the gap from training to unseen rows narrows and dev "
    "error falls.",
}
AIMS: dict[Fit, str] = {"bias": "To fit more closely", "variance": "To overfit less"}
# From this ratio of the largest class to the smallest, training as good as ignores the smallest.
LOPSIDED = 3
# Bias under this share of the dev error calls for a small step.
SLIGHT = 0.25
STRAIGHT_LINE_OUTDONE = Advice(
    "Switch to gradient boosting. Its baseline does better on unseen rows than this model does "
    "even on its own, so a straight line is missing part of the pattern.",
    AdvisedRun("boosting", {}),
    label="Try gradient boosting",
    hypothesis="Gradient boosting will find what a straight line misses, so dev error falls.",
    gap="bias",
)


@dataclass(frozen=True)
class Trials:
    teller: Teller
    recipe: Recipe
    task: Task
    train: Rows
    outputs: Outputs
    too_big: bool

    def against(self, fault: Fit) -> list[Advice]:
        """The likeliest cure first."""
        found = self._turns(fault)
        blamed = [self._turning(it, fault) for it in found if it.is_to_blame]
        others = [self._turning(it, fault) for it in found if not it.is_to_blame]
        weights, family = self._class_weights(fault), self._other_family(fault)
        # No setting bends a straight line, so there a new family comes before a finer setting.
        rigid = fault == "bias" and self.recipe.model in ("linear", "naive_bayes")
        if rigid and not self._defaults_do_better():
            # Where it does as well on unseen rows, the usual penalty is holding nothing back.
            gap = self.teller.judgement.winnable.variance
            finer = blamed + others if gap and gap.above_zero else blamed
            trials = [*weights, *family, *finer[:1]]
        elif fault == "variance" and self._restraint_would_cost(found):
            trials = [*family, *(blamed + others)[:TURNS_SHOWN]]
        elif blamed:
            trials = [blamed[0], *weights, *(blamed + others)[1:TURNS_SHOWN], *family]
        else:
            trials = [*weights, *others[:TURNS_SHOWN], *family]
        return trials

    def suspects(self, fault: Fit) -> list[Turn]:
        """The turns of knobs that are far enough from their usual values to cause the fault."""
        return [it for it in self._turns(fault) if it.is_to_blame]

    def _restraint_would_cost(self, found: list[Turn]) -> bool:
        """Whether the model needs all the freedom that it has, so that only another can gain."""
        if any(it.is_to_blame and it.old != it.knob.default for it in found):
            return False
        ladder = self.teller.ladder
        if self.recipe.model != "tree":
            return self._is_outdone()
        # A tree that gains this much from more rows has small branches that are not noise.
        cost, unseen = ladder.half_data_cost, ladder.held_out
        return bool(
            cost
            and unseen
            and (cost - Draws.exactly(MATTERS * unseen.error.value)).estimate(0.2).above_zero
        )

    def _is_outdone(self) -> bool:
        """Whether boosting does better on unseen rows than this model does on its own."""
        best, own = self.teller.ladder.best_baseline, self.teller.ladder.train
        return bool(
            best and own and best.model == "boosting" and best.draws.value < own.error.value
        )

    def _turns(self, fault: Fit) -> list[Turn]:
        if self.recipe.claims:
            return []
        bias, dev = self.teller.judgement.winnable.bias, self.teller.ladder.dev
        slight = bool(bias and dev and bias.value < SLIGHT * dev.error.value)
        rows = max(len(self.train), 2)
        found = turns(self.recipe, self.task, fault, rows, gently=slight and fault == "bias")
        if self.too_big:
            found = [it for it in found if it.knob.name != "n_estimators"]
        return [it for it in found if it.knob.name != "max_iter" or self._iterations_matter(it)]

    def _iterations_matter(self, turn: Turn) -> bool:
        """Allowing more is no use to a fit that stopped of its own accord."""
        assert isinstance(turn.old, int) and isinstance(turn.new, int)
        if not self.outputs.losses:
            return self.recipe.model != "linear" or not self.outputs.converged
        return len(self.outputs.losses) >= min(turn.old, turn.new)

    def _turning(self, turn: Turn, fault: Fit) -> Advice:
        change = f"{turn.knob.name} from {spell(turn.old)} to {spell(turn.new)}"
        text = f"{AIMS[fault]}, change {change}. {turn.knob.help}"
        return self._trial(text, turn.knob.name, turn.new, fault)

    def _trial(self, text: str, knob: str, value: Param, fault: Fit) -> Advice:
        return Advice(
            text,
            AdvisedRun(self.recipe.model, {**self.recipe.params, knob: value}),
            label=f"Try {knob} = {spell(value)}",
            hypothesis=f"With {knob} = {spell(value)} the model {EXPECTED[fault]}",
            gap=fault,
        )

    def _class_weights(self, fault: Fit) -> list[Advice]:
        settings, metric = settings_of(self.recipe, self.task), self.teller.metric
        if fault != "bias" or "class_weight" not in settings or not self._is_lopsided():
            return []
        if settings["class_weight"] is None:
            if metric.name in ("balanced_accuracy", "recall") and not self.recipe.tune_threshold:
                text = "Balance the class weights: your metric cares most for the rare rows."
                return [self._trial(text, "class_weight", "balanced", fault)]
        elif metric.name not in ("balanced_accuracy", "recall", "roc_auc", "cost"):
            text = "Turn class weights off: they raise false alarms, which your metric counts."
            return [self._trial(text, "class_weight", None, fault)]
        return []

    def threshold(self) -> list[Advice]:
        metric = self.teller.metric
        gains = metric.name in ("f1", "fbeta", "jaccard", "cost", "balanced_accuracy")
        uneven = self._is_lopsided() or bool(metric.costs)
        if self.task != "binary" or self.recipe.tune_threshold or not (gains and uneven):
            return []
        return [
            Advice(
                "Tune the decision threshold: 50% is seldom best for this metric.", step="threshold"
            )
        ]

    def _is_lopsided(self) -> bool:
        if self.task == "regression" or not len(self.train):
            return False
        counts = np.unique(self.train.actual[self.train.known], return_counts=True)[1]
        return bool(counts.max() >= LOPSIDED * counts.min())

    def _other_family(self, fault: Fit) -> list[Advice]:
        if fault == "variance" and self.recipe.model == "linear" and self._is_outdone():
            return [STRAIGHT_LINE_OUTDONE]
        model = "boosting" if fault == "bias" else "forest"
        best = self.teller.ladder.best_baseline
        if best and best.model == "linear" and self._defaults_do_better() and fault == "variance":
            model = "linear"
        if model == self.recipe.model or (fault == "variance" and self.recipe.model == "linear"):
            return []
        title, about = MODELS[model].title.lower(), MODELS[model].about
        return [
            Advice(
                f"Switch to {title}. {about}",
                AdvisedRun(model, {}),
                label=f"Try {title}",
                hypothesis=f"As {title}, the model {EXPECTED[fault]}",
                gap=fault,
            )
        ]

    def _defaults_do_better(self) -> bool:
        """Whether the linear baseline shows that this run's trouble is not a straight line's."""
        ladder = self.teller.ladder
        linear = next((it for it in ladder.baselines if it.model == "linear"), None)
        if linear is None or ladder.held_out is None:
            return bool(self.recipe.params)
        return (ladder.held_out.draws - linear.draws).estimate(0.2).above_zero
