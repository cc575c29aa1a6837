from datetime import timedelta

import pytest
from django.apps import apps
from django.utils import timezone

from diagnostics.errors import Refused
from projects.accounts.invitations import accept
from projects.files.collector import collect
from projects.jobs.timer import tidy
from projects.keeping.scrubbing import path_to
from projects.semester.sharing import publish_task
from projects.semester.teaming import add_team, move_student
from projects.teams.actions import add_member
from projects.teams.models import Project
from serving.actions import deploy
from serving.predict.routes import read_routes
from tests.access.scene import set_scene
from tests.reviewing import hand_in, plan
from tests.scenes import train


def delete(person, project):
    return person.api.delete(f"/api/v1/projects/{project.pk}/")


def restore(person, project):
    return person.api.post(f"/api/v1/deleted-projects/{project.pk}/restore/")


def let_days_pass(days):
    Project.with_deleted.exclude(deleted=None).update(deleted=timezone.now() - timedelta(days))
    tidy()


def test_a_deleted_project_is_gone_for_everyone_until_an_owner_restores_it(team, run):
    project, (deployment, _) = team.project, deploy(run, by=team.owner.user)
    invited = add_member(project, "new@example.org", "member", by=team.owner.user).invitation
    waiting = project.jobs.create(kind="projects.jobs.gone", subject_id=0)
    cancelled = project.jobs.create(subject_id=0, status="cancelled", ended=timezone.now())
    route = read_routes()[deployment.slug]
    assert delete(team.owner, project).status_code == 204

    assert read_routes() == {}
    assert project.jobs.get(pk=waiting.pk).status == "cancelled"
    assert team.member.api.get("/api/v1/projects/").json()["results"] == []
    assert team.owner.api.get(f"/api/v1/runs/{run.pk}/").status_code == 404
    assert team.member.user.notifications.unread() == 0
    home = team.member.pages.get("/").text
    assert "An owner can bring it back" in home and project.get_absolute_url() not in home
    with pytest.raises(Refused, match="has been deleted"):
        accept(type(invited).objects.get(), by=team.outsider.user)

    people = team.outsider, team.reviewer, team.member, team.owner
    assert [restore(it, project).status_code for it in people] == [404, 403, 403, 200]
    assert read_routes() == {deployment.slug: route}
    assert project.jobs.get(pk=waiting.pk).attempt == 1
    assert project.jobs.get(pk=cancelled.pk).status == "cancelled"
    assert team.member.api.get(f"/api/v1/runs/{run.pk}/").status_code == 200


def test_after_thirty_days_its_rows_and_files_are_freed_and_no_others(
    classroom, jobs_run, settings, tmp_path
):
    settings.MEDIA_ROOT, settings.FILE_GRACE_SECONDS = tmp_path, 0
    owner, ids = set_scene(classroom)["owner"]
    project = Project.objects.get(pk=ids["project"])
    own = {it: f"{path}__in" for it in apps.get_models() if (path := path_to(it, Project))}

    def counts(*projects):
        return [it._base_manager.filter(**{path: projects}).count() for it, path in own.items()]

    collect()
    before, others = counts(project.pk), counts(classroom.red.pk)
    predictor = tmp_path / project.runs.get(pk=ids["run"]).predictor.name
    delete(owner, project)
    let_days_pass(29)
    assert predictor.exists() and project.runs.exists() and sum(before) > 50
    assert len(owner.api.get("/api/v1/deleted-projects/").json()["results"]) == 1

    let_days_pass(30)
    assert not predictor.exists() and not any(counts(project.pk))
    assert counts(classroom.red.pk) == others
    assert restore(owner, project).status_code == 404


def test_a_team_with_students_or_submitted_work_stays(classroom):
    teacher, blue = classroom.instructor, classroom.blue
    assert "has students" in delete(teacher, blue).json()["detail"]
    hand_in(classroom.cy, blue, classroom.course.milestones.create(title="A", due=timezone.now()))
    move_student(classroom.student("cy"), None, by=teacher.user)
    assert "has submitted" in delete(teacher, blue).json()["detail"]


def test_an_emptied_team_leaves_the_board_and_returns_to_the_open_task(classroom, team, split):
    course, teacher, blue = classroom.course, classroom.instructor, classroom.blue
    plan(classroom)
    move_student(classroom.student("cy"), None, by=teacher.user)
    assert delete(teacher, blue).status_code == 204
    for page in "", "teams/", "roster/", "staff/":
        assert "Blue" not in teacher.pages.get(classroom.url(page)).text
    assert list(classroom.teams()) == ["Red"]

    add_member(team.project, teacher.user.email, "owner", by=team.owner.user)
    publish_task(course, split, "Task", by=teacher.user)
    add_team(course, "Blue", by=teacher.user)
    assert restore(teacher, blue).json()["name"] == f"Blue (restored {blue.pk})"
    assert blue.splits.get().handout.task.name == "Task"


def test_a_shared_task_outlives_the_project_that_it_came_from(classroom, team, split, settings):
    settings.FILE_GRACE_SECONDS, teacher = 0, classroom.instructor
    add_member(team.project, teacher.user.email, "owner", by=team.owner.user)
    publish_task(classroom.course, split, "Task", by=teacher.user)
    assert delete(teacher, team.project).status_code == 204
    let_days_pass(31)
    team.owner = classroom.ada
    assert train(team, classroom.red.splits.get()).evaluation.dev_error < 0.5
    assert classroom.course.tasks.get().source is None
