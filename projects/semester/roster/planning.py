"""What importing a roster would change. Nothing is written here."""

from dataclasses import dataclass, field

from projects.courses.models import Course, Enrolment
from projects.semester.roster.reading import Problem, Roster, Student
from projects.teams.actions import team_key

DETAILS = ("name", "student_number", "section")

Pair = tuple[Enrolment, Student]


@dataclass(frozen=True)
class Plan:
    added: list[Student] = field(default_factory=list)
    restored: list[Pair] = field(default_factory=list)
    # The file has another name, number or section for them. An empty cell changes nothing.
    updated: list[Pair] = field(default_factory=list)
    # They have no team, and the file gives them one.
    placed: list[Pair] = field(default_factory=list)
    # These two happen only to those whom the instructor chooses.
    movable: list[Pair] = field(default_factory=list)
    absent: list[Enrolment] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)

    @property
    def changes_anything(self) -> bool:
        return any(
            (self.added, self.restored, self.updated, self.placed, self.movable, self.absent)
        )


def plan_import(course: Course, roster: Roster) -> Plan:
    plan = Plan(problems=list(roster.problems))
    enrolled = {it.email: it for it in course.enrolments.select_related("team", "user")}
    staff = {
        *course.staff.values_list("user__email", flat=True),
        *course.invitations.filter(enrolment=None).values_list("email", flat=True),
    }
    for student in roster.students:
        known = enrolled.pop(student.email, None)
        if student.email in staff or (known and known.user and known.user.email in staff):
            why = f"{student.email} is on the course's staff, and is left out."
            plan.problems.append(Problem(student.line, why))
        elif known is None:
            plan.added.append(student)
        else:
            _compare(known, student, plan)
    plan.problems.sort(key=lambda problem: problem.line or 0)
    # A row that could not be read at all might be anyone's.
    if all(problem.line is not None for problem in roster.problems):
        doubtful = set(roster.doubtful)
        plan.absent.extend(
            known
            for known in enrolled.values()
            if not known.dropped and not _might_be_in(doubtful, known)
        )
    return plan


def _compare(known: Enrolment, student: Student, plan: Plan) -> None:
    if known.dropped:
        plan.restored.append((known, student))
    if any(getattr(student, name) not in ("", getattr(known, name)) for name in DETAILS):
        plan.updated.append((known, student))
    if student.team and known.team is None:
        plan.placed.append((known, student))
    elif student.team and known.team and team_key(student.team) != team_key(known.team.name):
        plan.movable.append((known, student))


def _might_be_in(cells: set[str], known: Enrolment) -> bool:
    return not cells.isdisjoint(
        (known.email, known.name.casefold(), known.student_number.casefold())
    )
