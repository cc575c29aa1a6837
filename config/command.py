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
            if name in SERVERS:
                import_module(SERVERS[name]).main(arguments)
            else:
                from django.core.management import execute_from_command_line

                execute_from_command_line(sys.argv)
    except Refused as refusal:
        print(refusal.message, file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)


def _run_standalone(name: str) -> None:
    """Without the site's settings, which would make a data folder and a secret."""
    from django.conf import settings
    from django.core.management import load_command_class

    settings.configure(USE_I18N=False)
    load_command_class(STANDALONE[name], name).run_from_argv(sys.argv)
