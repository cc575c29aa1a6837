"""Several labels through `diagnose`: a model for each, and one network that they share."""

import numpy as np
import pandas as pd

from benchmarks.harness import real_file, seconds, show
from diagnostics import diagnose
from diagnostics.metrics.digits import format_score
from diagnostics.recipe import Param

LABELS = [f"class{number}" for number in range(1, 7)]
MODELS: list[tuple[str, dict[str, Param]]] = [
    ("linear", {}),
    ("boosting", {}),
    ("mlp", {}),
    ("mlp", {"shared": True}),
]


def with_gaps(frame: pd.DataFrame, share: float) -> pd.DataFrame:
    blank = np.random.default_rng(0).random((len(frame), len(LABELS))) < share
    return frame.assign(**frame[LABELS].mask(blank))


def made_up(rows: int) -> pd.DataFrame:
    """Six labels that follow the same four hidden quantities."""
    random = np.random.default_rng(0)
    inputs = random.normal(size=(rows, 20))
    scores = np.abs(inputs @ random.normal(size=(20, 4))) @ random.normal(size=(4, 6))
    marks = scores + random.normal(size=scores.shape) > np.quantile(scores, 0.7, axis=0)
    return pd.DataFrame(inputs).add_prefix("x").join(pd.DataFrame(marks * 1, columns=LABELS))


def result(frame: pd.DataFrame, model: str, params: dict[str, Param]) -> list[object]:
    reports = []
    took = seconds(lambda: reports.append(diagnose(frame, LABELS, model, params)))
    (report,) = reports
    unseen = (report.out_of_fold or report.errors).dev
    assert unseen is not None
    winner = report.sharing and (report.sharing.winner or "cannot tell")
    name = model + ", shared" * ("shared" in params)
    return [name, format_score("f1", unseen, interval=True), winner or "", took]


def main() -> None:
    heads = ["Model", "Micro F1 on unseen rows", "Which network wins", "Seconds"]
    emotions = pd.read_csv(real_file("tables/emotions.csv"))
    tables = {
        "emotions.csv": emotions,
        "emotions.csv, half its labels blanked": with_gaps(emotions, 0.5),
        "20,000 made-up rows, half their labels blanked": with_gaps(made_up(20_000), 0.5),
    }
    for title, frame in tables.items():
        show(title, heads, [result(frame, *model) for model in MODELS])
