"""How gaps and values are written, for telling them from names and notes."""

import re

_SPREADSHEET_ERRORS = ("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#NV")
# A gap in any column.
GAPS = frozenset(
    {"", "?", "N/A", "n/a", "NaN", "nan", "NaT", "<NA>", "NULL", "null", "\\N"}
    | set(_SPREADSHEET_ERRORS)
)
# A gap among numbers and dates, but maybe a real word elsewhere.
GAPS_AMONG_VALUES = GAPS | {
    *("NA", "na", "N.A.", "n.a.", "N/a", "NAN", "Null", "None", "none", "NONE", "nil"),
    *("missing", "Missing", "MISSING", "-", "--", "–", "—", ".", "..", "...", "??"),
}

_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_VALUE = re.compile(
    r"[-+−(]?[$€£¥₹]?\s?-?[.,]?\d(([\d.,:/'’-]|\s(?=\d{3}\b|\d\d?:))*\d)?"
    r"\.?(e[-+]?\d+)?\s?([%$€£)-]|[ap]m)?"
    r"|\d{4}-\d\d-\d\d[T ]\d\d:\d\d.{0,20}"
    rf"|(\d\d?[ -]{_MONTH}|{_MONTH}[ -]\d\d?),?[ -]\d\d.{{0,16}}"
    r"|[-+]?inf(inity)?",
    re.IGNORECASE,
)


def is_value(cell: str) -> bool:
    """Whether it has the look of a number, a date or a time."""
    return len(cell) <= 40 and _VALUE.fullmatch(cell) is not None
