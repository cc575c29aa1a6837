"""How early the label queue reaches MNIST's confirmed wrong labels, beside cleanlab."""

import json

import numpy as np

from benchmarks.harness import real_file, show
from benchmarks.rivals.scripts import answer_of
from diagnostics.labels.queue import make_queue
from diagnostics.metrics.rows import Rows, deal_lumps


def our_ranking(labels: np.ndarray, probabilities: np.ndarray) -> list[int]:
    """The queue's suspects. Its random sample is there for another purpose."""
    n, classes = len(labels), tuple(map(str, range(probabilities.shape[1])))
    said, units = probabilities.argmax(axis=1).astype(float), np.arange(n)
    alike = np.ones(n), np.zeros(n, np.intp), units, deal_lumps(units)
    rows = Rows(classes, labels.astype(float), said, probabilities, *alike)
    queue = make_queue(rows, np.ones(n, bool), size=n, seed=0)
    return queue.places[~queue.at_random].tolist()


def main() -> None:
    labels = real_file("label-errors/mnist_test_set_original_labels.npy")
    probabilities = real_file("label-errors/mnist_test_set_pyx.npy")
    votes = json.loads(real_file("label-errors/mnist_mturk.json").read_text())
    confirmed = {row["id"] for row in votes if row["mturk"]["given"] < 3}
    rankings = {"ML Rounds": our_ranking(np.load(labels), np.load(probabilities))}
    for name, ranking in answer_of("cleanlab_ranking.py", labels, probabilities).items():
        rankings[f"cleanlab {name}"] = ranking
    results = []
    for name, ranking in rankings.items():
        places = [place for place, row in enumerate(ranking, start=1) if row in confirmed]
        early = [sum(place <= first for place in places) for first in (10, 25, 50)]
        whole = len(places) == len(confirmed)
        ends = (float(np.mean(places)), places[-1]) if whole else ("", "never")
        results.append([name, *early, len(places), *ends])
    heads = ["Ranking", "In the first 10", "25", "50", "In all", "Mean place", "Last place"]
    show(f"Finding the {len(confirmed)} confirmed wrong labels in MNIST's test set", heads, results)
