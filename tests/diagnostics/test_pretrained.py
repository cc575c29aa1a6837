import gc
import io
import shutil
import weakref
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from diagnostics import Refused, diagnose, limits
from diagnostics.crossing import Line, crossing
from diagnostics.goal_setting import propose_goal
from diagnostics.images import normalise
from diagnostics.knobs import MODELS
from diagnostics.predictor import Predictor
from diagnostics.pretrained import embedders, resnet
from diagnostics.pretrained.advice import about_depth
from diagnostics.pretrained.backbones import BACKBONES, read_weights
from diagnostics.pretrained.embedders import embedder_of
from diagnostics.pretrained.memory import FolderShelf, Usage, remembering
from diagnostics.reading import ReadOptions, read_frame
from diagnostics.recipe import Recipe
from diagnostics.report import Curve, CurveForecast, CurvePoint
from diagnostics.split import SplitPlan
from diagnostics.splitting import make_split
from diagnostics.training import train
from tests.backbones import install, marked_photos, reviews
from tests.conftest import needs
from tests.examples import customers


@pytest.fixture
def models(tmp_path, monkeypatch):
    gc.collect()  # So that no earlier test still has them loaded.
    return install(tmp_path, monkeypatch)


def trained(model="linear"):
    frame = reviews().assign(stars=np.arange(200) % 5)
    frame.loc[::17, "review"] = None
    table = read_frame(frame, ReadOptions()).table
    target = propose_goal(table, "liked").target
    split = make_split(table, target, SplitPlan())
    made = train(table, target, split, Recipe(model, features="pretrained"))
    file = io.BytesIO()
    made.predictor.save(file)
    said = made.outputs.predictions
    return file.getvalue(), table.rows(said.ids, made.outputs.inputs), said


@pytest.mark.parametrize("model", MODELS)
def test_any_model_serves_exactly_what_it_was_scored_on(models, model):
    stored, rows, said = trained(model)
    predictor = Predictor.load(io.BytesIO(stored))
    assert list(predictor.encoder.backbones) == ["review"] and not predictor.encoder.term_count
    assert np.array_equal(predictor.predict_rows(rows).probabilities, said.probabilities)
    assert np.array_equal(predictor.predict_rows(rows[3:4]).probabilities, said.probabilities[3:4])


def test_a_stored_predictor_keeps_its_own_weights_when_the_default_changes(models, monkeypatch):
    stored, rows, said = trained()
    exported = models.parent / "exported"
    for backbone in Predictor.load(io.BytesIO(stored)).encoder.backbones.values():
        for name, content in read_weights(backbone).items():
            (path := exported / backbone.name / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
    shutil.rmtree(models)
    install(models.parent, monkeypatch, seed=1)
    monkeypatch.setenv("MLROUNDS_MODELS_DIR", str(exported))
    gc.collect()
    answer = Predictor.load(io.BytesIO(stored)).predict_rows(rows)
    assert np.array_equal(answer.probabilities, said.probabilities)


def test_predictors_share_one_backbone_until_the_last_is_gone(models, monkeypatch):
    stored, opened = trained()[0], []
    gc.collect()
    real = embedders.on_one_thread
    monkeypatch.setattr(embedders, "on_one_thread", lambda it: opened.append(1) or real(it))
    many = [Predictor.load(io.BytesIO(stored)) for _ in range(100)]
    shared = weakref.ref(embedder_of(BACKBONES["text"]))
    assert len(opened) == 1
    many.clear()
    gc.collect()
    assert shared() is None


@pytest.mark.parametrize("change", [{"width": 10**6}, {"design": "resnet"}, {"files": {}}])
def test_a_stored_backbone_that_cannot_read_its_column_is_refused(models, change):
    predictor = Predictor.load(io.BytesIO(trained()[0]))
    predictor.encoder.backbones["review"] = replace(BACKBONES["text"], **change)
    predictor.save(file := io.BytesIO())
    with pytest.raises(Refused, match="damaged: wrong backbones"):
        Predictor.load(file)


def test_other_weights_under_the_same_name_are_refused(models):
    (models / BACKBONES["text"].name / "tokenizer.json").write_text("{}")
    with pytest.raises(Refused, match=r"tokenizer\.json is damaged, or is another version"):
        diagnose(reviews(), "liked", features="pretrained")


def test_without_network_the_refusal_names_the_folder_and_every_file(models):
    shutil.rmtree(models)
    with pytest.raises(Refused) as refusal:
        diagnose(reviews(), "liked", features="pretrained")
    for name in ("onnx/model.onnx", "tokenizer.json"):
        assert str(models / BACKBONES["text"].name / name) in refusal.value.message


def test_diagnose_embeds_each_image_once_and_repeats_its_report(models, monkeypatch):
    path, seen, real = models.parent / "photos.zip", [], resnet.standardised
    path.write_bytes(marked_photos())
    monkeypatch.setattr(resnet, "standardised", lambda it: seen.append(it) or real(it))
    first = diagnose(path, model="linear", features="pretrained")
    embedded = len(seen)
    assert diagnose(path, model="linear", features="pretrained") == first
    # Both runs also time the predictor on a few rows.
    assert embedded - (len(seen) - embedded) == 60
    assert first.errors.dev.value == 0


def test_only_new_texts_are_embedded_and_a_damaged_batch_is_made_again(models):
    embedder = embedder_of(BACKBONES["text"])

    def usage(*texts):
        with remembering(FolderShelf()) as memory:
            assert np.array_equal(memory.embed(embedder, texts), embedder.many(texts))
        return memory.usage

    assert usage("great", "poor", "great") == Usage(computed=2)
    assert usage("poor", "so \ud83d poor") == Usage(computed=1, reused=1)
    for batch in models.parent.glob("embeddings/*/*"):
        batch.write_bytes(batch.read_bytes()[:200])
    assert usage("poor") == Usage(computed=1)


def test_features_that_do_not_suit_the_table_are_refused(models, monkeypatch):
    with pytest.raises(Refused, match="needs a column of images or texts"):
        diagnose(customers(), "left", features="pretrained")
    with pytest.raises(Refused, match="needs a column of images or texts"):
        diagnose(reviews().assign(n=range(200)), "liked", drop="review", features="pretrained")
    monkeypatch.setattr(limits, "EMBEDDED_VALUES", 199)
    with pytest.raises(Refused, match="limited to 199 images and texts"):
        diagnose(reviews(), "liked", features="pretrained")


def test_transfer_is_advised_for_text_from_scratch_only(models):
    def steps(frame, target, **options):
        return [it.step for it in diagnose(frame, target, "tree", **options).advice]

    assert "pretrained" in steps(reviews(flipped=0.2), "liked")
    assert "pretrained" not in steps(reviews(flipped=0.2), "liked", features="pretrained")
    assert "pretrained" not in steps(customers(), "left")


def curve(errors, ahead=()):
    points = [CurvePoint(size, 0, dev, 0, 0, dev, dev) for size, dev in errors.items()]
    sizes = [times * points[-1].size for times in (2, 4, 10)]
    forecast = [CurveForecast(size, dev, dev, dev) for size, dev in zip(sizes, ahead, strict=False)]
    return Curve(tuple(points), tuple(forecast), "", target=0.1)


@pytest.mark.parametrize(
    ("rows", "ahead", "advised"),
    [(3_000, 0.2, ["fine-tune"]), (3_000, 0.1, []), (300, 0.2, [])],
)
def test_deeper_layers_are_advised_for_a_level_curve_on_enough_rows(rows, ahead, advised):
    assert [it.step for it in about_depth(curve({rows: 0.2}, [ahead] * 3), classes=6)] == advised


def test_curves_cross_where_the_lines_on_the_chart_do():
    pipeline = Line("Pipeline", curve({100: 0.3, 10_000: 0.3}), 0.01)
    found = crossing("accuracy", pipeline, Line("End to end", curve({100: 0.5, 10_000: 0.1}), 0.01))
    assert (found.ahead, found.size, found.forecast) == ("End to end", 1_000, False)
    assert "cross at about 1,000 training rows" in found.sentence and "luck" not in found.sentence


def test_a_crossing_within_the_noise_is_not_claimed():
    lines = [
        Line("A", curve({100: 0.31, 900: 0.2}), 0.05),
        Line("B", curve({100: 0.3, 900: 0.21}), 0.05),
    ]
    assert crossing("accuracy", *lines).size is None


def test_a_crossing_beyond_the_data_is_called_a_forecast():
    level = Line("A", curve({10: 0.2, 100: 0.2}, [0.2] * 3), 0.01)
    found = crossing("accuracy", level, Line("B", curve({10: 0.6, 100: 0.3}, [0.25, 0.2, 0.1]), 0))
    assert (found.ahead, found.size, found.forecast) == ("A", 400, True)


def test_the_real_backbones_know_what_they_were_trained_on():
    try:
        for backbone in BACKBONES.values():
            read_weights(backbone)
    except Refused:
        needs(False, "Access to the pretrained weights on Hugging Face")
    texts = ["A man is eating food.", "Someone has a meal.", "Share prices fell. " * 9_000, ""]
    eating, meal, prices, _ = embedder_of(BACKBONES["text"]).many(texts)
    assert eating @ meal > 0.4 > 0.15 > eating @ prices
    file = io.BytesIO()
    Image.radial_gradient("L").save(file, "PNG")
    found = embedder_of(BACKBONES["image"]).one(normalise(file.getvalue()))
    # From the same weights and picture in PyTorch.
    assert np.argsort(-found)[:3].tolist() == [279, 308, 186]
    assert found.sum() == pytest.approx(53.98, rel=0.02)


def test_an_embedding_is_scaled_as_a_whole_and_its_gap_is_marked_once(models):
    layout = Predictor.load(io.BytesIO(trained()[0])).fitted.layout
    assert len(layout.gaps) == 1
    assert len(set(layout.scales[-8:])) == 1
