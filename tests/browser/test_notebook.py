import json
import os
import subprocess
import sys
from pathlib import Path

import mlrounds_client
import pytest
from playwright.sync_api import expect

from tests.examples import as_csv, customers

EXAMPLE = Path(__file__).parents[2] / "client" / "example.ipynb"


def test_the_example_notebook_runs_on_the_served_wheel(visit, site, tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.chdir(tmp_path)
    ada = visit("ada")
    run, page = ada.trained_run(as_csv(customers(1500)), "left"), ada.page
    page.goto(f"/projects/{run['project']}/")
    ada.follow("five lines")
    snippet = page.locator("#notebook-code").inner_text().splitlines()
    assert f'sign_in("{site.url}").split({run["split"]})' in snippet[2]
    wheel = tmp_path / "client.whl"
    wheel.write_bytes(visit().page.request.get(snippet[0].split()[-1]).body())

    cells = json.loads(EXAMPLE.read_text(encoding="utf-8"))["cells"]
    code = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    code += ["assert '.whl' in mlrounds_client.__file__", "print(second.url)"]
    variables = {"MLROUNDS_URL": site.url, "MLROUNDS_SPLIT": str(run["split"])}
    variables |= {"MLROUNDS_TOKEN": ada.token, "PYTHONPATH": str(wheel), "OMP_NUM_THREADS": "1"}
    command = [sys.executable, "-c", "\n".join(code)]
    ran = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    assert "Predicting" in ran.stderr
    page.goto(ran.stdout.strip())
    expect(page.get_by_role("heading", name="Run 3: Booster")).to_be_visible()
    expect(page.locator("#outcome")).to_contain_text("Against run 2")
    expect(page.locator("#curve img")).to_be_visible()
    assert ada.broken_images() == []

    data = mlrounds_client.sign_in(site.url, ada.token).split(run["split"])
    made = ada.api("POST", f"runs/{run['id']}/deployments/", data={})
    deployed = mlrounds_client.Deployed(made["predict_url"], made["key"])
    answer = deployed.predict(data.X_dev)
    dev_error = run["report"]["errors"]["dev"]["value"]
    assert (answer.predictions != data.y_dev).mean() == pytest.approx(dev_error)

    ada.follow("Change and run again")
    rows = answer.probabilities.reset_index()
    file = {"name": "said.csv", "mimeType": "text/csv", "buffer": as_csv(rows)}
    page.get_by_label("Predictions", exact=True).set_input_files(file)
    ada.press("Diagnose")
    expect(page.locator("#send-more")).to_contain_text("training rows")
