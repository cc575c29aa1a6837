"""Everything that a first request would otherwise wait for."""

import os

from django.conf import settings

from diagnostics.errors import Refused
from serving.export.standalone import layout
from serving.export.standalone.routes import route
from serving.predict import starting


def prepare() -> None:
    """Once, before the workers fork."""
    os.environ["DJANGO_SETTINGS_MODULE"] = "serving.export.standalone.settings"
    os.environ["MLROUNDS_MODELS_DIR"] = f"{settings.MEDIA_ROOT}/{layout.WEIGHTS}"
    # Missing weights mean a damaged folder, which is no reason to go and fetch others.
    os.environ["HF_HUB_OFFLINE"] = "1"
    route()
    starting.prepare()


def load_model() -> None:
    """In each worker, since a thread does not survive a fork."""
    from serving.predict.views import door  # DRF reads the settings on import.

    if not (door.keyring.ready() and door.shelf.get(route())):
        raise Refused("The model cannot be loaded, for the reason above. Export it again.")
