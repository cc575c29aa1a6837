"""Making and changing a course's milestones."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from django.db import transaction
from django.urls import reverse

from diagnostics.errors import Refused
from projects.accounts.models import User
from projects.courses.access import require_change
from projects.courses.models import Course
from projects.reviews.deadlines import spell
from projects.reviews.models import Criterion, Extension, Milestone, SavedComment
from projects.reviews.ready_plan import STAGES
from projects.teams.access import require
from projects.teams.models import Project
from projects.teams.notifications import notify, team_of

END_OF_DAY = time(23, 59)
LENGTH = sum(stage.length for stage in STAGES)


@dataclass(frozen=True)
class RubricLine:
    title: str
    points: int
    # The criterion that it was, so that draft scores follow a change of wording.
    id: int | None = None


@transaction.atomic
def start_plan(course: Course, start: date, end: date, *, by: User) -> list[Milestone]:
    course.lock()
    require_change(by, course)
    if course.milestones.exists():
        raise Refused("This course has milestones already. Edit those, or add to them.")
    if (days := (end - start).days) < LENGTH:
        raise Refused(f"Leave at least {LENGTH} days between the start and the end.", field="end")
    made, passed = [], 0
    for stage in STAGES:
        passed += stage.length
        day = start + timedelta(days=round(days * passed / LENGTH))
        milestone = course.milestones.create(
            title=stage.title,
            brief=stage.brief,
            due=datetime.combine(day, END_OF_DAY, course.zone),
            checks=stage.checks,
            asks_approach=stage.asks_approach,
            asks_run=stage.asks_run,
            asks_diagnosis=stage.asks_diagnosis,
        )
        _write_rubric(milestone, [RubricLine(*line) for line in stage.rubric.items()])
        made.append(milestone)
    return made


@transaction.atomic
def save_milestone(milestone: Milestone, rubric: Sequence[RubricLine], *, by: User) -> None:
    milestone.course.lock()
    require_change(by, milestone.course)
    milestone.asks_run |= milestone.asks_diagnosis
    milestone.save()
    before = dict(milestone.criteria.values_list("id", "points"))
    same = len(rubric) == len(before) and {line.id: line.points for line in rubric} == before
    if not same and milestone.grades.filter(stored_released__isnull=False).exists():
        raise Refused(
            "Grades for this milestone have been released, so its rubric can be reworded but "
            "must keep its lines and their points."
        )
    _write_rubric(milestone, rubric)


def _write_rubric(milestone: Milestone, rubric: Sequence[RubricLine]) -> None:
    old = milestone.criteria.in_bulk()
    for line in rubric:
        criterion = old.pop(line.id, None) or Criterion(milestone=milestone)
        criterion.title, criterion.points = line.title, line.points
        criterion.save()
    if not old:
        return
    milestone.criteria.filter(pk__in=old).delete()
    for grade in milestone.grades.all():
        draft = grade.draft
        for gone in old:
            draft.scores.pop(gone, None)
        grade.draft = draft
        grade.save(update_fields=["stored_draft"])


@transaction.atomic
def remove_milestone(milestone: Milestone, *, by: User) -> None:
    require_change(by, milestone.course)
    if milestone.submissions.exists() or milestone.grades.exists():
        raise Refused(f"“{milestone}” has submissions or grades, so it cannot be removed.")
    milestone.delete()


def extend(
    milestone: Milestone, project: Project, due: datetime | None, *, reason: str = "", by: User
) -> Extension:
    """No date withdraws the team's extension."""
    require(by, project, "supervise")
    if due and due <= milestone.due:
        usual = spell(milestone.due, milestone.course.zone)
        raise Refused(f"An extension must end after the deadline, {usual}.", field="due")
    extension = milestone.extensions.create(project=project, due=due, reason=reason, by=by)
    until = spell(due or milestone.due, milestone.course.zone)
    did = f"{'extended' if due else 'withdrew your extension for'} {milestone}: it is due {until}"
    link = reverse("reviews:work", args=[project.pk, milestone.pk])
    notify(project, team_of(project), did, link, by=by)
    return extension


def copy_plan(old: Course, new: Course, shift: timedelta) -> None:
    for milestone in old.milestones.all():
        rubric = [RubricLine(it.title, it.points) for it in milestone.criteria.all()]
        # Added in the course's zone, so 23:59 stays 23:59 when the clocks have changed between.
        milestone.due = milestone.due.astimezone(old.zone) + shift
        milestone.pk, milestone.course, milestone.peer_review = None, new, False
        milestone.save(force_insert=True)
        _write_rubric(milestone, rubric)
    SavedComment.objects.bulk_create(
        SavedComment(course=new, text=saved.text) for saved in old.saved_comments.all()
    )
