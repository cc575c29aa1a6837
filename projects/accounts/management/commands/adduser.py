from argparse import ArgumentParser
from typing import Any

from django.core.management import call_command
from django.db import connection

from projects.accounts import actions
from projects.accounts.invitations import accept_waiting
from projects.accounts.models import User
from projects.web.commands import RefusingCommand


class Command(RefusingCommand):
    help = "Make a verified account. Its API token is the last line printed."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("email")
        parser.add_argument("--instructor", action="store_true", help="mark it as an instructor's")
        parser.add_argument(
            "--new-password", action="store_true", help="reset an existing account's password"
        )

    def run(self, **options: Any) -> None:
        email = actions.clean_address(options["email"])
        if User._meta.db_table not in connection.introspection.table_names():
            call_command("migrate", verbosity=0)
            # With a mistyped folder, the password would otherwise just fail at the real site.
            self.stderr.write(f"Started a new site in {connection.settings_dict['NAME']}.", str)
        user = User.objects.verified().filter(email=email).first()
        if user is None or options["new_password"]:
            password = actions.generate_password()
            user = actions.hand_over(email, password, verified=True)
            self.stdout.write(f"Address: {email}\nPassword: {password}")
        else:
            self.stdout.write(f"{email} has an account already, and keeps its password.")
        accept_waiting(user)
        if options["instructor"]:
            user.is_instructor = True
            user.save(update_fields=["is_instructor"])
        self.stdout.write(f"API token:\n{actions.new_token(user)}")
