from datetime import datetime

import numpy as np
import pandas as pd
import pytest

from diagnostics.errors import Refused
from diagnostics.reading import ColumnOptions, ReadOptions, read_file, read_frame

RNG = np.random.default_rng(0)
ROWS = range(100)


def column(values, name="v", **options):
    frame = pd.DataFrame({name: [str(value) for value in values]})
    return read_frame(frame, ReadOptions(columns=(ColumnOptions(name, **options),)))


@pytest.mark.parametrize(
    ("name", "values", "kind"),
    [
        ("Survived", [n % 2 for n in ROWS], "number"),
        ("PassengerId", range(892, 992), "id"),
        ("instant", range(1, 101), "id"),
        ("customer_id", RNG.choice(10**6, 100, replace=False), "id"),
        ("price", RNG.choice(10**6, 100, replace=False), "number"),
        ("price_index", RNG.choice(10**3, 100, replace=False), "number"),
        ("weight", RNG.normal(size=100), "number"),
        ("year", range(1920, 2020), "number"),
        ("postcode", ["007", "120", "450"] * 30, "category"),
        ("card", [4000_0000_0000_00001 + 7 * n for n in ROWS], "id"),
        ("token", [f"{n * 7919:x}q" for n in ROWS], "id"),
        ("Name", [f"Lee{n}, Mrs. Ann Mary (Jo van Dam)" for n in ROWS], "id"),
        ("review", [f"I liked part {n} of it a lot" for n in ROWS], "text"),
        ("headline", [f"Markets Fall Again As Bank{n} Shuts" for n in ROWS], "text"),
        ("评论", [f"这个产品非常好用第{n}次购买" for n in ROWS], "text"),
        ("answer", ["I agree with this a lot", "I do not agree at all"] * 50, "category"),
        ("rooms", ["1", "2", "3", "more"] * 25, "category"),
        ("version", ["1.2.10", "1.3.11", "2.1.12"] * 30, "category"),
        ("month", ["May", "June", "March"] * 30, "category"),
        ("smoker", ["Yes", "no", "NO", "NA"] * 25, "boolean"),
        ("order_date", [20240131, 20240201] * 50, "date"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_column_gets_the_type_a_person_would_give_it(name, values, kind):
    assert column(values, name).table.columns[0].type == kind


def test_the_last_row_counts_as_much_as_the_first(cells):
    assert cells(column([*range(10, 20)] * 3_000 + ["007"]))["v"][-1] == "007"


def test_na_as_a_country_and_none_as_a_category_survive(read, cells):
    reading = read("land,garage,sex,n\nNA,None,male,NA\nDE,Brick,NA,None\nFR,None,female,3\n")
    assert cells(reading) == {
        "land": ["NA", "DE", "FR"],
        "garage": ["None", "Brick", "None"],
        "sex": ["male", None, "female"],
        "n": [None, None, 3],
    }


def test_a_usual_mark_can_be_kept_as_a_value(cells):
    assert cells(column(["?", "a"], not_missing=("?",)))["v"] == ["?", "a"]


def test_a_sentinel_is_missing_however_it_is_spelt_and_only_in_its_column(read, cells):
    only_a = (ColumnOptions("a", missing=("-200",)),)
    reading = read("a;b\n-200,0;-200\n1,5;2\n-200;3\n", columns=only_a)
    assert cells(reading) == {"a": [None, 1.5, None], "b": [-200, 2, 3]}
    assert reading.table.column("a").mean == 1.5


def test_a_stray_word_among_numbers_is_missing_and_named():
    reading = column([n / 2 for n in ROWS] + ["about 3"])
    assert (reading.table.columns[0].type, reading.table.columns[0].missing) == ("number", 1)
    assert "“about 3” (1 row)" in reading.notes[-1]


def test_a_percentage_is_the_fraction_that_a_spreadsheet_stores(cells):
    assert cells(column(["50%", "12.5 %"]))["v"] == [0.5, 0.125]


def test_amounts_in_different_currencies_are_not_one_quantity():
    assert column(["$5", "€7", "$9"]).table.columns[0].type == "category"


def test_a_boolean_knows_its_words_for_false_and_true():
    assert column(["ja", "nein"]).table.columns[0].words == ("nein", "ja")


@pytest.mark.parametrize(
    ("written", "moment"),
    [
        ("31/01/2024 18:05", "2024-01-31T18:05:00"),
        ("1/31/2024 12:05:09 AM", "2024-01-31T00:05:09"),
        ("2024-01-31 23:30:00-02:00", "2024-02-01T01:30:00"),
        ("Wed, 31 Jan 2024 10:00:00 +0530", "2024-01-31T04:30:00"),
        ("31 January 2024", "2024-01-31"),
        ("2024-01", "2024-01-01"),
    ],
)
def test_a_date_is_read_with_a_format_that_reads_it_again(cells, written, moment):
    reading = column([written])
    assert cells(reading)["v"] == [moment]
    again = datetime.strptime(written, reading.table.columns[0].date_format)
    assert pd.to_datetime(again, utc=True) == pd.Timestamp(moment, tz="UTC")


def test_dates_may_be_mixed_with_other_spellings_and_day_counts(cells):
    reading = column(["2024-01-31", "Feb 1st, 2024", "45324", "03.02.2024", "2024-02-30"])
    assert cells(reading)["v"] == ["2024-01-31", "2024-02-01", "2024-02-02", "2024-02-03", None]


@pytest.mark.parametrize(
    ("text", "code", "readings"),
    [
        ("v;k\n03/04/2026;a\n05/06/2026;b\n", "date-order", ["2026-04-03", "2026-03-04"]),
        ("v;k\n1.234;a\n980;b\n", "decimal-mark", [1.234, 1234]),
        ('v,k\n"1,234",a\n"5,678",b\n', "decimal-mark", [1234, 1.234]),
    ],
)
def test_what_is_ambiguous_stays_text_until_it_is_answered(saved, cells, text, code, readings):
    path = saved(text)
    reading = read_file(path)
    [question] = reading.questions
    assert (question.code, reading.table.column("v").type) == (code, "text")
    assert read_file(path, reading.decided).questions == (question,)
    answered = [read_file(path, ReadOptions().updated(each.change)) for each in question.answers]
    assert [cells(each)["v"][0] for each in answered] == readings
    assert not any(each.questions for each in answered)


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("v;k\n1.234;0,5\n5.678;1,5\n", 1234),
        ("v;k\n1.234;0.5\n5.678;1.5\n", 1.234),
        ("v,k\n1.234,a\n5.678,b\n", 1.234),
        ("v,k\n03/04/2026,04/30/2026\n05/06/2026,05/07/2026\n", "2026-03-04"),
    ],
)
def test_nothing_is_asked_that_the_rest_of_the_file_settles(read, cells, text, first):
    assert cells(read(text))["v"][0] == first


def test_lookalike_labels_are_merged_only_when_the_offer_is_taken(saved, cells):
    path = saved("v,n\nbig cat,1\nBig  Cat,2\nbig cat.,1\nbig cat,5\ndog,1\n")
    reading = read_file(path)
    assert reading.table.column("v").distinct == 4
    merged, apart = (read_file(path, each.change) for each in reading.questions[0].answers)
    assert cells(merged)["v"] == ["big cat"] * 4 + ["dog"]
    assert (apart.table.column("v").distinct, apart.questions) == (4, ())


def test_a_type_can_be_overruled(cells):
    assert cells(column(["007", "x", "12"], type="number"))["v"] == [7, None, 12]
    assert cells(column(["1.50", "2"], type="category"))["v"] == ["1.50", "2"]
    assert cells(column([45322], type="date"))["v"] == ["2024-01-31"]
    assert column([1, 0], type="boolean").table.columns[0].words == ("0", "1")


@pytest.mark.parametrize("kind", ["number", "date", "boolean", "image"])
def test_a_type_that_cannot_fit_is_refused(kind):
    with pytest.raises(Refused, match="“v”"):
        column(["a", "b", "c"], type=kind)
