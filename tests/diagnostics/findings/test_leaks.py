import numpy as np
import pandas as pd
import pytest
from sklearn import datasets

from diagnostics.finding import DropColumns, leaking_columns
from tests.diagnostics.planting import findings_of, noisy, prices

CLASS_LEAKS = {
    "renamed": lambda yes, u: np.where(yes, "closed", "open"),
    "renamed with slips": lambda yes, u: np.where(yes ^ (u < 0.01), "closed", "open"),
    "finer": lambda yes, u: np.where(yes, "won ", "lost ") + (u * 4).astype(int).astype(str),
    "jittered": lambda yes, u: yes + u / 3,
    "zero for one class": lambda yes, u: yes * (1 + 90 * u),
    "filled for one class": lambda yes, u: np.where(yes, u, np.nan),
    "filled for most of one class": lambda yes, u: np.where(yes & (u < 0.7), u, np.nan),
}
QUANTITY_LEAKS = {
    "logarithm": lambda y, u: {"p": np.log(y)},
    "taxed": lambda y, u: {"p": 1.2 * y + u},
    "sum": lambda y, u: {"p": (y * u).round(2), "q": (y - y * u).round(2)},
    "difference": lambda y, u: {"p": y + 50 * u, "q": 50 * u},
    "product": lambda y, u: {"p": 1 + 9 * u, "q": y / (1 + 9 * u)},
    "weighted": lambda y, u: {"p": y + 70 * u, "q": y - 30 * u},
    "sum with gaps": lambda y, u: {"p": (y * u).where(y.index % 10 > 0), "q": y - y * u},
}


def leaks(frame, **plan):
    return set(leaking_columns(findings_of(frame, "target-leak", **plan)))


def uniform(rows=1000):
    return np.random.default_rng(9).random(rows)


@pytest.mark.parametrize("kind", CLASS_LEAKS)
def test_a_column_made_from_the_class_is_a_leak(kind):
    frame = noisy()
    frame["p"] = CLASS_LEAKS[kind]((frame.y == "yes").to_numpy(), uniform())
    (found,) = findings_of(frame, "target-leak")
    assert found.remedy == DropColumns(("p",))
    assert "800 rows" in found.message


@pytest.mark.parametrize("kind", QUANTITY_LEAKS)
def test_columns_made_from_the_quantity_are_a_leak(kind):
    frame = prices()
    planted = QUANTITY_LEAKS[kind](frame.y, uniform())
    assert leaks(frame.assign(**planted)) == set(planted)


def test_a_sum_is_spelt_out():
    frame = prices().assign(costs=50 * uniform())
    (found,) = findings_of(frame.assign(income=frame.y + frame.costs), "target-leak")
    assert "“income” − “costs”" in found.message


def test_a_leak_is_found_for_a_class_of_one_row_in_a_thousand():
    fraud = np.arange(40_000) % 1000 == 0
    frame = noisy(40_000).assign(y=fraud, refund=np.where(fraud, uniform(40_000), np.nan))
    assert leaks(frame) == {"refund"}


def test_gaps_in_other_columns_do_not_hide_a_leak():
    frame = noisy().assign(p=lambda it: it.y.str.upper())
    frame.loc[::2, "c"] = frame.loc[1::2, "d"] = np.nan
    assert leaks(frame) == {"p"}


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer", "diabetes"])
def test_classic_easy_tables_have_no_leak(name):
    inputs, y = getattr(datasets, f"load_{name}")(return_X_y=True, as_frame=True)
    assert not leaks(inputs.assign(y=y))


@pytest.mark.parametrize(("classes", "columns"), [(2, 2), (2, 3), (2, 6), (4, 3)])
def test_well_separated_clusters_have_no_leak(classes, columns):
    for seed in range(5):
        inputs, y = datasets.make_blobs(300, columns, centers=classes, random_state=seed)
        assert not leaks(pd.DataFrame(inputs).add_prefix("x").assign(y=y))


def test_the_only_column_that_matters_is_no_leak():
    frame = noisy()
    assert not leaks(frame.assign(y=frame.a > 0))
    assert not leaks(frame.assign(y=3 * frame.a + uniform() / 2))
    assert not leaks(frame.assign(y=frame.a + frame.b + uniform() / 2))


@pytest.mark.parametrize("plan", [{}, {"group": "patient"}])
def test_a_trait_of_a_patient_is_no_leak(plan):
    patients = noisy(40).assign(patient=range(40))
    visits = patients.loc[patients.index.repeat(50)].assign(pulse=uniform(2000))
    assert not leaks(visits, **plan) & set("abcd")
