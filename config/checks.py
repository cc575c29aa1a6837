"""What `mlrounds check --deploy` adds to Django's own checks."""

from django.conf import settings
from django.core import checks


@checks.register(checks.Tags.security, deploy=True)
def predictions_use_tls(**_: object) -> list[checks.CheckMessage]:
    if settings.PREDICT_URL.startswith("https:"):
        return []
    warning = checks.Warning(
        f"Deployments are given addresses under {settings.PREDICT_URL}, which is not HTTPS.",
        hint="Set MLROUNDS_PREDICT_URL to the prediction server's address at your TLS proxy.",
        id="mlrounds.W001",
    )
    return [warning]
