"""Readies the database for `mlrounds up`, and prints how to sign in.

It is a process of its own, so that `up` does not hold Django in memory for as long as it runs.
"""

import sys

import django
from django.conf import settings
from django.core.management import CommandError, call_command
from django.db import OperationalError, transaction


def prepare(*, demo: bool) -> str:
    from projects.accounts.actions import first_account
    from projects.accounts.models import User

    call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
    # It holds only nudges, and is never synced, so a power cut may have left it damaged.
    settings.JOB_BROKER_FILE.unlink(missing_ok=True)
    settings.JOB_PULSE_FILE.unlink(missing_ok=True)

    # Together, so that no account is left behind whose password nobody was shown.
    with transaction.atomic():
        if demo and (first := first_account()):
            from projects.overview.demo import start_demo

            user, password = first
            start_demo(user)
            return (
                f"Sign in as   {user.email}\n"
                f"Password     {password}\n\n"
                "Keep the password: it is shown only this once."
            )
    if oldest := User.objects.order_by("pk").first():
        return f"Lost your password?  mlrounds adduser {oldest.email} --new-password"
    return "Make an account with:  mlrounds adduser EMAIL"


if __name__ == "__main__":
    django.setup()
    try:
        print(prepare(demo="--demo" in sys.argv))
    except CommandError as error:
        sys.exit(str(error))
    except OperationalError as error:
        sys.exit(f"The database cannot be used: {error}")
