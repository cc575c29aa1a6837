"""CSV and its relatives, read as a grid of text with every record in its place."""

import codecs
import io
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import chardet
import numpy as np
import pyarrow as pa
import pyarrow.csv

from diagnostics import limits
from diagnostics.errors import Refused
from diagnostics.phrases import counted
from diagnostics.reading.blocks import Block, Text, count_lines, is_ascii, map_blocks
from diagnostics.reading.dialect import SAMPLE_BYTES, Plain, make_plain
from diagnostics.reading.layout import find_table
from diagnostics.reading.options import ReadOptions
from diagnostics.reading.sheet import PADDING, Grid, Sheet, check_padding, check_size

ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"),
    *("cp1252", "cp1250", "cp1251", "cp932", "cp949", "gb18030"),
)
_SEPARATOR_NAMES = {",": "commas", ";": "semicolons", "\t": "tabs", " ": "spaces"}
# Arrow parses this much at a time, and a row has to fit.
_ROW_BYTES = 8 * limits.MB


def to_utf8(data: Text, encoding: str | None) -> tuple[Text, str]:
    if encoding is None:
        # Plain ASCII leaves nothing to detect, and the detector's tables take 25 MB.
        if (plain := is_ascii(data)) and b"\0" not in data[:SAMPLE_BYTES]:
            return data, "utf-8"
        some = data[: SAMPLE_BYTES if plain else None]
        encoding = chardet.detect(some, max_bytes=len(some), include_encodings=ENCODINGS)[
            "encoding"
        ]
        if encoding in ("ascii", "utf-8"):
            return data, "utf-8"
    if encoding is None:
        raise Refused(
            "This is not a table in a known format. Use CSV or other separated text, "
            "a workbook, Parquet, JSON, or a zip of images. If it is text, name its encoding.",
            field="file",
        )
    result = io.BytesIO()
    try:
        # In blocks, because one emoji makes Python hold a whole text at four bytes a letter.
        text = io.TextIOWrapper(io.BytesIO(data), encoding, newline="")
        result.write(text.read(1).removeprefix("\ufeff").encode())
        while block := text.read(limits.MB):
            result.write(block.encode())
    except (LookupError, ValueError) as error:
        raise Refused(
            f"The file cannot be read as {encoding} ({error}). Choose another encoding.",
            field="encoding",
        ) from error
    return result.getvalue(), codecs.lookup(encoding).name


def read_delimited(take: Callable[[], Text], options: ReadOptions) -> Sheet:
    """`take` hands over the only copy of the text, so that it can be freed once parsed."""
    plain = make_plain(take(), options)
    grid = _read_grid(plain)
    separator, quote, strays = plain.separator, plain.quote, plain.stray_quotes
    del plain
    sheet = find_table(grid, options, separator)
    sheet.decided = sheet.decided.updated(ReadOptions(separator=separator, quote=quote))
    # Programs that write decimal commas separate their cells with something else.
    sheet.usual_decimal = "." if separator in (",", " ") else None
    if len(sheet.columns) > 1:
        name = _SEPARATOR_NAMES.get(separator, f"“{separator}”")
        sheet.notes.insert(0, f"Cells are separated by {name}.")
    if strays:
        sheet.notes.append(f"Kept {counted(strays, 'unmatched quotation mark')} as text.")
    return sheet


def _read_grid(plain: Plain) -> Grid:
    width = plain.usual_width()
    check_size(0, width)
    # Quoted line breaks and empty lines are not rows, so this only turns away hopeless files.
    if count_lines(plain.data[: limits.MB]) * len(plain.data) > 20 * limits.ROWS * limits.MB:
        check_size(count_lines(plain.data) // 20, 0)
    # Arrow makes a whole row of an empty line. A narrow table cannot grow much by that.
    if width > PADDING:
        check_padding(count_lines(plain.data) * width, len(plain.data))
    with suppress(Refused):
        # Arrow's threads keep their memory after the text is freed, so ours do what they can.
        parse = partial(_parse, plain=plain, width=width)
        parts = [parse(plain.data)] if plain.multiline else map_blocks(plain.data, parse, width)
        columns = [
            pa.chunked_array([chunk for part in column for chunk in part.chunks])
            for column in zip(*parts, strict=True)
        ]
        return Grid(columns, np.full(len(columns[0]), width, np.int32))
    return _read_ragged_grid(plain, width)


def _read_ragged_grid(plain: Plain, width: int) -> Grid:
    odd: dict[int, list[tuple[int, str]]] = defaultdict(list)

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        odd[row.actual_columns].append((row.number - 1, row.text))
        return "skip"

    columns = _parse(plain.data, plain, width, set_aside)
    total = len(columns[0]) + sum(map(len, odd.values()))
    widths = np.full(total, width, np.int32)
    widest = max([width, *odd])
    check_size(0, widest)
    if widest > width and total * widest > max(PADDING * len(plain.data), 10_000_000):
        raise Refused(
            f"Line {odd[widest][0][0] + 1:,} has {widest:,} cells, but most lines have {width}.",
            field="file",
        )
    groups = [columns]
    for cells, rows in odd.items():
        widths[[place for place, _ in rows]] = cells
        groups.append(_parse("".join(f"{text}\n" for _, text in rows).encode(), plain, cells))
    order = np.argsort(np.concatenate([np.flatnonzero(widths == n) for n in (width, *odd)]))
    heights = [len(group[0]) for group in groups]
    merged = []
    for _ in range(widest):
        chunks = [
            chunk
            for group, height in zip(groups, heights, strict=True)
            for chunk in (group.pop(0).chunks if group else [pa.repeat("", height)])
        ]
        merged.append(pa.chunked_array(chunks, pa.string()).take(order))
    return Grid(merged, widths)


def _parse(
    data: Text | Block,
    plain: Plain,
    width: int,
    set_aside: Callable[[pyarrow.csv.InvalidRow], str] | None = None,
) -> list[pa.ChunkedArray]:
    names = [str(place) for place in range(width)]
    # Arrow numbers the rows that it sets aside only when it works on one thread.
    threads = plain.multiline and not set_aside
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(pa.py_buffer(data)),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=threads, block_size=_ROW_BYTES),
            pyarrow.csv.ParseOptions(
                delimiter=plain.delimiter,
                quote_char=plain.quote or False,
                escape_char="\\" if plain.escaped else False,
                newlines_in_values=plain.multiline,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()), check_utf8=False
            ),
        )
    except pa.ArrowInvalid as error:
        cause = f"a row is over {_ROW_BYTES // limits.MB} MB" if "straddl" in str(error) else error
        raise Refused(f"The text cannot be read as a table: {cause}.", field="file") from error
    return list(table.columns)
