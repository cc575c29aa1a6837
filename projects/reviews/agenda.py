"""A team's milestones, as one of its students sees them."""

from dataclasses import dataclass

from projects.accounts.models import User
from projects.reviews.deadlines import Due, dues_of, what_is_due
from projects.reviews.gradebook import full_marks
from projects.reviews.models import Award, PeerReview
from projects.reviews.peers import listed_reviews
from projects.teams.models import Project


@dataclass(frozen=True)
class Item:
    due: Due
    # The reader's own released grade.
    points: float | None
    out_of: int | None


@dataclass(frozen=True)
class Agenda:
    items: list[Item]
    pressing: list[Due]
    peer_reviews: list[PeerReview]

    @property
    def graded(self) -> bool:
        return any(item.points is not None for item in self.items)


def agenda_of(project: Project, reader: User) -> Agenda | None:
    if not project.course or not (dues := dues_of(project)):
        return None
    out_of = full_marks(project.course)
    points = dict(Award.objects.filter(enrolment__user=reader).values_list("milestone", "points"))
    return Agenda(
        [Item(due, points.get(due.milestone.pk), out_of.get(due.milestone.pk)) for due in dues],
        [] if project.course.archived else what_is_due(dues),
        list(listed_reviews(reader).filter(project=project)),
    )
