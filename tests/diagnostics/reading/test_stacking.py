import pytest

from diagnostics.errors import Refused
from diagnostics.reading import Upload, read_files

TRAIN = "39, Clerk, low\n50, ?, high\n38, Cook, low\n"
TEST = "|a comment\n25, Cook, low.\n44, Clerk, high.\n"


def test_ready_made_parts_become_one_table_with_an_offer_to_merge_labels(saved, cells):
    paths = {"train": saved(TRAIN), "test": saved(TEST)}
    [offer] = read_files([Upload(path, part=part) for part, path in paths.items()]).questions
    merge = offer.answers[0].change
    reading = read_files([Upload(path, None, merge, part=part) for part, path in paths.items()])
    assert cells(reading)["column_3"] == ["low", "high", "low", "low", "high"]
    assert cells(reading)[reading.part_column] == ["train"] * 3 + ["test"] * 2


def test_rows_keep_their_ids_when_an_upload_is_added(saved):
    uploads = [Upload(saved(TRAIN)), Upload(saved(TEST)), Upload(saved(TRAIN))]
    before, after = (read_files(uploads[:n]).table.frame for n in (2, 3))
    assert after.loc[before.index, "column_1"].tolist() == [39, 50, 38, 25, 44]
    assert after.index.is_monotonic_increasing and after.index.is_unique


def test_uploads_may_differ_in_spelling_order_and_columns(saved, cells):
    web = Upload(saved("size,day,source\n1.5,2024-01-31,a\n"), "web.csv", source="web")
    phone = Upload(saved("Day;Size\n28.02.2024;2,5\n"), "phone.csv", source="phone")
    reading = read_files([web, phone])
    assert cells(reading) == {
        "size": [1.5, 2.5],
        "day": ["2024-01-31", "2024-02-28"],
        "source": ["a", None],
        reading.source_column: ["web", "phone"],
    }
    assert any(note.startswith("phone.csv: This file lacks “source”") for note in reading.notes)


def test_columns_are_typed_over_all_uploads(saved, cells):
    texts = ["code,day\n120,03/04/2026\n", "code,day\n007,04/30/2026\n"]
    reading = read_files([Upload(saved(text)) for text in texts])
    assert cells(reading) == {"code": ["120", "007"], "day": ["2026-03-04", "2026-04-30"]}


def test_a_file_without_a_header_takes_the_first_files_names(saved, cells):
    reading = read_files([Upload(saved("a,b\n1,x\n")), Upload(saved("5,y\n7,x\n"))])
    assert cells(reading)["a"] == [1, 5, 7]


@pytest.mark.parametrize("second", ["c,d\n1,2\n", "1,5,3\n2,2,2\n", ""])
def test_an_upload_that_does_not_fit_is_named(saved, second):
    with pytest.raises(Refused, match=r"late\.csv"):
        read_files([Upload(saved("a,b\n1,2\n")), Upload(saved(second), "late.csv")])
