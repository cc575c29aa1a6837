"""Peer review: a team that has submitted reads one other team's snapshot, and nothing else."""

import random
from collections import Counter

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from diagnostics.errors import Refused
from projects.accounts.models import User
from projects.courses.access import require_change
from projects.reviews.models import Comment, Milestone, PeerReview
from projects.teams.notifications import notify_teams


def open_reviews(user: User) -> QuerySet[PeerReview]:
    """Those given to the user's own team. Staff read submissions in their own right."""
    own = PeerReview.objects.filter(
        project__enrolments__user=user, project__enrolments__dropped=False
    )
    return own.filter(submission__milestone__peer_review=True)


def listed_reviews(user: User) -> QuerySet[PeerReview]:
    """The open ones, each with `written`: whether the team has commented yet."""
    reviews = open_reviews(user).select_related("submission__milestone")
    written = Exists(Comment.objects.filter(peer_review=OuterRef("pk")))
    return reviews.defer("submission__stored_snapshot").annotate(written=written)


@transaction.atomic
def assign_peers(milestone: Milestone, *, by: User) -> list[PeerReview]:
    """Pressed again, it serves only the teams that have submitted since."""
    milestone.course.lock()
    require_change(by, milestone.course)
    submitted = list(milestone.submissions.filter(latest=True).defer("stored_snapshot"))
    if len(submitted) < 2:
        raise Refused("Peer review needs submissions from at least two teams.")
    random.shuffle(submitted)
    given = PeerReview.objects.filter(submission__milestone=milestone)
    reviewing = set(given.values_list("project", flat=True))
    readers = Counter(given.values_list("submission__project", flat=True))
    made = []
    for at, own in enumerate(submitted):
        if own.project_id not in reviewing:
            # The next in the ring, unless another has had fewer readers.
            others = submitted[at + 1 :] + submitted[:at]
            other = min(others, key=lambda it: readers[it.project_id])
            readers[other.project_id] += 1
            made.append(PeerReview(submission=other, project_id=own.project_id, by=by))
    PeerReview.objects.bulk_create(made)
    milestone.peer_review = True
    milestone.save(update_fields=["peer_review"])
    links = {review.project_id: review.get_absolute_url() for review in made}
    notify_teams(links, f"asked your team to review another's {milestone}", by=by)
    return made


def end_peer_review(milestone: Milestone, *, by: User) -> None:
    """The comments stay with the teams that received them."""
    require_change(by, milestone.course)
    milestone.peer_review = False
    milestone.save(update_fields=["peer_review"])
