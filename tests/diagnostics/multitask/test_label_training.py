import io
import json

import numpy as np
import pandas as pd
import pytest
from django.core.management import call_command
from sklearn.neural_network import MLPClassifier

from diagnostics import diagnose
from diagnostics.errors import Refused
from diagnostics.knobs import MODELS
from diagnostics.predictor import Predictor
from diagnostics.reading import ReadOptions, read_frame
from diagnostics.recipe import Recipe
from diagnostics.report import Report
from diagnostics.split import SplitPlan
from diagnostics.splitting import make_split
from diagnostics.training import train
from diagnostics.training.families.shared import MISSING, MaskedNetwork
from diagnostics.truth import describe_target
from diagnostics.withholding import without_verdict
from tests.examples import MOODS, songs

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
QUICK = {"forest": {"n_estimators": 5}, "boosting": {"max_iter": 5}, "mlp": {"max_iter": 10}}
SHARED = {"shared": True, "max_iter": 10}
RECIPES = [
    *(Recipe(name, QUICK.get(name, {})) for name in MODELS),
    Recipe("mlp", SHARED | {"solver": "lbfgs"}),
    Recipe("mlp", SHARED | {"early_stopping": True, "class_weight": "balanced"}),
]


def prepared(frame):
    table = read_frame(frame, ReadOptions()).table
    target = describe_target(table, MOODS)
    return table, target, make_split(table, target, SplitPlan())


@pytest.mark.parametrize("recipe", RECIPES, ids=lambda it: it.model)
def test_the_stored_predictor_gives_the_scored_labels_in_the_teams_words(recipe):
    table, target, split = prepared(songs(200))
    trained, file = train(table, target, split, recipe), io.BytesIO()
    trained.predictor.save(file)
    loaded, said = Predictor.load(file), trained.outputs.predictions
    assert [it.name for it in loaded.inputs] == ["volume", "tempo", "pitch"]
    answer = loaded.predict_rows(table.rows(said.ids, trained.outputs.inputs))
    assert np.array_equal(answer.probabilities, said.probabilities)
    assert np.array_equal(pd.DataFrame(answer.predictions) == ["1", "yes", "true"], said.values)


def masked(inputs, labels, **settings):
    network = MaskedNetwork(random_state=0, max_iter=20, **settings)
    network.worth = np.ones((2, labels.shape[1]))
    return network.fit(inputs, labels)


def marked_rows():
    inputs = np.random.default_rng(0).normal(size=(80, 4))
    return inputs, (inputs[:, :3] + inputs[:, 1:] > 0) * 1.0


def test_with_no_label_missing_the_shared_network_is_scikit_learns():
    inputs, labels = marked_rows()
    ours, theirs = masked(inputs, labels), MLPClassifier(random_state=0, max_iter=20)
    assert ours.predict(inputs) == pytest.approx(theirs.fit(inputs, labels).predict_proba(inputs))
    assert ours.loss_curve_ == pytest.approx(theirs.loss_curve_)


def test_a_missing_label_moves_no_weight():
    inputs, labels = marked_rows()
    labels[:, 2] = MISSING
    trained, untrained = (
        masked(inputs, labels, alpha=0, learning_rate_init=it) for it in (0.01, 1e-30)
    )
    moved = np.abs(trained.coefs_[-1] - untrained.coefs_[-1]).max(axis=0)
    assert moved[2] < 1e-12 < 0.01 < moved[:2].min()


def test_a_label_known_in_few_rows_is_not_learnt_as_mostly_no():
    frame = songs(900, missing=0)
    frame["loud"] = frame["loud"].mask(frame.index % 4 > 0)
    params = {"shared": True, "hidden_layer_sizes": [8], "learning_rate_init": 0.03, "max_iter": 30}
    loud = diagnose(frame, MOODS, "mlp", params).labels[0].report
    assert loud.out_of_fold.dev.value < 0.22
    assert loud.out_of_fold.dev.n < 225


def test_sharing_wins_when_scarce_labels_follow_the_same_thing():
    rng, names = np.random.default_rng(0), [f"y{at}" for at in range(6)]
    frame = pd.DataFrame(rng.normal(size=(700, 12))).add_prefix("x")
    for name in names:
        frame[name] = (frame["x0"] * frame["x1"] > 0).astype(float).mask(rng.random(700) < 0.8)
    params = {"hidden_layer_sizes": [8], "solver": "lbfgs", "max_iter": 60, "alpha": 1}
    sharing = diagnose(frame, names, "mlp", params).sharing
    assert sharing.winner == "shared" and sharing.gain.above_zero
    assert sharing.gain.value == pytest.approx(sharing.separate.value - sharing.shared.value)


def test_separate_networks_win_when_one_unit_must_serve_unrelated_labels():
    params = {"hidden_layer_sizes": [1], "activation": "tanh", "solver": "lbfgs", "max_iter": 30}
    assert diagnose(songs(), MOODS, "mlp", params).sharing.winner == "separate"


def test_each_label_gets_the_verdict_of_its_own_fault():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(3_000, 2)), columns=["a", "b"])
    frame["straight"] = (frame["a"] + rng.normal(0, 0.5, 3_000) > 0).astype(int)
    frame["crossed"] = (frame["a"] * frame["b"] > 0).astype(int)
    report = diagnose(frame, ["straight", "crossed"], "linear")
    straight, crossed = (label.report.verdict for label in report.labels)
    assert (report.task, report.metric_title) == ("multilabel", "F1, micro average")
    assert report.verdict == crossed == "bias" != straight
    assert Report.from_dict(report.as_dict()) == report
    assert {it.report.verdict for it in without_verdict(report).labels} == {"withheld"}


def test_another_label_is_no_leak_but_an_input_that_gives_one_away_is():
    frame = songs(missing=0)
    frame["twin"], frame["tell"] = frame["loud"], frame["sad"]
    report = diagnose(frame, [*MOODS, "twin"], "tree")
    leaks = [(it.label, it.columns) for it in report.findings if it.code == "target-leak"]
    assert leaks == [("sad", ("tell",))]
    told = [any(it.code == "target-leak" for it in own.report.findings) for own in report.labels]
    assert told == [False, False, True, False]


def test_a_rare_label_reaches_every_part_and_a_row_without_any_reaches_none():
    frame = songs(missing=0)
    frame["sad"] = np.where(frame.index < 10, "true", "false")
    frame.loc[390:, MOODS] = None
    *_, split = prepared(frame)
    assert [(split.positions(part) < 10).sum() for part in ("train", "dev", "test")] == [6, 2, 2]
    assert split.sizes["unlabelled"] == 10


@pytest.mark.parametrize("part", ["train", "dev", "test"])
def test_a_label_known_in_one_part_only_leaves_the_others_diagnosed(part):
    frame = songs(300)
    frame["part"] = np.resize(["train", "train", "dev", "test"], 300)
    frame["sad"] = frame["sad"].where(frame["part"] == part)
    report = diagnose(frame, MOODS, "linear", split_column="part", curve=True)
    assert report.labels[0].report.errors.dev.value < 0.3
    assert ("sad", "rare-class") in [(it.label, it.code) for it in report.findings]


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"target": ["loud", "tempo"]}, "“tempo” is no yes/no column"),
        ({"target": ["loud", "loud"]}, "named twice"),
        ({"target": ["loud", "sadd"]}, "Did you mean “sad”"),
        ({"target": []}, "at least one column"),
        ({"target": "loud", "task": "multilabel"}, "two or more"),
        ({"task": "regression"}, "make a multilabel task"),
        ({"metric": "balanced_accuracy"}, "does not suit a multilabel task"),
        ({"group": "sad"}, "cannot decide the split"),
        ({"target": "loud", "model": "mlp", "params": {"shared": True}}, "not a parameter"),
    ],
)
def test_what_cannot_be_several_labels_is_refused(options, said):
    with pytest.raises(Refused, match=said):
        diagnose(songs(60), **{"target": MOODS} | options)


def test_the_command_takes_the_columns_before_or_after_the_file(tmp_path):
    songs(120).to_csv(path := str(tmp_path / "songs.csv"), index=False)
    wanted = diagnose(path, MOODS, "linear").as_dict()
    for words in ([path, "--target", *MOODS], ["--target", *MOODS, path]):
        call_command("diagnose", *words, "--model=linear", "--json", stdout=(out := io.StringIO()))
        assert json.loads(out.getvalue()) == wanted
