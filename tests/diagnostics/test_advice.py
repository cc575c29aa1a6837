from dataclasses import replace
from itertools import product

import pytest

from diagnostics.dials import turns
from diagnostics.goal import Cost, Limit, Metric
from diagnostics.knobs import MODELS, check_recipe
from diagnostics.predictions import Footprint, SideFit
from diagnostics.recipe import Recipe
from tests.diagnostics.judged import Sitting

SITTING = Sitting.of(reference=0.02, train=5000, dev=2000)
RUNS = {"bias": SITTING.run(train=1000, dev=400), "variance": SITTING.run(train=0, dev=400)}


def first_advice(fault, model, params, **baselines):
    return SITTING.report(RUNS[fault], Recipe(model, params), **baselines).advice[0]


@pytest.mark.parametrize(
    ("fault", "model", "params", "knob", "goes_up"),
    [
        ("bias", "tree", {"max_depth": 1, "criterion": "entropy"}, "max_depth", True),
        ("bias", "tree", {"max_depth": 9, "min_samples_leaf": 900}, "min_samples_leaf", False),
        ("bias", "boosting", {"learning_rate": 0.001, "max_iter": 40}, "learning_rate", True),
        ("bias", "boosting", {"learning_rate": 5.0}, "learning_rate", False),
        ("bias", "mlp", {"hidden_layer_sizes": (2,)}, "hidden_layer_sizes", True),
        ("bias", "knn", {"n_neighbors": 1500}, "n_neighbors", False),
        ("variance", "tree", {"ccp_alpha": 0.0}, "ccp_alpha", True),
        ("variance", "linear", {"C": 1000.0}, "C", False),
        ("variance", "forest", {"n_estimators": 1}, "n_estimators", True),
        ("variance", "knn", {"n_neighbors": 1}, "n_neighbors", True),
    ],
)
def test_the_first_advice_turns_the_knob_to_blame_and_no_other(fault, model, params, knob, goes_up):
    advice = first_advice(fault, model, params)
    turned = advice.run.params[knob]
    assert (advice.run.model, advice.run.params) == (model, {**params, knob: turned})
    assert (turned > params[knob]) == goes_up
    assert (advice.gap, knob in advice.hypothesis) == (fault, True)


def test_a_linear_model_is_loosened_if_that_would_help_and_replaced_if_not():
    better, same = SITTING.run(dev=60), RUNS["bias"]
    assert first_advice("bias", "linear", {"C": 1e-5}, linear=better).run.params == {"C": 1.0}
    assert first_advice("bias", "linear", {"C": 0.3}, linear=same).run.model == "boosting"


def test_more_rounds_are_not_advised_when_training_stopped_early():
    def advised(rounds):
        outputs = replace(RUNS["bias"], losses=(0.5,) * rounds)
        return [it.run.params for it in SITTING.report(outputs).advice if it.run]

    assert {"max_iter": 300} in advised(100)
    assert {"max_iter": 300} not in advised(37)


def test_when_the_errors_are_unclear_a_starved_model_is_not_starved_further():
    sitting = Sitting.of(reference=0.2, train=600, dev=200)
    report = sitting.report(sitting.run(train=120, dev=48), Recipe("boosting", {"max_iter": 2}))
    assert (report.verdict, report.advice[0].run.params) == ("unclear", {"max_iter": 100})


def test_no_knob_is_offered_for_a_mismatch():
    sitting = Sitting.of(reference=0.01, train=5000, train_dev=2000, dev=2000)
    report = sitting.aiming(metric=Metric("accuracy")).report(
        sitting.run(train=50, train_dev=22, dev=400)
    )
    assert {(advice.gap, advice.run) for advice in report.advice} == {("mismatch", None)}


def test_with_nothing_to_aim_at_the_advice_is_to_add_a_human_level():
    report = SITTING.aiming(references=()).report(RUNS["bias"], linear=RUNS["bias"])
    assert "human level" in report.advice[0].text


@pytest.mark.parametrize("family", MODELS.values(), ids=MODELS)
def test_every_turn_from_every_extreme_is_a_valid_run(family):
    checked = 0
    for task, fault, rows in product(family.tasks, ("bias", "variance"), (2, 2_000_000)):
        for knob in (knob for knob in family.knobs if task in knob.tasks):
            ends = () if knob.kind == "choice" else (knob.low, knob.high)
            for value in (*ends, *knob.choices):
                recipe = check_recipe(Recipe(family.name, {knob.name: value}), task)
                for turn in turns(recipe, task, fault, rows):
                    params = {**recipe.params, turn.knob.name: turn.new}
                    assert check_recipe(Recipe(family.name, params), task).params != recipe.params
                    checked += 1
    assert checked


@pytest.mark.parametrize(("wrong_with_half", "model"), [(410, "tree"), (560, "forest")])
def test_a_tree_is_pruned_unless_it_is_still_learning_from_more_rows(wrong_with_half, model):
    said = SITTING.run(dev=wrong_with_half).predictions
    outputs = replace(RUNS["variance"], half_data=SideFit(2500, 0, said, said))
    assert SITTING.report(outputs, Recipe("tree")).advice[0].run.model == model


def test_a_line_that_boosting_beats_even_on_its_own_rows_is_not_restrained_first():
    report = SITTING.aiming(references=()).report(
        SITTING.run(train=900, dev=480), Recipe("linear"), boosting=SITTING.run(dev=340)
    )
    assert (report.verdict, report.advice[0].run.model) == ("variance", "boosting")


def test_a_penalty_that_holds_nothing_back_is_left_alone():
    report = SITTING.report(RUNS["bias"], Recipe("linear"), linear=RUNS["bias"])
    assert [it.run.model for it in report.advice if it.run] == ["boosting"]


def test_an_unexplained_gap_is_named_and_comes_with_runs_to_try():
    costly = Metric("cost", costs=(Cost("yes", "no", 5),))
    report = SITTING.aiming(references=(), metric=costly).report(
        RUNS["variance"], Recipe("tree"), linear=RUNS["variance"]
    )
    assert (report.verdict, report.summary.headline) == ("unclear", "Your model may overfit.")
    assert any("To overfit less" in it.text for it in report.advice if it.run)
    assert {"threshold", "reference"} <= {it.step for it in report.advice}


@pytest.mark.parametrize(("megabytes", "more_trees"), [(1, False), (50, True)])
def test_a_forest_that_is_too_large_is_not_told_to_grow(megabytes, more_trees):
    outputs = replace(RUNS["variance"], footprint=Footprint(1.0, 6_000_000, 6_000_000))
    report = SITTING.aiming(limits=(Limit("size", megabytes),)).report(outputs, Recipe("forest"))
    assert ("n_estimators" in report.advice[0].run.params) == more_trees
