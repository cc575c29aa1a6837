"""The `mlrounds` command. It imports late, so that each use pays only for what it runs."""

import atexit
import gc
import os
import sys
from importlib import import_module

from diagnostics.errors import Refused

USAGE = """\
usage: mlrounds COMMAND [--help]

  up                              run everything on this machine
  adduser EMAIL                   make an account, or reset its password
  backup FILE                     save the whole site, while it runs
  restore FILE                    restore a backup into an empty site
  diagnose FILE --target COLUMN   find what holds a model back, with no server
  inspect FILE                    show how a file is read
  serve site|predict|worker       run one of the three servers
  help                            list every command, Django's among them"""

SERVERS = {"up": "config.running.up", "serve": "config.running.services"}
# Management commands that need no site, and the app that each is in.
STANDALONE = {"diagnose": "projects.runs", "inspect": "projects.datasets"}


def main() -> None:
    name, *arguments = sys.argv[1:] or ["--help"]
    if name not in SERVERS:
        # Searching what is imported for garbage, on the way in and out, took a third of the time.
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
    try:
        if name in ("-h", "--help"):
            print(USAGE)
        elif name == "--version":
            from importlib.metadata import version

            print(version("mlrounds"))
        elif name in STANDALONE:
            _run_standalone(name)
        else:
            # Whatever is written to the data folder is its owner's alone.
            os.umask(0o077)
            # A shell may be set up for another Django project.
            os.environ["DJANGO_SETTINGS_MODULE"] = "config.settings.site"
            import_module("config.variables").check_variables()
            if name in SERVERS:
                import_module(SERVERS[name]).main(arguments)
            else:
                _run_on_site()
    except Refused as refusal:
        print(refusal.message, file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)


def _run_on_site() -> None:
    from django.core.management import execute_from_command_line
    from django.db import OperationalError, ProgrammingError

    from config import checks  # noqa: F401  (importing registers them)
    from config.running.services import data_folder

    data_folder()  # Refuses one that cannot be used.
    try:
        execute_from_command_line(sys.argv)
    except (OperationalError, ProgrammingError) as error:
        if "--traceback" in sys.argv:
            raise
        reason = str(error).partition("\n")[0]
        raise Refused(
            f"The database cannot be used: {reason}\n"
            "Give this command the same MLROUNDS_DATA_DIR and DATABASE_URL as the site."
        ) from error


def _run_standalone(name: str) -> None:
    """Without the site's settings, which would make a data folder and a secret."""
    from django.conf import settings
    from django.core.management import load_command_class

    settings.configure(USE_I18N=False)
    load_command_class(STANDALONE[name], name).run_from_argv(sys.argv)
