import gzip
import io
import pickle

import pandas as pd
import pytest

from diagnostics import limits
from diagnostics.errors import Refused
from diagnostics.reading import read_file

FRAME = pd.DataFrame({"a": range(50), "b": 1.5, "c": "x"})
CSV = FRAME.to_csv(index=False).encode()
WORKBOOK = io.BytesIO()
FRAME.to_excel(WORKBOOK, index=False)
FORMATS = {
    "csv": CSV,
    "gzip": gzip.compress(CSV),
    "parquet": FRAME.to_parquet(),
    "json": FRAME.to_json(orient="records").encode(),
    "workbook": WORKBOOK.getvalue(),
}
COMPOUND_FILE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600)
CAUSES = [
    (b"", "empty"),
    (b"\xef\xbb\xbf \n\n", "empty"),
    (b",,\n,,\n", "empty"),
    (gzip.compress(b""), "empty"),
    (b"a,b,c\n", "no rows"),
    (b"[]", "no rows"),
    (b'{"a": 1}\n{"a": \n', "line 2"),
    (bytes(range(256)) * 9, "not a table"),
    (pickle.dumps(FRAME), "pickle"),
    (b"<!DOCTYPE html><html>", "web page"),
    (b"%PDF-1.7", "PDF"),
    (COMPOUND_FILE, "damaged"),
    (COMPOUND_FILE + "EncryptedPackage".encode("utf-16-le"), "encrypted"),
]


@pytest.mark.parametrize(("content", "cause"), CAUSES, ids=[cause for _, cause in CAUSES])
def test_a_file_that_is_no_table_gets_a_message_naming_the_cause(read, content, cause):
    with pytest.raises(Refused, match=cause):
        read(content)


@pytest.mark.parametrize("kind", ["gzip", "parquet", "json", "workbook"])
def test_a_file_that_was_cut_short_is_called_damaged(read, kind):
    with pytest.raises(Refused, match="damaged"):
        read(FORMATS[kind][:-30])


@pytest.mark.parametrize("path", ["../t.csv", "a/../../t.csv", "/t.csv", "..\\t.csv", "C:/t.csv"])
def test_a_path_that_climbs_out_is_refused(read, zipped, path):
    with pytest.raises(Refused, match="climbs out"):
        read(zipped({path: CSV}))


def test_an_encrypted_zip_is_refused(read, zipped):
    data = bytearray(zipped({"t.csv": CSV}))
    data[data.index(b"PK\x01\x02") + 8] |= 1
    with pytest.raises(Refused, match="encrypted"):
        read(bytes(data))


@pytest.mark.parametrize("kind", FORMATS)
@pytest.mark.parametrize(("limit", "size"), [("ROWS", 50), ("COLUMNS", 3)])
def test_a_table_is_read_up_to_its_limit_and_refused_past_it(read, monkeypatch, kind, limit, size):
    monkeypatch.setattr(limits, limit, size)
    assert read(FORMATS[kind]).table.frame.shape == (50, 3)
    monkeypatch.setattr(limits, limit, size - 1)
    with pytest.raises(Refused, match=f"the limit is {size - 1}"):
        read(FORMATS[kind])


@pytest.mark.parametrize("limit", ["TABLE_BYTES", "ARCHIVE_BYTES", "UNPACKED_BYTES"])
def test_a_zip_past_a_limit_on_bytes_is_refused(read, zipped, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 100)
    with pytest.raises(Refused, match="over the limit"):
        read(zipped({"t.csv": CSV}))


def test_compression_does_not_get_round_the_limit(read, monkeypatch):
    monkeypatch.setattr(limits, "TABLE_BYTES", 10_000)
    with pytest.raises(Refused, match="over the limit"):
        read(gzip.compress(CSV * 100))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(Refused, match=r"“gone\.csv” cannot be opened"):
        read_file(tmp_path / "gone.csv")
