import logging
import secrets
from dataclasses import dataclass

from django.conf import settings
from django.core.mail import send_mail
from django.db import transaction
from django.template.loader import render_to_string
from django.urls import reverse

from diagnostics.errors import Refused
from projects.accounts.actions import clean_address
from projects.accounts.models import User
from projects.teams.access import require
from projects.teams.models import Membership, Project, ProjectInvitation, Role

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Invited:
    invitation: ProjectInvitation
    # For the owner to pass on. None when it went by mail, since seeing it would prove nothing.
    link: str | None


@transaction.atomic
def create_project(name: str, *, about: str = "", by: User) -> Project:
    project = Project.objects.create(name=name, about=about)
    project.memberships.create(user=by, role=Role.OWNER)
    return project


def describe_project(project: Project, name: str, *, about: str, by: User) -> None:
    require(by, project, "own")
    project.name, project.about = name, about
    project.save(update_fields=["name", "about"])


def add_member(project: Project, email: str, role: str, *, by: User) -> Membership | Invited:
    """A verified address joins at once; any other gets this project's own one-time link."""
    require(by, project, "own")
    email = clean_address(email)
    if project.memberships.filter(user__email=email).exists():
        raise Refused(f"{email} is on this project already.", field="email")
    project.invitations.filter(email=email).delete()
    if user := User.objects.verified().filter(email=email).first():
        return project.memberships.get_or_create(user=user, defaults={"role": role})[0]
    token = secrets.token_urlsafe(32)
    link = settings.SITE_URL + reverse("teams:join", args=[token])
    mailed = settings.MAIL_CONFIGURED and _mail_link(project, email, link, by)
    invitation = project.invitations.create(
        email=email, role=role, digest=ProjectInvitation.digest_of(token), mailed=mailed
    )
    return Invited(invitation, None if mailed else link)


def _mail_link(project: Project, email: str, link: str, by: User) -> bool:
    body = render_to_string("teams/invitation.txt", {"project": project, "link": link, "by": by})
    try:
        send_mail("You are invited to a project on ML Rounds", body, None, [email])
    except OSError:
        log.exception("An invitation could not be mailed")
        return False
    return True


@transaction.atomic
def accept_invitation(invitation: ProjectInvitation, *, by: User) -> Membership:
    # Deleting is what spends the link, so of two people holding it only one gets in.
    spent, _ = ProjectInvitation.objects.filter(pk=invitation.pk).delete()
    if not spent:
        raise Refused("This link has been used already. Ask for a new one.")
    if invitation.mailed and by.email == invitation.email:
        User.objects.filter(pk=by.pk).update(email_verified=True)
    memberships = invitation.project.memberships
    return memberships.get_or_create(user=by, defaults={"role": invitation.role})[0]


def withdraw_invitation(invitation: ProjectInvitation, *, by: User) -> None:
    require(by, invitation.project, "own")
    invitation.delete()


@transaction.atomic
def change_role(membership: Membership, role: str, *, by: User) -> None:
    require(by, membership.project, "own")
    if role != Role.OWNER:
        _keep_an_owner(membership)
    membership.role = role
    membership.save(update_fields=["role"])


@transaction.atomic
def remove_member(membership: Membership, *, by: User) -> None:
    """Anyone may leave. Their work stays with the project."""
    if membership.user != by:
        require(by, membership.project, "own")
    _keep_an_owner(membership)
    membership.delete()


def _keep_an_owner(leaving: Membership) -> None:
    leaving.project.lock()
    if not leaving.project.memberships.filter(role=Role.OWNER).exclude(pk=leaving.pk).exists():
        raise Refused("A project needs an owner. Make someone else one first.", field="role")
