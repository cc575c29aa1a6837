"""The client against the real views, with a loopback server between them that can lose replies."""

import io
import zipfile
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import mlrounds_client
import numpy as np
import pandas as pd
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from mlrounds_client.images import shrink
from mlrounds_client.predicting import Translator
from PIL import ExifTags, Image, ImageCms

from diagnostics.images import normalise
from projects.runs.models import Run
from projects.runs.onnx.models import OnnxModel
from tests import graphs
from tests.private import photos, picture, sound
from tests.scenes import make_split, post


@pytest.fixture
def relay(team, split, monkeypatch, tmp_path):
    """`relay.do(work)` runs the client in a thread, since this one holds the test's database."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(mlrounds_client.connection.RETRY, "backoff_factor", 0)
    state = SimpleNamespace(lose=0)

    class Relay(BaseHTTPRequestHandler):
        def answer(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            headers = {it: self.headers[it] or "" for it in ("Authorization", "Idempotency-Key")}
            kind = self.headers.get("Content-Type", "")
            reply = Client().generic(self.command, self.path, body, kind, headers=headers)
            if self.command == "POST" and state.lose:
                state.lose -= 1
                return
            self.send_response(reply.status_code)
            self.send_header("Content-Type", reply["Content-Type"])
            self.end_headers()
            self.wfile.write(reply.getvalue())

        do_GET = do_POST = answer

    with HTTPServer(("127.0.0.1", 0), Relay) as server, ThreadPoolExecutor(1) as pool:
        server.timeout = 0.01

        def do(work):
            result = pool.submit(work)
            while not result.done():
                server.handle_request()
            return result.result()

        state.do, state.url = do, f"http://127.0.0.1:{server.server_port}"
        token = team.member.api.defaults["HTTP_AUTHORIZATION"].split()[1]
        state.site = do(lambda: mlrounds_client.sign_in(state.url, token))
        state.data = do(lambda: state.site.split(split.pk))
        yield state


def by_tenure(rows):
    return np.where(rows["tenure"] < 25, "yes", "no")


def test_a_lost_reply_is_retried_without_a_second_run(relay):
    data, relay.lose = relay.data, 2
    result = relay.do(lambda: data.log(by_tenure, "<i>Rule", params={"cut": np.int64(25)}))
    assert result.errors["dev"] == pytest.approx((by_tenure(data.X_dev) != data.y_dev).mean())
    assert Run.objects.get().recipe.params == {"cut": 25}
    assert f'href="{relay.url}/runs/{result.id}/"' in result._repr_html_()
    assert "left" not in data.X_test


def test_when_the_site_stays_silent_the_saved_file_finds_the_run_that_got_through(relay, team):
    relay.lose = 99
    saved = relay.do(lambda: relay.data.log(by_tenure))
    file = SimpleUploadedFile(saved.path.name, saved.path.read_bytes())
    reply = team.member.pages.post(saved.url, {"file": file, "key": "the page's own"})
    assert reply.url == Run.objects.get().get_absolute_url()


def test_the_sites_refusals_become_errors_with_its_words(relay):
    with pytest.raises(mlrounds_client.Refused, match="“maybe”"):
        relay.do(lambda: relay.data.log(lambda rows: ["maybe"] * len(rows)))
    with pytest.raises(mlrounds_client.Refused, match="Invalid token"):
        relay.do(lambda: mlrounds_client.sign_in(relay.url, "wrong"))


def test_an_onnx_model_is_checked_against_the_one_it_came_from_and_sent_once(relay):
    def log(**declared):
        def own(rows):
            return pd.DataFrame({"yes": graphs.chance_of_yes(rows["tenure"])})

        inputs = pd.Index(["tenure"])
        return relay.data.log_onnx(graphs.by_tenure(), check=own, inputs=inputs, **declared)

    with pytest.raises(mlrounds_client.Refused, match=r"Pass classes=\['no', 'yes'\]"):
        relay.do(lambda: log(classes=np.array(["yes", "no"])))
    relay.lose = 2
    result = relay.do(log)
    wrong = by_tenure(relay.data.X_dev) != relay.data.y_dev
    assert result.errors["dev"] == pytest.approx(wrong.mean())
    assert (OnnxModel.objects.count(), Run.objects.count()) == (2, 1)


def test_a_folder_of_photos_goes_up_small_and_once_and_comes_down_ready_to_train_on(
    relay, team, tmp_path, capsys
):
    for at, colour in enumerate(np.random.default_rng(0).integers(0, 256, (40, 3))):
        path = tmp_path / "photos" / ("a.b", "c")[at % 2] / f"{at}.bmp"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(graphs.photo(colour, (400, 300), "BMP"))
    relay.lose, before = 2, team.project.datasets.count()
    url = relay.do(lambda: relay.site.upload_images(team.project.pk, "photos"))
    dataset = team.project.datasets.first()
    assert url == relay.url + dataset.get_absolute_url()
    assert (team.project.datasets.count(), dataset.rows) == (before + 1, 40)
    assert dataset.uploads.get().file.size < path.stat().st_size
    assert "Shrinking 40 images" in capsys.readouterr().err

    split = make_split(team, dataset, "label")
    data = relay.do(lambda: relay.site.split(split.pk))
    assert mlrounds_client.pixels(data.X_dev, (8, 6)).shape == (len(data.X_dev), 8, 6, 3)
    root = data.save_images("parts")
    written = {int(it.stem): it.parent.name for it in root.glob("train/*/*.jpg")}
    assert written == data.y_train.astype(str).replace("a.b", "a%2Eb").to_dict()
    with pytest.raises(mlrounds_client.Refused, match="not empty"):
        data.save_images("parts")


@pytest.mark.parametrize(
    ("mode", "format"),
    [
        ("RGB", "JPEG"),
        ("L", "JPEG"),
        ("CMYK", "JPEG"),
        ("RGBA", "PNG"),
        ("P", "PNG"),
        ("RGB", "WEBP"),
    ],
)
def test_shrinking_leaves_what_the_site_would_have_kept_of_the_original(mode, format):
    noise = np.random.default_rng(0).integers(0, 256, (60, 90, 4), np.uint8)
    image, file, exif = Image.fromarray(noise).resize((900, 600)), io.BytesIO(), Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    image.convert(mode).save(file, format, exif=exif, icc_profile=profile)
    assert shrink(file.getvalue()) == normalise(file.getvalue())
    assert shrink(b"not an image") == b"not an image"


def test_files_alone_carry_a_curve_and_the_details_but_only_to_their_own_split(
    team, split, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    download = team.member.pages.get(f"/splits/{split.pk}/rows.parquet").getvalue()
    (tmp_path / "split.parquet").write_bytes(download)
    data = mlrounds_client.open_split("split.parquet")
    curve = {30: lambda rows: ["no"] * len(rows), 60: by_tenure, 120: by_tenure}
    saved = data.log(by_tenure, "Rule", curve=curve, losses=[2, float("nan"), 1], size_mb=3)

    def upload(url):
        return team.member.pages.post(url, {"file": io.BytesIO(saved.path.read_bytes())})

    upload(saved.url)
    run = Run.objects.get()
    report = run.evaluation.report
    assert (run.model_title, run.recipe.claims.size_mb, report.losses) == ("Rule", 3, (2, 1))
    assert [it.size for it in report.curve.points] == [30, 60, 120, len(data.X_train)]
    assert report.curve.points[0].dev == pytest.approx((data.y_dev == "yes").mean())
    assert report.curve.points[0].train == pytest.approx((data.sample(30)[1] == "yes").mean())
    other = post(team.owner, f"datasets/{split.dataset_id}/splits/", {"seed": 1, "reason": "New."})
    assert b"made for another split" in upload(f"/splits/{other['id']}/predictions/").content


DEV = {"dev": pd.DataFrame({"x": [1, 2]}, pd.Index([7, 9], name="row_id"))}
CODED = SimpleNamespace(
    classes_=np.array([0, 1]),
    predict=lambda rows: np.array([0, 1]),
    predict_proba=lambda rows: np.array([[0.9, 0.1], [0.2, 0.8]]),
)


@pytest.mark.parametrize(
    ("model", "order", "row_7"),
    [
        ({"dev": ["no", "yes"]}, None, {"predicted": "no"}),
        ({"dev": pd.Series(["no", "yes"], DEV["dev"].index[::-1])}, None, {"predicted": "yes"}),
        ({"dev": pd.Series(["no", "yes"])}, None, {"predicted": "no"}),
        (lambda rows: np.array([[0.25], [0.5]]), None, {"probability of yes": 0.25}),
        (
            {"dev": [[0.9, 0.1], [0, 1]]},
            None,
            {"probability of no": 0.9, "probability of yes": 0.1},
        ),
        (
            CODED,
            ["yes", "no"],
            {"predicted": "yes", "probability of yes": 0.9, "probability of no": 0.1},
        ),
    ],
)
def test_each_kind_of_result_lands_on_its_row_and_class(model, order, row_7):
    assert Translator(["no", "yes"], order).predict(model, DEV).loc[7].to_dict() == row_7


def test_results_of_the_wrong_length_are_refused_before_sending():
    with pytest.raises(mlrounds_client.Refused, match="dev has 2 rows"):
        Translator([], None).predict({"dev": [1.0]}, DEV)


def test_results_alone_make_a_run_once_and_their_photos_leave_small(relay, team, tmp_path):
    table = photos(50).assign(id=lambda it: "/content/" + it["id"] + ".png")
    (tmp_path / "large.png").write_bytes(picture(900))
    files = dict.fromkeys(table["id"][:3], tmp_path / "large.png") | {table["id"][5]: sound()}
    token = team.member.api.defaults["HTTP_AUTHORIZATION"].split()[1]
    project = relay.do(lambda: mlrounds_client.sign_in(relay.url, token).project(team.project.pk))
    relay.lose = 2
    result = relay.do(lambda: project.log(table.set_index("id"), files=files, new_split=True))
    dev = table[table["part"] == "dev"]
    assert result.errors["dev"] == pytest.approx((dev["label"] != dev["predicted"]).mean())
    assert Run.objects.get().pk == result.id
    assert team.member.pages.get(f"/runs/{result.id}/rows/2/image").status_code == 200
    assert team.member.pages.get(f"/runs/{result.id}/rows/5/sound").content == sound()

    saved = mlrounds_client.Project().log(table, "Offline", files=files, reference=0.01)
    with zipfile.ZipFile(saved.path) as archive:
        images = [archive.read(it) for it in archive.namelist() if it.endswith(".jpg")]
    assert [Image.open(io.BytesIO(it)).size for it in images] == [(256, 256)] * 2  # Not train's.
    file = SimpleUploadedFile(saved.path.name, saved.path.read_bytes())
    team.member.pages.post(f"/projects/{team.project.pk}/results/", {"file": file})
    offline, first = team.project.runs.all()
    assert (offline.model_title, offline.split) == ("Offline", first.split)
    assert offline.evaluation.report.errors.reference.value == 0.01
    with pytest.raises(mlrounds_client.Refused, match="'pixels' must hold plain"):
        project.log(table.assign(pixels=list(np.zeros((50, 4)))))


def test_a_bare_pytorch_network_is_told_how_to_pass_it():
    class Network:
        def forward(self, rows):
            raise TypeError("linear(): argument 'input' must be Tensor, not DataFrame")

        __call__ = forward

    parts, translator = {"dev": pd.DataFrame({"age": [1.0]})}, Translator(["no", "yes"], None)
    with pytest.raises(mlrounds_client.Refused, match="Pass a function that encodes"):
        translator.predict(Network(), parts)
    with pytest.raises(TypeError, match="must be Tensor"):
        translator.predict(lambda rows: Network()(rows), parts)
