import io

import pandas as pd
import pytest

from diagnostics.errors import Refused


def noted(reading, words):
    return any(words in note for note in reading.notes)


@pytest.mark.parametrize(
    "text",
    [
        "39, State-gov, <=50K\n50, Private, >50K\n38, Private, <=50K\n",
        "1,2,3\n4,5,6\n7,8,9\n",
        "ham\tSee you at noon\nspam\tWin a prize now\nham\tOn my way, mum\n",
        "?,red,1.5\n2,blue,2.5\n3,red,0.5\n",
    ],
)
def test_a_file_with_no_header_keeps_its_first_row(read, text):
    frame = read(text).table.frame
    assert (len(frame), list(frame)[:2]) == (3, ["column_1", "column_2"])


@pytest.mark.parametrize(
    "header", ["place,2019,2020,2022", "place,0,1,2", "place,400,410,420", "place,a,1,2"]
)
def test_numbers_can_name_columns(read, header):
    reading = read(f"{header}\nPeru,5.1,3,9\nChad,4.4,8,2\nMali,1.5,0,7\n")
    assert list(reading.table.frame) == header.split(",")


def test_repeated_and_missing_names_become_different(read):
    reading = read(" a ,a,,a_2\n1,5,3,9\n7,5,6,2\n")
    assert list(reading.table.frame) == ["a", "a_3", "column_3", "a_2"]


def test_a_named_empty_column_stays(read, cells):
    assert cells(read("a,b,c\n1,,2\n5,,4\n"))["b"] == [None, None]


@pytest.mark.parametrize("header", [",size,kind", "size,kind"])
def test_row_labels_from_pandas_and_r_are_identifiers(read, cells, header):
    reading = read(f"{header}\n71,1.5,x\n4,2.5,y\n930,0.5,x\n")
    assert cells(reading)["size"] == [1.5, 2.5, 0.5]
    assert reading.table.columns[0].type == "id"


def test_what_is_left_out_above_and_below_is_named(read):
    reading = read("Spring survey\n\na,b,c\n1,2,x\n5,4,y\n3,9,x\n\nSource: us\n")
    assert noted(reading, "line 1 above the header, beginning “Spring survey”")
    assert noted(reading, "line 8 below the table, beginning “Source: us”")


def test_a_last_row_that_is_mostly_gaps_is_still_a_row(read):
    assert len(read("a,b,c,d\n1,2,3,x\n5,4,1,y\n3,9,2,x\n7,,,\n").table.frame) == 4
    assert len(read("text,label\nfine day,a\nbad day,b\nno label yet,\n").table.frame) == 3


def test_a_category_called_total_is_not_a_totals_row(read):
    assert len(read("kind,n\ntotal,1\npartial,2\npartial,4\ntotal,5\n").table.frame) == 4


def test_a_short_row_is_kept_with_gaps(read, cells):
    reading = read("a,b,c\n1,2,x\n3,4\n5,6,y\n7,8,x\n")
    assert cells(reading)["c"] == ["x", None, "y", "x"]
    assert noted(reading, "line 3")


def test_an_unquoted_comma_in_text_is_joined_up_again(read, cells):
    reading = read("review,stars\nvery good,5\nslow, loud, and hot,1\nnot bad,3\nso so,2\n")
    assert cells(reading)["review"][1] == "slow, loud, and hot"
    assert cells(reading)["stars"] == [5, 1, 3, 2]


def test_text_that_spilled_into_unnamed_columns_is_joined_up_again(read, cells):
    reading = read("kind,message,,\n" + "ham,see you soon,,\n" * 9 + "spam,win now, or never,\n")
    assert list(cells(reading)) == ["kind", "message"]
    assert cells(reading)["message"][-1] == "win now, or never"


def test_a_long_row_that_cannot_be_mended_is_named(read, cells):
    reading = read('a,b\n1,2\n\n3,"4"\n5,6,7\n8,9\n')
    assert cells(reading) == {"a": [1, 3, 8], "b": [2, 4, 9]}
    assert noted(reading, "unclear which cell belongs where: line 5")


def test_ragged_rows_keep_their_places_in_a_file_of_many_blocks(read):
    lines = [f"{n},{'x' * 80},1" if n % 9_000 else f"{n},y" for n in range(1, 60_000)]
    frame = read("\n".join(["size,b,c", *lines])).table.frame
    assert frame["size"].astype(int).tolist() == frame.index.tolist() == list(range(1, 60_000))
    assert frame["c"].isna().sum() == 6


@pytest.mark.parametrize("separator", ["\t", ","])
def test_an_unmatched_quote_does_not_swallow_rows(read, cells, separator):
    texts = ['"Oh dear', "a fine film", 'the "end" is near', '"Jaws" it is not', "dull"]
    reading = read("".join(f"{text}{separator}1\n" for text in texts))
    assert cells(reading)["column_1"] == texts


def test_two_stray_quotes_in_a_tab_separated_file_do_not_pair_up(read):
    assert len(read('"Oh dear\t0\nfine\t1\nshe said no"\t0\n').table.frame) == 3


def test_quotes_may_be_escaped_with_a_backslash(read, cells):
    assert cells(read('a,b\n"say \\"hi, you\\" now",1\nx,2\n'))["a"][0] == 'say "hi, you" now'


def test_a_single_column_keeps_its_commas(read, cells):
    texts = ["fine day", "cold, wet", "good enough", "too long"]
    assert cells(read("\n".join(["review", *texts]))) == {"review": texts}


def test_each_decision_can_be_overruled_and_rows_keep_their_ids(read, cells):
    text = "a;b\n1;2\n3;4\n5;6\n7;8\n"
    assert read(text).table.frame.index.tolist() == [1, 2, 3, 4]
    assert read(text, header_line=0).table.frame.index.tolist() == [0, 1, 2, 3, 4]
    reading = read(text, header_line=2, first_row=4, last_row=4)
    assert (cells(reading), reading.table.frame.index.tolist()) == ({"1": [5], "2": [6]}, [3])
    assert list(cells(read(text, separator="|"))) == ["a;b"]
    assert cells(read('a,b\n"x",1\n', quote=""))["a"] == ['"x"']
    assert cells(read("a,b\né,1\n".encode("mac-roman"), encoding="mac-roman"))["a"] == ["é"]


@pytest.mark.parametrize(
    ("option", "value"),
    [
        ("encoding", "klingon"),
        ("encoding", "ascii"),
        ("encoding", "zip"),
        ("header_line", 9),
        ("separator", "\n"),
        ("quote", "ab"),
    ],
)
def test_an_impossible_option_is_named(read, option, value):
    with pytest.raises(Refused) as refusal:
        read("a,b\né,1\n", **{option: value})
    assert refusal.value.field == option


def test_the_first_sheet_with_a_table_is_read_and_another_can_be_chosen(read, cells):
    file = io.BytesIO()
    with pd.ExcelWriter(file) as book:
        pd.DataFrame({"Read me": ["Hello"]}).to_excel(book, sheet_name="cover", index=False)
        for name, value in ("spring", 1), ("autumn", 2):
            pd.DataFrame({"a": [value], "b": ["x"]}).to_excel(book, sheet_name=name, index=False)
    reading = read(file.getvalue())
    assert (reading.decided.sheet, reading.files[0].sheets[2]) == ("spring", "autumn")
    assert cells(read(file.getvalue(), sheet="autumn"))["a"] == [2]
    with pytest.raises(Refused, match="no sheet “winter”"):
        read(file.getvalue(), sheet="winter")


def test_the_largest_table_of_a_zip_is_read_and_another_can_be_chosen(read, cells, zipped):
    members = {
        "d/README.txt": "word " * 99,
        "d/big.csv": "a,b\n1,2\n5,4\n",
        "d/small.csv": "c\n7\n",
    }
    data = zipped(members | {"__MACOSX/d/._big.csv": "x" * 999, "d/logo.png": "x"})
    assert cells(read(data)) == {"a": [1, 5], "b": [2, 4]}
    assert noted(read(data), "left out “d/small.csv”")
    assert cells(read(data, member="d/small.csv")) == {"c": [7]}


def test_a_very_long_cell_is_read(read, cells):
    assert cells(read("a,b\n1," + "word " * 600_000 + "\n2,x\n"))["a"] == [1, 2]


def test_columns_lined_up_with_spaces_and_a_tab_are_told_apart(read, cells):
    reading = read('18.0   8   307.0\t"ford torino"\n15.0   6   ?\t"buick skylark"\n')
    assert list(cells(reading).values())[1:] == [
        [8, 6],
        [307, None],
        ["ford torino", "buick skylark"],
    ]


def test_a_single_column_of_decimal_commas_is_one_column(read, cells):
    assert cells(read("x\n1,5\n2,25\n3,5\n")) == {"x": [1.5, 2.25, 3.5]}
