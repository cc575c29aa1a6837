# /// script
# dependencies = ["sliceline", "pandas", "pyarrow"]
# ///
"""Times sliceline on a table with a column `error`. Prints seconds and slices as JSON."""

import json
import statistics
import sys
import time

import pandas as pd
from sliceline.slicefinder import Slicefinder

frame = pd.read_parquet(sys.argv[1])
errors = frame.pop("error").to_numpy(float)
# It takes only categories. Making them is left off its clock.
for name in frame.select_dtypes("number"):
    frame[name] = pd.qcut(frame[name], 8, duplicates="drop")
cells = frame.astype(object).fillna("missing").astype(str).to_numpy(object)
times = []
for _ in range(int(sys.argv[2]) + 1):
    finder = Slicefinder(alpha=0.95, k=5, max_l=2, min_sup=10, verbose=False)
    start = time.process_time()
    finder.fit(cells, errors)
    times.append(time.process_time() - start)
best = zip(frame.columns, finder.top_slices_[0], strict=True) if len(finder.top_slices_) else ()
rule = " and ".join(f"{name} is {value}" for name, value in best if value is not None)
print(json.dumps({"seconds": statistics.median(times[1:]), "best": rule}))
