"""The site, its API and the worker."""

from pathlib import Path

import django_stubs_ext

from config.settings.base import *  # noqa: F403
from config.settings.base import DATA_DIR, SITE_URL, env
from config.settings.worker import *  # noqa: F403

django_stubs_ext.monkeypatch()

_CONFIG = Path(__file__).resolve().parent.parent
# A wheel carries the templates and the manual inside this package; a checkout has them beside it.
_SHIPPED = _CONFIG / "shipped" if (_CONFIG / "shipped").is_dir() else _CONFIG.parent
MANUAL_DIR = _SHIPPED / "docs"
CLIENT_DIR = _SHIPPED / "client"

INSTALLED_APPS = [
    "serving.traffic",
    "serving",
    "projects.keeping",
    "projects.overview",
    "projects.semester",
    "projects.reviews",
    "projects.tallies",
    "projects.runs",
    "projects.datasets",
    "projects.jobs",
    "projects.teams",
    "projects.courses",
    "projects.accounts",
    "projects.web",
    "allauth",
    "allauth.account",
    "allauth.socialaccount",
    "allauth.socialaccount.providers.openid_connect",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "django_htmx",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "knox",
    "rest_framework",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "projects.web.middleware.content_security_policy",
    "projects.web.middleware.refuse_huge_uploads",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "projects.web.middleware.ShowRefusals",
]

ROOT_URLCONF = "config.urls"
FORM_RENDERER = "projects.web.forms.Renderer"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_SHIPPED / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": [
                "django.contrib.humanize.templatetags.humanize",
                "django.templatetags.static",
                "projects.web.templatetags.pages",
            ],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]

# Served straight from the packages, so that no set-up has a collectstatic step.
STATIC_URL = "/static/"
STATICFILES_DIRS = [_CONFIG / "static"]
WHITENOISE_USE_FINDERS = True

# On disk, so that every site process shares sign-in throttles and drawn charts.
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.filebased.FileBasedCache",
        "LOCATION": DATA_DIR / "cache",
        "OPTIONS": {"MAX_ENTRIES": 2_000},
    }
}

# A form for a wide table has a few fields for each column.
DATA_UPLOAD_MAX_NUMBER_FIELDS = 25_000
CSRF_TRUSTED_ORIGINS = [SITE_URL]
if SITE_URL.startswith("https:"):
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_SSL_REDIRECT = True
    # A health check or Prometheus reaches the server directly, without the proxy.
    SECURE_REDIRECT_EXEMPT = [r"^healthz$", r"^metrics$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    # They ask for HSTS on every host under the site's name, and for browsers' preload lists.
    # Only the domain's owner can promise that.
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]
    # Otherwise every visitor has the proxy's address, and all share one sign-in throttle.
    ALLAUTH_TRUSTED_PROXY_COUNT = 1

MAIL_CONFIGURED = bool(env.str("MLROUNDS_EMAIL_URL", ""))
if MAIL_CONFIGURED:
    vars().update(env.email_url("MLROUNDS_EMAIL_URL"))
DEFAULT_FROM_EMAIL = env.str("MLROUNDS_EMAIL_FROM", "ML Rounds <mlrounds@localhost>")
EMAIL_TIMEOUT = 10

# What Prometheus must send to read /metrics. Without one, there is no such page.
METRICS_TOKEN: str = env.str("MLROUNDS_METRICS_TOKEN", "")

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "overview:home"
ACCOUNT_ADAPTER = "projects.accounts.adapter.ClosedSignUp"
ACCOUNT_EMAIL_SUBJECT_PREFIX = "[ML Rounds] "
ACCOUNT_EMAIL_UNKNOWN_ACCOUNTS = False
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_LOGIN_METHODS = {"email"}
ACCOUNT_SESSION_REMEMBER = True
ACCOUNT_SIGNUP_FIELDS = ["email*", "password1*"]
ACCOUNT_USER_MODEL_USERNAME_FIELD = None
# A whole class signs in from one address; the limits for each account stay tight.
ACCOUNT_RATE_LIMITS = {
    "login": "1000/m/ip",
    "login_failed": "300/m/ip,5/5m/key",
    "reset_password": "300/m/ip,5/m/key",
    "reset_password_from_key": "300/m/ip",
}

SOCIALACCOUNT_ADAPTER = "projects.accounts.university.InvitedOnly"
SOCIALACCOUNT_LOGIN_ON_GET = True
OIDC_TRUSTED_DOMAINS = (
    env.str("MLROUNDS_OIDC_TRUSTED_DOMAINS", "").lower().replace(",", " ").split()
)
if _issuer := env.str("MLROUNDS_OIDC_ISSUER", ""):
    _provider = {
        "provider_id": "university",
        "name": env.str("MLROUNDS_OIDC_NAME", "") or "your university",
        "client_id": env.str("MLROUNDS_OIDC_CLIENT_ID"),
        "secret": env.str("MLROUNDS_OIDC_CLIENT_SECRET"),
        "settings": {"server_url": _issuer.rstrip("/"), "oauth_pkce_enabled": True},
    }
    SOCIALACCOUNT_PROVIDERS = {"openid_connect": {"APPS": [_provider]}}

REST_KNOX = {"AUTH_HEADER_PREFIX": "Bearer", "TOKEN_TTL": None}
REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["knox.auth.TokenAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PAGINATION_CLASS": "projects.web.pagination.Pages",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "projects.web.refusals.as_json",
    "TEST_REQUEST_DEFAULT_FORMAT": "json",
}
SPECTACULAR_SETTINGS = {
    "ENUM_NAME_OVERRIDES": {
        "LabellingKind": "projects.tallies.labels.models.Kind",
        "UploadPart": ["train", "train_dev", "dev", "test"],
    },
    "TITLE": "ML Rounds API",
    "VERSION": "1",
    "DESCRIPTION": "Send `Authorization: Bearer TOKEN`. Make a token on your account page.",
    "COMPONENT_SPLIT_REQUEST": True,
    "SCHEMA_PATH_PREFIX": "/api/v1/",
    "SERVE_INCLUDE_SCHEMA": False,
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "SWAGGER_UI_SETTINGS": {"validatorUrl": None},
}
