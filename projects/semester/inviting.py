"""A course's one-time links: mailed when the site can, and otherwise for staff to hand out."""

import secrets
from collections.abc import Sequence

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from diagnostics.errors import Refused
from projects.accounts.invitations import mail_link
from projects.accounts.models import User
from projects.courses.access import require_change
from projects.courses.models import Course, Enrolment
from projects.semester.models import MAIL_SILENCE, STUDENT, CourseInvitation, Delivery
from projects.semester.seats import reseat, shut_out
from projects.web.mail import FAILURES_IN_A_ROW, post_after_commit

Letter = tuple[CourseInvitation, str]


def enrol_or_invite(course: Course, students: Sequence[Enrolment], *, by: User) -> None:
    """For those who have no account here yet. Only a verified address is enrolled directly."""
    waiting = [student for student in students if not student.joined]
    free = User.objects.verified().exclude(enrolments__course=course).exclude(posts__course=course)
    accounts = {user.email: user for user in free.filter(email__in=[it.email for it in waiting])}
    for student in waiting:
        student.user = accounts.get(student.email)
    joined = [student for student in waiting if student.joined]
    Enrolment.objects.bulk_update(joined, ["user"])
    course.invitations.filter(enrolment__in=joined).delete()
    invited = set(course.invitations.values_list("email", flat=True))
    issue(
        [
            CourseInvitation(course=course, email=student.email, role=STUDENT, enrolment=student)
            for student in waiting
            if not student.joined and student.email not in invited
        ],
        by=by,
    )


def issue(invitations: Sequence[CourseInvitation], *, by: User, by_hand: bool = False) -> None:
    """Saves them with new links. Mail goes after the commit, and the request does not wait."""
    letters: list[Letter] = []
    for invitation in invitations:
        if by_hand or not settings.MAIL_CONFIGURED:
            _make_link_to_hand_out(invitation, Delivery.BY_HAND)
        else:
            token = secrets.token_urlsafe(32)
            invitation.digest = invitation.digest_of(token)
            invitation.mailed, invitation.delivery = True, Delivery.SENDING
            letters.append((invitation, token))
    CourseInvitation.objects.bulk_create(invitations)
    if letters:
        post_after_commit(lambda: _mail(letters, by))


@transaction.atomic
def renew_links(course: Course, emails: Sequence[str], *, by_hand: bool, by: User) -> int:
    """The old links stop working. Returns how many were renewed."""
    course.lock()
    require_change(by, course)
    old = course.invitations.filter(email__in=emails)
    new = [
        CourseInvitation(course=course, email=it.email, role=it.role, enrolment_id=it.enrolment_id)
        for it in old
    ]
    old.delete()
    issue(new, by_hand=by_hand, by=by)
    return len(new)


@transaction.atomic
def invite_afresh(student: Enrolment, *, by: User) -> None:
    """For when the wrong person used a link: their account loses the place."""
    course = student.course
    course.lock()
    require_change(by, course)
    student.refresh_from_db()
    if student.dropped:
        raise Refused(f"{student} has been dropped. Restore them first.")
    shut_out(course, [student])
    student.user = None
    student.save(update_fields=["user"])
    enrol_or_invite(course, [student], by=by)
    reseat(course)


def _make_link_to_hand_out(invitation: CourseInvitation, delivery: Delivery) -> None:
    invitation.seed = secrets.token_hex(16)
    invitation.digest = invitation.digest_of(invitation.token_from(invitation.seed))
    invitation.mailed, invitation.delivery = False, delivery


def _mail(letters: Sequence[Letter], by: User) -> None:
    failures, renewed = 0, timezone.now()
    for at, (invitation, token) in enumerate(letters):
        if timezone.now() - renewed > MAIL_SILENCE / 6:
            renewed, unsent = timezone.now(), [it.pk for it, _ in letters[at:]]
            CourseInvitation.objects.filter(pk__in=unsent).update(created=renewed)
        row = CourseInvitation.objects.filter(pk=invitation.pk, digest=invitation.digest)
        if not row.exists():
            continue
        if failures < FAILURES_IN_A_ROW and mail_link(invitation, token, by=by):
            failures = 0
            row.update(delivery=Delivery.SENT)
        else:
            failures += 1
            _make_link_to_hand_out(invitation, Delivery.FAILED)
            row.update(
                seed=invitation.seed,
                digest=invitation.digest,
                mailed=False,
                delivery=Delivery.FAILED,
            )
