"""What a copy is, and where it may go."""

import io
from dataclasses import replace
from random import Random

import numpy as np
import pytest
from PIL import Image, ImageOps

from diagnostics import images
from diagnostics.recipe import Recipe
from diagnostics.synthesis.altering import alter_image, alter_text
from diagnostics.synthesis.copying import Copier
from diagnostics.synthesis.plan import Synthesis
from diagnostics.training import train
from diagnostics.training.families import LEARNERS
from tests.diagnostics.planting import noisy, photo, prepared, prices

NOISE = Synthesis(copies=2, noise=0.01)
WORDS = "the quick brown fox jumps over a lazy dog again " * 200


def altered(picture, background=None, seed=0, **plan):
    behind = background and images.stored(background)
    made = alter_image(images.stored(picture), Synthesis(**plan), behind, Random(seed))
    assert images.normalise(made) == made
    return np.array(Image.open(io.BytesIO(made)), float)


def flat(level):
    return Image.new("RGB", (100, 60), (level,) * 3)


def test_a_flip_mirrors_about_half_the_copies():
    mirror = np.array(ImageOps.mirror(photo(0)), float)
    flipped = [abs(altered(photo(0), seed=n, flip=True) - mirror).mean() < 3 for n in range(60)]
    assert 20 <= sum(flipped) <= 40


def test_brightness_stays_within_its_strength_and_goes_both_ways():
    levels = [altered(flat(100), seed=n, brightness=0.3).mean() for n in range(40)]
    assert 69 <= min(levels) < 80 and 120 < max(levels) <= 131


def test_a_crop_cuts_the_frame_and_keeps_the_size():
    framed = ImageOps.expand(flat(200), 3, "black")
    copies = [altered(framed, seed=n, crop=0.5) for n in range(20)]
    assert {copy.shape for copy in copies} == {(66, 106, 3)}
    assert max(copy.min() for copy in copies) > 190


def test_a_background_takes_the_share_that_was_asked_for():
    assert altered(flat(200), flat(100), blend=0.3).mean() == pytest.approx(170, abs=1)
    assert (altered(flat(200), flat(100), paste=0.5) > 150).mean() == pytest.approx(0.25, abs=0.01)


def test_words_are_dropped_and_mistyped_at_the_rate_asked_for():
    assert len(alter_text(WORDS, Synthesis(dropped_words=0.2), Random(0)).split()) == pytest.approx(
        1600, abs=60
    )
    typed = alter_text(WORDS, Synthesis(typos=0.2), Random(0)).split()
    changed = sum(old != new for old, new in zip(WORDS.split(), typed, strict=True))
    assert changed == pytest.approx(400, abs=60)


@pytest.mark.parametrize("text", ["a", "42", "猫が好き", "İß 🙂\n\tok"])
def test_a_text_is_never_emptied(text):
    plan = Synthesis(dropped_words=0.9, typos=0.9)
    assert all(alter_text(text, plan, Random(seed)) for seed in range(50))


def test_noise_follows_each_columns_spread_and_a_few_rows_get_the_same_copies_as_all():
    frame = noisy(2000).assign(b=lambda it: 1000 * it.b)
    frame.loc[5, "a"] = np.nan
    table, _, _ = prepared(frame)
    copier = Copier.of(Synthesis(noise=0.5), 7, (), table.columns[:2], table.frame)
    copy = copier.copy(table, 0).frame
    moved = copy[list("abc")] - table.frame[list("abc")]
    assert moved.std().tolist() == pytest.approx([0.5, 500, 0], rel=0.07)
    assert np.isnan(copy.a[5]) and abs(moved.a.corr(moved.b)) < 0.1
    assert copier.copy(replace(table, frame=table.frame.loc[[3, 90]]), 0).frame.equals(
        copy.loc[[3, 90]]
    )
    assert not copier.copy(table, 1).frame.equals(copy)
    assert not replace(copier, seed=8).copy(table, 0).frame.equals(copy)


@pytest.mark.parametrize("model", ["boosting", "mlp"])
def test_in_every_fit_a_copy_goes_with_its_original_and_only_training_rows_have_any(
    model, monkeypatch
):
    table, target, split = prepared(noisy(200))
    lessons, learner = [], LEARNERS[model]
    spy = replace(learner, learn=lambda lesson: lessons.append(lesson) or learner.learn(lesson))
    monkeypatch.setitem(LEARNERS, model, spy)
    params = {"early_stopping": True, "max_iter": 3}
    recipe = Recipe(model, params, curve=True, synthesis=NOISE)
    outputs = train(table, target, split, recipe, folds=True).outputs

    cells, training = table.frame[list("abcd")].to_numpy(), split.positions("train")
    with_copies = [lesson for lesson in lessons if lesson.rows.max() >= len(cells)]
    assert len(with_copies) == len(lessons) - 1 > 20
    for lesson in with_copies:
        # Each row is traced by its values, not by the bookkeeping under test.
        found = lesson.features.dense[lesson.rows]
        source = np.linalg.norm(found[:, None] - cells, axis=2).argmin(axis=1)
        own = lesson.rows < len(cells)
        assert sorted(source[~own]) == sorted([*np.intersect1d(lesson.rows, training)] * 2)
        assert not set(source[lesson.aside]) & set(source[~lesson.aside])
        assert len(set(zip(source, lesson.labels, strict=True))) == own.sum()
    assert outputs.early_stopping
    assert outputs.curve[-1].size == len(training)
    assert set(outputs.predictions.ids) == set(split.ids)


def test_a_network_with_copies_stops_when_unseen_rows_stop_improving():
    table, target, split = prepared(prices(150))
    params = {"early_stopping": True, "learning_rate_init": 0.02, "tol": 1e-6}
    recipe = Recipe("mlp", params, synthesis=NOISE)
    outputs = train(table, target, split, recipe).outputs
    assert outputs.converged and 10 < len(outputs.losses) < 60


def test_near_copies_do_not_make_a_kernel_model_sure_of_random_labels():
    labels = np.random.default_rng(1).choice(["yes", "no"], 200)
    table, target, split = prepared(noisy(200).assign(y=labels))
    recipe = Recipe("kernel", {"C": 100.0, "gamma": 2.0}, synthesis=NOISE)
    said = train(table, target, split, recipe).outputs.predictions.of(split.ids_in("dev"))
    assert said.probabilities.max(axis=1).mean() < 0.65


@pytest.mark.parametrize("model", LEARNERS)
def test_the_control_says_what_a_run_without_synthesis_says(model):
    data = prepared(noisy(150))
    params = {"forest": {"n_estimators": 5}, "boosting": {"max_iter": 5}, "mlp": {"max_iter": 5}}
    plain = Recipe(model, params.get(model, {}), seed=3, tune_threshold=model == "linear")

    def said(recipe):
        return train(*data, recipe, error=lambda it: abs(it.values.mean() - 0.2)).outputs

    treated = said(replace(plain, synthesis=Synthesis(noise=1.0)))
    without = treated.controls.without
    expected = said(plain).predictions.of(without.ids)
    assert np.array_equal(without.values, expected.values)
    assert np.array_equal(without.probabilities, expected.probabilities)
    assert not np.array_equal(
        treated.predictions.of(without.ids).probabilities, without.probabilities
    )
