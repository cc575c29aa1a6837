import base64
import json
import unicodedata
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from diagnostics.errors import Refused
from diagnostics.predictor.dates import date_parts
from diagnostics.predictor.scanning import scan
from diagnostics.predictor.text import Vocabulary, terms_in
from diagnostics.recipe import Recipe
from diagnostics.training import train
from tests.diagnostics.training.problems import KINDS, every_kind, mixed_frame, picture, problem

PHOTO = base64.b64encode(picture((200, 0, 0))).decode()
ROW = {
    **{"age": 41, "hours": None, "job": "nurse", "member": "yes", "zip": "1001"},
    **{"note": "Un café", "day": "2024-02-03", "photo": PHOTO},
}


@pytest.fixture(scope="module")
def predictor():
    frame = every_kind().join(mixed_frame(rows=100).drop(columns="y"))
    frame["zip"] = np.resize(["1001", "2002", "Bad Säckingen"], 100)
    case = problem(frame, member="boolean", **KINDS)
    return train(*case, Recipe("linear", {"C": 0.001}, drop=("title",))).predictor


def answer(predictor, **changes):
    found = predictor.predict_rows([ROW | changes])
    return found.probabilities.tolist(), found.warnings


def test_the_order_of_keys_never_matters(predictor):
    found = predictor.predict_rows([ROW, dict(reversed(ROW.items()))])
    assert found.predictions == ["sun", "sun"]
    assert found.probabilities[0].tolist() == found.probabilities[1].tolist()


@pytest.mark.parametrize(
    "changes",
    [
        {"age": 41.0},
        {"member": True},
        {"member": "YES"},
        {"job": " nurse "},
        {"zip": 1001},
        {"day": "03/02/2024"},
        {"day": "2024-02-03T02:00:00+02:00"},
        {"note": unicodedata.normalize("NFD", "UN CAFÉ")},
        {"photo": "data:image/png;base64," + PHOTO},
        {"photo": base64.encodebytes(base64.b64decode(PHOTO)).decode()},
        {"title": ["not", "read"], "y": "rain"},
    ],
)
def test_another_way_to_write_a_row_gets_the_same_answer_and_no_warning(predictor, changes):
    assert answer(predictor, **changes) == (answer(predictor)[0], [])


def test_a_category_is_known_with_a_separate_accent_or_a_no_break_space(predictor):
    assert answer(predictor, zip="Bad\xa0Sa\u0308ckingen") == answer(predictor, zip="Bad Säckingen")


def test_false_is_the_files_word_for_no(predictor):
    assert answer(predictor, member=False) == answer(predictor, member="no") != answer(predictor)


@pytest.mark.parametrize(
    ("column", "cell", "fault"),
    [
        ("age", "41", "must be a number, not the text “41”"),
        ("age", True, "must be a number, not true"),
        ("age", [41], "must be a number, not a list"),
        ("age", float("nan"), "finite"),
        ("age", float("-inf"), "finite"),
        ("age", 10**400, "finite"),
        ("job", 3, "must be text, not a number"),
        ("job", True, "must be text, not true"),
        ("job", {}, "must be text, not an object"),
        ("zip", float("inf"), "finite"),
        ("member", 7, "must be true, false, “yes” or “no”"),
        ("note", 5, "must be text"),
        ("day", "31/02/2024", "such as 2026-03-31 or 31/03/2026"),
        ("day", 20240203, "must be a date"),
        ("photo", "not base64!", "in base64"),
        ("photo", "aGVsbG8=", "not an image"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_cell_is_refused_by_row_and_column(predictor, column, cell, fault):
    with pytest.raises(Refused, match=f"Row 1: “{column}” .*{fault}") as refusal:
        predictor.predict_rows([ROW, ROW | {column: cell}])
    assert refusal.value.field == f"rows[1].{column}"


@pytest.mark.parametrize("column", ROW)
def test_a_key_left_out_is_refused_by_its_raw_name(predictor, column):
    with pytest.raises(Refused, match=f"Row 1: “{column}” was left out"):
        predictor.predict_rows([ROW, {name: ROW[name] for name in ROW if name != column}])


@pytest.mark.parametrize("row", [None, [1, 2], "age", 4])
def test_a_row_must_be_an_object(predictor, row):
    with pytest.raises(Refused, match="Row 1 must be an object"):
        predictor.predict_rows([ROW, row])


def test_an_unseen_category_is_treated_as_its_warning_says(predictor):
    probabilities, warnings = answer(predictor, job="astronaut")
    assert warnings == ["In “job”, not learnt in training and so treated as missing: “astronaut”."]
    assert probabilities == answer(predictor, job=None)[0]


def test_an_unknown_key_is_ignored_with_a_warning(predictor):
    probabilities, warnings = answer(predictor, agee=3)
    assert probabilities == answer(predictor)[0]
    assert warnings == ["Not a column of this model, so ignored: “agee”."]


def test_warnings_stay_short_however_much_is_wrong(predictor):
    rows = [ROW | {"photo": None, "job": f"{n}" * 500} for n in range(100)]
    (warning,) = predictor.predict_rows(rows).warnings
    assert warning.endswith("and 95 more.")
    assert len(warning) < 400


def test_a_row_of_nulls_and_no_rows_at_all_are_answered(predictor):
    assert predictor.predict_rows([dict.fromkeys(ROW)]).probabilities.sum() == pytest.approx(1)
    assert predictor.predict_rows([]).predictions == []


CELLS = st.none() | st.booleans() | st.integers() | st.floats() | st.text()


@given(st.sampled_from(list(ROW)), CELLS | st.lists(CELLS, max_size=1))
def test_any_cell_is_either_refused_or_gets_real_probabilities(predictor, column, cell):
    with suppress(Refused):
        assert np.sum(answer(predictor, **{column: cell})[0]) == pytest.approx(1)


def outcome(predictor, rows):
    try:
        found = predictor.predict_rows(rows)
    except Refused as refusal:
        return refusal.message, refusal.field
    return found.predictions, found.probabilities.tolist(), found.warnings


@pytest.mark.parametrize(
    "changes",
    [
        {"age": None, "member": True, "zip": 1001, "day": "03/02/2024", "note": None},
        {"job": "astronaut", "photo": PHOTO},
        {"age": "41"},
        {"age": True},
        {"job": 3},
        {"day": "soon"},
    ],
)
@pytest.mark.parametrize("left_out", ["agee", "hours"])
def test_a_scanned_batch_gets_the_same_answers_warnings_and_refusals(predictor, changes, left_out):
    rows = [ROW | {"photo": None, "age": n % 50, "agee": 1} for n in range(250)]
    rows[170] |= changes
    for unwanted in (None, left_out):
        rows = [{name: row[name] for name in row if name != unwanted} for row in rows]
        scanned = scan(json.dumps({"rows": rows}).encode())
        assert outcome(predictor, scanned) == outcome(predictor, rows)


def test_a_text_is_weighed_by_its_known_words_and_pairs():
    vocabulary = Vocabulary(("to be", "be", "or", "be to"), np.array([1.0, 2.0, 3.0, 4.0, 5.0]))
    found = vocabulary.encode(["To be, or not to BE", "to", None, "be"], first_slot=10)
    assert found.starts.tolist() == [0, 3, 4, 5, 6]
    assert found.slots.tolist() == [10, 11, 12, 14, 14, 11]
    first = np.array([2**0.5, 2 * 2**0.5, 3]) * 3 / 19**0.5
    assert found.values == pytest.approx([*first, 3, 3, 3])


@pytest.mark.parametrize("model", ["boosting", "forest"])
def test_trees_answer_a_row_alike_alone_and_in_a_batch(model):
    frame = mixed_frame(rows=1500)
    frame["y"] = np.random.default_rng(0).permutation(frame["y"])  # Noise grows large trees.
    table, *rest = problem(frame)
    trees = train(table, *rest, Recipe(model, {"n_estimators": 3} if model == "forest" else {}))
    rows = table.rows(table.frame.index.to_numpy()[:300], trees.outputs.inputs)
    alone = [trees.predictor.predict_rows([row]).probabilities[0].tolist() for row in rows]
    assert trees.predictor.predict_rows(rows).probabilities.tolist() == alone


def test_terms_keep_accents_and_vowel_signs_and_split_unspaced_scripts():
    assert terms_in("Café, हिन्दी!") == ["café", "हिन्दी", "!", "café हिन्दी", "हिन्दी !"]
    assert terms_in("a日本")[:3] == ["a", "日", "本"]


def test_a_date_is_taken_apart():
    (parts,) = date_parts(np.array(["1969-07-20T20:30"], "datetime64[us]"))
    # The 201st day of the year, and a Sunday. Every part counts from zero.
    assert parts == pytest.approx([-165 + 20.5 / 24, 200, 19, 20.5, 6, 6, 20])
