from typing import Any

from django.core.management import CommandError, CommandParser
from django.core.management.commands import migrate

from diagnostics.errors import Refused
from projects.keeping.backup.upgrading import back_up_before_migrating


class Command(migrate.Command):
    help = f"{migrate.Command.help} A SQLite site is backed up first."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--no-backup", action="store_true", help="take no backup first")

    def handle(self, *args: Any, **options: Any) -> None:
        if not any(options[name] for name in ("no_backup", "plan", "check_unapplied")):
            try:
                path = back_up_before_migrating(going_back=bool(options["migration_name"]))
            except Refused as refusal:
                raise CommandError(refusal.message, returncode=2) from refusal
            if path:
                self.stderr.write(f"Backed up the site to {path} before migrating.", str)
        super().handle(*args, **options)
