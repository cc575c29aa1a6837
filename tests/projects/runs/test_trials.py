import pytest
from scipy.stats import binomtest

from projects.runs.models import Run
from projects.runs.rows import predicted_rows
from tests.examples import as_csv, customers
from tests.scenes import make_split, post, train, upload


def test_advice_opens_a_run_that_then_says_whether_the_gap_moved(team, jobs_run):
    split = make_split(team, upload(team, as_csv(customers(1_500))), reference=0.1)
    run = train(team, split)
    place, advice = next(it for it in enumerate(run.evaluation.report.advice) if it[1].run)
    assert f"advice={place}" in team.member.pages.get(run.get_absolute_url()).text

    page = f"/splits/{split.pk}/runs/new/?like={run.number}&advice={place}"
    shown = {
        it.name: it.value() for it in team.member.pages.get(page).context["form"] if it.value()
    }
    done = team.member.pages.post(page, shown | {"seed": 0}, follow=True)
    by_page = done.context["run"]
    assert len(by_page.recipe.params) == 1
    assert by_page.hypothesis == advice.hypothesis
    assert "The variance gap narrowed" in done.text

    by_api = Run.objects.get(pk=post(team.owner, f"runs/{run.pk}/trials/", {"advice": place})["id"])
    assert (by_api.recipe, by_api.evaluation.outcome) == (by_page.recipe, "worked")
    refused = team.owner.api.post(f"/api/v1/runs/{run.pk}/trials/", {"advice": 40})
    assert list(refused.json()) == ["advice"]


def test_class_weights_and_a_tuned_threshold_can_be_asked_for_either_way(team, split):
    typed = {"class_weight": "balanced", "tune_threshold": "on", "seed": 0}
    team.member.pages.post(f"/splits/{split.pk}/runs/new/?model=linear", typed)
    sent = train(team, split, "linear", params={"class_weight": "balanced"}, tune_threshold=True)
    assert sent.recipe.tune_threshold
    assert Run.objects.get(number=1).recipe == sent.recipe


def test_a_comparison_lists_the_rows_fixed_and_broken(team, split, run):
    later = train(team, split, params={"max_depth": 3}, parent_run=run.pk)
    old, new = (
        {row.id for row in predicted_rows(it, "dev")[:] if row.actual != row.predicted}
        for it in (run, later)
    )
    said = team.reviewer.api.get(f"/api/v1/runs/{later.pk}/against/{run.pk}/").json()
    assert (set(said["fixed"]), set(said["broken"])) == (old - new, new - old)
    assert said["p_value"] == pytest.approx(binomtest(len(old - new), len(old ^ new)).pvalue)
    assert said["differences"] == [{"what": "max_depth", "first": "none", "second": "3"}]
    page = team.reviewer.pages.get(f"/projects/{team.project.pk}/runs/compare/")
    assert page.context["rows"]
    assert all(it.before != it.row.actual == it.row.predicted for it in page.context["rows"])
    assert said["sentence"] == later.evaluation.outcome_sentence


def test_the_final_test_counts_every_model_that_dev_had_judged(team, split, run):
    post(
        team.owner,
        f"runs/{run.pk}/analyses/",
        {"kind": "sweep", "knob": "max_depth", "values": [1, 2]},
    )
    assert team.owner.api.get(f"/api/v1/runs/{run.pk}/").json()["test"] is None
    post(team.owner, f"runs/{run.pk}/test-looks/")
    train(team, split, "linear")
    assert team.owner.api.get(f"/api/v1/runs/{run.pk}/").json()["test"]["dev_uses"] == 3
    post(team.owner, f"projects/{team.project.pk}/goals/", {"target": "left", "metric": "f1"})
    page = team.reviewer.pages.get(run.get_absolute_url())
    assert "consulted 3 times" in page.text
    # A look in one metric is no rung on a ladder in another.
    assert "the final look" not in page.text


def test_every_chart_on_a_runs_pages_is_drawn(team, split):
    run = train(team, split, "boosting", params={"max_iter": 5}, curve=True)
    pages = "".join(
        team.reviewer.pages.get(f"/runs/{run.pk}/{tab}").text for tab in ("", "scores/")
    )
    assert "the verdict rests on the out-of-fold error" in pages
    for name in ("ladder", "curve", "loss", "confusion", "roc", "precision-recall", "calibration"):
        link = f"/runs/{run.pk}/charts/{name}.svg"
        assert link in pages
        assert team.reviewer.pages.get(link).text.startswith("<svg")
