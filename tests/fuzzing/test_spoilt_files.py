"""The first few of the cases that `make bench ONLY=fuzz` runs, and the faults that it has found."""

import pytest

from diagnostics.errors import Refused
from tests.fuzzing import readers
from tests.fuzzing.running import fuzz


@pytest.mark.parametrize(
    ("target", "count"), [("tables", 50), ("archives", 80), ("predictors", 70)]
)
def test_a_spoilt_file_is_refused_or_read_soundly(target, count):
    tally = fuzz(target, range(count))
    assert tally.faults == []
    assert min(tally.outcomes["read"], tally.outcomes["refused"]) >= count // 10


@pytest.mark.parametrize(
    ("column", "cause"), [(90, "memory limit of 500 MB"), (16_383, "too large")]
)
def test_a_stray_cell_that_would_take_gigabytes_is_refused(column, cause):
    with pytest.raises(Refused, match=f"{cause}.*stray cell"):
        readers.read(readers.xlsx(stray=(1_048_575, column)))


def test_the_unspoilt_xls_reads_as_the_same_rows_do_in_csv():
    assert readers.read(readers.XLS).table.frame.equals(readers.read(readers.CSV).table.frame)


def test_a_small_file_that_would_be_padded_to_gigabytes_is_refused():
    wide = ",".join(f'"c{at}":1' for at in range(4_000))
    with pytest.raises(Refused, match="Nearly all of the table would be empty"):
        readers.read(f"[{{{wide}}}{',{}' * 100_000}]".encode())


def test_parquet_whose_text_is_not_utf8_is_refused():
    data = readers.FRAME.to_parquet(compression=None, write_statistics=False)
    with pytest.raises(Refused, match="Parquet file is damaged"):
        readers.read(data.replace(b"Ely", b"E\xffy"))


def test_a_quoted_carriage_return_between_tabs_ends_no_row():
    reading = readers.read(b'n\tnote\tm\r\n1\t"a\rb"\t2\r\n3\tc\t4\r\n')
    assert reading.table.frame["m"].tolist() == [2, 4]


def test_a_json_key_that_is_not_text_is_refused():
    with pytest.raises(Refused, match="JSON cannot be read"):
        readers.read(rb'[{"\ud800": 1, "b": 2}]')
