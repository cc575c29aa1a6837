import base64
import io

import msgspec
import numpy as np
import pandas as pd
from PIL import Image

from diagnostics.columns import Column
from diagnostics.images import normalise
from diagnostics.predictions import Outputs, Predictions
from diagnostics.reading import read_frame
from diagnostics.table import Table
from diagnostics.tallying.examples.describing import describe
from diagnostics.tallying.examples.example import Example
from diagnostics.truth import describe_target


def last_row(table, predicted, probabilities=None, inputs=()):
    """Every other row is a training row."""
    target, ids = describe_target(table, "y"), table.frame.index.to_numpy()
    chances = None if probabilities is None else np.array([probabilities])
    said = Predictions(ids[-1:], np.array([float(predicted)]), chances)
    (example,) = describe(table, target, Outputs(target.classes, said, inputs), ids[-1:], ids[:-1])
    assert msgspec.convert(msgspec.to_builtins(example), Example) == example
    return example


def people():
    frame = pd.DataFrame(
        {
            "age": [*range(100), 500],
            "height": [*np.arange(100) + 0.5, 50.5],
            "weight": [*range(100), None],
            "city": ["Oslo", "Lima"] * 50 + ["Pune"],
            "born": [*pd.date_range("2000-01-01", periods=100), pd.Timestamp("1950-01-01")],
            "y": ["cat", "dog"] * 50 + ["cat"],
        }
    )
    return read_frame(frame).table


def test_values_that_training_rows_rarely_have_are_marked():
    example = last_row(people(), 1, [0.2, 0.8])
    assert (example.label, example.predicted, example.confidence) == ("cat", "dog", 0.8)
    assert {value.column: value.unusual for value in example.values} == {
        "age": "higher than in any training row",
        "height": "",
        "weight": "rarely missing in training",
        "city": "not in training",
        "born": "earlier than in any training row",
    }


def test_neighbours_are_nearest_in_the_columns_that_the_model_reads():
    example = last_row(people(), 1, inputs=("height",))
    nearest, *others = example.values[1].beside
    assert (nearest, sorted(others)) == ("50.5", ["49.5", "51.5"])
    assert [it.label for it in example.neighbours] == ["cat", "dog", "dog"]


def test_words_are_marked_for_the_class_they_go_with_and_the_text_is_kept_whole():
    texts = [f"see you at lunch today {n}" for n in range(30)]
    texts += [f"you win a prize today {n}" for n in range(30)]
    frame = pd.DataFrame({"text": [*texts, "You WIN <b>lunch</b>, today!"]})
    example = last_row(read_frame(frame.assign(y=["ham"] * 30 + ["spam"] * 30 + ["ham"])).table, 1)
    (passage,) = example.passages
    assert passage.text == "You WIN <b>lunch</b>, today!"
    assert [it for it in passage.pieces if it[1]] == [("WIN", "prediction"), ("lunch", "label")]


def test_a_quantity_says_which_way_it_missed():
    table = read_frame(pd.DataFrame({"x": range(40), "y": np.arange(40) * 100.5})).table
    example = last_row(table, 5_000)
    assert (example.label, example.miss) == ("3,919.5", "1,080.5 too high")


def test_an_image_is_shown_beside_the_training_images_most_like_it():
    def image(colour):
        Image.new("RGB", (200, 150), colour).save(file := io.BytesIO(), "PNG")
        return normalise(file.getvalue())

    colours = ["red", "blue"] * 4 + ["#ee1111"]
    frame = pd.DataFrame(
        {"image": map(image, colours), "y": pd.Categorical([*colours[:-1], "blue"])}
    )
    columns = Column("image", "image", 0, 3), Column("y", "category", 0, 2)
    example = last_row(Table(frame, columns), 1)
    assert base64.b64decode(example.image) == frame["image"].iloc[-1]
    assert [neighbour.label for neighbour in example.neighbours] == ["red"] * 3


def test_columns_that_are_empty_in_training_or_in_the_row_are_still_shown():
    frame = pd.DataFrame(
        {
            "blank": [None] * 41,
            "late": [None] * 40 + [1.5],
            "unwritten": [None] * 40 + ["a sentence of quite a few words, and then some more"],
            "written": [f"this is sentence number {n} of the set" for n in range(40)] + [None],
            "y": ["a", "b"] * 20 + ["a"],
        }
    )
    example = last_row(read_frame(frame).table, 1)
    assert {"blank": "—", "late": "1.5"}.items() <= {
        v.column: v.text for v in example.values
    }.items()
    assert len(example.neighbours) == 3


def test_a_category_that_few_training_rows_have_is_marked_with_their_number():
    frame = pd.DataFrame({"city": ["Oslo", "Lima"] * 200 + ["Pune"] * 2, "y": ["a", "b"] * 201})
    assert last_row(read_frame(frame).table, 0).values[0].unusual == "in only 1 training row"
