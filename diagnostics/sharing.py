"""Whether several labels gain from sharing one network."""

from dataclasses import replace
from typing import Literal

from diagnostics.comparison import compare_on, unsigned
from diagnostics.metrics.digits import format_error, format_gap
from diagnostics.predictions import Outputs, Predictions
from diagnostics.report import Sharing
from diagnostics.scoring import Scorer


def judge_sharing(scorer: Scorer, outputs: Outputs) -> Sharing | None:
    """None unless the run is a network for each label, or if the metric is undefined."""
    if outputs.shared is None:
        return None
    own = outputs.predictions
    if outputs.folds:
        own = Predictions.pooled([fold.held_out for fold in outputs.folds])
    rows, metric = scorer.covered_by(outputs.shared), scorer.metric
    separate, shared = (rows.measure(it, outputs.classes) for it in (own, outputs.shared))
    compared = compare_on(rows, *(replace(outputs, predictions=it) for it in (own, outputs.shared)))
    if not (separate and shared and compared.gain):
        return None
    winner: Literal["shared", "separate"] | None = None
    gain, opening = compared.gain, "Neither way clearly wins"
    if compared.outcome == "better":
        winner, opening = "shared", "One shared network wins"
    elif compared.outcome == "worse":
        winner, opening = "separate", "A network for each label wins"
    where = "rows held out in turn" if outputs.folds else "dev rows"
    sentence = (
        f"{opening}. On {len(rows.ids):,} {where}, the {metric.kind.error_title} is "
        f"{format_error(metric.name, shared.error)} with one network and "
        f"{format_error(metric.name, separate.error)} with one for each label, so sharing is "
        f"{'behind' if gain.value < 0 else 'ahead'} by "
        f"{format_gap(metric.name, unsigned(gain), interval=True)}."
    )
    return Sharing(winner, sentence, separate.error, shared.error, gain)
