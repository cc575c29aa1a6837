# /// script
# dependencies = ["cleanlab"]
# ///
"""Prints cleanlab's rankings of the rows, most suspect first, as JSON."""

import json
import sys

import numpy as np
from cleanlab.filter import find_label_issues
from cleanlab.rank import get_label_quality_scores

labels, probabilities = np.load(sys.argv[1]).astype(int), np.load(sys.argv[2])
rankings = {}
for method in ("self_confidence", "normalized_margin"):
    scores = get_label_quality_scores(labels, probabilities, method=method)
    rankings[f"get_label_quality_scores, {method}"] = np.argsort(scores, kind="stable").tolist()
flagged = find_label_issues(
    labels, probabilities, return_indices_ranked_by="self_confidence", n_jobs=1
)
rankings["find_label_issues"] = flagged.tolist()
print(json.dumps(rankings))
