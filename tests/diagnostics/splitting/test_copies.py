import numpy as np
import pandas as pd
import pytest
from PIL import Image, ImageEnhance
from sklearn.datasets import load_digits

from diagnostics.splitting.lookalikes import _sketches
from tests.diagnostics.planting import album, noisy, parts_of, photo, split_of


def test_copies_stay_on_one_side_even_with_another_label():
    frame = noisy(500)
    parts = parts_of(split_of(pd.concat([frame, frame[:100], frame[100:200].assign(y="no")])))
    assert (parts[:200] == parts[500:]).all()


def test_a_repeated_text_is_a_copy():
    texts = [f"message number {n} is about something else entirely" for n in range(200)]
    parts = parts_of(split_of(pd.DataFrame({"text": texts * 2, "y": ["ham", "spam"] * 200})))
    assert (parts[:200] == parts[200:]).all()


def test_an_oversampled_class_stays_whole_however_many_copies_it_has():
    frame = noisy(600).assign(y=["rare"] * 10 + ["usual"] * 590)
    frame = pd.concat([frame, *[frame[:10]] * 59])
    assert pd.Series(parts_of(split_of(frame))).groupby(frame.index).nunique().max() == 1


@pytest.mark.parametrize(("columns", "levels"), [(1, 4), (3, 3), (6, 5)])
@pytest.mark.parametrize("one_hot", [False, True])
def test_rows_equal_by_coincidence_are_separate_examples(columns, levels, one_hot):
    cells = pd.DataFrame(np.random.default_rng(0).integers(levels, size=(2000, columns)))
    frame = cells.add_prefix("x")
    if one_hot:
        frame = pd.get_dummies(frame, columns=frame.columns, dtype=int)
    split = split_of(frame.assign(y=cells[0] % 2))
    assert len(set(split.units)) == 2000
    assert split.sizes == {"train": 1200, "dev": 400, "test": 400}


def test_one_very_common_pattern_reaches_every_part_in_proportion():
    frame = noisy(2000)
    frame.loc[:599, list("abcd")] = 0
    assert np.mean(parts_of(split_of(frame))[:600] == "dev") == pytest.approx(0.2, abs=0.05)


@pytest.mark.parametrize(
    "change",
    [
        lambda picture: picture.resize((60, 48)),
        lambda picture: ImageEnhance.Brightness(picture).enhance(0.92),
        lambda picture: picture.transpose(Image.Transpose.FLIP_LEFT_RIGHT),
        lambda picture: picture.transpose(Image.Transpose.ROTATE_90),
    ],
)
def test_versions_of_one_picture_share_a_unit(change):
    pictures = [photo(seed) for seed in range(30)]
    units = split_of(album([*pictures, *map(change, pictures[:6])], y=["a", "b"] * 18)).units
    assert list(units) == [*range(30), *range(6)]


def test_sketches_never_make_two_pictures_seem_less_alike():
    edges = np.random.default_rng(0).normal(size=(200, 480)).astype(np.float32)
    edges[100:] = edges[:100] + edges[100:] / 5
    edges /= np.linalg.norm(edges, axis=1, keepdims=True)
    sketches = _sketches(edges)
    assert (sketches @ sketches.T >= edges @ edges.T - 1e-4).all()


def test_handwritten_digits_are_not_versions_of_each_other():
    digits = load_digits()
    pictures = [Image.fromarray((15 * cells).astype(np.uint8)) for cells in digits.images[:400]]
    assert len(set(split_of(album(pictures, y=digits.target[:400])).units)) == 400


def test_a_given_split_tells_copies_from_rows_that_are_equal_by_coincidence():
    frame = noisy(1000)
    frame.loc[900:, list("abcd")] = 0
    frame = pd.concat([frame.assign(part="train"), frame[:50].assign(part="test")])
    notes = " ".join(split_of(frame, split_column="part").notes)
    assert "copies of some examples (50 extra rows). Apart from the copies, 100 rows" in notes
