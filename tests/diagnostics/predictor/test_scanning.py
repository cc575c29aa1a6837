"""Whatever the scanner reads, the standard library's parser reads the same."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from diagnostics.limits import PREDICT_ROWS
from diagnostics.predictor.scanning import FEWEST_ROWS, scan

MANY = 3 * FEWEST_ROWS
TEXTS = st.text() | st.text('\\"{}[],: aé', max_size=20)
CELLS = st.none() | st.booleans() | st.integers() | st.floats(-1e300, 1e300) | TEXTS
STYLES = [{}, {"separators": (",", ":")}, {"indent": 2}, {"ensure_ascii": False}]
ROWS = [{"age": n % 7 - 2.5, "job": ["nurse", 'a "cook"', None][n % 3]} for n in range(MANY)]
BODY = json.dumps({"rows": ROWS}).encode()


@given(
    st.lists(TEXTS, min_size=1, max_size=3),
    st.lists(CELLS, min_size=1, max_size=7),
    st.sampled_from(STYLES),
)
def test_rows_written_alike_are_read_whatever_they_hold(names, cells, style):
    rows = [
        {name: cells[(row + at) % len(cells)] for at, name in enumerate(names)}
        for row in range(MANY)
    ]
    # A short first row, by which the scanner judges that there are many.
    rows[0] = dict.fromkeys(names, 0)
    scanned = scan(json.dumps({"rows": rows}, **style).encode())
    assert repr(list(scanned)) == repr(rows)
    assert (len(scanned), scanned[-1], scanned[1:3]) == (MANY, rows[-1], rows[1:3])


@given(st.integers(0, 90) | st.integers(len(BODY) - 60, len(BODY)), st.integers(0, 3), TEXTS)
def test_a_damaged_body_is_read_rightly_or_not_at_all(at, removed, added):
    body = BODY[:at] + added[:2].encode() + BODY[at + removed :]
    assert (scanned := scan(body)) is None or list(scanned) == json.loads(body)["rows"]


def test_no_body_that_breaks_off_is_read():
    assert not any(scan(BODY[:end]) for end in range(len(BODY) - 120, len(BODY)))


@pytest.mark.parametrize(
    "last",
    [
        *(b'{"age": %b, "job": "a"}' % age for age in (b"NaN", b"1e999", b"01", b"[1]", b"")),
        *(b'{"age": 1, "job": "%b"}' % job for job in (b"\xff", b"\\ud800", b"\n")),
        *(b'{"job": "a", "age": 1}', b'{"age": 1}', b'{"age": 1, "job": "a", "more": 1}', b"null"),
    ],
)
def test_an_odd_row_is_left_to_the_decoder(last):
    assert scan(BODY[:-2] + b', {"age": 1, "job": "a"}]}')
    assert scan(BODY[:-2] + b", %b]}" % last) is None


def test_scanning_stops_at_the_limit_on_rows():
    assert len(scan(json.dumps({"rows": ROWS[:1] * PREDICT_ROWS}).encode())) == PREDICT_ROWS
    assert scan(json.dumps({"rows": ROWS[:1] * (PREDICT_ROWS + 1)}).encode()) is None
