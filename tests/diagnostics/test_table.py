import io

import numpy as np
import pandas as pd
import pytest

from diagnostics import table as tables
from diagnostics.errors import Refused
from diagnostics.reading import read_frame
from diagnostics.table import Table

WRITTEN = {
    "id": ["a1", "b2", "c3"],
    "flag": ["0", "1", "1"],
    "grade": ["1.0", "2.5", None],
    "code": ["007", "12", "007"],
    "day": ["2024-01-31", None, "2024-02-01T09:30:00"],
    "empty": [None, None, None],
}
TABLE = read_frame(pd.DataFrame(WRITTEN)).table


def stored(table):
    file = io.BytesIO()
    table.save(file)
    return file


@pytest.mark.parametrize("name", WRITTEN)
def test_labels_are_spelt_as_the_team_wrote_them(name):
    labels = Table.load(stored(TABLE), [name]).labels(name)
    assert [None if pd.isna(label) else label for label in labels] == WRITTEN[name]


def test_rows_come_in_the_order_asked_for_as_json_values():
    rows = TABLE.rows(np.array([2, 0]), ["flag", "grade", "code", "day"])
    assert rows == [
        {"flag": 1, "grade": None, "code": "007", "day": "2024-02-01T09:30:00"},
        {"flag": 0, "grade": 1, "code": "007", "day": "2024-01-31"},
    ]


def test_a_stored_table_comes_back_with_its_ids_and_types():
    table = Table(TABLE.frame.set_axis([3, 9, 2**40]), TABLE.columns)
    loaded = Table.load(stored(table))
    pd.testing.assert_frame_equal(loaded.frame, table.frame)
    assert loaded.columns == table.columns
    assert Table.load(stored(table), []).frame.index.tolist() == [3, 9, 2**40]


def test_a_damaged_or_later_file_is_refused(monkeypatch):
    with pytest.raises(Refused, match="damaged"):
        Table.load(io.BytesIO(stored(TABLE).getvalue()[:-9]))
    file = stored(TABLE)
    monkeypatch.setattr(tables, "VERSION", 0)
    with pytest.raises(Refused, match="stored in format 1"):
        Table.load(file)


def test_a_mistyped_name_gets_a_suggestion():
    with pytest.raises(Refused, match="Did you mean “grade”") as refusal:
        TABLE.column("grades", field="target")
    assert refusal.value.field == "target"
