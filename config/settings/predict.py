"""The prediction server. With no apps and no middleware, it starts small and answers fast."""

from config.settings.base import *  # noqa: F403

ROOT_URLCONF = "serving.predict.urls"

# DRF's defaults would import Django's user model.
REST_FRAMEWORK: dict[str, object] = {
    "DEFAULT_AUTHENTICATION_CLASSES": [],
    "UNAUTHENTICATED_USER": None,
}
