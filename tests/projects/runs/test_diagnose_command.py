import json
import os
import subprocess
import sys

import pytest
from django.core.management import CommandError, call_command

from diagnostics import diagnose
from tests.examples import customers


@pytest.fixture
def path(tmp_path):
    customers().to_csv(tmp_path / "customers.csv", index=False)
    return str(tmp_path / "customers.csv")


@pytest.mark.parametrize(
    "params", [["max_depth=2", "max_features=None"], ['{"max_depth": 2, "max_features": null}']]
)
def test_json_is_the_report_that_python_gives(path, params, capsys):
    flags = ["--target", "left", "--model", "tree", "--reference", "0.1", "--drop", "bill", "calls"]
    call_command("diagnose", path, *flags, "--params", *params, "--json")
    printed = capsys.readouterr()
    options = {"reference": 0.1, "drop": ["bill", "calls"]}
    report = diagnose(path, "left", "tree", {"max_depth": 2, "max_features": None}, **options)
    assert json.loads(printed.out) == report.as_dict()
    assert "separated by commas" in printed.err


def test_text_leads_with_the_answer_and_prints_labels_as_they_are(tmp_path, capsys):
    path = str(tmp_path / "customers.parquet")
    customers().replace({"left": {"no": "[red]stayed\x1b[2J"}}).to_parquet(path)
    call_command(
        "diagnose", path, "--target", "left", "--model", "tree", "--reference", "0.02", "--curve"
    )
    text = capsys.readouterr().out
    assert text.startswith("Your model overfits.")
    assert "--model tree --params" in text
    assert "[red]stayed" in text
    assert "\x1b" not in text


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--target", "lft"], "Did you mean “left”"),
        (["--target", "left", "--params", "deep"], "NAME=VALUE"),
        (["--target", "left", "--source", "plan"], "COLUMN=VALUE"),
        (["--target", "left", "--positive", "yes"], "need --metric"),
    ],
)
def test_bad_input_exits_2_with_one_message(path, flags, words):
    with pytest.raises(CommandError, match=words) as error:
        call_command("diagnose", path, *flags)
    assert error.value.returncode == 2


def test_openmp_is_told_not_to_spin_before_it_loads():
    script = """
import os, sys
def watch(event, details):
    if event == "import" and details[0] == "sklearn":
        print(os.environ.get("OMP_WAIT_POLICY"), flush=True)
        os._exit(0)
sys.addaudithook(watch)
sys.argv = ["mlrounds", "diagnose", "any.csv"]
from config.command import main
main()
"""
    env = {name: value for name, value in os.environ.items() if name != "OMP_WAIT_POLICY"}
    assert subprocess.check_output([sys.executable, "-c", script], env=env).strip() == b"PASSIVE"
