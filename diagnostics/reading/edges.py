"""Tell a table's header and rows from the titles above it and the notes below it."""

import re
from collections import Counter
from itertools import pairwise

from diagnostics.reading.marks import GAPS_AMONG_VALUES, is_value
from diagnostics.reading.sheet import Row

_TOTAL = re.compile(
    r"(grand |sub-?)?(totals?|totale|totaal|sum|summe|gesamt|average|mean|итого|合计|合計|합계)"
    r"\s*(\(.*\))?:?",
    re.IGNORECASE,
)
_BRACKETED = re.compile(r"[\[(].*[\])]|:?-+:?")
_JUDGED_ROWS = 40


class Body:
    """What an ordinary row looks like, learnt from the first non-empty rows of a file."""

    def __init__(self, rows: list[Row]) -> None:
        self.rows = rows
        below = rows[min(max(len(rows) // 3, 1), 60) :] or rows
        fills = sorted(len(row.filled) for row in below)
        widths = Counter(row.width for row in below if 2 * row.width > fills[len(fills) // 2])
        self.width = widths.most_common(1)[0][0]
        self.fill = min(fills[len(fills) * 3 // 4], self.width)
        solid = [row.cells for row in below if not self.is_thin(row)][:_JUDGED_ROWS]
        self.value_columns = [
            place
            for place, cells in enumerate(zip(*solid, strict=True))
            if (found := [is_value(cell) for cell in cells if cell not in GAPS_AMONG_VALUES])
            and sum(found) > 0.6 * len(found)
        ]

    def is_thin(self, row: Row) -> bool:
        fill = len(row.filled)
        # pandas leaves the first name empty, which in a narrow table is half of them.
        unnamed_index = fill == self.fill - 1 and not row.cells[0] and bool(row.cells[1])
        comment = row.cells[0].startswith(("#", "//", "%", "@")) and row.width != self.width
        return comment or (2 * fill <= self.fill and not unnamed_index)

    def tally(self, row: Row) -> tuple[int, int]:
        """How many of the cells where values belong hold values, and how many hold words."""
        cells = [row.cells[place] for place in self.value_columns]
        found = [is_value(cell) for cell in cells if cell not in GAPS_AMONG_VALUES]
        return sum(found), len(found) - sum(found)

    def is_wordy(self, row: Row) -> bool:
        values, words = self.tally(row)
        return words > values

    def recurring(self, row: Row) -> int:
        """How many of its cells are also found in the same column of another row."""
        others = [other.cells for other in self.rows if other.cells != row.cells]
        return sum(
            any(cells[place] == cell for cells in others)
            for place, cell in enumerate(row.cells)
            if cell
        )


def find_header(body: Body) -> tuple[Row | None, int]:
    """The header if there is one, and the place at which the table starts."""
    rows = _after_preamble(body)
    solid = [row for row in rows if not body.is_thin(row)] or rows
    wordy = []
    for row in solid[:30]:
        if body.is_wordy(row):
            wordy.append(row)
        elif len(row.filled) >= body.fill or len(row.filled) > 2:
            break
    # Group names above the header and units below it repeat themselves, or leave gaps.
    first = max(wordy, key=lambda row: len(set(row.filled)), default=solid[0])
    if (wordy and len(first.filled) > 2) or _names_columns(first, body):
        return first, first.place
    sparse = (row for row in rows if row.width == first.width and _is_sparse_row(row, body))
    return None, min(first.place, next(sparse, first).place)


def is_units(row: Row, body: Body) -> bool:
    """For the rows straight below the header."""
    values, words = body.tally(row)
    if values or not body.value_columns:
        return False
    if all(_BRACKETED.fullmatch(cell) for cell in row.filled):
        return True
    # A dash stands under a column that has no unit.
    said = sum(cell != "-" for cell in row.filled)
    return (words > 1 or 0 < words == said < body.fill) and not body.recurring(row)


def count_notes_below(tail: list[Row], body: Body) -> int:
    """How many of the last rows are notes or totals."""
    thin_is_usual = sum(map(body.is_thin, body.rows[5:-10])) > len(body.rows) / 10
    notes = pending = 0
    for above, row in reversed(list(pairwise(tail))):
        total = bool(_TOTAL.fullmatch(row.filled[0]) and body.tally(row)[0])
        if total and not any(row.filled[0] in other.cells for other in tail if other is not row):
            notes, pending = notes + pending + 1, 0
        elif body.is_thin(row) or (row.width < body.width and body.is_wordy(row)):
            pending += 1
            set_apart = row.place > above.place + 1 and not body.is_thin(above)
            remark = not thin_is_usual and not _is_sparse_row(row, body)
            if (set_apart and not is_value(row.filled[0])) or (
                pending == 1 and remark and (row.width < body.width or body.fill > 3)
            ):
                notes, pending = notes + pending, 0
        else:
            break
    return notes


def _is_sparse_row(row: Row, body: Body) -> bool:
    values, words = body.tally(row)
    return values > words or body.recurring(row) > 0


def _after_preamble(body: Body) -> list[Row]:
    """Export details can be as wide as a narrow table, but an empty line sets them apart."""
    rows, start = body.rows, 0
    gaps = [at for at in range(1, min(len(rows), 30)) if rows[at].place > rows[at - 1].place + 1]
    for at in gaps:
        narrow = not any(any(row.cells[body.fill - 1 :]) for row in rows[:at])
        header_follows = (
            len(gaps) < 4
            and len(rows[at].filled) >= body.fill
            and body.is_wordy(rows[at])
            and not body.recurring(rows[at])
            and all(row.cells != rows[at].cells for row in rows[:at])
        )
        if narrow or header_follows:
            start = at
    return rows[start:]


def _names_columns(row: Row, body: Body) -> bool:
    if not body.value_columns:
        return 3 * body.recurring(row) < len(row.filled)
    if body.is_wordy(row) or (body.tally(row)[1] and 2 * body.recurring(row) < len(row.filled)):
        return True
    # Years, wavelengths, or the numbers that pandas gives to unnamed columns.
    return (
        _counts_up(row, body)
        and body.recurring(row) < len(row.filled)
        and not any(_counts_up(other, body) for other in body.rows[-2:] if other is not row)
    )


def _counts_up(row: Row, body: Body) -> bool:
    cells = [row.cells[place] for place in body.value_columns if row.cells[place]]
    if len(cells) < 2 or not all(re.fullmatch(r"\d+(\.\d+)?", cell) for cell in cells):
        return False
    numbers = [float(cell) for cell in cells]
    steps = {after - before for before, after in pairwise(numbers)}
    years = numbers[0] >= 1900 and numbers[-1] <= 2100 and all(len(cell) == 4 for cell in cells)
    even = len(steps) == 1 and (len(cells) > 2 or cells == ["0", "1"])
    return min(steps) > 0 and (years or even or len(cells) >= 12)
