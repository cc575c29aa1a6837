"""The part of django-allauth that the site uses. It has no sign-up and no change of address."""

from allauth.account import urls
from django.conf import settings

_ALWAYS = {"account_login", "account_logout", "account_inactive", "account_change_password"}

urlpatterns = [
    route
    for route in urls.urlpatterns
    if route.name in _ALWAYS
    or (settings.MAIL_CONFIGURED and route.name.startswith("account_reset_password"))
]
