"""Assistants and instructors draft a grade, and an instructor releases it."""

from collections.abc import Iterator, Sequence

from django.db import transaction
from django.db.models import Q
from django.urls import reverse

from diagnostics.errors import Refused
from projects.accounts.models import User
from projects.courses.access import require_change
from projects.courses.models import Enrolment
from projects.reviews.models import (
    Adjustment,
    Award,
    Criterion,
    Grade,
    Marks,
    Milestone,
    Submission,
)
from projects.teams.access import require
from projects.teams.models import Project
from projects.teams.notifications import notify


def grade_of(project: Project, milestone: Milestone) -> Grade:
    """Not saved, if nobody has begun it."""
    found = Grade.objects.filter(project=project, milestone=milestone).first() or Grade()
    found.project, found.milestone = project, milestone
    return found


def students_graded(project: Project, milestone: Milestone) -> list[Enrolment]:
    """A student who changed teams is graded with the team that they handed the work in with."""
    signed = Submission.students.through.objects.filter(
        submission__milestone=milestone, submission__latest=True
    )
    # A later submission wins over an earlier, and a grade that is out wins over both.
    team_of = dict(signed.order_by("submission").values_list("enrolment", "submission__project"))
    team_of |= milestone.awards.values_list("enrolment", "grade__project")
    bound = [student for student, team in team_of.items() if team == project.pk]
    students = Enrolment.objects.filter(Q(team=project, dropped=False) | Q(pk__in=bound))
    return [it for it in students if team_of.get(it.pk, project.pk) == project.pk]


@transaction.atomic
def draft_grade(
    project: Project,
    milestone: Milestone,
    marks: Marks,
    *,
    message: str = "",
    edition: int | None = None,
    by: User,
) -> Grade:
    """`edition` is that of the draft which `marks` were made from."""
    require(by, project, "supervise")
    # The course's lock, since the rubric must hold still too.
    milestone.course.lock()
    grade, criteria = grade_of(project, milestone), list(milestone.criteria.all())
    if (marks, message) == (grade.draft, grade.message):
        return grade
    if edition is not None and edition != grade.edition:
        raise Refused(
            "Someone else changed this draft while you had it open. The log below says how. "
            "Send yours again to replace theirs."
        )
    students = students_graded(project, milestone)
    _check(marks, criteria, students)
    changes = "; ".join(_differences(grade.draft, marks, criteria, students))
    grade.draft, grade.message, grade.edition = marks, message, grade.edition + 1
    grade.save()
    if changes:
        grade.changes.create(text=changes, by=by)
    return grade


def _check(marks: Marks, criteria: Sequence[Criterion], students: Sequence[Enrolment]) -> None:
    if marks.scores.keys() - {it.pk for it in criteria}:
        raise Refused("The rubric has changed. Score its present lines.")
    if marks.adjustments.keys() - {it.pk for it in students}:
        raise Refused("Only the students whom this grade is for can have it adjusted.")
    for line in criteria:
        if not 0 <= marks.scores.get(line.pk, 0) <= line.points:
            raise Refused(f"“{line}” takes 0 to {line.points} points.", field=f"score_{line.pk}")
    out_of = sum(line.points for line in criteria)
    for student in students:
        if (adjustment := marks.adjustments.get(student.pk)) is None:
            continue
        if not abs(adjustment.points) <= out_of:
            raise Refused(f"Adjust by at most {out_of} points.", field=f"adjust_{student.pk}")
        if not adjustment.reason:
            raise Refused(f"Say why {student}'s grade differs.", field=f"reason_{student.pk}")


def _differences(
    old: Marks, new: Marks, criteria: Sequence[Criterion], students: Sequence[Enrolment]
) -> Iterator[str]:
    def spell(mark: float | Adjustment | None) -> str:
        if isinstance(mark, Adjustment):
            return f"{mark.points:+g} ({mark.reason})"
        return "none" if mark is None else f"{mark:g}"

    for line in criteria:
        before, after = old.scores.get(line.pk), new.scores.get(line.pk)
        if before != after:
            yield f"{line}: {spell(before)} → {spell(after)}"
    for student in students:
        was, now = old.adjustments.get(student.pk), new.adjustments.get(student.pk)
        if was != now:
            yield f"{student}: {spell(was)} → {spell(now)}"


def unscored(grade: Grade, criteria: Sequence[Criterion]) -> list[Criterion]:
    scores = grade.draft.scores
    return [line for line in criteria if line.pk not in scores or scores[line.pk] > line.points]


@transaction.atomic
def release_grade(project: Project, milestone: Milestone, *, by: User) -> Grade:
    milestone.course.lock()
    require_change(by, milestone.course)
    grade, criteria = grade_of(project, milestone), list(milestone.criteria.all())
    if not criteria:
        raise Refused(f"“{milestone}” has no rubric, so it has no grade.")
    if missing := unscored(grade, criteria):
        raise Refused(f"Score “{missing[0]}” before you release.", field=f"score_{missing[0].pk}")
    marks, students = grade.draft, students_graded(project, milestone)
    if not grade.pending and grade.awards.count() == len(students):
        return grade
    grade.stored_released = grade.stored_draft
    grade.save(update_fields=["stored_released"])
    grade.awards.all().delete()
    Award.objects.bulk_create(
        Award(grade=grade, milestone=milestone, enrolment=it, points=_points(marks, it))
        for it in students
    )
    out_of = sum(line.points for line in criteria)
    grade.changes.create(text=f"Released {marks.total:g} of {out_of}", is_release=True, by=by)
    graded = User.objects.filter(enrolments__in=students)
    link = reverse("reviews:work", args=[project.pk, milestone.pk])
    notify(project, graded, f"released your grade for {milestone}", link, by=by)
    return grade


def _points(marks: Marks, student: Enrolment) -> float:
    adjustment = marks.adjustments.get(student.pk)
    return max(round(marks.total + (adjustment.points if adjustment else 0), 2), 0)


@transaction.atomic
def release_all(milestone: Milestone, *, by: User) -> list[Grade]:
    """Every draft that is fully scored and has not been given out as it stands."""
    milestone.course.lock()
    require_change(by, milestone.course)
    criteria = list(milestone.criteria.all())
    drafts = milestone.grades.select_related("project")
    ready = [grade for grade in drafts if grade.pending and not unscored(grade, criteria)]
    return [release_grade(grade.project, milestone, by=by) for grade in ready]
