import pandas as pd
import pytest

from diagnostics.errors import Refused
from tests.diagnostics.planting import noisy, parts_of, split_of, with_parts


def test_a_column_is_followed_in_its_usual_spellings():
    frame = with_parts(noisy(), ["Training", "TRAIN", "train-dev", "Validation set", "holdout"])
    parts = parts_of(split_of(frame, split_column="part"))
    assert list(parts) == ["train", "train", "train_dev", "dev", "test"] * 200


def test_overlap_in_a_given_split_is_not_repaired():
    frame = with_parts(noisy())
    frame = pd.concat([frame, frame[frame.part == "train"][:20].assign(part="dev")])
    assert list(parts_of(split_of(frame, split_column="part"))) == list(frame.part)


def test_a_train_and_test_pair_gives_dev_half_of_the_test_file():
    frame = with_parts(noisy(), ["train", "train", "train", "test"])
    counts = pd.crosstab(frame.part, parts_of(split_of(frame, split_column="part")))
    assert counts.to_dict("index") == {
        "train": {"train": 750, "dev": 0, "test": 0},
        "test": {"train": 0, "dev": 125, "test": 125},
    }


@pytest.mark.parametrize("names", [["train", "test"], ["train", "train", "dev", "test"]])
def test_train_dev_is_carved_when_train_differs_unless_it_is_declined(names):
    frame = with_parts(noisy(), names)
    frame.loc[frame.part != "train", "c"] += 1
    split = split_of(frame, split_column="part")
    assert set(frame.part[parts_of(split) == "train_dev"]) == {"train"}
    assert "differs from dev in “c”" in " ".join(split.notes)
    assert "train_dev" not in split_of(frame, split_column="part", train_dev=0).sizes


def test_a_competition_test_file_without_labels_leaves_train_to_be_split():
    frame = with_parts(noisy(), ["train", "test"])
    frame.loc[frame.part == "test", "y"] = None
    sizes = split_of(frame, split_column="part").sizes
    assert sizes == {"train": 300, "dev": 100, "test": 100, "unlabelled": 500}


def test_a_blank_part_means_train():
    frame = with_parts(noisy(100), ["train", None, "dev", "test"])
    assert split_of(frame, split_column="part").sizes == {"train": 50, "dev": 25, "test": 25}


@pytest.mark.parametrize(
    ("names", "cause"), [(["train", "later"], "“later”"), (["dev", "test"], "no labelled row")]
)
def test_a_column_that_is_no_split_is_refused(names, cause):
    with pytest.raises(Refused, match=cause) as refusal:
        split_of(with_parts(noisy(100), names), split_column="part")
    assert refusal.value.field == "split_column"
