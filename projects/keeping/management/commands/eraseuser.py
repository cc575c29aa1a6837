from argparse import ArgumentParser
from typing import Any

from django.db import transaction

from diagnostics.errors import Refused
from projects.keeping.erasing import account_of, erase_account, projects_alone, why_not_erased
from projects.web.commands import RefusingCommand


class Command(RefusingCommand):
    help = "Erase a person's account, name and address for good. Their teams keep their work."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("email")
        parser.add_argument("--yes", action="store_true", help="do it; without this, only describe")

    @transaction.atomic
    def run(self, **options: Any) -> None:
        user = account_of(options["email"], or_invited=True)
        email, alone = user.email, ", ".join(f"“{it}”" for it in projects_alone(user))
        going = f"{email}, and the projects that nobody else is on: {alone or 'none'}"
        if not options["yes"]:
            raise Refused(
                why_not_erased(user, by_operator=True)
                or f"This would erase {going}. It cannot be undone. Add --yes to go ahead."
            )
        erase_account(user, by_operator=True)
        self.stdout.write(f"Erased {going}.")
