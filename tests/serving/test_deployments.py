import pytest
from django.contrib.sessions.models import Session
from django.db.models import RestrictedError
from django.template.loader import render_to_string

from projects.files.collector import collect
from projects.runs.models import Run
from serving import keys
from serving.actions import deploy
from serving.models import Deployment
from tests.scenes import post


def test_the_api_shows_a_key_once_and_stores_only_its_digest(team, run):
    made = post(team.member, f"runs/{run.pk}/deployments/")
    key = made.pop("key")

    assert made["predict_url"].startswith("http://127.0.0.1:8001/")
    assert made["predict_url"].endswith("/predict")
    assert key[4:-4] not in str(Deployment.objects.values().get())
    assert team.reviewer.api.get(f"/api/v1/deployments/{made['id']}/").json() == made
    for parent in f"runs/{run.pk}", f"projects/{team.project.pk}":
        assert team.reviewer.api.get(f"/api/v1/{parent}/deployments/").json()["results"] == [made]


def test_a_new_key_keeps_the_address(team, deployed):
    replaced = post(team.member, f"deployments/{deployed.pk}/key/")
    assert replaced["predict_url"] == deployed.predict_url
    assert replaced["key"] != deployed.key
    assert Deployment.objects.get().key_digest == keys.digest(replaced["key"])


def test_stopping_and_restarting_keep_the_key(team, deployed):
    assert post(team.member, f"deployments/{deployed.pk}/stop/")["stopped"]
    assert not post(team.member, f"deployments/{deployed.pk}/restart/")["stopped"]
    assert Deployment.objects.get().key_digest == keys.digest(deployed.key)


def test_a_run_without_a_model_cannot_be_deployed(team, run):
    Run.objects.update(predictor="")
    refusal = team.owner.api.post(f"/api/v1/runs/{run.pk}/deployments/")
    assert refusal.status_code == 400
    assert "finished" in refusal.json()["run"][0]


def test_a_reviewer_may_only_look_and_an_outsider_sees_nothing(team, run, deployed):
    own, before = f"deployments/{deployed.pk}/", list(Deployment.objects.values())
    for person, status in (team.reviewer, 403), (team.outsider, 404):
        assert person.api.post(f"/api/v1/runs/{run.pk}/deployments/").status_code == status
        assert person.pages.post(f"/runs/{run.pk}/deploy/").status_code == status
        for change in "key", "stop", "restart":
            assert person.api.post(f"/api/v1/{own}{change}/").status_code == status
            assert person.pages.post(f"/{own}{change}/").status_code == status
    for route in own, f"runs/{run.pk}/deployments/", f"projects/{team.project.pk}/deployments/":
        assert team.outsider.api.get(f"/api/v1/{route}").status_code == 404
    assert team.outsider.pages.get(f"/{own}").status_code == 404
    assert "Replace the key" not in team.reviewer.pages.get(f"/{own}").text
    assert list(Deployment.objects.values()) == before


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
    assert deployed.predictor.name not in collect()
    name = deployed.predictor.name
    deployed.delete()
    assert name in collect()


def test_the_project_panel_takes_one_query(team, run, django_assert_num_queries):
    for _ in range(3):
        deploy(run, by=team.owner.user)
    with django_assert_num_queries(1):
        panel = render_to_string("serving/_project_panel.html", {"project": team.project})
    assert panel.count("is live, with run 1") == 3
