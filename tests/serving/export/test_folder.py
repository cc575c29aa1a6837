import io
import json
import os
import subprocess
import sys
import zipfile

import pytest

from diagnostics.errors import Refused
from diagnostics.predictor import Predictor
from projects.datasets.models import Split
from serving import keys
from serving.export.modules import PROGRAM, ROOT
from serving.export.standalone import options
from tests.backbones import install, reviews
from tests.examples import as_csv
from tests.scenes import make_split, post, train, upload
from tests.serving.export.folders import call, compiled, dev_of, download, serving, unpack
from tests.stack import free_ports


def files_of(team, run):
    archive = download(team, run)
    return {name.partition("/")[2]: archive.read(name) for name in archive.namelist()}


def test_the_code_is_the_servers_own_and_no_more_of_the_site(team, run):
    code = {path: it for path, it in files_of(team, run).items() if path.endswith(".py")}
    assert {"serving/predict/views.py", "diagnostics/predictor/trees.py"} <= set(code)
    assert all(content == (ROOT / path).read_bytes() for path, content in code.items())
    assert not [path for path, content in code.items() if b"from projects" in content]


def test_a_table_model_pins_only_the_server_and_what_that_needs(team, run):
    lines = files_of(team, run)["requirements.txt"].decode().split()
    names = {line.partition("==")[0] for line in lines}
    assert {"django", "sqlparse", "numba", "llvmlite"} <= names
    assert names.isdisjoint({"pandas", "scikit-learn", "pillow", "onnxruntime", "redis", "celery"})


def test_it_has_no_statistics_of_sealed_rows(team, dataset):
    make_split(team, dataset, "bill")
    run = train(team, make_split(team, dataset, "left"), "linear")
    (sealed,) = [column for column in run.load_predictor().inputs if column.name == "bill"]
    stored = io.BytesIO(files_of(team, run)["model/predictor.zip"])
    assert repr(sealed.mean).encode() not in zipfile.ZipFile(stored).read("header.json")
    assert {(it.mean, it.missing, it.distinct) for it in Predictor.load(stored).inputs} == {
        (None, 0, 0)
    }


@pytest.mark.parametrize("model", ["knn", "kernel"])
def test_kept_rows_are_declared_and_stay_once_some_are_sealed(team, split, run, model):
    keeping = train(team, split, model)
    points = keeping.load_predictor().fitted.model.points
    assert len(points.squared_lengths) <= len(split.load().ids_in("train"))
    assert b"holds rows of its training data" in files_of(team, keeping)["README.md"]
    assert b"holds rows" not in files_of(team, run)["README.md"]

    post(team.owner, f"datasets/{split.dataset_id}/splits/", {"seed": 7, "release_seal": True})
    assert Split.objects.first().releases_seal
    reply = team.member.api.get(f"/api/v1/runs/{keeping.pk}/export.zip")
    assert reply.status_code == 400 and "sealed" in reply.json()["run"][0]
    assert "Dockerfile" in files_of(team, run)


def test_a_run_without_a_model_is_refused(team, run):
    run.predictor = ""
    run.save()
    reply = team.member.api.get(f"/api/v1/runs/{run.pk}/export.zip")
    assert reply.status_code == 400 and "finished training" in reply.json()["run"][0]


def test_damaged_weights_are_refused_before_anything_is_sent(team, jobs_run, tmp_path, monkeypatch):
    models = install(tmp_path, monkeypatch)
    split = make_split(team, upload(team, as_csv(reviews())), "liked")
    run = train(team, split, "linear", features="pretrained")
    next(models.rglob("tokenizer.json")).write_text("{}")
    reply = team.member.api.get(f"/api/v1/runs/{run.pk}/export.zip")
    assert reply.status_code == 400 and "damaged" in reply.text


def test_names_stay_text(team, jobs_run):
    team.project.name = '../Ünï "x"\nRUN y'
    team.project.save()
    frame = reviews().rename(columns={"review": "it's <b> `x` $(y)"})
    run = train(team, make_split(team, upload(team, as_csv(frame)), "liked"), "linear")
    assert {it.partition("/")[0] for it in download(team, run).namelist()} == {"uni-x-run-y-run-1"}
    readme = files_of(team, run)["README.md"].decode()
    (line,) = [it for it in readme.splitlines() if it.startswith("    curl")]
    shell = 'curl() { printf %s "${@: -1}"; };' + line
    sent = subprocess.run(["bash", "-c", shell], capture_output=True, check=True).stdout
    assert json.loads(sent) == {"rows": [{"it's <b> `x` $(y)": "Example"}]}


def test_only_editors_see_the_button(team, run, deployed):
    for page in run.get_absolute_url(), deployed.get_absolute_url():
        assert f"/runs/{run.pk}/export.zip" in team.member.pages.get(page).text
        assert "export.zip" not in team.reviewer.pages.get(page).text


def test_the_server_asks_for_its_own_key_and_refuses_as_a_deployment_does(team, run, tmp_path):
    folder, port = compiled(unpack(team, run, tmp_path)), free_ports()
    page = "https://app.example.org"
    variables = {"PORT": str(port), "API_KEY": "sesame", "ALLOWED_ORIGINS": page, "WORKERS": "2"}
    request, scored = dev_of(run)
    with serving([sys.executable, "-m", PROGRAM], port, cwd=folder, env=variables) as url:
        for key in "", "wrong", keys.new_key(), keys.new_ticket("model"):
            assert call(f"{url}/predict", request, Authorization=f"Bearer {key}")[0] == 401
        assert call(f"{url}/openapi.json")[0] == 401

        right = {"Authorization": "Bearer sesame"}
        _, answer, headers = call(f"{url}/predict", request, **right, Origin=page)
        assert answer["predictions"] == [row.predicted for row in scored]
        assert headers["Access-Control-Allow-Origin"] == page
        _, _, headers = call(f"{url}/predict", request, **right, Origin="http://localhost:8000")
        assert "Access-Control-Allow-Origin" not in headers

        status, refusal, _ = call(f"{url}/predict", {"rows": [{"plan": "plus"}]}, **right)
        assert status == 400 and "tenure" in refusal["detail"]
        document = call(f"{url}/openapi.json", **right)[1]
        assert document["components"]["schemas"]["Row"]["required"] == list(request["rows"][0])
        assert "POST /predict" in call(f"{url}/")[1]["detail"]


def test_a_damaged_model_stops_the_server_instead_of_passing_as_healthy(team, run, tmp_path):
    folder = compiled(unpack(team, run, tmp_path))
    (folder / "model/predictor.zip").write_bytes(b"half")
    command, variables = [sys.executable, "-m", PROGRAM], {"PORT": str(free_ports())}
    done = subprocess.run(command, cwd=folder, env=variables, capture_output=True, timeout=120)
    assert done.returncode and b"predictor is damaged" in done.stderr


@pytest.mark.parametrize(
    ("name", "value", "read"),
    [
        ("API_KEY", "", options.key),
        ("API_KEY", "clé", options.key),
        ("PORT", "http", options.port),
        ("WORKERS", "0", options.workers),
    ],
)
def test_a_useless_variable_is_refused_by_name(monkeypatch, name, value, read):
    monkeypatch.setitem(os.environ, name, value)
    with pytest.raises(Refused, match=name):
        read()
