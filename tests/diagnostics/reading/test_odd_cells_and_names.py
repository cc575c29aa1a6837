import json
import sys

import pytest

from diagnostics.errors import Refused
from diagnostics.profiles import profile_table
from diagnostics.reading import ReadOptions, Upload, read_file, read_files


@pytest.fixture
def saved(tmp_path):
    def save(text, name="table.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return save


def test_a_nul_is_read_as_a_space(saved):
    rows = [{"a\0b": "x\0y", "c": f"p\0{n}"} for n in range(5)]
    frame = read_file(saved(json.dumps(rows), "rows.json")).table.frame
    assert frame.iloc[0].to_dict() == {"a b": "x y", "c": "p 0"}


def test_a_note_quotes_no_nul(saved):
    text = "My\0title\n\nx,y\n" + "".join(f"{n}.5,a\n" for n in range(500))
    assert "beginning “My title”" in " ".join(read_file(saved(text)).notes)


def test_the_largest_doubles_have_a_finite_mean_and_profile(saved):
    most = sys.float_info.max
    cells = [most, most, most, -most, *(n + 0.5 for n in range(36))]
    table = read_file(saved("x,y\n" + "".join(f"{cell},a\n" for cell in cells))).table
    spread = profile_table(table)[0].spread
    assert table.column("x").mean == spread.mean == pytest.approx(most / 20)
    assert sum(each.rows for each in spread.bins) == 40


def test_a_mark_met_under_another_spelling_is_noted(saved):
    reading = read_file(saved("x,y\n1.5,a\n-200.0,b\n2.5,a\n"), ReadOptions(missing=("-200",)))
    assert "Read “-200” as missing in “x”." in reading.notes


def test_names_given_to_the_first_file_hold_for_all_and_a_shared_note_comes_once(saved):
    first, second = saved("1.5,a\n2.5,b\n"), saved("3.5,a\n4.5,b\n", "more.csv")
    named = ReadOptions(names=("size", "kind"))
    reading = read_files([Upload(first, options=named), Upload(second)])
    assert reading.table.frame["size"].tolist() == [1.5, 2.5, 3.5, 4.5]
    assert [it for it in reading.notes if "commas" in it] == [
        "In each file: Cells are separated by commas."
    ]


def test_too_few_names_are_refused(saved):
    with pytest.raises(Refused, match="2 columns, but you gave 1 name"):
        read_file(saved("1.5,a\n2.5,b\n"), ReadOptions(names=("size",)))


def test_a_row_of_units_may_have_a_dash_for_no_unit(saved):
    rows = "".join(f"Oslo,{n}.5,{n % 3},yes\n" for n in range(20))
    assert len(read_file(saved(f"town,price,rooms,sold\n,$,-,\n{rows}")).table.frame) == 20
