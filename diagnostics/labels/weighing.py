"""What the labels reviewed so far say: how many are wrong, whether that matters, and why."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import bdtrc

from diagnostics.comparison import compare_on
from diagnostics.estimate import Estimate
from diagnostics.labels.spelling import relabelled
from diagnostics.metrics.digits import format_gap
from diagnostics.metrics.draws import wilson
from diagnostics.predictions import Outputs
from diagnostics.scoring import Scorer
from diagnostics.slices.weak import counts_as_error
from diagnostics.verdict import RISK

# With fewer wrong labels than this, even all in one direction could be luck.
FEWEST_FOR_A_PATTERN = 6


@dataclass(frozen=True)
class Reviewed:
    row: int
    label: str
    # What the reviewers say that it should be.
    answer: str

    @property
    def wrong(self) -> bool:
        return self.answer != self.label


@dataclass(frozen=True)
class Impact:
    outcome: Literal["changed", "could change", "cannot tell", "too few"]
    sentence: str


@dataclass(frozen=True)
class Pattern:
    systematic: bool | None
    sentence: str


def fixes_in(reviewed: Sequence[Reviewed]) -> dict[int, str]:
    return {it.row: it.answer for it in reviewed if it.wrong}


def wrong_share(dev: Scorer, outputs: Outputs, reviewed: Sequence[Reviewed]) -> Estimate:
    """The share of dev labels that are wrong.

    Rows that the model got right were sampled at random, so their rate carries over to the rest.
    Its errors were taken worst first, so their rate only bounds that of the errors not yet seen.
    """
    dev = dev.covered_by(outputs.predictions)
    missed = counts_as_error(dev.rows(outputs.predictions, outputs.classes))
    seen = np.isin(dev.ids, [it.row for it in reviewed])
    wrong = np.isin(dev.ids, list(fixes_in(reviewed)))
    value = low = high = float(wrong.sum())
    for side, at_random in ((missed, False), (~missed, True)):
        looked_at, rest = int((side & seen).sum()), int((side & ~seen).sum())
        rate = wilson(int((side & wrong).sum()), looked_at) if looked_at else Estimate(0, 0, 1)
        high += rest * rate.high
        if at_random:
            value, low = value + rest * rate.value, low + rest * rate.low
    return Estimate(value / len(missed), low / len(missed), high / len(missed))


def impact_on(
    dev: Scorer, run: Outputs, rival: Outputs, rival_name: str, reviewed: Sequence[Reviewed]
) -> Impact:
    """Whether wrong labels are enough to change the comparison of `run` with `rival`."""
    dev = dev.covered_by(run.predictions).covered_by(rival.predictions)
    fixed = relabelled(dev, fixes_in(reviewed))
    before, after = compare_on(dev, rival, run), compare_on(fixed, rival, run)
    against = f"the comparison with {rival_name}"
    if before.gain is None or after.gain is None:
        return Impact("cannot tell", f"{dev.metric.title} is undefined in {against}.")
    if before.outcome != after.outcome or before.gain.value * after.gain.value < 0:
        was, now = (_standing(dev, it.gain, it.outcome) for it in (before, after))
        return Impact("changed", f"The fixes change {against}: this run was {was}, and is {now}.")
    now = _standing(dev, after.gain, after.outcome)
    if not dev.labelled.classes:
        sentence = f"So far the fixes do not change {against}: this run is {now}."
        return Impact("cannot tell", f"{sentence} One far-off quantity still could.")
    share = wrong_share(dev, run, reviewed)
    rates = [counts_as_error(dev.rows(it.predictions, it.classes)).mean() for it in (run, rival)]
    apart = float(abs(rates[0] - rates[1]))
    lead = f"the {format_gap('accuracy', apart)} between the two error rates"
    if share.value >= apart and share.value > 0:
        why = f"their share reaches {lead}" if apart else "the two have the same error rate"
        return Impact("could change", f"Wrong labels could change {against}: {why}.")
    # Each wrong label can take a row from one run and give it to the other.
    if 2 * share.high < apart and dev.metric.name == "accuracy":
        return Impact("too few", f"Wrong labels are too few to change {against}, given {lead}.")
    return Impact(
        "cannot tell",
        f"The wrong labels found so far do not change {against}: this run is {now}. "
        "Those not yet found still might.",
    )


def pattern_in(reviewed: Sequence[Reviewed], class_counts: Mapping[str, int]) -> Pattern:
    """Slips at random befall each class by its size, and land on any other class alike."""
    wrong = [it for it in reviewed if it.wrong]
    if len(wrong) < FEWEST_FOR_A_PATTERN:
        return Pattern(None, "Too few wrong labels have been found to show a pattern.")
    if class_counts:
        others, rows = len(class_counts) - 1, sum(class_counts.values())
        ways = Counter((it.answer, it.label) for it in wrong)
        chances = {
            f"are “{truly}” labelled as “{label}”": (count, class_counts[truly] / rows / others)
            for (truly, label), count in ways.items()
        }
        tried = len(class_counts) * others
    else:
        high = sum(float(it.label) > float(it.answer) for it in wrong)
        chances, tried = {"were too high": (high, 0.5), "were too low": (len(wrong) - high, 0.5)}, 2
    luck = {way: bdtrc(count - 1, len(wrong), share) for way, (count, share) in chances.items()}
    way = min(luck, key=lambda it: luck[it])
    if luck[way] * tried < RISK:
        return Pattern(
            True,
            f"They look systematic: {chances[way][0]} of the {len(wrong)} {way}. A model learns "
            "such a mistake, so fix it in the training rows too, and wherever labels are made.",
        )
    return Pattern(
        False,
        "So far they do not look systematic: slips at random could "
        "lean as much one way. In training rows such slips do little harm.",
    )


def _standing(dev: Scorer, gain: Estimate | None, outcome: str) -> str:
    assert gain is not None
    if gain.value == 0:
        return "level with it"
    lead = (
        f"{format_gap(dev.metric.name, abs(gain.value))} {'ahead' if gain.value > 0 else 'behind'}"
    )
    return f"{lead} (within luck)" if outcome == "cannot tell" else f"clearly {lead}"
