"""The site's WSGI entry point."""

import gc
import os

from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver
from django.utils.module_loading import import_string

os.environ["DJANGO_SETTINGS_MODULE"] = "config.settings.site"
application = get_wsgi_application()
# Imports every view now, so that the first visitor does not wait for it.
get_resolver().check()
# Likewise Celery and the broker, for the first job.
import_string("projects.jobs.nudges.nudge")()
import_string("projects.teams.letters.keep_mailing")()
import_string("serving.traffic.alerts.keep_checking")()
# Otherwise a full collection walks all that was imported, in the middle of some request.
gc.freeze()
