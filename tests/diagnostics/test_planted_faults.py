"""Tables whose fault is known because it was built in."""

import os

import numpy as np
import pandas as pd
import pytest

from diagnostics import diagnose

SEEDS = range(int(os.environ.get("PLANTED_SEEDS", "1")))
NO_FAULT = {"healthy", "unclear"}


def frame_of(x, y, **columns):
    return pd.DataFrame(x.round(4)).add_prefix("x").assign(label=y, **columns)


def line_through_a_wave(rng):
    x = rng.uniform(-3, 3, (1500, 3))
    y = 2 * np.sin(2 * x[:, 0]) + x[:, 1] + rng.normal(0, 0.5, 1500)
    return frame_of(x, y), {"model": "linear"}, {"bias"}


def tree_memorising_a_quantity(rng):
    x = rng.normal(size=(1500, 6))
    return (
        frame_of(x, x[:, 0] + rng.normal(size=1500)),
        {"model": "tree", "reference": 1},
        {"variance"},
    )


def a_right_line(rng):
    x = rng.normal(size=(15_000, 3))
    y = x @ [3, -1, 2] + rng.normal(0, 2, 15_000)
    return frame_of(x, y), {"model": "linear", "reference": 2}, {"healthy"}


def a_right_line_with_wild_noise(rng):
    x = rng.normal(size=(900, 3))
    y = x @ [3, -1, 2] + rng.standard_t(3, 900)
    return frame_of(x, y), {"model": "linear", "reference": np.sqrt(3)}, NO_FAULT


def prices_that_rise_later(rng):
    x, day = rng.normal(size=(2000, 2)), np.arange(2000) / 2
    y = x[:, 0] * np.where(day > 620, 3, 1) + rng.normal(0, 0.5, 2000)
    options = {"model": "linear", "time": "day", "drop": ["day"], "reference": 0.5}
    return frame_of(x, y, day=day), options, {"mismatch"}


def a_rare_ring_and_a_line(rng):
    x = rng.normal(size=(2000, 2))
    y = np.where(np.hypot(*x.T) > 2.5, "fraud", "fine")
    return frame_of(x, y), {"model": "linear"}, {"bias"}


def a_rare_class_memorised(rng):
    """Its classes overlap so that the best F1 is about 0.78."""
    y = rng.random(2000) < 0.05
    x = rng.normal(size=(2000, 40))
    x[:, :9] += y[:, None]
    return frame_of(x, y.astype(int)), {"model": "tree", "reference": 0.22}, {"variance"}


def a_rare_class_well_fitted(rng):
    y = rng.random(1500) < 0.03
    x = rng.normal(size=(1500, 3))
    x[:, 0] += 3.5 * y
    return frame_of(x, y.astype(int)), {"model": "linear"}, NO_FAULT


def patients_recognised(rng):
    """Each patient's rows are alike, so a model can recognise the patient and learn nothing."""
    patient = np.repeat(np.arange(300), 6)
    traits = rng.normal(size=(300, 12))
    ill = (traits[:, 0] > 0) ^ (rng.random(300) < 0.05)
    x = traits[patient] + rng.normal(0, 0.05, (1800, 12))
    frame = frame_of(x, ill[patient], patient=[f"p{number}" for number in patient])
    options = {"model": "knn", "params": {"n_neighbors": 1}, "group": "patient", "reference": 0.05}
    return frame, options, {"variance"}


def few_patients_well_fitted(rng):
    """Labels are wrong a patient at a time, so rows taken singly would raise false alarms."""
    patient = np.repeat(np.arange(60), 30)
    side = rng.choice([-1, 1], 60)
    ill = (side > 0) ^ (rng.random(60) < 0.15)
    x = 3 * side[patient, None] + rng.normal(size=(1800, 2))
    frame = frame_of(x, ill[patient], patient=[f"p{number}" for number in patient])
    return frame, {"model": "linear", "group": "patient", "reference": 0.15}, NO_FAULT


FAMILIES = [
    line_through_a_wave,
    tree_memorising_a_quantity,
    a_right_line,
    a_right_line_with_wild_noise,
    prices_that_rise_later,
    a_rare_ring_and_a_line,
    a_rare_class_memorised,
    a_rare_class_well_fitted,
    patients_recognised,
    few_patients_well_fitted,
]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("family", FAMILIES)
def test_the_verdict_is_the_planted_fault(family, seed):
    frame, options, right = family(np.random.default_rng(seed))
    assert diagnose(frame, "label", **options).verdict in right


@pytest.mark.parametrize("family", [line_through_a_wave, tree_memorising_a_quantity])
def test_following_the_first_advice_lowers_dev_error(family):
    frame, options, _ = family(np.random.default_rng(0))
    before = diagnose(frame, "label", **options).as_dict()
    after = diagnose(frame, "label", **{**options, **before["advice"][0]["run"]})
    assert after.errors.dev.value < before["errors"]["dev"]["value"]
