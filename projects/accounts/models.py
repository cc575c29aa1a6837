import hashlib
from datetime import timedelta
from typing import Protocol

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models
from django.utils import timezone

INVITATION_LIFE = timedelta(days=30)


class UserManager(BaseUserManager["User"]):
    def verified(self) -> models.QuerySet["User"]:
        return self.filter(email_verified=True, is_active=True)


class User(AbstractBaseUser):
    # Always lower case.
    email = models.EmailField(unique=True)
    # The operator made the account, a mailed link was followed, or the university vouches for it.
    email_verified = models.BooleanField(default=False)
    name = models.CharField(max_length=100, blank=True)
    is_instructor = models.BooleanField(default=False)
    # Whether notifications are mailed too.
    wants_mail = models.BooleanField(default=True)
    is_active = models.BooleanField(default=True)
    joined = models.DateTimeField(default=timezone.now)

    objects = UserManager()

    USERNAME_FIELD = "email"
    EMAIL_FIELD = "email"

    def __str__(self) -> str:
        return self.name or self.email


class Place(Protocol):
    """What an invitation leads into."""

    def get_absolute_url(self) -> str: ...
    def lock(self) -> None: ...


class Invitation(models.Model):
    """A one-time link for an address. Only the digest of its token is kept."""

    email = models.EmailField()
    digest = models.CharField(max_length=64, unique=True)
    # A link that only the address's owner saw proves the address; one passed by hand does not.
    mailed = models.BooleanField(default=False)
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        abstract = True

    @staticmethod
    def digest_of(token: str) -> str:
        return hashlib.sha256(token.encode()).hexdigest()

    @property
    def expired(self) -> bool:
        return timezone.now() > self.created + INVITATION_LIFE

    @property
    def place(self) -> Place:
        raise NotImplementedError

    @property
    def known_name(self) -> str:
        return ""

    def admit(self, user: User) -> None:
        """Gives the account what the invitation promised, or raises Refused."""
        raise NotImplementedError
