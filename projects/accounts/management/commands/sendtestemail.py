from typing import Any

from django.conf import settings
from django.core.management import CommandError
from django.core.management.commands import sendtestemail


class Command(sendtestemail.Command):
    def handle(self, *args: Any, **options: Any) -> None:
        # Django would try port 25 of this machine, which the site itself never does.
        if not settings.MAIL_CONFIGURED:
            raise CommandError("The site sends no mail. Set MLROUNDS_EMAIL_URL.", returncode=2)
        server = f"{settings.EMAIL_HOST}, port {settings.EMAIL_PORT}"
        try:
            super().handle(*args, **options)
        except (OSError, ValueError) as error:
            raise CommandError(f"Mail through {server} failed: {error}", returncode=2) from error
        self.stdout.write(f"Sent through {server}.")
