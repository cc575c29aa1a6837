import base64
import io
import json
import re
import zipfile

import numpy as np
import pytest
from PIL import Image

from projects.files.collector import collect
from projects.teams.actions import create_project
from tests.backbones import BAD, GOOD, install, marked_photos, reviews
from tests.examples import as_csv
from tests.scenes import make_split, post, train, upload


@pytest.fixture(autouse=True)
def models(tmp_path, monkeypatch):
    install(tmp_path, monkeypatch)


@pytest.fixture
def texts(team, jobs_run):
    return make_split(team, upload(team, as_csv(reviews())), "liked")


@pytest.fixture
def photos(team, jobs_run):
    return make_split(team, upload(team, marked_photos(), "photos.zip"), "label")


def look(team, run, **body):
    made = post(team.owner, f"runs/{run.pk}/inspections/", body)
    return team.reviewer.api.get(f"/api/v1/inspections/{made['id']}/").json()["result"]


def test_a_second_run_reuses_its_own_projects_embeddings_and_says_so(team, texts, settings):
    first = train(team, texts, "linear", features="pretrained")
    settings.FILE_GRACE_SECONDS = 0
    collect()
    form = {"features": "on", "seed": 0}
    page = team.member.pages.post(f"/splits/{texts.pk}/runs/new/?model=tree", form, follow=True)
    assert first.embeddings == {"computed": 200, "reused": 0}
    assert "reused 200 embeddings from earlier runs" in page.text

    team.project = create_project("Another", by=team.owner.user)
    same = make_split(team, upload(team, as_csv(reviews())), "liked")
    assert train(team, same, features="pretrained").embeddings == first.embeddings


def test_a_table_of_numbers_is_not_offered_pretrained_features(team, split):
    assert "pretrained" not in team.owner.pages.get(f"/splits/{split.pk}/runs/new/").text
    body = {"model": "linear", "features": "pretrained"}
    reply = team.owner.api.post(f"/api/v1/splits/{split.pk}/runs/", body)
    assert reply.status_code == 400 and "features" in reply.json()


def test_a_deployment_is_not_charged_for_the_backbone_that_it_shares(team, texts):
    from serving.fitness import require_servable

    run = train(team, texts, "linear", features="pretrained")
    assert require_servable(run) < 100_000 < 5_000_000 < run.load_outputs().footprint.size_bytes


def test_the_advice_to_transfer_can_be_tried_and_the_curves_overlaid(team, jobs_run):
    split = make_split(team, upload(team, as_csv(reviews(flipped=0.2))), "liked")
    scratch, without = train(team, split, curve=True), train(team, split)
    place = [it.step for it in scratch.evaluation.report.advice].index("pretrained")
    tried = post(team.owner, f"runs/{scratch.pk}/trials/", {"advice": place})
    assert tried["features"] == "pretrained"

    route = f"/api/v1/projects/{team.project.pk}/learning-curves/"
    found = team.reviewer.api.get(route).json()
    assert [it["run"] for it in found["curves"]] == [scratch.pk, tried["id"]]
    assert found["curves"][0]["points"] == scratch.evaluation.stored["curve"]["points"]
    page = team.reviewer.pages.get(f"/projects/{team.project.pk}/runs/curves/")
    assert found["crossings"][0]["sentence"] in page.text
    refused = team.owner.api.get(route, {"runs": [scratch.pk, without.pk]})
    assert refused.status_code == 400 and "Run 2 has no learning curve" in refused.text

    later = train(team, make_split(team, split.dataset, "liked", {"seed": 1}), curve=True)
    refused = team.owner.api.get(route, {"runs": [scratch.pk, later.pk]})
    assert "do not share a dev set" in refused.text

    # Each run's own page leads to a chart with that run on it.
    for run in (scratch, later):
        own = team.owner.pages.get(run.get_absolute_url()).text
        (link,) = re.findall(r'href="([^"]*)">Lay it over', own)
        assert run.number in team.owner.pages.get(link).context["chosen"]


@pytest.mark.parametrize("features", ["tfidf", "pretrained"])
def test_the_top_words_are_those_that_were_planted(team, texts, features):
    found = look(team, train(team, texts, "linear", features=features))["top_words"]
    top = {it["towards"]: {word["word"] for word in it["words"][:3]} for it in found}
    assert top == {"yes": set(GOOD), "no": set(BAD)}


@pytest.mark.parametrize("features", ["pixels", "pretrained"])
def test_heat_lies_on_the_mark_that_tells_the_classes_apart(team, photos, features):
    run = train(team, photos, "linear", features=features)
    found = look(team, run)
    assert len(found["heat_maps"]) == 6
    for heat in found["heat_maps"]:
        assert heat["row"] in photos.load().ids_in("dev")
        assert max(np.unravel_index(np.abs(heat["grid"]).argmax(), (8, 8))) <= 1
    assert found["filters"] and found["activations"]
    for sheet in found["filters"] + found["activations"]:
        assert np.ptp(Image.open(io.BytesIO(base64.b64decode(sheet["picture"]))).convert("L"))
    assert (
        found["heat_maps"][0]["overlay"] in team.reviewer.pages.get(f"/runs/{run.pk}/inside/").text
    )


def test_any_row_can_be_explained_but_a_sealed_one(team, photos):
    run, parts = train(team, photos), photos.load()
    row, sealed = (int(parts.ids_in(part)[0]) for part in ("train", "test"))
    assert [it["row"] for it in look(team, run, row=row)["heat_maps"]] == [row]
    look(team, run, row=row)
    for asked, why in ((sealed, "is sealed"), (10**12, "There is no row")):
        assert why in team.owner.pages.post(f"/runs/{run.pk}/inside/", {"row": asked}).text
    assert run.inspections.count() == 1


def test_a_row_that_is_sealed_later_is_no_longer_shown(team, photos):
    run = train(team, photos)
    before = {it["row"] for it in look(team, run)["heat_maps"]}
    plan = {"seed": 5, "test": 0.6, "dev": 0.15, "release_seal": True}
    sealed = set(make_split(team, photos.dataset, "label", plan).load().ids_in("test").tolist())
    assert before & sealed
    assert {it["row"] for it in look(team, run)["heat_maps"]} == before - sealed


def test_a_model_of_a_table_has_nothing_inside_to_show(team, run):
    reply = team.owner.api.post(f"/api/v1/runs/{run.pk}/inspections/")
    assert reply.status_code == 400 and "not a model of images or text" in reply.text


@pytest.mark.parametrize(("name", "page"), [("example", "notebook"), ("fine-tune", "runs/curves")])
def test_the_site_links_and_serves_its_example_notebooks(team, split, client, name, page):
    address = f"/notebooks/{name}.ipynb"
    assert address in team.member.pages.get(f"/projects/{team.project.pk}/{page}/").text
    assert client.get("/notebooks/other.ipynb").status_code == 404
    notebook = json.loads(client.get(address).getvalue())
    code = "\n".join("".join(it["source"]) for it in notebook["cells"] if it["cell_type"] == "code")
    assert "log" in compile(code, "notebook", "exec").co_names


def test_top_words_are_found_for_a_quantity_and_for_several_labels(team, jobs_run):
    frame = reviews()
    frame["stars"] = 3 * (frame["liked"] == "yes") + np.linspace(1, 2, len(frame))
    frame["about_case"] = np.where(frame["review"].str.contains("case"), "yes", "no")
    dataset = upload(team, as_csv(frame))

    def best(target, drop, **recipe):
        run = train(team, make_split(team, dataset, target), "linear", drop=drop, **recipe)
        return {it["towards"]: it["words"][0]["word"] for it in look(team, run)["top_words"]}

    found = best("stars", ["liked", "about_case"], features="pretrained")
    assert found["higher"] in GOOD and found["lower"] in BAD
    found = best(["liked", "about_case"], ["stars"])
    assert found["liked"] in GOOD and found["about_case"] == "case"


def test_a_heat_map_of_several_labels_says_what_was_predicted_for_each(team, jobs_run):
    packed = io.BytesIO(marked_photos())
    with zipfile.ZipFile(packed, "a") as archive:
        rows = [f"{it},{at % 5 == 0},{at % 7 == 0}" for at, it in enumerate(archive.namelist())]
        archive.writestr("labels.csv", "\n".join(["file,torn,wet", *rows]))
    split = make_split(team, upload(team, packed.getvalue(), "photos.zip"), ["torn", "wet"])
    run = train(team, split, "linear", params={"C": 0.001})
    # Both labels are rare and cannot be learnt, so even the likeliest is a no.
    maps = look(team, run)["heat_maps"]
    assert {it["predicted"].lower() for it in maps} == {"torn: false, wet: false"}
    assert (
        f"/splits/{split.pk}/onnx/"
        not in team.owner.pages.get(f"/projects/{team.project.pk}/notebook/").text
    )
