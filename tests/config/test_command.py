import socket
import subprocess
import sys
from pathlib import Path

import pytest

from tests.stack import COMMAND, clean_environment, free_ports


@pytest.fixture
def run(tmp_path):
    def run(*arguments, program=(COMMAND,), data="data", **variables):
        return subprocess.run(
            [*program, *arguments],
            env=clean_environment(data, **variables),
            cwd=tmp_path,
            capture_output=True,
            text=True,
            timeout=120,
        )

    return run


@pytest.mark.parametrize("arguments", ["--help", "diagnose --help", "inspect table.csv"])
def test_commands_that_need_no_site_make_no_data_folder(run, tmp_path, arguments):
    (tmp_path / "table.csv").write_text("a,b\n1,2\n3,4\n")
    assert run(*arguments.split()).returncode == 0
    assert not (tmp_path / "data").exists()


def test_manage_py_is_the_same_program(run):
    manage = (sys.executable, Path(__file__).parents[2] / "manage.py")
    assert "--no-demo" in run("up", "--help", program=manage).stdout


@pytest.mark.parametrize("arguments", ["up --port 65535", "up --workers 0", "serve nothing"])
def test_a_bad_option_exits_2_and_is_named(run, arguments):
    ended = run(*arguments.split())
    assert ended.returncode == 2
    assert arguments.split()[-1] in ended.stderr.splitlines()[-1]


@pytest.mark.parametrize("taken", [0, 1])
def test_a_taken_port_is_named(run, taken):
    port = free_ports()
    with socket.create_server(("127.0.0.1", port + taken)):
        ended = run("up", "--port", str(port))
    assert ended.returncode == 2
    assert ended.stderr.startswith(f"Port {port + taken} is in use")


@pytest.mark.parametrize("command", ["up", "migrate"])
def test_a_data_folder_that_cannot_be_made_is_named(run, tmp_path, command):
    (tmp_path / "file").touch()
    ended = run(command, data="file/data")
    assert ended.returncode == 2
    assert "MLROUNDS_DATA_DIR" in ended.stderr


def test_a_mistyped_variable_stops_a_command_before_it_makes_anything(run, tmp_path):
    ended = run("migrate", MLROUNDS_JOB_SECONDS="1h")
    assert ended.returncode == 2 and ended.stderr.startswith("MLROUNDS_JOB_SECONDS must be")
    assert not (tmp_path / "data").exists()


def test_a_command_in_a_folder_with_no_site_says_so(run):
    ended = run("exportuser", "ada@example.org")
    assert ended.returncode == 2 and "same MLROUNDS_DATA_DIR" in ended.stderr
