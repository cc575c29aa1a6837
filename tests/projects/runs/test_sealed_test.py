import pytest

from projects.datasets.seal import visible_table
from projects.runs.comparing import changed_rows
from projects.runs.rows import visible_rows
from tests.scenes import make_split, post, train


def on_test(person, run):
    return person.api.get(f"/api/v1/runs/{run.pk}/predictions/?part=test")


def look(person, run):
    return person.api.post(f"/api/v1/runs/{run.pk}/test-looks/")


def test_test_predictions_open_only_for_the_run_that_was_looked_at(team, split, run):
    other = train(team, split, "linear")
    assert on_test(team.owner, run).status_code == 403
    error = look(team.member, run).json()["error"]["value"]
    rows = on_test(team.owner, run).json()["results"]
    assert error == pytest.approx(
        sum(row["actual"] != row["predicted"] for row in rows) / len(rows)
    )
    assert on_test(team.owner, other).status_code == 403


def test_a_team_has_one_look_and_asking_for_it_again_is_free(team, split, run):
    first = look(team.member, run).json()
    assert first["by"] == "member@example.org"
    assert look(team.owner, run).json() == first
    assert "used its look" in look(team.owner, train(team, split, "linear")).json()["detail"]


def test_a_reviewer_cannot_spend_the_look(team, run):
    assert look(team.reviewer, run).status_code == 403
    assert not team.project.test_looks.exists()


def test_a_failed_run_costs_no_look(team, split):
    body = {"model": "tree", "drop": ["tenure", "calls", "plan", "bill"]}
    failed = team.owner.api.post(f"/api/v1/splits/{split.pk}/runs/", body).json()
    assert team.owner.api.post(f"/api/v1/runs/{failed['id']}/test-looks/").status_code == 400
    assert not team.project.test_looks.exists()


def test_a_later_split_keeps_test_rows_in_test(team, dataset, run):
    again = make_split(team, dataset, plan={"seed": 5}).load()
    first = run.split.load()
    assert set(first.ids_in("test")) <= set(again.ids_in("test"))
    assert set(first.ids_in("dev")) != set(again.ids_in("dev"))


def test_the_visible_table_lacks_exactly_the_test_labels(team, dataset, run):
    labels = visible_table(dataset).frame["left"]
    assert list(labels.index[labels.isna()]) == list(run.split.load().ids_in("test"))


def test_the_page_shows_the_score_only_after_the_look(team, run):
    assert "Test error" not in team.owner.pages.get(run.get_absolute_url()).text
    post(team.owner, f"runs/{run.pk}/test-looks/")
    assert "Test error" in team.reviewer.pages.get(run.get_absolute_url()).text


def test_an_earlier_run_shows_no_row_that_a_later_split_has_sealed(team, dataset):
    split = make_split(team, dataset, plan={"test": 0})
    first, second = train(team, split), train(team, split, "linear")
    sealed = set(make_split(team, dataset, plan={"test": 0.4, "seed": 1}).load().ids_in("test"))
    for part in "train", "dev":
        shown = {row.id for row in visible_rows(first, part)[:]}
        assert shown == set(split.load().ids_in(part)) - sealed
    dev = split.load().ids_in("dev").tolist()
    assert {it.row.id for it in changed_rows(first, second, dev)} == set(dev) - sealed != set(dev)
