"""The prediction server's entry point. Under `--preload` its workers share what it compiles."""

import os

from serving.predict.handler import application as application
from serving.predict.starting import prepare

os.environ["DJANGO_SETTINGS_MODULE"] = "config.settings.predict"
prepare()

from serving.predict.views import keyring  # noqa: E402  (DRF reads the settings on import)
from serving.traffic.recording.recorder import recorder  # noqa: E402

# Threads do not survive a fork, and a worker must know the keys before an outage, even if idle.
os.register_at_fork(after_in_child=keyring.start)
os.register_at_fork(after_in_child=recorder.start)
