"""What a column is for, judged from its name and all its values."""

import re
from typing import Literal

import numpy as np
from numpy.typing import NDArray

# Below this many rows, being all different says nothing about a column.
_ENOUGH_ROWS = 20

_NO_AND_YES = (
    *(("no", "yes"), ("false", "true"), ("n", "y"), ("f", "t"), ("nein", "ja"), ("non", "oui")),
    *(("no", "sí"), ("no", "si"), ("não", "sim"), ("falsch", "wahr"), ("faux", "vrai")),
)
_IDENTIFIER = {"id", "uuid", "guid", "key", "index", "idx", "rowid", "rownames", "unnamed"}
_ENTITIES = "user|customer|client|patient|subject|student|employee|order|item|product|record|case"
_MEASURE = {"year", "month", "week", "day", "hour", "age", "time", "t", "x", "y", "target"}
_PLACE = {"country", "region", "continent", "nation", "iso", "iso2", "market", "code"}
_UNSPACED = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u4e00-\u9fff]")


def name_words(name: str) -> list[str]:
    """ "PassengerId" and "passenger_id" are both "passenger" and "id"."""
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+\d*|[A-Z]+(?![a-z])|#", name)]


def is_named_as_date(name: str) -> bool:
    return bool({"date", "datetime", "timestamp", "dob", "datum", "fecha"} & set(name_words(name)))


def is_named_as_identifier(name: str) -> bool:
    words = name_words(name) or [""]
    # A price index is a measurement; "index" alone is not.
    if words[-1] in ("index", "key") and len(words) > 1:
        return words[0] == "row"
    joined = re.fullmatch(f"({_ENTITIES})id", words[-1]) is not None
    return words[-1] in _IDENTIFIER | {"no", "nr", "#"} or words[0] == "id" or joined


def numbers_identify(name: str, numbers: NDArray[np.float64], distinct: int) -> bool:
    """A counter or a key. A measurement can be all different too, but it leaves wide gaps."""
    rows = len(numbers)
    if distinct < 0.9 * rows or rows < 2:
        return False
    if any((some != np.floor(some)).any() for some in (numbers[:100], numbers)):
        return False
    if is_named_as_identifier(name):
        return True
    low, high = numbers.min(), numbers.max()
    years = low >= 1500 and high <= 2200
    if rows < _ENOUGH_ROWS or low < 0 or years or _MEASURE & set(name_words(name)):
        return False
    return bool(distinct >= 0.8 * (high - low + 1))


def false_and_true(words: list[str]) -> tuple[str, str] | None:
    """The two words in lower case, if the column holds nothing else."""
    found = {word.casefold() for word in words}
    return next((pair for pair in _NO_AND_YES if found == set(pair)), None)


def na_is_a_value(name: str, others: list[str]) -> bool:
    """R writes NA for a gap, but among other codes it is Namibia, or North America."""
    if false_and_true(others):
        return False
    codes = sum(bool(re.fullmatch("[A-Z]{2,5}", word)) for word in others)
    return 2 * codes >= len(others) > 0 or bool(_PLACE & set(name_words(name)))


def kind_of_words(
    name: str, some: list[str], distinct: int, present: int, rows: int
) -> Literal["category", "text", "id"]:
    """`some` is a sample of the column's different values."""
    if not some:
        return "category"
    words = [word for value in some for word in value.split() if any(map(str.isalpha, word))]
    length = (len(words) + len(_UNSPACED.findall("".join(some))) / 2) / len(some)
    capitals = sum(not word.lstrip("(\"'")[:1].islower() for word in words) / max(len(words), 1)
    title = set(name_words(name))
    named = "name" in title and not title & {"product", "item"}
    proper_name = capitals > 0.7 and length <= (8 if named else 2.7)
    variety = distinct / present
    if distinct < _ENOUGH_ROWS:
        prose = length >= 3 and variety > 0.8
    elif length >= 3:
        prose = variety > 0.2 or distinct > 1_000
    else:
        prose = length >= 1.8 and variety > 0.5
    if prose and not proper_name:
        return "text"
    if distinct == rows > 1 and (is_named_as_identifier(name) or named or rows >= _ENOUGH_ROWS):
        return "id"
    return "id" if distinct >= 50 and distinct > 0.6 * rows else "category"
