from dataclasses import dataclass, field

import msgspec
from django.db import models

from projects.courses.models import Enrolment
from projects.reviews.models.plan import Event, Milestone
from projects.teams.models import Project

FORMAT = 1


@dataclass(frozen=True)
class Adjustment:
    points: float
    reason: str


@dataclass(frozen=True)
class Marks:
    # By criterion id, and by enrolment id.
    scores: dict[int, float] = field(default_factory=dict)
    adjustments: dict[int, Adjustment] = field(default_factory=dict)
    format: int = FORMAT

    @property
    def total(self) -> float:
        return round(sum(self.scores.values()), 2)


class Grade(models.Model):
    """One for the whole team. Staff work on the draft; students see only what was released."""

    milestone = models.ForeignKey(Milestone, models.RESTRICT, related_name="grades")
    project = models.ForeignKey(Project, models.CASCADE, related_name="grades")
    stored_draft = models.JSONField(default=dict)
    stored_released = models.JSONField(null=True)
    # Written for the team, and kept here until a decision sends it.
    message = models.TextField(blank=True)
    # Goes up with every change, so that an old page cannot undo a colleague's work.
    edition = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "milestone"], name="one_grade_a_team")
        ]

    def __str__(self) -> str:
        return f"The grade of {self.project} for {self.milestone}"

    @property
    def draft(self) -> Marks:
        return msgspec.convert(self.stored_draft, Marks, str_keys=True)

    @draft.setter
    def draft(self, marks: Marks) -> None:
        self.stored_draft = msgspec.to_builtins(marks, str_keys=True)

    @property
    def released(self) -> Marks | None:
        return msgspec.convert(self.stored_released, Marks | None, str_keys=True)

    @property
    def pending(self) -> bool:
        """Whether the draft holds something that the team has not been given."""
        return self.draft != (self.released or Marks())


class Award(models.Model):
    """One student's released grade. It stays theirs if they change teams."""

    grade = models.ForeignKey(Grade, models.RESTRICT, related_name="awards")
    milestone = models.ForeignKey(Milestone, models.RESTRICT, related_name="awards")
    enrolment = models.ForeignKey(Enrolment, models.CASCADE, related_name="awards")
    points = models.FloatField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["enrolment", "milestone"], name="one_award_a_student")
        ]

    def __str__(self) -> str:
        return f"{self.points:g} for {self.enrolment}"


class GradeChange(Event):
    """The log, which is for staff: it speaks of drafts, and of each student."""

    grade = models.ForeignKey(Grade, models.CASCADE, related_name="changes")
    text = models.TextField()
    is_release = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.text
