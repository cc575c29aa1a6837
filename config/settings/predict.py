"""The prediction server. With no apps and no middleware, it starts small and answers fast."""

from config.settings.base import *  # noqa: F403
from serving.predict.settings import *  # noqa: F403

ROOT_URLCONF = "serving.predict.urls"
