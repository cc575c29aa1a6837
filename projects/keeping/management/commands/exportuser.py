from argparse import ArgumentParser
from typing import Any

from projects.keeping.erasing import account_of
from projects.keeping.exporting import export_account
from projects.web.commands import RefusingCommand


class Command(RefusingCommand):
    help = "Print what the site holds about an account, as JSON."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("email")

    def run(self, **options: Any) -> None:
        self.stdout.write(export_account(account_of(options["email"])).decode())
