"""What a process does not import is most of what keeps the idle stack small."""

import subprocess
import sys

import pytest

from tests.stack import clean_environment


@pytest.mark.parametrize(
    ("start", "heavy"),
    [
        ("import config.celery, django; django.setup()", {"pandas", "scipy", "sklearn", "numba"}),
        ("import config.wsgi", {"sklearn", "numba"}),
        ("import config.celery, projects.jobs.preload", {"altair", "vl_convert"}),
    ],
    ids=["worker", "site", "fork server"],
)
def test_a_process_loads_no_heavy_library_that_it_has_no_use_for(tmp_path, start, heavy):
    script = f"{start}; import sys; print(*sys.modules)"
    loaded = subprocess.check_output(
        [sys.executable, "-c", script], env=clean_environment(tmp_path), text=True
    ).split()
    assert "projects.runs.models" in loaded
    assert heavy.isdisjoint(loaded)
