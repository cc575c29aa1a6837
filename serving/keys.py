"""Deployment keys. Only a key's digest is stored; both servers use this module."""

import hashlib
import secrets

from django.core.signing import BadSignature, Signer, TimestampSigner

PREFIX = "mlr_"
TICKET_SECONDS = 60


def new_key() -> str:
    return _signer().sign(PREFIX + secrets.token_hex(16))


def digest(key: str) -> str:
    # A key is 128 random bits, so a slow password hash would add nothing.
    return hashlib.sha256(key.encode()).hexdigest()


def was_issued_here(key: str) -> bool:
    """Tells a key of this site, even a revoked one, from a guess, without the database."""
    try:
        _signer().unsign(key)
    except BadSignature:
        return False
    return True


def new_ticket(slug: str) -> str:
    """Stands in for a key on the try-it page, which cannot know one."""
    return TimestampSigner(salt="serving.tickets").sign(slug)


def is_ticket(text: str, slug: str) -> bool:
    try:
        return TimestampSigner(salt="serving.tickets").unsign(text, TICKET_SECONDS) == slug
    except BadSignature:
        return False


def _signer() -> Signer:
    return Signer(sep=".", salt="serving.keys")
