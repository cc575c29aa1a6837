import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from diagnostics.reading import blocks

ROWS = st.lists(st.lists(st.text('ab," \n\r', max_size=4), min_size=2, max_size=3), max_size=5)


@settings(derandomize=True, max_examples=300)
@given(ROWS, st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]))
def test_written_cells_pass_the_quick_check_unless_one_holds_a_line_break(rows, quoting):
    text = io.StringIO()
    csv.writer(text, quoting=quoting).writerows(rows)
    breaks = any(set(cell) & set("\r\n") for row in rows for cell in row)
    assert blocks.quotes_wrap_cells(text.getvalue().encode(), ",", '"') == (not breaks)


@pytest.mark.parametrize("text", [b'a,"b', b'a,5" disk,3" disk', b'"a"b,c', b'"a,b\nc,d"'])
def test_a_stray_quote_fails_the_quick_check(text):
    assert not blocks.quotes_wrap_cells(text, ",", '"')


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("odd", ["7,cook", '7,"cook, head"', '7,"two\nlines"', "", "7", "7,a,b"])
def test_a_file_reads_the_same_wherever_its_blocks_end(read, cells, monkeypatch, end, odd):
    lines = [f"{20 + row % 9},{'nurse' if row % 3 else 'clerk'}" for row in range(40)]
    text = end.join(["age,job", *lines[:25], odd, *lines[25:], "", ""])
    whole = read(text)
    for size in (1, 50):
        monkeypatch.setattr(blocks, "BLOCK_BYTES", size)
        assert (cells(read(text)), read(text).notes) == (cells(whole), whole.notes)
