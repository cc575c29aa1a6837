import io
import pickle
import zipfile

import mlrounds_client
import numpy as np
import pandas as pd
from playwright.sync_api import expect
from scipy.special import softmax

from tests.examples import as_csv
from tests.graphs import mean_colour, photo
from tests.stack import wait_for

RGB = ["red", "green", "blue"]


def attach(page, label, name, content):
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
    page.get_by_label(label).set_input_files(file)


def test_an_image_model_is_put_right_by_its_own_predictions_and_then_served(
    visit, site, monkeypatch
):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    photos = io.BytesIO()
    with zipfile.ZipFile(photos, "w") as archive:
        for at, colour in enumerate(np.random.default_rng(0).integers(0, 256, (90, 3))):
            archive.writestr(f"{RGB[colour.argmax()]}/{at}.png", photo(colour))
    ada = visit("ada")
    run, page = ada.trained_run(photos.getvalue(), "label", name="photos.zip"), ada.page
    data = mlrounds_client.sign_in(site.url, ada.token).split(run["split"])
    logits = mlrounds_client.pixels(data.X_dev, 16).mean(axis=(1, 2)) / 127.5 - 1
    own = pd.DataFrame(softmax(logits, axis=1), data.X_dev.index, RGB)

    page.goto(f"/projects/{run['project']}/notebook/")
    ada.follow("Upload an ONNX model")
    attach(page, "ONNX file", "net.pkl", pickle.dumps({}))
    ada.press("Try it on a few rows")
    expect(page.get_by_role("alert")).to_contain_text("This is a pickle")
    assert ada.barriers() == []
    attach(page, "ONNX file", "net.onnx", mean_colour())
    ada.press("Try it on a few rows")
    expect(page.get_by_label("Height")).to_have_value("16")

    page.get_by_label("Classes, in the model's order").fill("\n".join(RGB))
    attach(page, "your own predictions", "own.csv", as_csv(own.reset_index()))
    ada.press("Try again with these")
    expect(page.locator("#trial")).to_contain_text("cause is scaling: pixels run from -1 to 1")
    assert ada.barriers() == []
    ada.press("Make that change")
    expect(page.locator("#trial")).to_contain_text("agree with yours in all")
    ada.press("Accept and diagnose")
    expect(page.get_by_role("heading", name="Run 2: net")).to_be_visible()
    expect(page.get_by_role("button", name="Deploy")).to_be_visible()

    made = ada.api("POST", f"runs/{page.url.split('/')[-2]}/deployments/", data={})
    wait_for(lambda: ada.api("GET", f"deployments/{made['id']}/")["version"])
    deployed = mlrounds_client.Deployed(made["predict_url"], made["key"])
    assert np.allclose(deployed.predict(data.X_dev).probabilities[RGB], own, atol=1e-5)
    large = photo((10, 200, 10), (3000, 2500), "BMP")
    assert deployed.predict([{"image": large}]).predictions.tolist() == ["green"]
