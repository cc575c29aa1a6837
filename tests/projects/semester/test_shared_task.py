import io
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from diagnostics.table import Table
from projects.keeping.deleting import delete_project
from projects.semester.leaderboard import leaderboard
from projects.semester.teaming import move_student
from projects.teams.actions import add_member, create_project
from tests.examples import as_csv, customers
from tests.reviewing import hand_in, overfit, plan
from tests.scenes import make_split, post, train, upload

# Sorted by label, as files often are. `tenure` tells the rows apart.
DATA = customers(1_500).drop_duplicates("tenure").sort_values("left")
DATA.insert(0, "customer_id", [f"C{n:05}" for n in range(len(DATA))])


@pytest.fixture
def source(classroom, jobs_run):
    project = create_project("Churn", by=classroom.instructor.user)
    own = SimpleNamespace(owner=classroom.instructor, project=project)
    return make_split(own, upload(own, as_csv(DATA)))


def publish(classroom, source, by=None, **fields):
    page = classroom.url(f"task/new/{source.pk}/")
    body = {"name": "Who leaves?", "looks": 1, "withheld": ["customer_id"], **fields}
    return (by or classroom.instructor).pages.post(page, body)


@pytest.fixture
def task(classroom, source):
    assert publish(classroom, source).status_code == 302
    return classroom.course.tasks.get()


def trained(person, team, model="tree", **recipe):
    return train(SimpleNamespace(owner=person), team.splits.first(), model, **recipe)


def look(person, run):
    return person.api.post(f"/api/v1/runs/{run.pk}/test-looks/")


def test_a_teams_files_hold_no_test_label_and_no_clue_to_one(classroom, source, task):
    split = classroom.red.splits.get()
    table, test = split.dataset.load(), split.load().ids_in("test")
    hidden = table.frame["left"].isna()
    assert sorted(table.frame.index[hidden]) == sorted(test)
    original = source.dataset.load().frame.loc[source.load().ids_in("test")]
    assert sorted(table.frame["tenure"][hidden]) == sorted(original["tenure"])
    assert "customer_id" not in table.frame
    assert not split.dataset.uploads.exists()
    # In the file's order a row's neighbour nearly always has its label.
    labels = table.frame["left"].dropna().to_numpy()
    assert np.mean(labels[1:] == labels[:-1]) < 0.7


def test_the_form_proposes_to_withhold_the_rows_names(classroom, source):
    page = classroom.instructor.pages.get(classroom.url(f"task/new/{source.pk}/"))
    assert page.context["form"].initial["withheld"] == ["customer_id"]


def test_a_look_is_scored_on_the_true_labels_which_stay_unreadable(classroom, task):
    run = trained(classroom.ada, classroom.red)
    score = look(classroom.ada, run).json()["error"]["value"]
    test = run.split.load().ids_in("test")
    said = np.array(["no", "yes"])[run.load_outputs().predictions.of(test).values.astype(int)]
    tenures = run.split.dataset.load().frame.loc[test, "tenure"]
    assert score == pytest.approx(
        np.mean(said != DATA.set_index("tenure").loc[tenures, "left"]), abs=1e-5
    )

    api = classroom.ada.api
    assert api.get(f"/api/v1/runs/{run.pk}/predictions/?part=test").status_code == 403
    download = api.get(f"/api/v1/datasets/{run.split.dataset_id}/rows.csv")
    rows = pd.read_csv(io.BytesIO(download.getvalue())).set_index("row_id")
    assert rows.loc[test, "left"].isna().all()
    for page in (run, run.split, run.split.dataset, classroom.red):
        assert classroom.ada.pages.get(page.get_absolute_url()).status_code == 200


def test_a_team_can_change_neither_the_data_nor_the_split_nor_the_goal(classroom, source, task):
    project, dataset = classroom.red.pk, classroom.red.datasets.get().pk
    for route, body in (
        (f"datasets/{dataset}/splits/", {"seed": 5}),
        (f"datasets/{dataset}/splits/", {"release_seal": True}),
        (f"projects/{project}/goals/", {"target": "plan"}),
        (f"projects/{project}/goals/", {"target": "left", "metric": "log_loss"}),
    ):
        assert classroom.ada.api.post(f"/api/v1/{route}", body).status_code == 403, route
    for route in (f"projects/{project}/datasets/", f"datasets/{dataset}/uploads/"):
        body = {"file": SimpleUploadedFile("more.csv", as_csv(DATA[:50]))}
        assert classroom.ada.api.post(f"/api/v1/{route}", body, "multipart").status_code == 403
    for page in (source, source.dataset):
        assert classroom.ada.pages.get(page.get_absolute_url()).status_code == 404


def test_the_answers_are_opened_only_to_score(classroom, task):
    task.answers_file.storage.delete(task.answers_file.name)
    run = trained(classroom.ada, classroom.red, "linear", curve=True)
    assert run.evaluation.dev_error < 0.4
    with task.table_file.open("rb") as file:
        assert Table.load(file).column("left").missing == run.split.sizes["test"]


def test_a_team_made_later_gets_the_task(classroom, task):
    classroom.import_roster("email\nstranger@example.org\n")
    classroom.outsider.pages.post(classroom.url("teams/"), {"name": "Late"})
    late = classroom.course.projects.get(name="Late")
    assert late.goal.value == task.goal
    assert late.datasets.get().table_file == classroom.red.datasets.get().table_file
    classroom.outsider.pages.post(classroom.url("teams/leave/"))
    assert "Late" not in classroom.teams()


def test_staff_set_the_looks_and_grant_another_with_a_reason(classroom, task):
    first, second, third = (trained(classroom.ada, classroom.red, seed=n) for n in range(3))
    assert [look(classroom.ada, run).status_code for run in (first, second)] == [201, 400]
    page, body = classroom.url("grant-look/"), {"team": classroom.red.pk, "reason": "Wrong run"}
    assert classroom.ada.pages.post(page, body).status_code == 403
    assert classroom.assistant.pages.post(page, body | {"reason": " "}).status_code == 400
    classroom.assistant.pages.post(page, body)
    assert classroom.ben.user.notifications.filter(text__contains="another look").count() == 1
    assert [look(classroom.ada, run).status_code for run in (second, third)] == [201, 400]
    assert classroom.ada.pages.post(classroom.url("task/"), {"looks": 9}).status_code == 403
    classroom.instructor.pages.post(classroom.url("task/"), {"looks": 2})
    assert look(classroom.ada, third).status_code == 201
    assert "Wrong run" in classroom.ada.pages.get(classroom.url("task/")).text
    assert "Wrong run" not in classroom.cy.pages.get(classroom.url("task/")).text


def test_closing_frees_the_goal_and_ends_the_looks_but_not_the_seal(classroom, task):
    run = trained(classroom.ada, classroom.red)
    classroom.instructor.pages.post(classroom.url("task/"), {"close": ""})
    post(classroom.ada, f"projects/{classroom.red.pk}/goals/", {"target": "left", "metric": "f1"})
    assert look(classroom.ada, run).status_code == 403
    again = classroom.ada.api.post(f"/api/v1/datasets/{run.split.dataset_id}/splits/", {})
    assert again.status_code == 403


def test_a_look_at_the_task_is_no_look_at_the_teams_own_data(classroom, task):
    ada, red, final = classroom.ada, classroom.red, plan(classroom).final
    warm_up = trained(ada, red)
    look(ada, warm_up)
    classroom.instructor.pages.post(classroom.url("task/"), {"close": ""})
    own = overfit(ada, red)

    def looked_once(run):
        checklist = hand_in(ada, red, final, run=run.pk).snapshot.checklist
        return next(check.met for check in checklist if check.title == "Test looked at once")

    def report():
        return ada.api.get(f"/api/v1/projects/{red.pk}/report.html").text

    assert not looked_once(own)
    assert f"Diagnosis of run {own.number}" in report()
    assert not ada.pages.get(red.get_absolute_url()).context["loop"].steps[-1].evidence
    assert look(ada, own).status_code == 201
    assert looked_once(own)
    assert "only look at test" in report()


def test_the_leaderboard_has_the_digit_that_one_test_row_moves(classroom, task):
    error = look(classroom.ada, trained(classroom.ada, classroom.red)).json()["error"]
    shown = classroom.cy.pages.get(classroom.url("task/")).text
    assert all(f"{error[it]:.1%}" in shown for it in ("value", "low", "high"))


def test_equal_scores_share_a_rank_earliest_first_and_the_unscored_come_last(classroom, task):
    classroom.import_roster(
        "email,team\nnobody@example.org,Idle\nstranger@example.org,Weak\n", move=True
    )
    weak, good = classroom.course.projects.get(name="Weak"), {"params": {"max_depth": 3}}
    look(classroom.outsider, trained(classroom.outsider, weak, drop=["tenure"]))
    look(classroom.cy, trained(classroom.cy, classroom.blue, **good))
    look(classroom.ada, trained(classroom.ada, classroom.red, **good))
    assert [(place.team.name, place.rank, place.tier) for place in leaderboard(task)] == [
        ("Blue", 1, 1),
        ("Red", 1, 1),
        ("Weak", 3, 2),
        ("Idle", None, None),
    ]
    assert "Two teams cannot be told apart" in classroom.ada.pages.get(classroom.url("task/")).text


def test_a_task_is_not_shared_from_a_project_that_a_student_is_on(classroom, source):
    add_member(source.project, "ada@example.org", "reviewer", by=classroom.instructor.user)
    assert "has every label" in publish(classroom, source).text
    assert publish(classroom, source, by=classroom.ada).status_code == 403
    assert not classroom.course.tasks.exists()


def test_a_quantity_split_by_time_is_shared_with_no_trace_in_its_mean(classroom, jobs_run):
    project = create_project("Bills", by=classroom.instructor.user)
    own = SimpleNamespace(owner=classroom.instructor, project=project)
    dated = DATA.assign(day=pd.date_range("2020-01-01", periods=len(DATA)))
    publish(classroom, make_split(own, upload(own, as_csv(dated)), "bill", {"time": "day"}))
    run = trained(classroom.ada, classroom.red, "linear")
    table, parts = run.split.dataset.load(), run.split.load()
    test_days, train_days = (table.frame.loc[parts.ids_in(it), "day"] for it in ("test", "train"))
    assert train_days.max() < test_days.min()
    unsealed = dated[~dated["day"].isin(test_days)]
    assert table.column("bill").mean == pytest.approx(unsealed["bill"].mean())
    # Bills are made with noise of standard deviation 4.
    assert look(classroom.ada, run).json()["error"]["value"] == pytest.approx(4, abs=0.8)


def test_a_deleted_team_leaves_the_leaderboard_with_its_look(classroom, task):
    assert look(classroom.cy, trained(classroom.cy, classroom.blue)).status_code == 201
    move_student(classroom.student("cy"), classroom.red, by=classroom.instructor.user)
    delete_project(classroom.blue, by=classroom.instructor.user)
    shown = classroom.ada.pages.get(classroom.url("task/")).context
    assert (shown["places"], shown["unscored"]) == ([], [classroom.red])
