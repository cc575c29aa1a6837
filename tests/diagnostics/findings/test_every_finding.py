import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np
import pandas as pd
import pytest

from diagnostics.finding import TITLES, Finding
from diagnostics.findings import check_data
from tests.diagnostics.planting import noisy, prepared, prices

ROOT = Path(__file__).parents[3]


def troubled():
    frame = prices().assign(day=pd.date_range("2020-01-01", periods=1000), planet="Earth")
    frame.loc[:49, "c"] = -999
    return pd.concat([frame, frame[:20].assign(y=1.5)]).assign(twice=lambda it: 2 * it.y)


def test_every_code_has_an_entry_in_the_manual():
    entries = re.findall(r"^## ([a-z-]+)$", (ROOT / "docs/findings.md").read_text("utf-8"), re.M)
    sources = "".join(path.read_text("utf-8") for path in (ROOT / "diagnostics").rglob("*.py"))
    assert set(entries) == set(TITLES) == set(re.findall(r'Finding\(\s*"([a-z-]+)"', sources))


@pytest.mark.parametrize("make", [noisy, prices])
@pytest.mark.parametrize("rows", [200, 3000])
def test_a_sound_table_has_no_findings(make, rows):
    assert [check_data(*prepared(make(rows, seed))) for seed in range(5)] == [()] * 5


def test_findings_are_the_same_whatever_the_test_labels_are():
    table, target, split = prepared(troubled())
    scrambled = table.frame.copy()
    scrambled.loc[split.ids_in("test"), "y"] = -999.0
    findings = check_data(table, target, split)
    assert len(findings) >= 4
    assert check_data(replace(table, frame=scrambled), target, split) == findings


def test_findings_come_worst_first_and_survive_json():
    findings = check_data(*prepared(troubled()))
    assert (findings[0].severity, findings[-1].severity) == ("fault", "note")
    assert msgspec.json.decode(msgspec.json.encode(findings), type=tuple[Finding, ...]) == findings


@pytest.mark.parametrize("y", [["a", "b"] * 30, ["a"] * 59 + ["b"], np.arange(60) / 7])
@pytest.mark.filterwarnings("error")
def test_nearly_empty_columns_are_checked_without_complaint(y):
    once = pd.Series([1.0], index=[3])
    frame = pd.DataFrame({"y": y, "same": 1}).assign(
        once=once, never=np.nan, when=pd.to_datetime(once, unit="D"), word=once.map({1: "rare"})
    )
    assert "constant-column" in [found.code for found in check_data(*prepared(frame))]


def test_splits_and_findings_load_without_scikit_learn():
    script = (
        "import sys, diagnostics.splitting.sizes, diagnostics.finding;"
        "assert not {'pandas', 'scipy'} & set(sys.modules);"
        "import diagnostics.findings, diagnostics.splitting.making;"
        "assert 'sklearn' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=False).returncode == 0
