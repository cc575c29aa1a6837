from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from projects.keeping.backup.writing import back_up
from projects.web.commands import RefusingCommand


class Command(RefusingCommand):
    help = "Write the database, its files and the secret key to one zip. The site may be running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def run(self, **options: Any) -> None:
        manifest = back_up(path := options["file"])
        megabytes = path.stat().st_size / 1e6
        self.stdout.write(f"Backed up {manifest.summary} to {path} ({megabytes:,.1f} MB).")
        if lost := manifest.missing:
            raise CommandError(
                f"The site has lost {len(lost):,} of its files, such as {lost[0]}, so the backup "
                "lacks them too. Check that this command has the same MLROUNDS_DATA_DIR and "
                "MLROUNDS_S3_BUCKET as the site."
            )
