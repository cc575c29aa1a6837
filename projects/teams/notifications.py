"""Telling people what someone else did in a project: in the app, and by mail where there is any."""

import threading
from collections.abc import Iterable, Sequence

from django.conf import settings
from django.db.models import Q, QuerySet
from django.template.loader import render_to_string
from django.utils.text import Truncator

from projects.accounts.models import User
from projects.courses.models import Staff
from projects.teams.models import Membership, Notification, Project, Role
from projects.web.mail import FAILURES_IN_A_ROW, post_after_commit, try_mail

SUBJECT_LENGTH = 150

# Releasing a course's grades must not open a connection to the mail server for every team at once.
_ONE_AT_A_TIME = threading.Lock()


def team_of(project: Project) -> QuerySet[User]:
    """Without its reviewers."""
    team = project.memberships.exclude(role=Role.REVIEWER)
    return User.objects.filter(pk__in=team.values("user")).order_by("id")


def staff_of(project: Project) -> QuerySet[User]:
    if project.course_id is None:
        return User.objects.none()
    return User.objects.filter(
        pk__in=Staff.objects.over(project.course_id, project.pk).values("user")
    )


def notify(project: Project, people: Iterable[User], did: str, link: str, *, by: User) -> None:
    """`did` follows the name of `by`: "approved Baseline". `link` is a path on this site.

    It leaves out `by`, and anyone who cannot see the project.
    """
    sees = Q(pk__in=project.memberships.values("user")) | Q(pk__in=staff_of(project).values("pk"))
    told = User.objects.filter(sees, pk__in=[person.pk for person in people])
    text = f"{by} {did}"
    _deliver([Notification(user=it, project=project, text=text, link=link) for it in told], by)


def welcome(memberships: Sequence[Membership], *, by: User) -> None:
    seats = Membership.objects.filter(pk__in=[it.pk for it in memberships])
    _deliver(
        [
            Notification(
                user=seat.user,
                project=seat.project,
                text=f"{by} added you as {'an' if seat.role == Role.OWNER else 'a'} {seat.role}",
                link=seat.project.get_absolute_url(),
            )
            for seat in seats.select_related("user", "project")
        ],
        by,
    )


def forget_unseeable(user: User) -> None:
    """What came from a project that they have since left."""
    user.notifications.exclude(project__in=Project.objects.visible_to(user)).delete()


def choose_mail(user: User, *, wanted: bool) -> None:
    user.wants_mail = wanted
    user.save(update_fields=["wants_mail"])


def _deliver(notifications: list[Notification], by: User) -> None:
    made = Notification.objects.bulk_create(
        it for it in notifications if it.user != by and it.user.is_active
    )
    # An address that was never verified may be someone else's.
    letters = [it for it in made if it.user.wants_mail and it.user.email_verified]
    if settings.MAIL_CONFIGURED and letters:
        post_after_commit(lambda: _mail(letters))


def _mail(letters: Sequence[Notification]) -> None:
    failures = 0
    with _ONE_AT_A_TIME:
        for letter in letters:
            subject = Truncator(f"{letter.project}: {letter.text}").chars(SUBJECT_LENGTH)
            context = {"notification": letter, "site": settings.SITE_URL}
            body = render_to_string("teams/notification.txt", context)
            failures = 0 if try_mail(subject, body, letter.user.email) else failures + 1
            if failures == FAILURES_IN_A_ROW:
                return
