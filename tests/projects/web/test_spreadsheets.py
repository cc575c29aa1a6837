import csv
import io

import openpyxl

from projects.web.spreadsheets import as_typed, spreadsheet_response, to_csv, to_xlsx

TEXTS = [
    "=1+1",
    " +1+A1",
    "-x",
    "@SUM(A1)",
    "\t=2",
    "{=A1}",
    "http://example.org",
    "007",
    'é, "a"\nb',
]


def test_a_workbook_holds_text_as_text_and_numbers_as_numbers():
    sheet = openpyxl.load_workbook(
        io.BytesIO(to_xlsx(TEXTS, [[-1.5, None, float("nan"), 2]]))
    ).active
    assert [(cell.value, cell.data_type) for cell in sheet[1]] == [(text, "s") for text in TEXTS]
    assert [cell.value for cell in sheet[2][:4]] == [-1.5, None, None, 2]


def test_no_text_in_a_csv_starts_a_formula_and_all_of_it_can_be_read_back():
    heads, numbers = csv.reader(io.StringIO(to_csv(TEXTS, [[-1.5, None]]).decode("utf-8-sig")))
    assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in heads)
    assert ([as_typed(cell) for cell in heads], numbers) == (TEXTS, ["-1.5", ""])


def test_any_name_makes_a_valid_download():
    reply = spreadsheet_response('Año "1"\n', "csv", ["a"], [])
    assert reply["Content-Disposition"] == "attachment; filename*=utf-8''A%C3%B1o%20%221%22%20.csv"
