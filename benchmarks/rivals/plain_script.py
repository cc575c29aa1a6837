"""What a student would write: read a table, fit one model, print a score.

Its last line is the seconds that it took after its imports.
"""

import sys
import time

import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.model_selection import train_test_split

began = time.perf_counter()
path, target, share = sys.argv[1:]
headless = target.startswith("column_")
frame = pd.read_csv(path, header=None if headless else 0, skipinitialspace=True, na_values="?")
labels = frame.pop(frame.columns[-1] if headless else target)
words = frame.select_dtypes(exclude="number").columns
inputs = frame.astype(dict.fromkeys(words, "category"))
seen, unseen, seen_labels, unseen_labels = train_test_split(
    inputs, labels, train_size=float(share), random_state=0
)
model = HistGradientBoostingClassifier(random_state=0).fit(seen, seen_labels)
print(model.score(unseen, unseen_labels))
print(time.perf_counter() - began)
