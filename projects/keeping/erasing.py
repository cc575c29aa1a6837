"""Erasing an account.

Its row stays, nameless and shut, because tallies and studies count each person's answers apart:
without it, teammates' figures would change.
"""

import uuid

from allauth.account.models import EmailAddress
from allauth.socialaccount.models import SocialAccount
from django.apps import apps
from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.models import Session
from django.core.cache import cache
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from diagnostics.errors import Refused
from projects.accounts.actions import clean_address, revoke_tokens
from projects.accounts.models import User
from projects.courses.models import Course, Enrolment, Staff, StaffRole
from projects.keeping.purging import purge
from projects.keeping.scrubbing import Scrubber, path_to, scrub
from projects.semester.models import CourseInvitation
from projects.tallies.models import Item, Tally
from projects.teams.models import (
    Membership,
    NextStep,
    Notification,
    Project,
    ProjectInvitation,
    Role,
)


def account_of(email: str, *, or_invited: bool = False) -> User:
    """Someone who is only on a roster or invited gets an account, to be erased like any other."""
    address = clean_address(email)
    if user := User.objects.filter(email=address).first():
        return user
    listing = Enrolment.objects, CourseInvitation.objects, ProjectInvitation.objects
    if or_invited and any(rows.filter(email=address).exists() for rows in listing):
        return User.objects.create(email=address)
    raise Refused(f"There is no account for {address}.")


def projects_alone(user: User) -> QuerySet[Project]:
    """Those that go with the account, since nobody else could open them."""
    seats = Membership.objects.filter(project=OuterRef("pk"))
    return Project.with_deleted.filter(
        Exists(seats.filter(user=user)), ~Exists(seats.exclude(user=user)), course=None
    )


def why_not_erased(user: User, *, by_operator: bool = False) -> str:
    """Blank if nothing stands in the way."""
    teaching = Staff.objects.filter(role=StaffRole.INSTRUCTOR, course__archived=False)
    others = teaching.exclude(user=user).values("course")
    if post := teaching.filter(user=user).exclude(course__in=others).first():
        return f"{post.course} would have no instructor. Add another one, or archive the course."
    taking = user.enrolments.filter(dropped=False, course__archived=False)
    if not by_operator and (student := taking.first()):
        return (
            f"You are a student in {student.course}, whose staff need to know whose grades they "
            "hold. Wait until it is archived, or ask whoever runs this site."
        )
    return ""


@transaction.atomic
def erase_account(user: User, *, by_operator: bool = False) -> None:
    # Anyone might have claimed an unverified address, so what was sent to it is not theirs.
    addresses = [user.email] if user.email_verified or by_operator else []
    lines = Enrolment.objects.filter(Q(user=user) | Q(email__in=addresses, user=None))
    projects = _projects_touched(user)
    courses = Course.objects.filter(
        Q(pk__in=lines.values("course"))
        | Q(pk__in=user.posts.values("course"))
        | Q(pk__in=Project.with_deleted.filter(pk__in=projects).values("course"))
    )
    for course in (course_list := list(courses.order_by("pk"))):
        course.lock()
    if why := why_not_erased(user, by_operator=by_operator):
        raise Refused(why)
    elsewhere = Project.with_deleted.filter(course__in=course_list).exclude(pk__in=projects)

    _leave_projects(user)
    alias, students = f"Former member {user.pk}", list(lines)
    listed = {student.name for student in students} - {""}
    every_name = {user.name, *listed} - {""}
    known_at = {user.email, *(student.email for student in students)}
    Notification.objects.filter(Q(user=user) | Q(by=user)).delete()
    scrub(Scrubber(every_name, known_at, alias), projects, ())
    # A student can call themselves anything, so other teams' words lose only the roster's name.
    scrub(
        Scrubber(every_name if user.posts.exists() else listed, known_at, alias),
        list(elsewhere.values_list("pk", flat=True)),
        [course.pk for course in course_list],
    )
    ProjectInvitation.objects.filter(email__in=addresses).delete()
    CourseInvitation.objects.filter(Q(email__in=addresses) | Q(enrolment__in=students)).delete()
    for student in students:
        Enrolment.objects.filter(pk=student.pk).update(
            email=_no_address(), name=alias, student_number="", section="", dropped=True, user=None
        )
    _shut(user, alias)
    # Drawn charts and boards may carry the name.
    transaction.on_commit(cache.clear)


def _projects_touched(user: User) -> set[int]:
    """Also those that they have left, where anything still points at them."""
    return {
        project
        for model in apps.get_models()
        if (path := path_to(model, Project))
        for field in model._meta.local_fields
        if field.related_model is User
        for project in model._base_manager.filter(**{field.name: user})
        .order_by()
        .values_list(path, flat=True)
        .distinct()
    }


def _leave_projects(user: User) -> None:
    for seat in user.memberships.filter(project__course=None).order_by("project"):
        seat.project.lock()
        others = seat.project.memberships.exclude(user=user)
        if not others.filter(role=Role.OWNER).exists() and (
            heir := others.filter(role=Role.MEMBER).first() or others.first()
        ):
            heir.role = Role.OWNER
            heir.save(update_fields=["role"])
    purge(projects_alone(user))
    user.memberships.all().delete()
    NextStep.objects.filter(owner=user, done=False).update(owner=None)
    for dealt in Tally.reviewers.through, Item.reviewers.through:
        dealt.objects.filter(user=user).delete()


def _shut(user: User, alias: str) -> None:
    user.posts.all().delete()
    revoke_tokens(user)
    SocialAccount.objects.filter(user=user).delete()
    EmailAddress.objects.filter(user=user).delete()
    # A session holds the address that it signed in with, and outlives its expiry.
    for session in Session.objects.all():
        # One that an earlier secret key signed decodes as empty, and may be anyone's.
        if not (held := session.get_decoded()) or held.get(SESSION_KEY) == str(user.pk):
            session.delete()
    user.name, user.email, user.last_login = alias, _no_address(), None
    user.is_active = user.email_verified = user.is_instructor = user.wants_mail = False
    user.set_unusable_password()
    user.save()


def _no_address() -> str:
    """Addresses must be unique, and nothing is delivered to this domain."""
    return f"former-{uuid.uuid4().hex[:12]}@erased.invalid"
