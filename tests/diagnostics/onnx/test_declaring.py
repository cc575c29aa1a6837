import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from onnx import TensorProto, helper
from scipy.special import softmax

from diagnostics import limits
from diagnostics.columns import Column
from diagnostics.errors import Refused
from diagnostics.images import normalise, pixels
from diagnostics.onnx.agreement import check_agreement
from diagnostics.onnx.binding import Binder
from diagnostics.onnx.declaration import Declaration
from diagnostics.onnx.guessing import complete
from diagnostics.onnx.predicting import predict_ids
from diagnostics.onnx.vetting import vet
from diagnostics.predictions import Predictions
from diagnostics.predictor import Predictor
from diagnostics.progress import silent
from diagnostics.table import Table
from diagnostics.target import Target
from tests.graphs import linear, mean_colour, model_of, node, photo, port

QUANTITY = Target("price", "regression")
COLOURS = Target("label", "multiclass", ("blue", "green", "red"))
RGB = ("red", "green", "blue")
HOUSES = Table(
    pd.DataFrame(
        {
            "town": pd.Categorical(["Ely", "Bath", None], ["Ely", "Bath"]),
            "area": [50.0, 70.0, 90.0],
            "price": [1.0, 2.0, 3.0],
        }
    ),
    (
        Column("town", "category", 1, 2),
        Column("area", "number", 0, 3),
        Column("price", "number", 0, 3),
    ),
)
IMAGES = [normalise(photo(it)) for it in np.random.default_rng(0).integers(0, 256, (12, 3))]
PHOTOS = Table(pd.DataFrame({"image": IMAGES}), (Column("image", "image", 0, 12),))
MEANS = np.array([pixels(it, 16).mean(axis=(0, 1)) for it in IMAGES])


def declared(model, table=HOUSES, target=QUANTITY, **given):
    content = model if isinstance(model, bytes) else model.SerializeToString()
    columns = [name for name in table.frame if name != target.column]
    binder = Binder(vet(content), table, columns, target)
    return binder, complete(Declaration(**given), binder.vetted.signature, table, columns, target)


def stored(model, *where, **given):
    binder, declaration = declared(model, *where, **given)
    file = io.BytesIO()
    binder.bind(declaration).save(file)
    return Predictor.load(file)


def answers(model, **given):
    return predict_ids(stored(model, **given), HOUSES, np.arange(3)).values.tolist()


@pytest.mark.parametrize(
    ("model", "given", "expected"),
    [
        (linear([1000, 1]), {}, [1050, 70, -910]),
        (linear([1000, 1], batch=2), {"missing_code": 5}, [1050, 70, 5090]),
        (linear([1000, 1]), {"categories": {"town": ("Ely", "Bath")}}, [50, 1070, -910]),
        (linear([1, 100, 1000]), {}, [1050, 170, 90]),
        (linear([1000, 1]), {"inputs": {"x": ("cat__town_nan", "num__area")}}, [50, 70, 1090]),
        (linear([1]), {"mean": (70,), "std": (20,)}, [-1, 0, 1]),
    ],
    ids=["codes", "fixed batch", "own order", "one-hot", "scikit-learn's names", "standardised"],
)
def test_columns_reach_the_graph_as_declared(model, given, expected):
    assert answers(model, **given) == expected


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({"inputs": {"x": ("price", "area")}}, "may not read “price”"),
        ({"inputs": {"x": ("aera", "town")}}, "Did you mean “area”"),
        ({"inputs": {"x": ("town=York", "area")}}, "no category of “town”"),
        ({"inputs": {"x": ("area",)}}, "takes 2 features"),
        ({"inputs": {"z": ("area",)}}, "no input “z”"),
        ({"std": (1, 2, 3)}, "one for each feature"),
        ({"missing_code": None}, "id 2, the model gives no finite number"),
    ],
)
def test_a_wrong_declaration_is_refused_with_its_cause(given, said):
    with pytest.raises(Refused, match=said):
        answers(linear([1, 1]), **given)


def test_a_classifier_from_scikit_learn_brings_its_text_input_and_its_order_of_classes():
    ml = {"domain": "ai.onnx.ml"}
    nodes = [
        node(
            "LabelEncoder",
            ["town"],
            ["z"],
            keys_strings=["Ely"],
            values_floats=[0.9],
            default_float=0.2,
            **ml,
        ),
        node("Sub", ["one", "z"], ["rest"]),
        node("Concat", ["z", "rest"], ["p"], axis=1),
        node("ZipMap", ["p"], ["y"], classlabels_strings=["red", "blue"], **ml),
    ]
    maps = helper.make_map_type_proto(TensorProto.STRING, port("", []).type)
    output = helper.make_value_info("y", helper.make_sequence_type_proto(maps))
    model = model_of(
        nodes, [port("town", [None, 1], TensorProto.STRING)], [output], one=np.float32(1)
    )
    predictor = stored(model, HOUSES, COLOURS, scores="probabilities")
    answer = predictor.predict_rows([{"town": "Ely"}, {"town": None}])
    assert answer.predictions == ["red", "blue"]
    assert answer.probabilities == pytest.approx(np.array([[0.1, 0, 0.9], [0.8, 0, 0.2]]))


def test_a_model_that_never_ends_is_stopped(monkeypatch):
    monkeypatch.setattr(limits, "ONNX_SECONDS", 0.05)
    flag, count = (TensorProto.BOOL, TensorProto.INT64)
    body = helper.make_graph(
        [node("Identity", ["go"], ["again"]), node("Neg", ["a"], ["b"])],
        "body",
        [port("turn", [], count), port("go", [], flag), port("a", None)],
        [port("again", [], flag), port("b", None)],
    )
    loop = node("Loop", ["", "yes", "x"], ["y"], body=body)
    with pytest.raises(Refused, match=r"stopped at the limit of 0\.05 s"):
        stored(model_of([loop], [port("x", [None, 1])], yes=True)).predict_rows([{"area": 1}])


def theirs(logits):
    shares = softmax(logits, axis=1)[:, ::-1]
    return Predictions(np.arange(12), shares.argmax(axis=1).astype(float), shares)


@pytest.mark.parametrize("channels_first", [True, False])
@pytest.mark.parametrize(
    ("own", "cause", "remedy"),
    [
        (theirs(MEANS / 255), "agree with yours in all 12", None),
        (theirs(MEANS / 127.5 - 1), "cause is scaling: pixels run from -1", {"pixels": "-1..1"}),
        (
            theirs(MEANS[:, [1, 2, 0]] / 255),
            "cause is class order",
            {"classes": ("blue", "red", "green")},
        ),
        (theirs(MEANS[::-1] / 255), "No usual change", None),
    ],
)
def test_the_cause_of_a_disagreement_is_named(channels_first, own, cause, remedy):
    binder, given = declared(mean_colour(16, channels_first), PHOTOS, COLOURS, classes=RGB)
    agreement = check_agreement(binder, given, own, np.arange(12), silent)
    assert cause in agreement.sentence
    assert agreement.remedy == (remedy and replace(given, **remedy))


def test_channel_order_is_told_from_class_order():
    weights = np.array([[3, 0, 1], [0, 2, 0], [-2, 1, 4]], np.float32)
    nodes = [
        node("ReduceMean", ["x", "axes"], ["m"], keepdims=0),
        node("MatMul", ["m", "w"], ["y"]),
    ]
    model = model_of(nodes, [port("x", [None, 3, 16, 16])], axes=np.array([2, 3]), w=weights)
    binder, given = declared(model, PHOTOS, COLOURS, classes=RGB)
    own = theirs(MEANS[:, ::-1] / 255 @ weights)
    agreement = check_agreement(binder, given, own, np.arange(12), silent)
    assert "cause is channel order: the model takes BGR." in agreement.sentence


def test_a_forgotten_scaler_is_named():
    binder, given = declared(linear([1]))
    area = HOUSES.frame["area"].to_numpy()
    own = Predictions(np.arange(3), (area - area.mean()) / area.std())
    remedy = check_agreement(binder, given, own, np.arange(3), silent).remedy
    assert (*remedy.mean, *remedy.std) == pytest.approx((70, area.std()))
