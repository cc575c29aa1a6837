"""Released grades, a row for each student."""

from dataclasses import dataclass

from django.db.models import Sum
from django.http import HttpResponse

from projects.accounts.models import User
from projects.courses.access import require_rank
from projects.courses.models import Course, Enrolment
from projects.reviews.models import Award
from projects.teams.models import Project
from projects.web.spreadsheets import Cell, spreadsheet_response

ABOUT_A_STUDENT = ("Email", "Name", "Student number", "Section", "Team")


@dataclass(frozen=True)
class Line:
    student: Enrolment
    # None where no grade has been released.
    points: list[float | None]

    @property
    def total(self) -> float | None:
        given = [points for points in self.points if points is not None]
        return round(sum(given), 2) if given else None


@dataclass(frozen=True)
class Gradebook:
    # Each milestone that has a rubric, with its full marks.
    columns: list[tuple[str, int]]
    lines: list[Line]


def full_marks(course: Course) -> dict[int, int]:
    graded = course.milestones.filter(criteria__isnull=False).order_by()
    return dict(graded.values_list("id").annotate(Sum("criteria__points")))


def gradebook_of(course: Course, *, by: User) -> Gradebook:
    """An assistant who has teams of their own gets only those teams' students."""
    require_rank(by, course, "staff")
    students = course.enrolments.filter(dropped=False).select_related("team")
    if not course.staff.over_every_team().filter(user=by).exists():
        students = students.filter(team__in=Project.objects.visible_to(by))
    out_of = full_marks(course)
    milestones = list(course.milestones.filter(pk__in=out_of))
    awards = Award.objects.filter(milestone__course=course)
    points = {row[:2]: row[2] for row in awards.values_list("enrolment", "milestone", "points")}
    return Gradebook(
        [(milestone.title, out_of[milestone.pk]) for milestone in milestones],
        [Line(it, [points.get((it.pk, column.pk)) for column in milestones]) for it in students],
    )


def download(course: Course, kind: str, *, by: User) -> HttpResponse:
    book = gradebook_of(course, by=by)
    heads = [*ABOUT_A_STUDENT, *(f"{title} (of {most})" for title, most in book.columns), "Total"]
    return spreadsheet_response(f"{course} grades", kind, heads, map(_cells, book.lines))


def _cells(line: Line) -> list[Cell]:
    it, team = line.student, line.student.team.name if line.student.team else ""
    return [it.email, it.name, it.student_number, it.section, team, *line.points, line.total]
