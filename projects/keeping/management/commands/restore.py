from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from projects.keeping.backup.reading import checked
from projects.keeping.backup.restoring import restore
from projects.web.commands import RefusingCommand


class Command(RefusingCommand):
    help = "Restore a backup into an empty site, on SQLite or Postgres, and migrate it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--check", action="store_true", help="only verify the file")
        parser.add_argument(
            "--keep-secret",
            action="store_true",
            help="go on with this site's secret key; people must then sign in again",
        )

    def run(self, **options: Any) -> None:
        if options["check"]:
            with checked(options["file"]) as (_, manifest):
                verb = "The backup is intact, with"
        else:
            restored = restore(options["file"], keep_secret=options["keep_secret"])
            manifest, verb = restored.manifest, "Restored"
            for column, count in restored.altered.items():
                self.stderr.write(
                    f"{column}: changed {count:,} of its cells, which held a NUL or were too long "
                    "for Postgres."
                )
        self.stdout.write(f"{verb} {manifest.summary}, as of {manifest.made:%Y-%m-%d %H:%M} UTC.")
        if lost := manifest.missing:
            self.stderr.write(f"The site had lost {len(lost):,} more files before the backup.")
