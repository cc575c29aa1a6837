import secrets
from pathlib import Path

from serving.predict.settings import *  # noqa: F403

ROOT_URLCONF = "serving.export.standalone.urls"
PREDICT_ROUTES = "serving.export.standalone.routes.read_routes"
MEDIA_ROOT = Path(__file__).resolve().parents[3]

# A site signs tickets that stand in for a key. Nobody knows this secret, so none is valid here.
SECRET_KEY = secrets.token_urlsafe()
# Nor is there a site whose pages may call. This name is reserved, so no page has it.
SITE_URL = "https://site.invalid"
REDIS_URL = ""
# The one model claims none of it, and so is never put away.
PREDICT_MEMORY_MB = 0

TIME_ZONE = "UTC"
USE_I18N = False
# Python's own fallback prints warnings and errors, where Django's setup would only mail them.
LOGGING_CONFIG = None
