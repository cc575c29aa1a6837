"""Numbers as people write them: either decimal mark, thousands marks, money and percentages."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from diagnostics.reading.options import DecimalMark
from diagnostics.reading.words import Mask, as_mask, as_numpy, holds, matches, sample

_EXPONENT = r"(?:[eE][-+]?\d+)?"
_POINT = (
    r"[-+]?(?:(?:\d+|[1-9]\d{0,2}(?:[,' ]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.\d*)?|\.\d+)"
    + _EXPONENT
)
_COMMA = r"[-+]?(?:(?:\d+|[1-9]\d{0,2}(?:[.' ]\d{3})+)(?:,\d+)?|,\d+)" + _EXPONENT
_EITHER = r"[-+]?[1-9]\d{0,2}[.,]\d{3}"
_CURRENCY = r"[$€£¥₹₩₽]"
_LOOSELY = rf"(?:[-+−–(),.'’%\pZ\p{{Nd}}]|{_CURRENCY})*\p{{Nd}}[-+eE\d]*\pZ?(?:[%).]|{_CURRENCY})?"


@dataclass(frozen=True)
class Numbers:
    """One for each value given; NaN for a gap or for something that is no number."""

    values: NDArray[np.float64]
    # The mark that the column itself proves, if it proves one.
    proves: DecimalMark | None = None
    # A value such as 1,234 that nothing in the column settles.
    doubtful: str | None = None
    percentages: bool = False


def are_plain_numbers(values: pa.Array) -> bool:
    """Judged from a sample. It spares the usual column the slower tests."""
    return _cast(sample(values)) is not None


def look_like_numbers(values: pa.Array) -> bool:
    some = sample(values)
    return bool(len(some)) and 2 * matches(some, _LOOSELY).sum() >= len(some)


def parse_numbers(
    values: pa.Array, told: DecimalMark | None, hint: DecimalMark | None = None
) -> Numbers:
    """`told` is obeyed. `hint` is followed only where the column does not show its own mark."""
    if told != "," and (numbers := _cast(values)) is not None:
        if not told and _shows_mark(values, "."):
            return Numbers(numbers, ".")
        if told or not holds(values, "."):
            return Numbers(numbers)
        if hint != ",":
            # Every point could be a thousands mark, as in a table written to three decimals.
            first = values.filter(pc.match_substring(values, "."))[0].as_py()
            return Numbers(numbers, doubtful=None if hint else first)
    elif told != "." and not holds(values, "."):
        numbers = _cast(pc.replace_substring(values, ",", "."))
        if numbers is not None and (told or _shows_mark(values, ",")):
            return Numbers(numbers, "," if holds(values, ",") else None)
    return _parse_decorated(values, told, hint)


def mean_of(numbers: NDArray[np.float64]) -> float:
    """Some programs mark a gap with the largest double, and two of those overflow a sum."""
    with np.errstate(over="ignore", invalid="ignore"):
        mean = numbers.mean()
    return float(mean if np.isfinite(mean) else (numbers / len(numbers)).sum())


def are_codes(values: pa.Array, numbers: NDArray[np.float64]) -> bool:
    """Whether reading them as numbers would lose something: the zeros of 007, or digits."""
    padded = as_mask(pc.starts_with(values, "0")) & ((numbers >= 1) | (numbers == 0))
    suspects = values.filter(padded | (np.abs(numbers) >= 2**53))
    return len(suspects) > 0 and bool(matches(suspects, r"0\d+|-?\d{16,}").any())


def _cast(values: pa.Array) -> NDArray[np.float64] | None:
    try:
        # A cast goes on to the end after it has failed, and slowly, so try a few first.
        if len(values) > 1_000:
            sample(values).cast(pa.float64())
        return as_numpy(values.cast(pa.float64()))
    except pa.ArrowInvalid:
        return None


def _shows_mark(values: pa.Array, mark: str) -> bool:
    """Whether the mark stands somewhere that a thousands mark could not."""
    # Arrow compiles a pattern anew for each column, which adds up in a wide table.
    first = filter(None, values[:10].to_pylist())
    if any(mark in value and not re.fullmatch(_EITHER, value) for value in first):
        return True
    return holds(values, mark) and (
        not matches(values.filter(pc.match_substring(values, mark)), _EITHER).all()
    )


def _parse_decorated(
    values: pa.Array, told: DecimalMark | None, hint: DecimalMark | None
) -> Numbers:
    bare, percent = _undecorated(values)
    by_point = _read(bare, _POINT, "[,' ]")
    by_comma = _read(bare, _COMMA, "[.' ]")
    no_point, no_comma = np.isnan(by_point), np.isnan(by_comma)
    proofs = {".": (no_comma & ~no_point).any(), ",": (no_point & ~no_comma).any()}
    proves: DecimalMark | None = None
    if proofs["."] != proofs[","]:
        proves = "." if proofs["."] else ","
    mark = told or proves or hint
    numbers = by_comma if mark == "," else by_point
    if not told:
        numbers = np.where(no_point, by_comma, np.where(no_comma, by_point, numbers))
    doubts = np.flatnonzero(~no_point & ~no_comma & (by_point != by_comma))
    return Numbers(
        np.where(percent, numbers / 100, numbers),
        proves,
        values[int(doubts[0])].as_py() if len(doubts) and not mark else None,
        bool((percent & ~np.isnan(numbers)).any()),
    )


def _undecorated(values: pa.Array) -> tuple[pa.Array, Mask]:
    if not pc.all(pc.string_is_ascii(values)).as_py():
        values = pc.replace_substring_regex(pc.utf8_normalize(values, "NFKC"), "[−–]", "-")
        values = pc.replace_substring(values, "’", "'")
    signs = pc.unique(pc.extract_regex(values, f"(?P<sign>{_CURRENCY})").flatten()[0]).drop_null()
    # Amounts in several currencies are not one quantity.
    if len(signs) == 1:
        values = pc.replace_substring_regex(values, f" ?{_CURRENCY} ?", "")
    percent = as_mask(pc.ends_with(values, "%"))
    values = pc.utf8_rtrim(values, "% ")
    return pc.replace_substring_regex(values, r"^(?:\((.+)\)|(.+)-)$", r"-\1\2"), percent


def _read(values: pa.Array, pattern: str, thousands: str) -> NDArray[np.float64]:
    digits = pc.if_else(matches(values, pattern), values, None)
    digits = pc.replace_substring_regex(digits, rf"{thousands}|^\+", "")
    return as_numpy(pc.replace_substring(digits, ",", ".").cast(pa.float64()))
