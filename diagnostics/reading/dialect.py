"""Find how a text file separates and quotes its cells, and bring it to one plain form."""

import csv
import io
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc

from diagnostics.errors import Refused
from diagnostics.reading.blocks import Text, quotes_wrap_cells
from diagnostics.reading.marks import is_value
from diagnostics.reading.options import ReadOptions

SAMPLE_BYTES = 64_000
# Best first, when they fit equally well.
SEPARATORS = ("\t", ";", ",", "|", "::", " ")
# Stands in for a separator that the parser cannot take, since it wants a single byte.
_UNIT = "\x1f"


@dataclass(frozen=True)
class Plain:
    """Well-formed text with a one-byte delimiter, and the dialect that it came from."""

    data: Text
    delimiter: str
    separator: str
    quote: str
    # Whether a cell may hold a line break, which costs the parser a further pass.
    multiline: bool = True
    escaped: bool = False
    stray_quotes: int = 0

    def usual_width(self) -> int:
        rows = _sample_rows(_sample(self.data), self.delimiter, self.quote)
        return _commonest([len(row) for row in rows if len(row) > 1] or [1])


def make_plain(data: Text, options: ReadOptions) -> Plain:
    separator, quote = options.separator, options.quote
    if quote not in (None, "", '"', "'"):
        raise Refused("The quote must be \", ' or nothing.", field="quote")
    if separator is not None and (not separator or set(separator) & set("\r\n\0\"'")):
        raise Refused("The separator cannot be empty, a line end or a quote.", field="separator")
    sample = _sample(data)
    separator = separator or _find_separator(sample)
    if quote is None:
        quote = _find_quote(sample, separator)
    data, delimiter = _with_one_byte_delimiter(data, separator, quote)
    if not quote or data.find(quote.encode()) < 0:
        return Plain(data, delimiter, separator, quote, multiline=False)

    spaced = f"{delimiter} {quote}" in sample
    if not spaced and quotes_wrap_cells(data, delimiter, quote):
        return Plain(data, delimiter, separator, quote, multiline=False)
    well_formed = _is_well_formed(data, delimiter, quote, f"[^{quote}]|{quote}{quote}")
    if not well_formed and _is_well_formed(data, delimiter, quote, rf"[^{quote}\\]|\\."):
        return Plain(data, delimiter, separator, quote, escaped=True)
    # Two stray quotes can pair up and swallow the rows between them. When every line is a
    # whole row as it stands, no cell runs on to the next.
    one_line = (delimiter == "\t" or not well_formed) and _lines_are_even(data, delimiter)
    if well_formed and not one_line and not spaced:
        return Plain(data, delimiter, separator, quote)
    data, strays = _mend_quotes(data, delimiter, quote, one_line=one_line)
    return Plain(data, delimiter, separator, quote, stray_quotes=strays)


def _sample(data: Text) -> str:
    """Whole lines from the top, and enough of them even when the table is very wide."""
    end = 0
    for _ in range(12):
        end = data.find(b"\n", end, 30 * SAMPLE_BYTES) + 1 or end
    end = max(end, SAMPLE_BYTES)
    text = data[:end].decode(errors="ignore")
    return text if end >= len(data) else text[: max(text.rfind("\n"), text.rfind("\r"))]


def _sample_rows(sample: str, separator: str, quote: str) -> list[list[str]]:
    if separator == " ":
        sample = re.sub(r"(?m)^ +| +(?=\r?$)", "", sample.replace("\t", " "))
    elif len(separator) > 1:
        sample, separator = sample.replace(separator, _UNIT), _UNIT
    reader = csv.reader(
        io.StringIO(sample, newline=""),
        delimiter=separator,
        quotechar=quote or None,
        quoting=csv.QUOTE_MINIMAL if quote else csv.QUOTE_NONE,
        skipinitialspace=True,
    )
    rows: list[list[str]] = []
    # The module gives up at a very long cell; the rows before it still count.
    with suppress(csv.Error):
        rows.extend(row for row in islice(reader, 300) if "".join(row).strip())
    return rows


def _find_separator(sample: str) -> str:
    if told := re.match(r'"?sep=([^\r\n"\'\0])"?[,;\t]*[\r\n]', sample):
        return told[1]
    fits = {
        separator: max(_fit(_sample_rows(sample, separator, q), separator) for q in ('"', ""))
        for separator in SEPARATORS
        if separator in sample
    }
    if any(fits.values()):
        return max(fits, key=fits.__getitem__)
    # A single column, whose commas are part of its text.
    return "\t" if "," in sample else ","


def _fit(rows: list[list[str]], separator: str) -> float:
    """Mostly the share of rows with one width, and a little how many cells come out as values."""
    split = [len(row) for row in rows if len(row) > 1]
    if not split:
        return 0
    width = _commonest(split)
    even = [place for place, row in enumerate(rows) if len(row) == width]
    share = len(even) / len(rows)
    cells = [cell.strip() for place in even[-20:] for cell in rows[place][:50]]
    values = sum(map(is_value, cells)) / len(cells)
    if separator == " ":
        return share + values / 5 - 0.1 if share >= 0.7 and values else 0
    if len(rows[0]) == 1 and all(
        re.fullmatch(r"-?\d+(,\d+)?", separator.join(r)) for r in rows[1:]
    ):
        # One column of decimal commas under its name.
        return 0
    unbroken = 1 < len(even) == even[-1] - even[0] + 1 and values > 0
    ragged = len(rows[0]) > 1 and 2 * len(split) > len(rows)
    return share + values / 5 if share > 0.6 or unbroken or ragged else 0


def _commonest(widths: list[int]) -> int:
    counts = Counter(widths)
    return max(counts, key=lambda width: (counts[width], width))


def _find_quote(sample: str, separator: str) -> str:
    start, end = rf"(?m)(?:^|{re.escape(separator)}) *", rf" *(?={re.escape(separator)}|\r|$)"
    opened = len(re.findall(f"{start}'", sample))
    closed = len(re.findall(rf"{start}'(?:[^'\n\\]|''|\\.)*+'{end}", sample))
    return "'" if opened == closed > 0 and not re.search(f'{start}"', sample) else '"'


def _with_one_byte_delimiter(data: Text, separator: str, quote: str) -> tuple[Text, str]:
    if separator != " " and len(separator.encode()) == 1:
        return data, separator
    between = re.escape(separator)
    if separator == " ":
        data, between = re.sub(rb"(?m)^[ \t]++|(?<![ \t])[ \t]++(?=\r?$)", b"", data), r"[ \t]+"
    if not quote or data.find(quote.encode()) < 0:
        return re.sub(between.encode(), _UNIT.encode(), data), _UNIT
    pattern = rf"((?<!\w){quote}[^{quote}\n]*+{quote})|{between}".encode()
    return re.sub(pattern, lambda found: found[1] or _UNIT.encode(), data), _UNIT


def _is_well_formed(data: Text, delimiter: str, quote: str, inside: str) -> bool:
    """Whether every quoted cell of the file holds only `inside`. Takes linear time."""
    ends = rf"\x{ord(delimiter):02x}\r\n"
    cell = f"(?:{quote}(?:{inside})*{quote} *|[^{quote}{ends}][^{ends}]*)?"
    offsets = pa.array([0, len(data)], pa.int64()).buffers()[1]
    whole = pa.Array.from_buffers(pa.large_binary(), 1, [None, offsets, pa.py_buffer(data)])
    return bool(pc.match_substring_regex(whole, rf"(?s)\A(?:{cell}[{ends}])*{cell}\z")[0].as_py())


def _lines_are_even(data: Text, delimiter: str) -> bool:
    mark = delimiter.encode()
    lines = (line for stretch in io.BytesIO(data) for line in stretch.splitlines())
    counts = {line.count(mark) for line in lines if line.strip()}
    return len(counts) == 1 and data.find(b"\n") >= 0


def _mend_quotes(data: Text, delimiter: str, quote: str, *, one_line: bool) -> tuple[bytes, int]:
    """Close up spaces before quoted cells, and make a quote that wraps no cell plain text."""
    ends, mark = rf"{re.escape(delimiter)}\r\n", quote.encode()
    inside = rf"[^{quote}{ends}]*+" if one_line else f"[^{quote}]*+"
    wrapped = f"{quote}{inside}(?:{quote}{quote}{inside})*+{quote} *+(?![^{ends}])"
    strays = 0

    def mend(found: re.Match[bytes]) -> bytes:
        nonlocal strays
        if found[1]:
            return found[1]
        strays += 1
        return mark + found[2].replace(mark, mark * 2) + mark

    pattern = f"(?<![^{ends}]) *+(?:({wrapped})|({quote}[^{ends}]*+))"
    return re.sub(pattern.encode(), mend, data), strays
