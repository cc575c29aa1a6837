"""Mails notifications, and keeps trying. A notification's row says when its mail is next due."""

import threading
from datetime import timedelta

from django.conf import settings
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.text import Truncator

from projects.teams.models import Notification
from projects.web.chores import repeat
from projects.web.mail import FAILURES_IN_A_ROW, try_mail

SUBJECT_LENGTH = 150
LOOK_SECONDS = 30
SHORTEST_WAIT, LONGEST_WAIT = timedelta(minutes=1), timedelta(hours=1)
STALE_AFTER = timedelta(days=2)

# Releasing a course's grades must not open a connection to the mail server for every team at once.
_ONE_AT_A_TIME = threading.Lock()


def mail_due() -> None:
    failures = 0
    due = Notification.objects.select_related("user", "project").order_by("mail_due", "pk")
    with _ONE_AT_A_TIME:
        while failures < FAILURES_IN_A_ROW and (
            letter := due.filter(mail_due__lte=timezone.now()).first()
        ):
            failures = 0 if _settle(letter) else failures + 1


def _settle(letter: Notification) -> bool:
    """False if the mail server would not take it."""
    now, row = timezone.now(), Notification.objects.filter(pk=letter.pk)
    age = now - letter.created
    # Booking the next try first keeps other processes off it, and outlasts the death of this one.
    again = now + min(max(age, SHORTEST_WAIT), LONGEST_WAIT)
    if not row.filter(mail_due=letter.mail_due).update(mail_due=again):
        return True
    if age < STALE_AFTER and letter.user.wants_mail and letter.user.is_active:
        subject = Truncator(f"{letter.project}: {letter.text}").chars(SUBJECT_LENGTH)
        context = {"notification": letter, "site": settings.SITE_URL}
        body = render_to_string("teams/notification.txt", context)
        if not try_mail(subject, body, letter.user.email):
            return False
    row.update(mail_due=None)
    return True


def keep_mailing() -> None:
    """In the site and not the worker, whose parent process has no room for the templates."""
    if settings.MAIL_CONFIGURED:
        repeat(mail_due, LOOK_SECONDS, "mail to send")
