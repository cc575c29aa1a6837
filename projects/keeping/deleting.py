"""Deleting a project, and bringing it back."""

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from diagnostics.errors import Refused
from projects.accounts.models import User
from projects.jobs.models import ACTIVE, Status
from projects.jobs.nudges import nudge
from projects.keeping.purging import UNDO_FOR
from projects.semester.handouts import hand_out_open_task
from projects.semester.models import Handout, SharedTask
from projects.teams.access import require
from projects.teams.actions import team_key
from projects.teams.models import Notification, Project


def recently_deleted(user: User) -> QuerySet[Project]:
    """Everyone on a project learns where it went, though only an owner can bring it back."""
    recent = Project.with_deleted.visible_to(user).filter(deleted__gt=timezone.now() - UNDO_FOR)
    return recent.select_related("course", "deleted_by").order_by("-deleted")


def why_not_deleted(project: Project) -> str:
    """Blank if nothing stands in the way."""
    if project.submissions.exists() or project.grades.exists() or project.peer_reviews.exists():
        return "This team has submitted or been graded, so its work stays in the course's record."
    if project.enrolments.filter(dropped=False).exists():
        return "This team has students. Move them to another team first."
    # An assistant who lost their last team would be left reviewing all of them.
    if project.assistants.exists():
        return "This team is given to an assistant. Take it off their list first."
    if task := SharedTask.objects.filter(job__project=project).select_related("course").first():
        return (
            f"The shared task “{task}” of {task.course} is still being made from this project. "
            "Let it finish, or withdraw it."
        )
    return ""


@transaction.atomic
def delete_project(project: Project, *, by: User) -> None:
    _lock(project, by)
    if why := why_not_deleted(project):
        raise Refused(why)
    if project.deleted:
        return
    project.deleted, project.deleted_by = timezone.now(), by
    project.save(update_fields=["deleted", "deleted_by"])
    # The same instant tells them from jobs that someone cancelled.
    project.jobs.filter(status__in=ACTIVE).update(status=Status.CANCELLED, ended=project.deleted)
    # Dropped students remember their team, and must not come back into this one.
    project.enrolments.update(team=None)
    Notification.objects.filter(project=project).delete()


@transaction.atomic
def restore_project(project: Project, *, by: User) -> None:
    _lock(project, by)
    if not project.deleted:
        return
    stopped = project.jobs.filter(status=Status.CANCELLED, ended=project.deleted)
    if stopped.update(status=Status.QUEUED, progress=0, stage="", ended=None):
        transaction.on_commit(nudge)
    if course := project.course:
        if team_key(project.name) in {team_key(team.name) for team in course.projects.all()}:
            project.name = f"{project.name[:90]} (restored {project.pk})"
        if not Handout.objects.filter(task__closed=False, split__project=project).exists():
            hand_out_open_task(course, [project])
    project.deleted = project.deleted_by = None
    project.save(update_fields=["name", "deleted", "deleted_by"])


def _lock(project: Project, by: User) -> None:
    if project.course:
        project.course.lock()
    project.lock()
    project.refresh_from_db()
    require(by, project, "own")
