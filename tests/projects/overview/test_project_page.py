from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.examples import as_csv, customers
from tests.scenes import make_split, train, upload


def page(team):
    return team.owner.pages.get(team.project.get_absolute_url())


def test_the_next_step_follows_what_the_team_has_made(team, jobs_run):
    steps = [page(team).context["loop"].next.name]
    dataset = upload(team, as_csv(customers()))
    steps.append(page(team).context["loop"].next.name)
    split = make_split(team, dataset)
    steps.append(page(team).context["loop"].next.name)
    train(team, split)
    steps.append(page(team).context["loop"].next.name)
    assert steps == ["data", "goal", "train", "tally"]


def test_the_best_run_is_the_one_with_the_lowest_dev_error(team, split):
    runs = [train(team, split, params={"max_depth": depth}) for depth in (1, 3, 30)]
    best = min(runs, key=lambda run: run.evaluation.report.errors.dev.value)
    assert page(team).context["loop"].best == best


def test_more_runs_cost_no_more_queries(team, split, run, django_assert_num_queries):
    with CaptureQueriesContext(connection) as with_one:
        page(team)
    queries = len(with_one)
    for depth in (1, 2, 3):
        train(team, split, params={"max_depth": depth})
    with django_assert_num_queries(queries):
        page(team)
