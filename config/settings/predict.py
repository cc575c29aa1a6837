"""The prediction server. With no apps and no middleware, it starts small and answers fast."""

from config.settings.base import *  # noqa: F403
from diagnostics import limits

ROOT_URLCONF = "serving.predict.urls"

# DRF's defaults would import Django's user model.
REST_FRAMEWORK: dict[str, object] = {
    "DEFAULT_AUTHENTICATION_CLASSES": [],
    "UNAUTHENTICATED_USER": None,
}

# Images that come as a form stay in memory, and are bound by the limits of any other request.
FILE_UPLOAD_MAX_MEMORY_SIZE = DATA_UPLOAD_MAX_MEMORY_SIZE = limits.PREDICT_BYTES
DATA_UPLOAD_MAX_NUMBER_FILES = limits.PREDICT_ROWS
