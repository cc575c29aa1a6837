import time

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError


class Command(BaseCommand):
    help = (
        "Fail unless this host's worker is ready and has reached the database in the last minute."
    )
    requires_system_checks = []

    def handle(self, *args: object, **options: object) -> None:
        pulse = settings.JOB_PULSE_FILE
        if not pulse.exists() or time.time() - pulse.stat().st_mtime > 60:
            raise CommandError("No worker on this host has reached the database in a minute.")
