import secrets
import unicodedata
from dataclasses import dataclass

from django.conf import settings
from django.db import transaction

from diagnostics.errors import Refused
from projects.accounts.actions import clean_address
from projects.accounts.invitations import link_for, mail_link
from projects.accounts.models import User
from projects.courses.models import Course
from projects.teams.access import Right, may, require
from projects.teams.models import Membership, Project, ProjectInvitation, Role
from projects.teams.notifications import welcome

ON_THE_ROSTER = "In a course, a team's members are set on the course's pages."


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
    """In a course the name is the team's on the roster, so only an instructor changes it."""
    require(by, project, "own" if name != project.name else right_to_describe(project, by))
    if project.course:
        require_free_name(project.course, name, but=project)
    project.name, project.about = name, about
    project.save(update_fields=["name", "about"])


def right_to_describe(project: Project, user: User) -> Right:
    return "edit" if project.course and may(user, project, "edit") else "own"


def require_free_name(course: Course, name: str, *, but: Project | None = None) -> None:
    others = course.projects.exclude(pk=but.pk if but else 0).values_list("name", flat=True)
    if team_key(name) in map(team_key, others):
        raise Refused(f"There is a team called “{name}” already.", field="name")


def team_key(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split()).removesuffix(".")


def add_member(project: Project, email: str, role: str, *, by: User) -> Membership | Invited:
    """A verified address joins at once; any other gets this project's own one-time link."""
    require(by, project, "own")
    email = clean_address(email)
    if project.course and role != Role.REVIEWER:
        raise Refused(f"{ON_THE_ROSTER} Only a reviewer can be added here.", field="role")
    if project.memberships.filter(user__email=email).exists():
        raise Refused(f"{email} is on this project already.", field="email")
    project.invitations.filter(email=email).delete()
    if user := User.objects.verified().filter(email=email).first():
        membership, _ = project.memberships.get_or_create(user=user, defaults={"role": role})
        welcome([membership], by=by)
        return membership
    token = secrets.token_urlsafe(32)
    invitation = ProjectInvitation(project=project, email=email, role=role)
    invitation.digest = ProjectInvitation.digest_of(token)
    invitation.mailed = settings.MAIL_CONFIGURED and mail_link(invitation, token, by=by)
    invitation.save()
    return Invited(invitation, None if invitation.mailed else link_for(token))


def withdraw_invitation(invitation: ProjectInvitation, *, by: User) -> None:
    require(by, invitation.project, "own")
    invitation.delete()


@transaction.atomic
def change_role(membership: Membership, role: str, *, by: User) -> None:
    require(by, membership.project, "own")
    if membership.project.course:
        raise Refused(ON_THE_ROSTER, field="role")
    if role != Role.OWNER:
        _keep_an_owner(membership)
    membership.role = role
    membership.save(update_fields=["role"])


@transaction.atomic
def remove_member(membership: Membership, *, by: User) -> None:
    """Anyone may leave. Their work stays with the project."""
    if membership.user != by:
        require(by, membership.project, "own")
    if not membership.project.course:
        _keep_an_owner(membership)
    elif membership.role != Role.REVIEWER:
        raise Refused(ON_THE_ROSTER)
    membership.delete()


def _keep_an_owner(leaving: Membership) -> None:
    leaving.project.lock()
    if not leaving.project.memberships.filter(role=Role.OWNER).exclude(pk=leaving.pk).exists():
        raise Refused("A project needs an owner. Make someone else one first.", field="role")
