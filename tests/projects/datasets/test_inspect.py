import io
import json

import pytest
from django.core.management import CommandError, call_command


@pytest.fixture
def inspect(tmp_path):
    def run(text, *flags):
        path, out = tmp_path / "data.csv", io.StringIO()
        path.write_text(text, encoding="utf-8")
        call_command("inspect", path, *flags, stdout=out)
        return out.getvalue()

    return run


def test_json_gives_rows_columns_and_notes(inspect):
    answer = json.loads(inspect("size;kind\n1,5;a\n?;b\n2,5;a\n", "--json"))
    assert answer["rows"] == 3
    assert answer["columns"] == [
        {"name": "size", "type": "number", "missing": 1, "mean": 2.0},
        {"name": "kind", "type": "category", "missing": 0, "mean": None},
    ]
    assert "Cells are separated by semicolons." in answer["notes"]


def test_a_question_names_the_flag_that_answers_it(inspect):
    text = "day,kind\n03/04/2026,cat\n05/06/2026,Cat\n"
    assert "--date-order" in inspect(text) and "--merge" in inspect(text)
    assert "?" not in inspect(text, "--date-order", "day-first", "--merge")


def test_flags_change_the_reading(inspect):
    flags = ["--json", "--missing=-200", "--type", "b=category", "--last-row", "3"]
    a, b = json.loads(inspect("a,b\n-200,1\n4,2\n9,3\n", *flags))["columns"]
    assert (a["mean"], b["type"]) == (4, "category")


def test_a_files_markup_and_control_codes_are_not_acted_on(inspect):
    printed = inspect("[red]a\x1b[2J,b\n1,2\n", "--encoding", "utf-8")
    assert "[red]a" in printed and "\x1b" not in printed


@pytest.mark.parametrize("flags", [["--type", "a=colour"], ["--type", "z=id"], ["--first-row=9"]])
def test_bad_input_exits_2(inspect, flags):
    with pytest.raises(CommandError) as error:
        inspect("a,b\n1,2\n", *flags)
    assert error.value.returncode == 2
