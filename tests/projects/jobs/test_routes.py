import pytest
from django.template.loader import render_to_string

from projects.jobs.claims import claim_next


@pytest.mark.parametrize("action", ["cancel", "retry"])
@pytest.mark.parametrize(("who", "status"), [("outsider", 404), ("reviewer", 403)])
def test_only_the_team_steers_its_jobs(queue, team, action, who, status):
    job, person = queue(), getattr(team, who)
    assert person.pages.post(f"/jobs/{job.pk}/{action}/").status_code == status
    assert person.api.post(f"/api/v1/jobs/{job.pk}/{action}/").status_code == status
    job.refresh_from_db()
    assert job.status == "queued"


def test_an_outsider_cannot_watch(queue, team):
    job = queue()
    assert team.outsider.pages.get(f"/jobs/{job.pk}/progress/").status_code == 404
    assert team.outsider.api.get(f"/api/v1/jobs/{job.pk}/").status_code == 404


def test_the_api_cancels_and_retries(queue, team):
    queue()
    route, api = f"/api/v1/jobs/{queue().pk}/", team.member.api
    assert api.get(route).json()["place"] == 2
    assert api.post(f"{route}retry/").status_code == 400
    assert api.post(f"{route}cancel/").json()["status"] == "cancelled"
    assert api.post(f"{route}retry/").json()["status"] == "queued"


def test_a_finished_job_cannot_be_cancelled(queue, team):
    job = queue()
    claim_next().finish()
    answer = team.member.api.post(f"/api/v1/jobs/{job.pk}/cancel/")
    assert answer.status_code == 400
    assert "already ended" in answer.json()["detail"]


def test_the_fragment_shows_the_place_then_the_stage_then_reloads(
    queue, team, django_assert_num_queries
):
    queue()
    url, pages = f"/jobs/{queue().pk}/progress/", team.reviewer.pages
    with django_assert_num_queries(4):
        assert "number 2 in the queue" in pages.get(url).text
    claim_next().finish()
    claim = claim_next()
    claim.beat(0.4, "Reading <b>.csv")
    assert "Reading &lt;b&gt;.csv" in pages.get(url).text
    assert 'aria-valuenow="40"' in pages.get(url).text
    claim.finish()
    assert pages.get(url)["HX-Refresh"] == "true"


def test_a_button_returns_to_its_page_and_never_leaves_the_site(queue, team):
    job, pages = queue(), team.member.pages
    assert pages.post(f"/jobs/{job.pk}/cancel/", {"next": "/runs/3/"}).url == "/runs/3/"
    away = pages.post(f"/jobs/{job.pk}/retry/", {"next": "//example.org/"})
    assert away.url == team.project.get_absolute_url()


@pytest.mark.parametrize("can_edit", [True, False])
def test_a_failure_is_shown_to_all_and_its_retry_button_to_the_team(queue, rf, can_edit):
    job = queue()
    claim_next().fail("No <rows>.")
    job.refresh_from_db()
    page = render_to_string("jobs/_progress.html", {"job": job, "can_edit": can_edit}, rf.get("/"))
    assert "No &lt;rows&gt;." in page
    assert ("Try again" in page) == can_edit
