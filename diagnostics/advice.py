"""What to try next, best first. Advice that can be run changes one thing."""

from dataclasses import dataclass, replace

import numpy as np

from diagnostics.columns import Column
from diagnostics.curves import more_data_helps
from diagnostics.dials import Fit, Turn, turns
from diagnostics.finding import Finding, leaking_columns
from diagnostics.knobs import MODELS, settings_of, spell
from diagnostics.metrics.draws import Draws
from diagnostics.metrics.rows import Rows
from diagnostics.outside.advice import SEND_MORE, TREATMENTS
from diagnostics.predictions import Outputs
from diagnostics.pretrained.advice import TRANSFER, about_depth
from diagnostics.recipe import Param, Recipe
from diagnostics.report import Advice, AdvisedRun, Curve
from diagnostics.target import Task
from diagnostics.verdict import MATTERS
from diagnostics.wording import Teller, first_flaw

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


@dataclass(frozen=True)
class Adviser:
    teller: Teller
    recipe: Recipe
    task: Task
    train: Rows
    outputs: Outputs
    curve: Curve | None
    # It breaks a limit on latency, size or memory.
    too_big: bool
    columns: tuple[Column, ...] = ()

    def advise(self, findings: tuple[Finding, ...]) -> tuple[Advice, ...]:
        judgement, advice = self.teller.judgement, []
        if leaks := leaking_columns(findings):
            names = ", ".join(f"“{name}”" for name in leaks)
            advice.append(
                Advice(
                    f"Leave out {names} and train again: the answer leaks in there.",
                    step="drop-leaks",
                )
            )
        if (flaw := first_flaw(findings)) and not judgement.faults:
            return tuple(advice) or (Advice(f"Put this right first. {flaw.message}"),)
        for fault in judgement.faults:
            advice += MISMATCH if fault == "mismatch" else self._treat(fault)
        if judgement.verdict == "unclear":
            advice += self._settle()
        if judgement.verdict in ("bias", "variance", "unclear"):
            advice = self._with_transfer(advice, after=bool(leaks))
        if judgement.verdict == "healthy":
            advice.append(Advice("Stop tuning. When the goal's limits are met, look at test once."))
        if judgement.verdict != "mismatch":
            advice.append(
                Advice(
                    "Tally about 100 dev errors, to see which kind is worth fixing.", step="tally"
                )
            )
        return tuple(advice)

    def _with_transfer(self, advice: list[Advice], after: int) -> list[Advice]:
        """The first `after` pieces are more urgent than any model."""
        kinds = {it.type for it in self.columns if it.name in self.outputs.inputs}
        if self.recipe.claims or self.too_big or self.teller.ladder.dev is None:
            return advice
        if self.recipe.features:
            deeper = about_depth(self.curve, len(self.outputs.classes))
            offered = {it.step for it in advice}
            added, place = [it for it in deeper if it.step not in offered], after + 1
        elif "image" in kinds:
            added, place = [TRANSFER["image"]], after
        else:
            # Counts of words are often as good, so a plainer change comes first.
            added, place = [TRANSFER["text"]] * ("text" in kinds), after + 1
        return [*advice[:place], *added, *advice[place:]]

    def _treat(self, fault: Fit) -> list[Advice]:
        if self.recipe.claims:
            return [*TREATMENTS[fault], *self._threshold(), self._about_data(fault)]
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
        if fault == "variance" and self.teller.judgement.won_back_by == "more data" and not blamed:
            return [self._about_data(fault), *trials, *self._threshold()]
        return [*trials, *self._threshold(), self._about_data(fault)]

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

    def _threshold(self) -> list[Advice]:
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
            fault = "bias"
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

    def _about_data(self, fault: Fit) -> Advice:
        if fault == "bias":
            return Advice(
                "Give the model better inputs: add a column that a person would want to see. "
                "More rows will not cure underfitting.",
                gap=fault,
            )
        if self.curve is None:
            text = (
                "Get more training rows. A learning curve will say first how much they would buy."
            )
        elif more_data_helps(self.curve):
            text = "Get more training rows: the learning curve is still falling."
        elif self.teller.judgement.won_back_by == "more data":
            text = "Get more training rows: with half as many it does clearly worse."
        elif self.curve.target is None:
            text = "More training rows may help, though this curve cannot say how much."
        else:
            text = "Do not count on more rows: the learning curve says they would buy little."
        return Advice(text, gap=fault, step=None if self.curve else "curve")

    def _settle(self) -> list[Advice]:
        ladder, judgement = self.teller.ladder, self.teller.judgement
        if ladder.dev is None:
            return [Advice("Choose a metric that is defined here, or a dev set with every class.")]
        if ladder.train is None or ladder.held_out is None:
            if self.recipe.claims:
                return [SEND_MORE]
            return [Advice("Score the training rows too, and train-dev if there is one.")]
        if judgement.has_stated_floor:
            settle = Advice(
                "Label more rows for dev: four times as many would halve the uncertainty."
            )
        elif judgement.reference_beaten:
            settle = Advice("Find a stricter human level, such as a panel of experts who confer.")
        else:
            settle = Advice(
                "Add a human level to the goal: how often people get this task wrong. Without "
                "one, nothing says how much of the error can be won back.",
                step="reference",
            )
        # The evidence falls short of a verdict, but a trial is cheap and it leans one way.
        own, unseen = ladder.train.error.value, ladder.held_out.error.value
        floor = judgement.floor.draws.value if judgement.floor else unseen
        lean: Fit = (
            "bias" if own - floor > unseen - own or own > (1 - MATTERS) * unseen else "variance"
        )
        # With errors this uncertain, a knob that the team has set far off is the better clue.
        suspects = [
            (turn.blame, fault)
            for fault in EXPECTED
            for turn in self._turns(fault)
            if turn.is_to_blame and turn.old != turn.knob.default
        ]
        treatments = self._treat(max(suspects)[1] if suspects else lean)
        trials = [
            replace(it, text=f"A trial is the quickest way to learn more. {it.text}")
            for it in treatments
            if it.run
        ][:1]
        trials += self._threshold()
        return [*trials, settle] if unseen > floor else [settle, *trials]


MISMATCH = [
    Advice(
        "Look at dev errors beside train-dev errors, and name what differs between the sources.",
        gap="mismatch",
    ),
    Advice(
        "Collect or synthesise training rows that are like dev's. More of what you already have "
        "will not close this gap, and nor will a different model.",
        gap="mismatch",
        step="synthesis",
    ),
]
