"""The prediction server's entry point. Under `--preload` its workers share what it compiles."""

import os

from django.core import signals
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections, reset_queries

from diagnostics.predictor import warm_up

os.environ["DJANGO_SETTINGS_MODULE"] = "config.settings.predict"
application = get_wsgi_application()

from serving.predict.views import keyring  # noqa: E402  (DRF reads the settings on import)

# No request uses the database, so none needs to tidy up after it.
signals.request_started.disconnect(reset_queries)
signals.request_started.disconnect(close_old_connections)
signals.request_finished.disconnect(close_old_connections)

warm_up()
# Threads do not survive a fork, and a worker must know the keys before an outage, even if idle.
os.register_at_fork(after_in_child=keyring.start)
