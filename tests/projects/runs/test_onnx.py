import io
import json
import pickle
import zipfile

import numpy as np
import pandas as pd
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from onnx import TensorProto

from projects.runs.models import Run
from projects.runs.onnx.models import OnnxModel
from tests.backbones import marked_photos
from tests.examples import as_csv, customers
from tests.graphs import by_tenure, chance_of_yes, linear, mean_colour, model_of, node, photo, port
from tests.scenes import make_split, post, upload

TENURE = {"inputs": {"x": ["tenure"]}}


def send(team, split, content=None, declaration=TENURE, own=None, **options):
    body = {
        "file": SimpleUploadedFile("rule.onnx", content or by_tenure()),
        "declaration": json.dumps(declaration),
    }
    if own is not None:
        body["own"] = SimpleUploadedFile("own.csv", as_csv(own))
    route = f"/api/v1/splits/{split.pk}/onnx-models/"
    return team.member.api.post(route, body, format="multipart", **options).json()


def accept(team, model, **body):
    return Run.objects.get(pk=post(team.member, f"onnx-models/{model['id']}/runs/", body)["id"])


def own_predictions(split, of="yes"):
    tenure = split.dataset.load().frame["tenure"]
    return pd.DataFrame({"row_id": tenure.index, f"probability of {of}": chance_of_yes(tenure)})


def test_it_scores_as_its_predictions_do_and_is_then_like_any_run(team, dataset):
    split = make_split(team, dataset, limits=[{"kind": "size", "bound": 1}])
    model = send(team, split, own=own_predictions(split).head(20))
    assert "agree with yours in all 20" in model["trial"]["agreement"]["sentence"]
    run = accept(team, model, losses=[2, 1], params={"lr": 0.1})
    file = SimpleUploadedFile("said.csv", as_csv(own_predictions(split)))
    body = {"file": file, "drop": json.dumps(run.recipe.drop)}
    sent = post(team.member, f"splits/{split.pk}/predictions/", body, format="multipart")
    ours, theirs = run.evaluation.report, Run.objects.get(pk=sent["id"]).evaluation.report
    for part in ("errors", "verdict", "confusion", "slices", "baselines"):
        assert getattr(ours, part) == getattr(theirs, part)
    assert (run.model_title, ours.losses) == ("rule", (2, 1))
    assert ours.limits[0].met and "self-reported" not in ours.limits[0].shown

    served = run.load_predictor().predict_rows([{"tenure": 30, "plan": "plus"}])
    assert (served.predictions, served.warnings) == (["no"], [])
    assert served.probabilities[0, 1] == pytest.approx(chance_of_yes(30))
    post(team.member, f"runs/{run.pk}/deployments/")
    post(team.member, f"runs/{run.pk}/tallies/", {"size": 3})
    post(team.member, f"runs/{run.pk}/labellings/", {"kind": "queue"})
    importance = post(team.member, f"runs/{run.pk}/analyses/", {"kind": "importance"})
    assert "tenure" in importance["result"]["sentence"]
    ablation = team.member.api.post(f"/api/v1/runs/{run.pk}/analyses/", {"kind": "ablation"})
    assert ablation.status_code == 400
    for page in ("", "scores/", "analyses/", "patterns/", "labels/"):
        assert team.member.pages.get(f"/runs/{run.pk}/{page}").status_code == 200


def test_repeated_requests_make_one_model_and_one_run(team, split):
    first, second = (send(team, split, headers={"Idempotency-Key": "k"}) for _ in range(2))
    assert accept(team, first) == accept(team, second) == Run.objects.get()
    changed = team.member.api.post(f"/api/v1/onnx-models/{first['id']}/trials/", {})
    assert "is run 1 now" in changed.json()["detail"]


def test_another_file_from_the_same_form_is_another_model(team, split):
    for content in by_tenure(), mean_colour():
        form = {"file": SimpleUploadedFile("model.onnx", content), "key": "k"}
        team.member.pages.post(f"/splits/{split.pk}/onnx/", form)
    assert OnnxModel.objects.count() == 2


def test_it_is_not_accepted_until_it_works_and_agrees(team, split):
    model = send(team, split, declaration={}, own=own_predictions(split, of="no"))
    own, runs = f"onnx-models/{model['id']}/", f"/api/v1/onnx-models/{model['id']}/runs/"
    assert "takes 1 features" in team.member.api.post(runs, {}).json()["detail"]
    tried = post(team.member, f"{own}trials/", {"declaration": TENURE}, format="json")
    assert "class order" in team.member.api.post(runs, {}).json()["disagreeing"][0]
    remedy = tried["trial"]["agreement"]["remedy"]
    post(team.member, f"{own}trials/", {"declaration": remedy}, format="json")
    assert accept(team, model).load_predictor().predict_rows([{"tenure": 0}]).predictions == ["no"]


def contrary_classifier():
    """Its label is the class with the lower score."""
    options = {"classlabels_ints": [0, 1], "coefficients": [1.0, -1.0], "intercepts": [0.0, 0.0]}
    nodes = [
        node("LinearClassifier", ["x"], ["label", "z"], domain="ai.onnx.ml", **options),
        node("Neg", ["z"], ["y"]),
    ]
    outputs = [port("label", None, TensorProto.INT64), port("y", None)]
    return model_of(nodes, [port("x", [None, 1])], outputs)


@pytest.mark.parametrize(
    ("content", "declaration", "said"),
    [
        (linear([1]), {"inputs": {"x": ["calls"]}}, "may not take missing values"),
        (linear([1]), {"inputs": {"x": ["left"]}}, "may not read “left”"),
        (linear([[1, 2, 3]]), TENURE, "one for each of 2 classes"),
        (linear([1]), TENURE | {"scores": "probabilities"}, "not probabilities"),
        (linear([[1, 2]], then="Softmax"), TENURE | {"scores": "logits"}, "add up to 1"),
        (
            model_of([node("RandomNormalLike", ["x"], ["y"])], [port("x", [None, 1])]),
            TENURE,
            "evaluation mode",
        ),
        (contrary_classifier(), TENURE, "not the class that “y” ranks first"),
    ],
)
def test_the_trial_finds_what_would_go_wrong_later(team, split, content, declaration, said):
    assert said in send(team, split, content.SerializeToString(), declaration)["trial"]["problem"]


def test_unreadable_predictions_of_ones_own_are_named_and_then_let_go(team, split):
    model = send(team, split, own=pd.DataFrame({"row_id": [10**6], "predicted": ["no"]}))
    assert "no rows with these ids: 1000000" in model["trial"]["problem"]
    route, body = f"onnx-models/{model['id']}/trials/", {"declaration": TENURE}
    assert post(team.member, route, body, format="json")["trial"]["problem"] == ""


def test_a_file_that_is_no_model_is_refused(team, split):
    page = team.member.pages.post(
        f"/splits/{split.pk}/onnx/", {"file": io.BytesIO(pickle.dumps(1))}
    )
    assert b"This is a pickle" in page.content
    assert not OnnxModel.objects.exists()
    assert "not a whole ONNX model" in send(team, split, by_tenure()[:-30])["error"]


def test_it_is_scored_again_on_a_new_dev_set(team, split):
    run = accept(team, send(team, split))
    fresh = {"file": SimpleUploadedFile("new.csv", as_csv(customers(150, seed=1)))}
    post(team.owner, f"datasets/{split.dataset_id}/uploads/", fresh, format="multipart")
    carried = run.carried.get()
    dev = carried.split.dataset.load().frame.loc[carried.split.load().ids_in("dev")]
    wrong = np.where(dev["tenure"] < 25, "yes", "no") != dev["left"]
    assert carried.evaluation.dev_error == pytest.approx(wrong.mean())


def test_a_model_of_a_quantity_is_declared_in_the_form_and_accepted(team, dataset):
    split, pages = make_split(team, dataset, "bill"), team.member.pages
    file = SimpleUploadedFile("bill.onnx", linear([3, 100], 20).SerializeToString())
    url = pages.post(f"/splits/{split.pk}/onnx/", {"file": file}).url
    typed = {"input_0": "calls\r\nplan", "output": "y", "missing_number": "3", "std": "0"}
    pages.post(url, typed)
    assert "must be above zero" in pages.get(url).text
    assert "Give numbers" in pages.post(url, typed | {"std": "wide"}).text
    pages.post(url, typed | {"std": "[1, 100]", "categories": "plan = plus | basic | family"})
    assert "plan = plus | basic | family" in pages.get(url).text
    assert pages.post(f"{url}accept/").url == Run.objects.get().get_absolute_url()
    rows = [{"calls": None, "plan": "family"}, {"calls": 1, "plan": "plus"}]
    assert Run.objects.get().load_predictor().predict_rows(rows).predictions == pytest.approx(
        [31, 23]
    )


def test_an_image_model_gets_heat_maps_of_what_it_reads(team, jobs_run):
    packed = io.BytesIO(marked_photos())
    with zipfile.ZipFile(packed, "a") as archive:
        for at in range(20):
            archive.writestr(f"green/{at}.png", photo((10 * at, 250, 0)))
    split = make_split(team, upload(team, packed.getvalue(), "photos.zip"), "label")
    declared = {"classes": ["red", "green", "blue"], "scores": "logits"}
    run = accept(team, send(team, split, mean_colour(), declared))
    assert f"/runs/{run.pk}/inside/" in team.member.pages.get(f"/runs/{run.pk}/").text
    made = post(team.member, f"runs/{run.pk}/inspections/")
    found = team.member.api.get(f"/api/v1/inspections/{made['id']}/").json()["result"]
    assert len(found["heat_maps"]) == 6 and not found["filters"] and not found["activations"]
    marked = [it for it in found["heat_maps"] if it["predicted"] == it["actual"] != "green"]
    assert marked and all("top left" in it["sentence"] for it in marked)
