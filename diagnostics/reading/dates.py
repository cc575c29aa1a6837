"""Dates in their usual spellings. One with a time zone is moved to UTC."""

import re
import warnings
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pandas.tseries.api import guess_datetime_format

from diagnostics.reading.options import DateOrder
from diagnostics.reading.words import as_mask, as_numpy, matches, sample

Moments = NDArray[np.datetime64]

_NAMED = [
    spelling.replace("M", month)
    for month in ("%b", "%B")
    for spelling in (
        *("%d M %Y", "M %d %Y", "%d-M-%Y", "%d-M-%y", "%d M %y", "%d/M/%Y", "%dM%Y"),
        *("M-%d-%Y", "M-%d %Y", "%Y-M-%d", "%Y M %d", "M %Y", "M-%Y"),
    )
]
# Points between the parts always mean that the day comes first.
_CERTAIN = (
    *("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y", "%d.%m.%y", "%Y年%m月%d日"),
    *("%Y-%m", "%Y/%m", "%m/%Y", *_NAMED),
)
_DAY_FIRST = ("%d/%m/%Y", "%d-%m-%Y", "%d/%m/%y", "%d-%m-%y")
_MONTH_FIRST = ("%m/%d/%Y", "%m-%d-%Y", "%m/%d/%y", "%m-%d-%y")

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
_SHAPE = (
    r"(?i)(?:\d{4}[-/.年]\d\d?[-/.月]\d\d?|\d\d?[-/]\d\d?[-/]\d\d|\d\d?\.\d\d?\.\d{4}"
    r"|\d\d\.\d\d\.\d\d|(?:[a-z]+,? )?(?:\d+[a-z]{0,2}\.?[-/ ]?)?"
    rf"{_MONTH}[a-z]*[-/ .,\d]*\d).{{0,36}}"
    r"|(?:19|20)\d\d[-/]\d\d|\d\d/(?:19|20)\d\d"
)
_PARTS = (
    r"(?i)^(?P<day>.*?)(?:(?:T|,? +|,? at )(?P<hour>\d\d?)[:.](?P<minute>[0-5]\d)"
    r"(?:[:.](?P<second>[0-5]\d(?:\.\d+)?))?\pZ?(?P<half>[ap]m)? ?"
    r"(?:Z|UTC|GMT)?(?:(?P<sign>[-+])(?P<zone_hour>\d\d):?(?P<zone_minute>\d\d)?)?)?$"
)
_FRILLS = r"(?i)^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? |(?<=\d)(?:st|nd|rd|th)\b|,|\.(?= )"
_NOT_A_TIME = np.datetime64("NaT", "us")
_SPREADSHEET_EPOCH = np.datetime64("1899-12-30", "us")


@dataclass(frozen=True)
class Dates:
    """One for each value given; NaT for a gap or for something that is no date."""

    values: Moments
    format: str | None = None
    # The order that the column itself proves, if it proves one.
    proves: DateOrder | None = None
    # A value such as 03/04/2026 that nothing in the column settles.
    doubtful: str | None = None
    serial_numbers: int = 0


def look_like_dates(values: pa.Array) -> bool:
    some = sample(values)
    dates = matches(some, _SHAPE)
    return bool(dates.any()) and 2 * (dates | matches(some, r"\d{5}(?:\.\d+)?")).sum() >= len(some)


def parse_dates(values: pa.Array, told: DateOrder | None, hint: DateOrder | None = None) -> Dates:
    """`told` is obeyed. `hint` is followed only where the column does not show its own order."""
    if (moments := _cast_iso(values)) is not None:
        return Dates(moments, _format(values, moments, None))
    parts = pc.extract_regex(values.fill_null(""), _PARTS)
    days = pc.struct_field(parts, "day").fill_null("").dictionary_encode()
    spelt = pd.Series(days.dictionary.to_pylist(), dtype=object).str.replace(
        _FRILLS, "", regex=True
    )
    spelt = spelt.str.replace(r"(?i)\bsept\b", "Sep", regex=True)
    certain = _read_days(spelt, _CERTAIN)
    by_day, by_month = _read_days(spelt, _DAY_FIRST), _read_days(spelt, _MONTH_FIRST)
    no_day, no_month = np.isnat(by_day), np.isnat(by_month)
    proves: DateOrder | None = None
    if (day_proof := (no_month & ~no_day).any()) != (no_day & ~no_month).any():
        proves = "day-first" if day_proof else "month-first"
    order = told or proves or hint
    ordered = by_month if order == "month-first" else by_day
    if not told:
        ordered = np.where(no_day, by_month, np.where(no_month, by_day, ordered))
    doubts = np.flatnonzero(~no_day & ~no_month & (by_day != by_month))
    moments = np.where(np.isnat(certain), ordered, certain)[days.indices.to_numpy()]
    moments += _time_of_day(parts)
    spelling = _format(values, moments, order)
    serial = matches(values, r"\d{5}(?:\.\d+)?")
    moments[serial] = _from_serial(as_numpy(values.filter(serial).cast(pa.float64())))
    doubtful = days.dictionary[int(doubts[0])].as_py() if len(doubts) and not order else None
    return Dates(moments, spelling, proves, doubtful, int(serial.sum()))


def dates_from_numbers(numbers: NDArray[np.float64]) -> Dates | None:
    """Spreadsheet day counts, 20260403, or Unix time, if all of them fall in living memory."""
    present = numbers[~np.isnan(numbers)]
    if not len(present):
        return None
    low, high = present.min(), present.max()
    if low >= 10_000 and high < 80_000:
        return Dates(_from_serial(numbers), serial_numbers=len(present))
    if low >= 1900_01_01 and high < 2100_01_01:
        days = _read_days(pd.Series(numbers).map("{:.0f}".format), ("%Y%m%d",))
        return Dates(days, "%Y%m%d") if (~np.isnat(days)).sum() == len(present) else None
    for per_second in (1, 1_000):
        if low >= 3e8 * per_second and high < 4e9 * per_second:
            return Dates(np.datetime64(0, "us") + _seconds(numbers / per_second))
    return None


def _cast_iso(values: pa.Array) -> Moments | None:
    for kind in (pa.timestamp("us"), pa.timestamp("us", "UTC")):
        try:
            sample(values).cast(kind)
            return as_numpy(values.cast(kind))
        except pa.ArrowInvalid:
            continue
    return None


def _read_days(spelt: "pd.Series[str]", formats: tuple[str, ...]) -> Moments:
    days = np.full(len(spelt), _NOT_A_TIME)
    left = spelt.str.contains(r"\d\D|\d{8}").to_numpy(bool, copy=True)
    marks = set("".join(spelt[left]))
    named = any(mark.isalpha() for mark in marks)
    for spelling in formats:
        # Each try costs milliseconds, so skip those that cannot fit.
        fits = set(re.sub("%.", "", spelling)) <= marks and (named or "%b" not in spelling.lower())
        if fits and left.any():
            read = pd.to_datetime(spelt[left], format=spelling, errors="coerce")
            days[left] = read.where(read.dt.year >= 1000).to_numpy("datetime64[us]")
            left &= np.isnat(days)
    return days


def _time_of_day(parts: pa.Array) -> NDArray[np.timedelta64]:
    def number(name: str) -> NDArray[np.float64]:
        digits = pc.struct_field(parts, name)
        return as_numpy(pc.if_else(pc.equal(digits, ""), "0", digits).cast(pa.float64()))

    def says(name: str, word: str) -> NDArray[np.bool_]:
        return as_mask(pc.equal(pc.ascii_lower(pc.struct_field(parts, name)), word))

    hour, afternoon = number("hour"), says("half", "pm")
    hour[hour > 24] = np.nan
    hour = np.where(afternoon | says("half", "am"), hour % 12 + 12 * afternoon, hour)
    zone = (60 * number("zone_hour") + number("zone_minute")) * np.where(says("sign", "-"), -1, 1)
    return _seconds((60 * hour + number("minute") - zone) * 60 + number("second"))


def _from_serial(days: NDArray[np.float64]) -> Moments:
    return _SPREADSHEET_EPOCH + _seconds(np.round(days * 86_400))


def _seconds(seconds: NDArray[np.float64]) -> NDArray[np.timedelta64]:
    return np.round(seconds * 1e6).astype("timedelta64[us]")


def _format(values: pa.Array, moments: Moments, order: DateOrder | None) -> str | None:
    """The strptime format that reads the column's first date as it was read here."""
    read = np.flatnonzero(~np.isnat(moments))
    if not len(read):
        return None
    example = values[int(read[0])].as_py()
    ordered = _MONTH_FIRST if order == "month-first" else _DAY_FIRST
    with warnings.catch_warnings(action="ignore"):
        day_first = order != "month-first" and not re.match(r"\d{4}", example)
        guess = guess_datetime_format(example, dayfirst=day_first)
    clocks = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")
    spellings = [day + clock for day in (*ordered, *_CERTAIN) for clock in clocks]
    for spelling in filter(None, (guess, *spellings)):
        moment = pd.to_datetime(example, format=spelling, errors="coerce", utc=True)
        if moment == pd.Timestamp(moments[read[0]], tz="UTC"):
            return spelling
    return None
