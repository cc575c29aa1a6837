"""What to try next, best first."""

from dataclasses import dataclass, replace
from typing import get_args

from diagnostics.columns import Column
from diagnostics.curves import more_data_helps
from diagnostics.dials import Fit
from diagnostics.finding import Finding, leaking_columns
from diagnostics.metrics.rows import Rows
from diagnostics.outside.advice import SEND_MORE, TREATMENTS
from diagnostics.predictions import Outputs
from diagnostics.pretrained.advice import TRANSFER, about_depth
from diagnostics.recipe import Recipe
from diagnostics.report import Advice, Curve
from diagnostics.target import Task
from diagnostics.trials import Trials
from diagnostics.verdict import MATTERS
from diagnostics.wording import Teller, first_flaw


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

    @property
    def _trials(self) -> Trials:
        return Trials(self.teller, self.recipe, self.task, self.train, self.outputs, self.too_big)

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
                    "Tally up to 100 dev errors, to see which kind is worth fixing.", step="tally"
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
            return [*TREATMENTS[fault], *self._trials.threshold(), self._about_data(fault)]
        trials, blamed = self._trials.against(fault), self._trials.suspects(fault)
        if fault == "variance" and self.teller.judgement.won_back_by == "more data" and not blamed:
            return [self._about_data(fault), *trials, *self._trials.threshold()]
        return [*trials, *self._trials.threshold(), self._about_data(fault)]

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
            for fault in get_args(Fit)
            for turn in self._trials.suspects(fault)
            if turn.old != turn.knob.default
        ]
        treatments = self._treat(max(suspects)[1] if suspects else lean)
        trials = [
            replace(it, text=f"A trial is the quickest way to learn more. {it.text}")
            for it in treatments
            if it.run
        ][:1]
        trials += self._trials.threshold()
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
