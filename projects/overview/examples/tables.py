"""The examples' data, with the faults that `stories` owns up to. Only jobs import this."""

import numpy as np
import pandas as pd
from sklearn.datasets import load_breast_cancer, load_digits

SIDE = 8
FROM_THE_NEW_SCANNER = 400


def digits() -> pd.DataFrame:
    frame: pd.DataFrame = load_digits(as_frame=True).frame
    return frame.astype(int).rename(columns={"target": "digit"})


def parity() -> pd.DataFrame:
    frame = digits()
    frame["parity"] = np.where(frame.pop("digit") % 2, "odd", "even")
    return frame


def scanners() -> pd.DataFrame:
    frame = digits()
    pixels = frame.columns.drop("digit")
    new = frame.sample(FROM_THE_NEW_SCANNER, random_state=0).index
    images = frame.loc[new, pixels].to_numpy().reshape(-1, SIDE, SIDE)
    frame.loc[new, pixels] = np.roll(images, 1, axis=2).reshape(len(new), -1)
    return frame.assign(scanner=np.where(frame.index.isin(new), "new", "old"))


def tumours() -> pd.DataFrame:
    frame: pd.DataFrame = load_breast_cancer(as_frame=True).frame
    benign = frame.pop("target") == 1
    frame["follow-up"] = np.where(benign, "yearly check", "oncology")
    return frame.assign(diagnosis=np.where(benign, "benign", "malignant"))


TABLES = {f"{make.__name__}.csv": make for make in (digits, parity, scanners, tumours)}
