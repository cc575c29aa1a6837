"""The settings that a site's prediction server and an exported one share."""

from diagnostics import limits

# DRF's defaults would import Django's user model.
REST_FRAMEWORK: dict[str, object] = {
    "DEFAULT_AUTHENTICATION_CLASSES": [],
    "UNAUTHENTICATED_USER": None,
}

# Images that come as a form stay in memory, and are bound by the limits of any other request.
FILE_UPLOAD_MAX_MEMORY_SIZE = DATA_UPLOAD_MAX_MEMORY_SIZE = limits.PREDICT_BYTES
DATA_UPLOAD_MAX_NUMBER_FILES = limits.PREDICT_ROWS
