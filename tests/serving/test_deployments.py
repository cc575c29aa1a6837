import numpy as np
import pytest
from django.contrib.sessions.models import Session
from django.db.models import RestrictedError
from django.template.loader import render_to_string

from projects.files.collector import collect
from projects.runs.models import Run
from serving import keys
from serving.actions import deploy
from serving.models import Deployment, Key
from serving.predict.routes import read_routes
from tests.examples import as_csv, customers
from tests.scenes import make_split, post, train, upload


def test_the_api_shows_a_key_once_and_stores_only_its_digest(team, run):
    made = post(team.member, f"runs/{run.pk}/deployments/")
    key = made.pop("key")

    assert made["predict_url"].startswith("http://127.0.0.1:8001/")
    assert made["predict_url"].endswith("/predict")
    assert key[4:-4] not in str([Deployment.objects.values().get(), Key.objects.values().get()])
    assert team.reviewer.api.get(f"/api/v1/deployments/{made['id']}/").json() == made
    for parent in f"runs/{run.pk}", f"projects/{team.project.pk}":
        assert team.reviewer.api.get(f"/api/v1/{parent}/deployments/").json()["results"] == [made]


def digests(deployment):
    return read_routes()[deployment.slug].key_digests


def test_keys_have_names_and_each_is_revoked_alone(team, deployed):
    route = f"deployments/{deployed.pk}/keys/"
    phone = post(team.member, route, {"name": "Phone"})
    assert digests(deployed) == {keys.digest(deployed.key), keys.digest(phone["key"])}
    assert (
        "already" in team.member.api.post(f"/api/v1/{route}", {"name": "Phone"}).json()["name"][0]
    )

    first, second = team.reviewer.api.get(f"/api/v1/{route}").json()["results"]
    assert (second["name"], second["ending"]) == ("Phone", phone["key"][-4:])
    assert "key" not in second
    team.member.api.delete(f"/api/v1/deployment-keys/{first['id']}/")
    assert digests(deployed) == {keys.digest(phone["key"])}
    team.member.pages.post(f"/deployment-keys/{second['id']}/revoke/")
    assert digests(deployed) == set()


def test_the_operators_cap_binds_old_and_new_deployments(team, run, deployed, settings):
    own = f"/api/v1/deployments/{deployed.pk}/"
    assert read_routes()[deployed.slug].rate_limit is None
    team.owner.api.patch(own, {"rate_limit": 500})
    settings.PREDICT_RATE_CAP = 100
    assert read_routes()[deployed.slug].rate_limit == 100
    assert team.owner.api.patch(own, {"allowed_origins": ["*"]}).json()["rate_limit"] == 500

    refusal = team.owner.api.post(f"/api/v1/runs/{run.pk}/deployments/", {"rate_limit": 101})
    assert "at most 100" in refusal.json()["rate_limit"][0]
    for sent in None, 7:
        post(team.owner, f"runs/{run.pk}/deployments/", {"rate_limit": sent})
    assert sorted(route.rate_limit for route in read_routes().values()) == [7, 100, 100]


def test_origins_are_stored_as_browsers_send_them(team, deployed):
    typed = "HTTPS://App.Example.org:443/page?x, http://localhost:5173/\r\nhttp://bücher.example"
    team.member.pages.post(f"/deployments/{deployed.pk}/access/", {"allowed_origins": typed})
    stored = {"https://app.example.org", "http://localhost:5173", "http://xn--bcher-kva.example"}
    assert read_routes()[deployed.slug].origins == stored
    for wrong in "example.org", "localhost:3000", "https://*.example.org", "http://a:b", "http://[":
        body = {"allowed_origins": [wrong]}
        refusal = team.member.api.patch(f"/api/v1/deployments/{deployed.pk}/", body)
        assert "is not an origin" in refusal.json()["allowed_origins"][0]


def test_stopping_and_restarting_keep_the_key(team, deployed):
    assert post(team.member, f"deployments/{deployed.pk}/stop/")["stopped"]
    assert not post(team.member, f"deployments/{deployed.pk}/restart/")["stopped"]
    assert digests(deployed) == {keys.digest(deployed.key)}


def test_a_run_without_a_model_cannot_be_deployed(team, run):
    Run.objects.update(predictor="")
    refusal = team.owner.api.post(f"/api/v1/runs/{run.pk}/deployments/")
    assert refusal.status_code == 400
    assert "finished" in refusal.json()["run"][0]


def test_the_page_shows_a_key_once_and_no_session_holds_it(team, run):
    redirect = team.member.pages.post(f"/runs/{run.pk}/deploy/")
    key = redirect.cookies["new_key"].value
    assert not any(key in str(session.get_decoded()) for session in Session.objects.all())

    first, second = (team.member.pages.get(redirect.url) for _ in range(2))
    assert f"Bearer {key}" in first.text
    assert "no-store" in first["Cache-Control"]
    assert key not in second.text
    assert "Bearer YOUR_KEY" in second.text


def test_a_deployed_run_cannot_be_deleted_but_its_project_can(team, run, deployed):
    with pytest.raises(RestrictedError):
        run.delete()
    team.project.delete()
    assert not Deployment.objects.exists()


def test_the_collector_spares_a_file_that_only_a_deployment_names(deployed, settings):
    settings.FILE_GRACE_SECONDS = 0
    Run.objects.update(predictor="")
    name = deployed.current.predictor.name
    assert name not in collect()
    deployed.delete()
    assert name in collect()


def test_the_project_panel_takes_one_query(team, run, django_assert_num_queries):
    for _ in range(3):
        deploy(run, by=team.owner.user)
    with django_assert_num_queries(1):
        panel = render_to_string("serving/_project_panel.html", {"project": team.project})
    assert panel.count("is live, with run 1") == 3


def test_the_page_lists_the_categories_that_were_trained_on(team, jobs_run):
    frame = customers()
    frame["set"] = np.resize(["train", "train", "dev", "test"], len(frame))
    frame.loc[frame.index[2:4], "plan"] = "only in dev", "only in test"
    split = make_split(team, upload(team, as_csv(frame)), plan={"split_column": "set"})
    deployment, _ = deploy(train(team, split), by=team.owner.user)
    page = team.owner.pages.get(deployment.get_absolute_url())
    [known] = (words for _, _, words in page.context["inputs"] if words)
    assert known == list(frame["plan"][frame["set"] == "train"].value_counts().index)
    assert f"<code>&quot;{known[-1]}&quot;</code>" in page.text
