from typing import Any

from django.core.management.base import BaseCommand, CommandError

from diagnostics.errors import Refused


class RefusingCommand(BaseCommand):
    """Bad input exits 2 with one message and no traceback. Subclasses implement `run`."""

    requires_system_checks = []

    def run(self, **options: Any) -> None:
        raise NotImplementedError

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            self.run(**options)
        except Refused as refusal:
            raise CommandError(refusal.message, returncode=2) from refusal
