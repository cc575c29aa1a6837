"""Telling people what someone else did in a project: in the app, and by mail where there is any."""

from collections.abc import Iterable, Mapping, Sequence

from django.conf import settings
from django.db.models import Q, QuerySet

from projects.accounts.models import User
from projects.courses.models import Staff
from projects.teams.letters import mail_due
from projects.teams.models import Membership, Notification, Project, Role
from projects.web.mail import post_after_commit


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


def notify_teams(links: Mapping[int, str], did: str, *, by: User) -> None:
    """`notify` for the whole of each team at once. `links` are by project id."""
    seats = Membership.objects.filter(project__in=links).exclude(role=Role.REVIEWER)
    told = [
        Notification(
            user=it.user, project_id=it.project_id, text=f"{by} {did}", link=links[it.project_id]
        )
        for it in seats.select_related("user")
    ]
    _deliver(told, by)


def announce(project: Project, text: str, link: str) -> None:
    """Tells the team of something that no person did."""
    told = [Notification(user=it, project=project, text=text, link=link) for it in team_of(project)]
    _deliver(told, None)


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


def _deliver(notifications: list[Notification], by: User | None) -> None:
    told = [it for it in notifications if it.user != by and it.user.is_active]
    for it in told:
        it.by = by
        # An address that was never verified may be someone else's.
        if settings.MAIL_CONFIGURED and it.user.wants_mail and it.user.email_verified:
            it.mail_due = it.created
    Notification.objects.bulk_create(told)
    if any(it.mail_due for it in told):
        post_after_commit(mail_due)
