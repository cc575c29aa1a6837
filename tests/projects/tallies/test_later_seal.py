"""A later split takes some of a run's train and dev rows for test."""

from types import SimpleNamespace

import pytest

from tests.scenes import make_split, train
from tests.tallying import start


@pytest.fixture
def scene(team, dataset):
    run = train(team, make_split(team, dataset, plan={"test": 0}))
    tally = start(team.owner, run, size=2)
    later = make_split(team, dataset, plan={"test": 0.4, "seed": 1})
    dev, sealed = set(run.split.load().ids_in("dev")), set(later.load().ids_in("test"))
    return SimpleNamespace(run=run, tally=tally, dev=dev, sealed=sealed)


def test_browsing_the_run_shows_none_of_them(team, scene):
    at, open_rows = f"/runs/{scene.run.pk}", scene.dev - scene.sealed
    listed = team.owner.api.get(f"/api/v1{at}/examples/?show=all").json()["results"]
    assert {row["id"] for row in listed} == open_rows
    assert f"{len(open_rows)} dev rows match" in team.owner.pages.get(f"{at}/patterns/").text
    assert team.owner.pages.get(f"{at}/rows/{min(scene.dev & scene.sealed)}/").status_code == 404
    for row in sorted(open_rows)[:4]:
        example = team.owner.pages.get(f"{at}/rows/{row}/").context["example"]
        assert example.neighbours
        assert scene.sealed.isdisjoint(it.row for it in example.neighbours)


def test_no_new_sample_is_drawn_from_the_run(team, scene):
    for route, body in [
        (f"runs/{scene.run.pk}/tallies/", {}),
        (f"tallies/{scene.tally.pk}/items/", {}),
        (f"runs/{scene.run.pk}/labellings/", {"kind": "queue"}),
        (f"runs/{scene.run.pk}/labellings/", {"kind": "humans"}),
    ]:
        reply = team.owner.api.post(f"/api/v1/{route}", body)
        assert (reply.status_code, "A later split has sealed" in reply.text) == (400, True)
