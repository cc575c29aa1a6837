import bz2
import csv
import gzip
import io
import json
import lzma
import re

import msgspec
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from diagnostics.errors import Refused
from diagnostics.reading import ReadOptions, read_file, read_frame

TABLE = {
    "city": ["Zürich", "São Paulo", "Leeds", "Leeds", "Zürich", "Leeds"],
    "joined": ["2024-01-15", "2024-02-03", "2024-03-28", "2023-12-01", "2023-11-30", "2022-07-04"],
    "score": [3.5, 4.25, None, -2.75, 1.5, 0.5],
    "income": [12500.5, 1300, 45000.75, 980, 1234567.25, 2500],
    "member": ["yes", "no", "yes", "no", "no", "yes"],
}
TYPES = ["category", "date", "number", "number", "boolean"]
FRAME = pd.DataFrame(TABLE)
DATED = FRAME.assign(joined=pd.to_datetime(FRAME["joined"]))
CSV = FRAME.to_csv(index=False)
HEADER, BODY = CSV.split("\n", 1)


def workbook(**options):
    file = io.BytesIO()
    DATED.to_excel(file, index=False, **options)
    return file.getvalue()


def with_income(spelling, **options):
    return FRAME.assign(income=FRAME["income"].map(spelling)).to_csv(index=False, **options)


WAYS = {
    "plain": CSV,
    "windows line ends": CSV.replace("\n", "\r\n"),
    "old mac line ends": CSV.replace("\n", "\r"),
    "doubled line ends": CSV.replace("\n", "\r\r\n"),
    "no last line end": CSV.strip(),
    "byte-order mark": CSV.encode("utf-8-sig"),
    "utf-16": FRAME.to_csv(index=False, sep="\t").encode("utf-16"),
    "windows code page": CSV.encode("cp1252"),
    "separate accents": CSV.replace("ü", "u\u0308", 1),
    "pipes": CSV.replace(",", "|"),
    "two colons": CSV.replace(",", "::"),
    "aligned with spaces": FRAME.to_csv(index=False, sep=" ", na_rep="?").replace("5 ", "5    "),
    "all quoted": FRAME.to_csv(index=False, quoting=csv.QUOTE_ALL),
    "single quotes": FRAME.to_csv(index=False, quoting=csv.QUOTE_ALL, quotechar="'"),
    "spaces before quotes": FRAME.to_csv(index=False, quoting=csv.QUOTE_ALL).replace(",", ", "),
    "stray spaces": CSV.replace(",", " , "),
    "decimal commas": FRAME.to_csv(index=False, sep=";", decimal=","),
    "quoted decimal commas": FRAME.to_csv(index=False, decimal=","),
    "thousands commas": with_income("{:,.2f}".format),
    "money": with_income("${:,.2f}".format),
    "thousands points": with_income(
        lambda x: f"{x:,.2f}".translate(str.maketrans(",.", ".,")), sep=";", decimal=","
    ),
    "thousands spaces": with_income(lambda x: f"{x:,.2f}".replace(",", "\xa0")),
    "accountants' minus": CSV.replace("-2.75", "(2.75)"),
    "typographic minus": CSV.replace("-2.75", "−2.75"),
    "separator line": "sep=;\n" + CSV.replace(",", ";"),
    "title": "Members, spring term\n\n" + CSV,
    "padded title": "Members,,,,\n,,,,\n" + CSV,
    "export details": "Exported,2024-05-01\nRows,6\nBy,Ann,Sales\n\n" + CSV,
    "comments": "# made by hand, in a hurry, on, a, train, too\n" + CSV,
    "group names": "who,who,what,what,what\n" + CSV,
    "units": f"{HEADER}\n,,points,EUR,\n{BODY}",
    "notes below": CSV + "\nSource: the office\nAll rights reserved, 2024\n",
    "totals": CSV + "Total,,7,1296848.5,\n",
    "empty rows": f"{HEADER}\n\n , ,\n{BODY},,,,\n,,,,\n",
    "empty columns": re.sub("(?m)^(.+)$", r",\1,,", CSV),
    "trailing separator in rows": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "header repeated": CSV.replace("\nLeeds", f"\n{HEADER}\nLeeds", 1),
    **{f"{m} for a gap": FRAME.to_csv(index=False, na_rep=m) for m in ("?", "NA", "#N/A", "-")},
    **{
        f"dates as {spelling}": DATED.to_csv(index=False, date_format=spelling)
        for spelling in (
            *("%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%Y/%m/%d", "%d-%b-%y", "%B %d, %Y"),
            *("%a, %d %b %Y", "%Y-%m-%dT%H:%M:%SZ", "%m/%d/%Y %I:%M %p"),
        )
    },
    "gzip": gzip.compress(CSV.encode()),
    "bzip2": bz2.compress(CSV.encode(), compresslevel=1),
    "xz": lzma.compress(CSV.encode()),
    "workbook": workbook(),
    "workbook with margins": workbook(startrow=3, startcol=2),
    "parquet": DATED.to_parquet(),
    "parquet with row labels": DATED.set_axis([9, 4, 7, 1, 0, 3]).to_parquet(),
    **{
        f"json {layout}": FRAME.to_json(orient=layout, indent=1)
        for layout in ("records", "columns", "index", "split")
    },
    "json lists": json.dumps(TABLE),
    "json in a wrapper": '{"count": 6, "data": ' + FRAME.to_json(orient="records") + "}",
    "json lines": FRAME.to_json(orient="records", lines=True),
    "gzipped json lines": gzip.compress(FRAME.to_json(orient="records", lines=True).encode()),
}


@pytest.mark.parametrize("way", WAYS)
def test_the_same_table_saved_in_another_ordinary_way_reads_the_same(read, cells, way):
    reading = read(WAYS[way])
    assert cells(reading) == TABLE
    assert [column.type for column in reading.table.columns] == TYPES
    assert not reading.questions


@pytest.mark.parametrize("way", ["decimal commas", "export details", "totals", "workbook"])
def test_what_was_decided_can_be_stored_and_gives_the_same_table(saved, cells, way):
    path = saved(WAYS[way])
    stored = msgspec.json.encode(read_file(path).decided)
    assert cells(read_file(path, msgspec.json.decode(stored, type=ReadOptions))) == TABLE


def test_a_frame_is_typed_like_a_file_and_left_unchanged(cells):
    frame = DATED.assign(score=DATED["score"].fillna(float("inf")))
    assert cells(read_frame(frame)) == TABLE
    assert frame["score"].max() == float("inf")


def test_a_frame_may_hold_any_kind_of_column(cells):
    frame = pd.DataFrame(
        {
            0: [True, False],
            "mixed": [1, "a"],
            "nullable": pd.array([1, None], "Int64"),
            "single": pd.array([0.1, 2], "float32"),
            "banded": pd.cut([1, 9], [0, 5, 10]),
            "zoned": pd.to_datetime(["2024-01-01 01:00+01:00", None]),
            "nothing": [None, None],
        }
    )
    assert cells(read_frame(frame)) == {
        "0": ["True", "False"],
        "mixed": ["1", "a"],
        "nullable": [1, None],
        "single": [0.1, 2],
        "banded": ["(0, 5]", "(5, 10]"],
        "zoned": ["2024-01-01", None],
        "nothing": [None, None],
    }


@pytest.mark.parametrize(
    ("encoding", "word"), [("cp949", "서울특별시 강남구"), ("cp1251", "Москва и область")]
)
def test_a_national_code_page_is_read_whatever_the_hosts_own(read, cells, encoding, word):
    reading = read(("place,n\n" + f"{word},1\n" * 5).encode(encoding))
    assert cells(reading)["place"] == [word] * 5


WORD = st.text('ab ,;"\n\té', max_size=8).map(lambda text: f"w{text}z")


@settings(derandomize=True, max_examples=120, deadline=None, database=None)
@given(st.lists(st.tuples(WORD, st.integers(-99, 99), WORD), min_size=3), st.sampled_from(",;"))
def test_whatever_a_csv_writer_writes_comes_back(tmp_path_factory, rows, separator):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=separator).writerows([("left", "n", "right"), *rows])
    frame = read_file(path, ReadOptions(encoding="utf-8")).table.frame
    assert list(frame.itertuples(index=False, name=None)) == rows


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(st.lists(st.sampled_from([*'a1,;"\n\t .-/{[', "\r", "NA", "1,234", "1/2/2020", "\n"])))
def test_any_text_gives_a_table_or_a_message(tmp_path_factory, pieces):
    path = tmp_path_factory.getbasetemp() / "anything.csv"
    path.write_bytes("".join(pieces).encode())
    try:
        assert read_file(path).table.frame.size
    except Refused as refusal:
        assert refusal.message
