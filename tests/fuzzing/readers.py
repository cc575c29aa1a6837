"""Spoilt tables and archives. Each case raises `Refused`, or checks what was read."""

import bz2
import csv
import gzip
import io
import json
import lzma
import tempfile
from functools import cache
from pathlib import Path
from zipfile import ZIP_DEFLATED

import numpy as np
import pandas as pd
import xlsxwriter
from PIL import Image

from diagnostics.reading import read_file
from diagnostics.table import Table
from tests.fuzzing.damage import WORDS, flip, repack, retag, rewrite, zipped

ROWS = 12
FRAME = pd.DataFrame(
    {
        "count": np.arange(ROWS) * 7 + 100,
        "price": [f"${1_000.5 * it:,.2f}" for it in range(ROWS)],
        "day": [f"{13 + it}/03/2021" for it in range(ROWS)],
        "town": ["Ely", "Köln", None] * (ROWS // 3),
        "note": [f'said "no", then {it} more' for it in range(ROWS)],
        "share": np.linspace(0, 1, ROWS).round(2),
    }
)
CSV = FRAME.to_csv(index=False).encode()
# FRAME as Excel 97 keeps it, written once with xlwt.
XLS = Path(__file__).with_name("rows.xls").read_bytes()


def read(data):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "upload")).write_bytes(data)
        reading = read_file(path)
    table, file = reading.table, io.BytesIO()
    assert len(table.frame) == reading.files[0].rows > 0
    assert [column.name for column in table.columns] == list(table.frame)
    assert table.frame.index.is_unique
    json.dumps(table.rows(table.frame.index.to_numpy()[:20], list(table.frame)), allow_nan=False)
    "".join(reading.notes).encode()
    table.save(file)
    file.seek(0)
    assert Table.load(file).frame.shape == table.frame.shape
    return reading


@cache
def _clean():
    return read(CSV).table.frame


def xlsx(stray=None):
    with xlsxwriter.Workbook(file := io.BytesIO(), {"in_memory": True}) as book:
        book.set_properties({"created": pd.Timestamp(0)})
        sheet, dated = book.add_worksheet(), book.add_format({"num_format": "yyyy-mm-dd"})
        for line, row in enumerate([list(FRAME), *FRAME.fillna("").to_numpy().tolist()]):
            sheet.write_row(line, 0, row)
            sheet.write(line, 2, 44_000 + line if line else "day", dated)
        if stray:
            sheet.write(*stray, "x")
    return file.getvalue()


def ods(rows=1, columns=1):
    cell = (
        f'<table:table-cell table:number-columns-repeated="{columns}" '
        'office:value-type="float" office:value="7"/>'
    )
    row = f'<table:table-row table:number-rows-repeated="{rows}">{cell * 2}</table:table-row>'
    content = f'<office:spreadsheet><table:table table:name="A">{row * 3}</table:table>'
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest/>",
            "content.xml": content + "</office:spreadsheet>",
        }
    )


def text(random):
    written = FRAME.to_csv(index=random.random() < 0.2, sep=random.choice(",,;\t| "))
    read(flip(written.encode(random.choice(["utf-8", "utf-8", "utf-16", "cp1252"])), random))


def odd_cells(random):
    """A well-formed file keeps every row, and the column that was left alone."""
    rows = [list(FRAME), *FRAME.fillna("").to_numpy().tolist()]
    for _ in range(random.choice([1, 3, 10])):
        random.choice(rows[1:])[random.randrange(1, 6)] = random.choice(WORDS).replace("\0", "")
    csv.writer(file := io.StringIO(), delimiter=random.choice(",;\t")).writerows(rows)
    assert read(file.getvalue().encode()).table.frame["count"].tolist() == FRAME["count"].tolist()


def records(random):
    document = json.loads(FRAME.to_json(orient=random.choice(["records", "split", "columns"])))
    rewrite(document, random)
    data = json.dumps(document).encode()
    lines = FRAME.to_json(orient="records", lines=True).encode()
    read(random.choice([data, flip(data, random), flip(lines, random)]))


def parquet(random):
    frame = FRAME.assign(at=pd.date_range("2020", periods=ROWS), tags=[[1, 2]] * ROWS)
    read(flip(frame.to_parquet(compression=random.choice([None, "snappy"])), random))


def workbook(random):
    data = random.choice([xlsx, xlsx, ods])()
    read(flip(data, random) if random.random() < 0.2 else repack(data, random, retag))


def old_workbook(random):
    """Half keep their length, so that the container holds and the cells' records are reached."""
    at = random.randrange(len(XLS.rstrip(b"\0")))
    overwritten = XLS[:at] + flip(XLS[at : at + 8], random).ljust(8, b"\0")[:8] + XLS[at + 8 :]
    read(random.choice([overwritten, flip(XLS, random)]))


def packed_table(random):
    """A checksum guards the table, so whatever is still unpacked must be the table itself."""
    packers = [lambda it: zipped({"rows.csv": it}, ZIP_DEFLATED)] * 3 + [
        bz2.compress,
        lzma.compress,
    ]
    data = random.choice([*packers, lambda it: gzip.compress(it, mtime=0)])(CSV)
    assert read(data[:8] + flip(data[8:], random)).table.frame.equals(_clean())


def outsized(random):
    """Small files that stand for huge tables, or are costly to take apart."""
    names = [f"c{at}" for at in range(random.choice([900, 4_000]))]
    head, many = ",".join(names) + "\n", random.choice([300_000, 1_000_000])
    wide = head + (",".join("1" * len(names)) + "\n") * 20
    makers = [
        lambda: (wide + "\n" * many).encode(),
        lambda: (wide + "1\n" * many).encode(),
        lambda: json.dumps([dict.fromkeys(names, 1), *[{}] * many]).encode(),
        lambda: json.dumps([*[{}] * many, dict.fromkeys(names, 1)]).encode(),
        lambda: json.dumps([names, *[[1]] * many]).encode(),
        lambda: b"[" * many,
        lambda: b"a,b\n" + random.choice([b'"', b'" ', b" ", b'a"', b"'", b"\\"]) * many + b"x",
        lambda: xlsx(stray=random.choice([(1_048_575, 16_383), (many, 90)])),
        lambda: ods(many, len(names)),
    ]
    read(makers[random.number % len(makers)]())


@cache
def _photos():
    members, pixels = {}, np.random.default_rng(0).integers(0, 256, (9, 12, 3), np.uint8)
    (exif := Image.Exif())[0x0112] = 6
    for at, kind in enumerate(["jpeg", "png", "gif", "webp", "tiff", "bmp", "ppm", "heif"]):
        Image.fromarray(pixels).save(file := io.BytesIO(), kind, exif=exif.tobytes())
        members[f"{'ab'[at % 2]}/{at}.{kind}"] = file.getvalue()
    return members


def images(random):
    listed = {"labels.csv": "file,label\n" + "".join(f"{it},{it[0]}\n" for it in _photos())}
    data = zipped(_photos() | random.choice([{}, listed]))
    read(flip(data, random) if random.random() < 0.3 else repack(data, random))


TABLES = (text, odd_cells, records, parquet, workbook, old_workbook)
OUTSIZED = (outsized,)
ARCHIVES = (packed_table, images)
