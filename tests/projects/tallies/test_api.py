import krippendorff
import numpy as np
import pytest
from pytest import approx

from diagnostics import limits
from projects.tallies import sampling
from tests.scenes import make_split, post, train
from tests.tallying import answer, mark, page, start


def dev_rows(team, run):
    return team.owner.api.get(f"/api/v1/runs/{run.pk}/predictions/?part=dev").json()["results"]


def test_a_sample_holds_only_dev_errors_and_extends_to_all_of_them(team, run):
    errors = {row["id"] for row in dev_rows(team, run) if row["actual"] != row["predicted"]}
    made = post(team.reviewer, f"runs/{run.pk}/tallies/", {"size": 5, "categories": ["a"]})
    assert len(made["items"]) == 5

    route = f"tallies/{made['id']}/items/"
    assert post(team.reviewer, route, {"size": 100})["items"][:5] == made["items"]
    rows = [item["row"] for item in team.member.api.get(f"/api/v1/{route}").json()["results"]]
    assert sorted(rows) == sorted(errors)
    assert "no more dev errors" in team.member.api.post(f"/api/v1/{route}").json()["size"][0]


def test_half_the_errors_leave_half_the_error(team, run, tally):
    assert answer(team.owner, tally)["categories"]["blurry"]["ceiling"] is None
    for number in range(1, 9):
        assert mark(team.owner, tally, number, *["blurry"] * (number % 2)).status_code == 200

    said = answer(team.reviewer, tally)
    blurry, dark = said["categories"]["blurry"], said["categories"]["dark"]
    assert (said["reviewed"], said["agreement"]) == (8, None)
    assert (blurry["share"], blurry["low"], blurry["high"]) == approx(
        (0.5, 0.2152, 0.7848), abs=1e-4
    )
    assert blurry["ceiling"] == approx(run.evaluation.dev_error / 2)
    assert (dark["share"], dark["ceiling"]) == approx((0, run.evaluation.dev_error))


def test_a_second_reviewer_keeps_a_separate_opinion_and_the_example_counts_once(team, tally):
    first, second = [1, 1, 0, 0, 1, np.nan], [1, 0, 0, 0, 1, 1]
    for person, votes in ((team.owner, first), (team.reviewer, second)):
        for number, vote in enumerate(votes, 1):
            if not np.isnan(vote):
                mark(person, tally, number, *["blurry"] * vote)

    said = answer(team.member, tally)
    assert (said["reviewed"], said["disputed"]) == (6, [2])
    assert said["categories"]["blurry"]["share"] == approx(3.5 / 6)
    assert said["agreement"] == approx(
        krippendorff.alpha([first, second], level_of_measurement="nominal")
    )


def test_a_stale_version_is_refused_but_the_same_mark_sent_twice_is_not(team, tally):
    assert mark(team.owner, tally, 1, "blurry", version=0).json()["version"] == 1
    assert mark(team.owner, tally, 1, "blurry", version=0).json()["version"] == 1
    assert mark(team.owner, tally, 1, "dark", version=0).status_code == 409
    assert mark(team.owner, tally, 1, "Dark", note="why").json()["categories"] == ["dark"]
    assert mark(team.owner, tally, 1).json()["note"] == "why"


@pytest.mark.parametrize(
    ("body", "field"),
    [
        ({"size": 0}, "size"),
        ({"size": limits.TALLY_EXAMPLES + 1}, "size"),
        ({"categories": "blurry"}, "categories"),
        ({"categories": ["x" * 61]}, "categories"),
        ({"categories": [str(n) for n in range(41)]}, "categories"),
    ],
)
def test_a_bad_tally_is_refused_by_field(team, run, body, field):
    reply = team.owner.api.post(f"/api/v1/runs/{run.pk}/tallies/", body)
    assert (reply.status_code, list(reply.json())) == (400, [field])
    assert not run.tallies.exists()


def test_an_unknown_category_is_refused_and_the_known_ones_named(team, tally):
    assert "“blurry”, “dark”" in mark(team.owner, tally, 1, "blury").json()["categories"][0]
    assert answer(team.owner, tally)["reviewed"] == 0


def test_an_outsider_finds_nothing(team, run, tally):
    assert mark(team.outsider, tally, 1).status_code == 404
    for route in (
        f"runs/{run.pk}/tallies",
        *(f"tallies/{tally.pk}/{it}" for it in ("items", "categories")),
    ):
        assert team.outsider.api.get(f"/api/v1/{route}/").status_code == 404
        assert team.outsider.api.post(f"/api/v1/{route}/", {"name": "x"}).status_code == 404
    pages = ["", "chart.svg", "sheet.csv", "resume/", "examples/1/", "cards/?n=1", "grid/"]
    for path in [*pages, "disagreements/", "runs/1/"]:
        assert team.outsider.pages.get(f"/tallies/{tally.pk}/{path}").status_code == 404
        assert team.reviewer.pages.get(f"/tallies/{tally.pk}/{path}").status_code in (200, 302)
    for path in ("extend/", "examples/1/mark/", "categories/"):
        assert team.outsider.pages.post(f"/tallies/{tally.pk}/{path}").status_code == 404
    assert team.outsider.pages.get(f"/categories/{tally.categories.first().pk}/").status_code == 404


def test_a_category_made_of_rows_is_counted_over_all_errors(team, run, tally):
    rows = dev_rows(team, run)
    basic = [row["id"] for row in rows if row["inputs"]["plan"] == "basic"]
    post(team.member, f"tallies/{tally.pk}/categories/", {"name": "basic plan", "rows": basic})
    left = sum(row["actual"] != row["predicted"] and row["id"] not in basic for row in rows)
    assert answer(team.owner, tally)["categories"]["basic plan"]["ceiling"] == approx(
        left / len(rows)
    )
    assert mark(team.owner, tally, 1, "basic plan").status_code == 400


def test_under_auc_the_ceiling_is_an_error_rate_and_the_page_says_so(team, dataset):
    run = train(team, make_split(team, dataset, metric="roc_auc"), "linear")
    tally = start(team.owner, run)
    mark(team.owner, tally, 1, "dark")
    rows, said = dev_rows(team, run), answer(team.owner, tally)
    assert said["metric"] == "accuracy"
    assert said["dev_error"] == approx(np.mean([it["actual"] != it["predicted"] for it in rows]))
    assert "these ceilings are in error rate" in page(team.owner, tally.get_absolute_url())


def test_for_a_quantity_the_share_is_of_the_loss(team, dataset):
    run = train(team, make_split(team, dataset, "bill"), "linear")
    tally = start(team.owner, run, size=20)
    for number in range(1, 21):
        mark(team.owner, tally, number, *["dark"] * (number % 2))
    dark = answer(team.owner, tally)["categories"]["dark"]
    assert dark["ceiling"] == approx(run.evaluation.dev_error * np.sqrt(1 - dark["share"]))
    assert " too " in page(team.owner, f"/tallies/{tally.pk}/examples/1/")


def test_examples_of_a_large_table_are_prepared_by_a_job(team, run, monkeypatch):
    monkeypatch.setattr(sampling, "QUICK_CELLS", 0)
    made = team.reviewer.api.post(f"/api/v1/runs/{run.pk}/tallies/", {"size": 5}).json()
    tally = run.tallies.get()
    assert len(made["items"]) == 5
    assert tally.job.status == "done"
    assert [item.example.row for item in tally.items.all()] == [it.row for it in tally.items.all()]
