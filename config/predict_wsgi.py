"""The prediction server's entry point. Under `--preload` its workers share what it compiles."""

import gc
import os

from django.core import signals
from django.core.wsgi import get_wsgi_application

from diagnostics.predictor import warm_up

os.environ["DJANGO_SETTINGS_MODULE"] = "config.settings.predict"
application = get_wsgi_application()

from serving.predict.views import keyring  # noqa: E402  (DRF reads the settings on import)
from serving.traffic.recording.recorder import recorder  # noqa: E402

# Django's receivers tidy up databases, caches and URL overrides, none of which a request here uses.
signals.request_started.receivers.clear()
signals.request_finished.receivers.clear()

warm_up()
# The collector would otherwise walk all these objects, and copy the pages that workers share.
gc.freeze()
# Threads do not survive a fork, and a worker must know the keys before an outage, even if idle.
os.register_at_fork(after_in_child=keyring.start)
os.register_at_fork(after_in_child=recorder.start)
