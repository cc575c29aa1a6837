"""Comments and decisions."""

from collections import defaultdict
from collections.abc import Iterable

from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse

from diagnostics.errors import Refused
from projects.accounts.models import User
from projects.courses.access import require_change
from projects.courses.models import Course
from projects.reviews.models import Comment, Decision, PeerReview, State, Submission
from projects.teams.access import require
from projects.teams.models import Project
from projects.teams.notifications import notify, team_of


def add_comment(
    submission: Submission,
    part: str,
    text: str,
    *,
    thread: int | None = None,
    as_peer: PeerReview | None = None,
    by: User,
) -> Comment:
    if as_peer:
        require(by, as_peer.project, "edit")
    else:
        require(by, submission.project, "review")
    comment = Comment(submission=submission, part=part, text=text, peer_review=as_peer, by=by)
    if thread:
        first = (as_peer or submission).comments.filter(pk=thread, thread=None).first()
        if first is None:
            raise Refused("There is no such thread to reply to.", field="thread")
        comment.thread, comment.part, comment.peer_review = first, first.part, first.peer_review
    comment.save()
    _tell_of(comment, by)
    return comment


def _tell_of(comment: Comment, by: User) -> None:
    """The team, whoever else has written in the thread, and the team that began it as peers."""
    submission, did = comment.submission, f"commented on {comment.submission}"
    people = [*team_of(submission.project)]
    if first := comment.thread:
        people += [it.by for it in (first, *first.replies.select_related("by")) if it.by]
    notify(submission.project, people, did, comment.get_absolute_url(), by=by)
    if first and (peers := comment.peer_review) and submission.milestone.peer_review:
        link = peers.get_absolute_url()
        notify(peers.project, team_of(peers.project), "replied in your peer review", link, by=by)


def threads_by_part(comments: Iterable[Comment]) -> dict[str, list[list[Comment]]]:
    """Takes them oldest first."""
    threads: dict[int, list[Comment]] = {}
    for comment in comments:
        threads.setdefault(comment.thread_id or comment.pk, []).append(comment)
    parts = defaultdict(list)
    for thread in threads.values():
        parts[thread[0].part].append(thread)
    return dict(parts)


def keep_comment(course: Course, text: str, *, by: User) -> None:
    require_change(by, course, "staff")
    if not course.saved_comments.filter(text=text).exists():
        course.saved_comments.create(text=text)


def forget_comment(course: Course, pk: int, *, by: User) -> None:
    require_change(by, course, "staff")
    course.saved_comments.filter(pk=pk).delete()


@transaction.atomic
def decide(submission: Submission, state: State, message: str = "", *, by: User) -> Decision:
    require(by, submission.project, "supervise")
    submission.project.lock()
    submission.refresh_from_db(fields=["latest"])
    if not submission.latest:
        raise Refused("The team has submitted a newer version. Read that one before you decide.")
    if state == State.CHANGES and not message and not submission.comments.filter(by=by).exists():
        raise Refused("Say what to change, here or in a comment.", field="message")
    submission.state = state
    submission.save(update_fields=["state"])
    did = f"{'approved' if state == State.APPROVED else 'asked for changes to'} {submission}"
    notify(
        submission.project, team_of(submission.project), did, submission.get_absolute_url(), by=by
    )
    return submission.decisions.create(state=state, message=message, by=by)


def next_to_review(
    teams: QuerySet[Project] | None, project: Project, milestone: int
) -> tuple[str, int]:
    """The link to the waiting work after this team's, a milestone at a time, and how many wait.

    `teams` narrows it from the whole course.
    """
    waiting = Submission.objects.filter(
        milestone__course=project.course_id, latest=True, state=State.WAITING
    )
    if teams is not None:
        waiting = waiting.filter(project__in=teams)
    places = set(waiting.values_list("milestone", "project")) - {(milestone, project.pk)}
    if not places:
        return "", 0
    at, team = min(places, key=lambda it: (it[0] != milestone, it[1] < project.pk, it))
    return reverse("reviews:work", args=[team, at]), len(places)
