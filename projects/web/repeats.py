"""A request that is sent again under the same key finds what it made the first time."""

import hashlib

from drf_spectacular.utils import OpenApiParameter
from rest_framework.request import Request

KEY = "Idempotency-Key"
KEY_HEADER = OpenApiParameter(KEY, location=OpenApiParameter.HEADER)


def key_of(request: Request) -> str:
    """Of one length whatever was sent, or empty if there is no key."""
    sent = request.headers.get(KEY)
    return hashlib.sha256(sent.encode()).hexdigest() if sent else ""
