import json
import shutil
import subprocess

from hypothesis import example, given
from hypothesis import strategies as st

from serving.snippets import curl, javascript, python
from tests.conftest import needs

# Stands in for curl, and prints the body that it would send.
CURL = 'curl() { if [ "$7" = @- ]; then cat; else printf %s "$7"; fi; }\n'
cells = st.none() | st.booleans() | st.floats(allow_nan=False, allow_infinity=False) | st.text()


@given(st.dictionaries(st.text(), cells, max_size=4))
@example(
    {"it's": "$(echo run) `echo run` $HOME !! \\ \" '; echo run #", "a\nb": "\x1b[2J\u202e\x7f"}
)
@example({"review": "très long " * 20_000})
def test_the_shell_hands_any_row_to_curl_unchanged(row):
    line = curl("http://127.0.0.1:8001/a/predict", "key", row)
    sent = subprocess.run(["sh"], input=(CURL + line).encode(), capture_output=True, check=True)
    assert json.loads(sent.stdout) == {"rows": [row]}
    assert line.isprintable()


def test_words_in_other_scripts_stay_readable():
    assert '{"città": "東京"}' in curl("url", "key", {"città": "東京"})


ODD = {'it\'s "a"': "\\ `${x}` </script> \u2028\x1b\n \U000e0001", "n": 1e-7, "b": True, "no": None}


def test_the_code_holds_any_row_unchanged():
    needs(shutil.which("node"), "Node")
    names = {}
    exec(python("url", "key", ODD).split("reply =")[0], names)
    assert names["row"] == ODD
    script = (
        javascript("url", "key", ODD).split("const reply")[0] + "console.log(JSON.stringify(row))"
    )
    assert json.loads(subprocess.check_output(["node", "-e", script])) == ODD
