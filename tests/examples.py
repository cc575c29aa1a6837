"""Small tables whose truth is known, for tests of the site."""

import numpy as np
import pandas as pd


def customers(rows=400, seed=0):
    """Numbers, a category and gaps. `left` follows tenure and plan, with a tenth flipped."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "tenure": rng.uniform(0, 60, rows).round(2),
            "calls": rng.poisson(3, rows).astype(float),
            "plan": rng.choice(["basic", "plus", "family"], rows),
        }
    )
    leaves = (frame["tenure"] < np.where(frame["plan"] == "basic", 35, 20)) ^ (
        rng.random(rows) < 0.1
    )
    frame["bill"] = (20 + 3 * frame["calls"] + rng.normal(0, 4, rows)).round(2)
    frame["left"] = np.where(leaves, "yes", "no")
    frame.loc[rng.random(rows) < 0.05, "calls"] = np.nan
    return frame


def as_csv(frame):
    return frame.to_csv(index=False).encode()
