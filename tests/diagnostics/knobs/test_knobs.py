import pytest
from sklearn import ensemble, linear_model, naive_bayes, neighbors, neural_network, svm, tree

from diagnostics.errors import Refused
from diagnostics.knobs import MODELS, check_recipe, knobs_for, parse_knob, spell
from diagnostics.recipe import Recipe

ESTIMATORS = {
    ("linear", "binary"): [linear_model.LogisticRegression],
    ("linear", "regression"): [linear_model.Ridge],
    ("tree", "binary"): [tree.DecisionTreeClassifier],
    ("tree", "regression"): [tree.DecisionTreeRegressor],
    ("forest", "binary"): [ensemble.RandomForestClassifier],
    ("forest", "regression"): [ensemble.RandomForestRegressor],
    ("boosting", "binary"): [ensemble.HistGradientBoostingClassifier],
    ("mlp", "binary"): [neural_network.MLPClassifier],
    ("knn", "binary"): [neighbors.KNeighborsClassifier],
    ("naive_bayes", "binary"): [naive_bayes.GaussianNB, naive_bayes.MultinomialNB],
    ("kernel", "binary"): [svm.SVC],
}


def knob(model, name):
    return next(knob for knob in knobs_for(model, "binary") if knob.name == name)


@pytest.mark.parametrize(("model", "task"), ESTIMATORS)
def test_names_and_defaults_are_scikit_learns(model, task):
    theirs = {"class_weight": None}
    for kind in ESTIMATORS[model, task]:
        theirs |= kind().get_params()
    for ours in knobs_for(model, task):
        # Stored recipes keep 1.9's names, whatever later releases retire.
        assert repr(theirs[ours.name]) in (repr(ours.default), "'deprecated'"), ours.name


def test_every_default_and_choice_reads_back_from_a_form():
    for family in MODELS.values():
        for one in family.knobs:
            for value in (one.default, *one.choices):
                assert repr(parse_knob(one, spell(value))) == repr(value)


@pytest.mark.parametrize(
    ("model", "name", "text", "value"),
    [
        ("mlp", "hidden_layer_sizes", "(64, 32)", (64, 32)),
        ("mlp", "alpha", " 1e-3 ", 0.001),
        ("mlp", "max_iter", "", 200),
        ("forest", "max_features", "1", 1),
        ("forest", "max_features", "1.0", 1.0),
        ("forest", "max_depth", "None", None),
    ],
)
def test_a_form_field_is_read_as_it_was_meant(model, name, text, value):
    assert repr(parse_knob(knob(model, name), text)) == repr(value)


@pytest.mark.parametrize("text", ["many", "1,000", "2.5", "nan", "-1", "1e9", "9" * 5000], ids=len)
def test_a_bad_form_field_is_told_what_is_allowed(text):
    with pytest.raises(Refused, match="n_estimators must be a whole number from 1 to 2,000"):
        parse_knob(knob("forest", "n_estimators"), text)


def test_values_from_json_take_their_proper_types():
    sent = Recipe("mlp", {"hidden_layer_sizes": [8, 4], "alpha": 1, "max_iter": 50.0})
    params = check_recipe(sent, "binary").params
    assert repr(params) == repr({"hidden_layer_sizes": (8, 4), "alpha": 1.0, "max_iter": 50})


@pytest.mark.parametrize(
    ("recipe", "task", "field"),
    [
        (Recipe("xgboost"), "binary", "model"),
        (Recipe("naive_bayes"), "regression", "model"),
        (Recipe("linear", {"C": 1}), "regression", "params"),
        (Recipe("linear", {"C": 0}), "binary", "params"),
        (Recipe("linear", {"C": float("nan")}), "binary", "params"),
        (Recipe("linear", {"C": 10**400}), "binary", "params"),
        (Recipe("linear", {"C": "1"}), "binary", "params"),
        (Recipe("forest", {"n_jobs": 64}), "binary", "params"),
        (Recipe("forest", {"max_depth": True}), "binary", "params"),
        (Recipe("forest", {"max_features": 1.5}), "binary", "params"),
        (Recipe("mlp", {"hidden_layer_sizes": []}), "binary", "params"),
        (Recipe("mlp", {"hidden_layer_sizes": [100_000]}), "binary", "params"),
        (Recipe(seed=-1), "binary", "seed"),
        (Recipe(tune_threshold=True), "multiclass", "tune_threshold"),
    ],
)
def test_a_bad_recipe_is_refused_by_its_field(recipe, task, field):
    with pytest.raises(Refused) as refusal:
        check_recipe(recipe, task)
    assert refusal.value.field == field
