import json
from io import StringIO

import numpy as np
import pandas as pd
import pytest
from django.core.management import call_command

from diagnostics import diagnose
from diagnostics.errors import Refused
from diagnostics.outside.figures import Figure, judge_figures
from diagnostics.outside.matching import read_outputs
from diagnostics.split import PARTS, Split, SplitPlan
from diagnostics.target import Target
from tests.examples import customers

PET = Target("pet", "multiclass", ("cat", "dog", "fish"))
LEFT = Target("left", "binary", ("no", "yes"))
# Rows 0 to 3 are train, 4 and 5 dev, 6 and 7 test.
MARKS = np.array([PARTS.index(it) for it in ["train"] * 4 + ["dev"] * 2 + ["test"] * 2], np.int8)
SPLIT = Split(SplitPlan(), np.arange(8), MARKS, np.arange(8))


@pytest.fixture
def read(tmp_path):
    def read(text, target=PET, own=("age",)):
        path = tmp_path / "said.csv"
        path.write_text(text.replace(" | ", "\n") + "\n", encoding="utf-8")
        return read_outputs(path, path.name, [*own, target.column], target, SPLIT)

    return read


def test_probability_columns_match_by_name_in_any_order_and_rows_by_id(read):
    said = read("row_id,probability of fish,Cat,p_dog | 5,0.7,0.1,0.2 | 4,0.1,0.6,0.3").predictions
    assert said.ids.tolist() == [4, 5]
    assert said.probabilities.tolist() == [[0.6, 0.3, 0.1], [0.1, 0.2, 0.7]]
    assert said.values.tolist() == [0, 2]


def test_one_of_two_probabilities_is_enough_and_a_stated_class_wins(read):
    said = read("row_id,predicted,probability of yes | 4,yes,0.25 | 5,no,0", LEFT).predictions
    assert said.probabilities.tolist() == [[0.75, 0.25], [1, 0]]
    assert said.values.tolist() == [1, 0]


def test_a_column_for_a_class_that_no_row_has_is_allowed(read):
    outputs = read("row_id,no,yes,probability of maybe | 4,0.6,0.3,0.1 | 5,0.2,0.8,0", LEFT)
    assert outputs.predictions.values.tolist() == [0, 1]
    assert "maybe" in outputs.notes[0]


@pytest.mark.parametrize(
    ("classes", "text"),
    [
        (("0", "1"), "row_id,predicted | 4,1.0 | 5,0.0"),
        (("0", "1"), "row_id,0,1 | 4,0.2,0.8 | 5,0.9,0.1"),
        (("007", "7"), "row_id,predicted | 4,7 | 5,007"),
        (("NA", "None"), "row_id,predicted | 4,None | 5,NA"),
        (("False", "True"), "row_id;prediction | 4;TRUE | 5;FALSE"),
        (("=a", "=b"), "row_id,predicted | 4,'=b | 5,'=a"),
        (("no", "yes"), "row_id;no;yes | 4;0,125;0,875 | 5;0,875;0,125"),
    ],
)
def test_classes_are_found_however_they_were_saved(read, classes, text):
    assert read(text, Target("y", "binary", classes)).predictions.values.tolist() == [1, 0]


def test_whole_numbers_stay_a_quantity_when_the_target_is_one(read):
    outputs = read("row_id,predicted | 4,1 | 5,0", Target("bill", "regression"))
    assert (outputs.classes, outputs.predictions.values.tolist()) == ((), [1, 0])


def test_the_columns_of_a_download_that_is_sent_back_say_nothing(read):
    text = "row_id_2,row_id,age,predicted,prediction | 3,1,3,dog, | 4,9,3,dog,cat | 5,8,4,dog,fish"
    said = read(text, own=("row_id", "age", "predicted")).predictions
    assert (said.ids.tolist(), said.values.tolist()) == ([4, 5], [0, 2])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("row_id,predicted | 4,cat | 0,cat", "1 of the 2 dev rows: ids 5"),
        ("row_id,predicted | 4,cat | 5,cat | 6,cat", "test rows: ids 7. Send all of test or none"),
        ("row_id,predicted | 4,cat | 5,cat | 5,dog", "more than one prediction: 5"),
        ("row_id,predicted | 4,cat | 5,cat | 99,dog", "no rows with these ids: 99"),
        ("row_id,predicted | 4,cat | 5,bird", "no class of “pet”: “bird”"),
        ("row_id,probability of bird,cat | 4,0.5,0.5 | 5,0,1", "“probability of bird”"),
        ("row_id,cat,dog,fish | 4,2.5,-1,0 | 5,1,0,0", "outside 0 to 1 at ids 4"),
        ("row_id,cat,dog | 4,0.5,0.5 | 5,0.2,0.2", "at ids 5. There is no column for “fish”"),
        ("id,predicted | 4,cat | 5,cat", "needs the column “row_id”"),
        ("row_id,pet | 4,cat | 5,cat", "needs a column “predicted”"),
        ("row_id,predicted,training_rows | 4,cat,9 | 5,cat,9", "from 1 to 4"),
        ("row_id,predicted,training_rows | 0,cat, | 4,cat, | 5,cat, | 4,cat,2", "model of 2 train"),
    ],
)
def test_a_refusal_names_what_is_wrong(read, text, message):
    with pytest.raises(Refused, match=message):
        read(text)


def memorised():
    """Right on every training row, and wrong on every fifth dev row."""
    frame = customers(900).assign(part=["train"] * 600 + ["dev"] * 300)
    wrong = (frame.index >= 600) & (frame.index % 5 == 0)
    return frame.assign(said=np.where((frame["left"] == "yes") ^ wrong, "yes", "no"))


def test_diagnose_scores_a_column_of_predictions_and_takes_it_for_no_leak():
    report = diagnose(memorised(), "left", prediction="said", split_column="part", reference=0.02)
    assert (report.errors.train.value, report.errors.dev.value) == (0, pytest.approx(0.2))
    assert report.verdict == "variance"
    assert not [it for it in report.findings if "said" in it.columns]
    assert report.advice and not any(it.run for it in report.advice)


def test_the_command_takes_the_column_as_a_flag(tmp_path):
    memorised().to_csv(file := tmp_path / "rows.csv", index=False)
    flags, out = ["--target=left", "--prediction=said", "--split-column=part", "--json"], StringIO()
    call_command("diagnose", file, *flags, stdout=out)
    assert json.loads(out.getvalue())["errors"]["dev"]["value"] == pytest.approx(0.2)


def test_without_knowing_the_training_rows_there_is_no_verdict():
    report = diagnose(memorised().drop(columns="part"), "left", prediction="said", reference=0.0)
    assert (report.verdict, report.errors.train) == ("unclear", None)
    assert "training rows" in report.advice[0].text


def test_rows_marked_as_train_are_never_scored_as_dev():
    with pytest.raises(Refused, match="has not seen"):
        diagnose(memorised().assign(part="train"), "left", prediction="said", split_column="part")


def test_labels_and_predictions_alone_are_enough():
    actual = np.arange(200) / 7
    frame = pd.DataFrame({"y": actual, "said": actual + 2, "part": ["train", "dev"] * 100})
    report = diagnose(frame, "y", prediction="said", split_column="part")
    assert (report.task, report.errors.dev.value) == ("regression", pytest.approx(2))


@pytest.mark.parametrize(
    ("people", "train", "train_dev", "dev", "rows", "verdict"),
    [
        (0.01, 0.08, None, 0.10, 10_000, "bias"),
        (0.075, 0.08, None, 0.10, 10_000, "variance"),
        (0.0, 0.01, 0.015, 0.10, 10_000, "mismatch"),
        (0.075, 0.08, None, 0.10, 50, "unclear"),
    ],
)
def test_figures_alone_give_a_verdict(people, train, train_dev, dev, rows, verdict):
    between = train_dev and Figure(train_dev, rows)
    assert judge_figures(people, Figure(train, rows), between, Figure(dev, rows)).verdict == verdict


@pytest.mark.parametrize(
    "header",
    [
        "ROW_ID,PREDICTED,TRAINING_ROWS",
        "Row Id,Predicted,Training Rows",
        "rowid,Prediction,training-rows",
    ],
)
def test_headings_read_the_same_however_they_were_typed(read, header):
    rows = " | 0,None,2 | 4,NA,2 | 5,NA,2 | 0,NA,4 | 4,None,4 | 5,NA,4"
    outputs = read(header + rows, Target("y", "binary", ("NA", "None")))
    assert outputs.predictions.values.tolist() == [0, 1, 0]
    assert outputs.curve


def test_the_datas_own_row_id_is_never_taken_for_ours(read):
    with pytest.raises(Refused, match="needs the column “row_id”"):
        read("Row ID,predicted | 4,cat | 5,dog", own=("Row ID",))
    said = read("Row ID,row_id,predicted | 5,4,cat | 4,5,dog", own=("Row ID",)).predictions
    assert said.values.tolist() == [0, 1]


def test_underscores_may_stand_for_the_spaces_in_a_heading(read):
    said = read("row_id,Probability_of_yes | 4,0.25 | 5,1", LEFT).predictions
    assert said.probabilities.tolist() == [[0.75, 0.25], [0, 1]]
    labels = tuple(Target(it, "binary", ("0", "1")) for it in ("is_sad", "calm"))
    moods = Target("moods", "multilabel", ("is_sad", "calm"), labels)
    said = read("row_id,Predicted_is_sad,probability_of_calm | 4,1,0.2 | 5,0,0.9", moods)
    assert said.predictions.values.tolist() == [[1, 0], [0, 1]]
