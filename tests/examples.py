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


MOODS = ["loud", "fast", "sad"]


def songs(rows=400, seed=0, missing=0.2):
    """Three labels that follow the inputs with noise, each spelt its own way and partly blank."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(rows, 3)).round(3), columns=["volume", "tempo", "pitch"])
    scores = frame.to_numpy() @ [[1, 0.5, -0.5], [0, 1, 0], [0, 0, 1]] - [0, 0.5, 0.8]
    marks = (scores + rng.normal(0, 0.5, scores.shape) > 0).astype(int)
    spellings = [("0", "1"), ("no", "yes"), ("false", "true")]
    for name, words, own in zip(MOODS, spellings, marks.T, strict=True):
        frame[name] = pd.Series(np.array(words)[own]).mask(rng.random(rows) < missing)
    return frame


def as_csv(frame):
    return frame.to_csv(index=False).encode()
